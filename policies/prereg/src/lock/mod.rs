//! The lock file and what it means. The policy and the `hookrein prereg` commands both compile this folder, so they
//! cannot disagree. Every path here is relative to the folder that holds `.hookrein/`, with `/` between its parts.

pub mod drift;
pub mod format;
mod scope;

pub use scope::{GLOB_MARKS, Pattern, Scope, Shape, covering, escape_glob, steps};
use sha2::{Digest, Sha256};

pub const LOCK_PATH: &str = ".hookrein/prereg.lock";

/// The lock that is meant where none is named.
pub const DEFAULT_LOCK: &str = "default";

/// The most that is read of a lock file, in bytes: some 130,000 files.
pub const MAX_LOCK_SIZE: u64 = 16 << 20;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct LockFile {
    /// A lock is all the scopes and entries of one name.
    pub scopes: Vec<Scope>,
    /// Sorted by lock, then by path.
    pub entries: Vec<RegisteredFile>,
    /// Oldest first.
    pub history: Vec<Event>,
}

/// Its name in release 0.1. It stands here because the host takes this folder in whole.
#[doc(hidden)]
pub use self::RegisteredFile as Entry;

/// One line of a lock's files.
#[derive(Clone, Debug, PartialEq)]
pub struct RegisteredFile {
    pub lock: String,
    pub path: String,
    pub kind: Kind,
    pub size: u64,
    pub digest: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    File,
    /// A file that is restored as executable.
    Program,
    /// A symlink; its content is the path that it points to.
    Link,
    /// An append-only file; its first `size` bytes are registered.
    Log,
}

/// One step of the history.
#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    /// `freeze`, `amend` or `release`.
    pub action: String,
    pub lock: String,
    /// Names and values: `time`, `commit`, `reason`, what was touched, `state` and, last, `chain`.
    pub facts: Vec<(String, String)>,
}

impl Event {
    pub fn fact(&self, name: &str) -> Option<&str> {
        self.facts.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }
}

impl LockFile {
    pub fn sort(&mut self) {
        self.scopes.sort_by(|a, b| a.lock.cmp(&b.lock));
        self.entries.sort_by(|a, b| (&a.lock, &a.path).cmp(&(&b.lock, &b.path)));
    }

    pub fn entries_of(&self, lock: &str) -> &[RegisteredFile] {
        let start = self.entries.partition_point(|entry| entry.lock.as_str() < lock);
        let end = self.entries.partition_point(|entry| entry.lock.as_str() <= lock);
        self.entries.get(start..end).unwrap_or_default()
    }
}

/// The names of the locks, in order.
pub fn names(scopes: &[Scope]) -> Vec<&str> {
    let mut names: Vec<&str> = scopes.iter().map(|scope| scope.lock.as_str()).collect();
    names.dedup();
    names
}

/// Whether a word may name a lock.
pub fn is_name(word: &str) -> bool {
    word.len() <= 64
        && word.starts_with(char::is_alphanumeric)
        && word.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | '_' | '.'))
}

/// The entry of a path among the sorted entries of one lock.
pub fn find<'a>(entries: &'a [RegisteredFile], path: &str) -> Option<&'a RegisteredFile> {
    entries.get(entries.binary_search_by(|entry| entry.path.as_str().cmp(path)).ok()?)
}

/// What is left of `path` at or below `folder`. The empty folder holds everything.
pub fn below<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    let rest = path.strip_prefix(folder)?;
    if folder.is_empty() || rest.is_empty() || folder.ends_with('/') { Some(rest) } else { rest.strip_prefix('/') }
}

pub fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() || name.is_empty() { [folder, name].concat() } else { [folder, "/", name].concat() }
}

pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}
