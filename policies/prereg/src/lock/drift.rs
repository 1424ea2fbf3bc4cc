//! How the disk differs from a lock.

use super::{Kind, Pattern, RegisteredFile, Scope, Shape, covering, find, join};

/// The files below the folder that holds the lock.
pub trait Disk {
    /// What is at each path, with the digest of only so many bytes where a length is given. None if nothing is.
    fn inspect(&self, wanted: &[(&str, Option<u64>)]) -> Vec<Result<Option<Found>, String>>;

    /// The names in a folder, each with whether it is a folder. Empty if there is no such folder.
    fn names(&self, folder: &str) -> Result<Vec<(String, bool)>, String>;
}

pub struct Found {
    pub is_link: bool,
    /// Empty for a folder or a special file.
    pub digest: String,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Drift {
    pub path: String,
    pub change: Change,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    Changed,
    Removed,
    Added,
    /// It cannot be shown to be intact, for this reason.
    Unreadable(String),
}

impl Change {
    pub fn word(&self) -> &'static str {
        match self {
            Self::Changed => "changed",
            Self::Removed => "removed",
            Self::Added => "added",
            Self::Unreadable(_) => "unreadable",
        }
    }
}

/// Compares one lock, whose entries these are, with the disk.
pub fn compare(disk: &dyn Disk, lock: &str, scopes: &[Scope], entries: &[RegisteredFile]) -> Vec<Drift> {
    let mut drift = compare_entries(disk, entries);
    drift.extend(additions(disk, lock, scopes, entries));
    drift
}

/// The files that a frozen folder or glob has gained.
pub fn additions(disk: &dyn Disk, lock: &str, scopes: &[Scope], entries: &[RegisteredFile]) -> Vec<Drift> {
    // An append-only folder inside a frozen one may still gain files.
    let is_frozen = |path: &String| covering(scopes, lock, path, false).is_some_and(|pattern| !pattern.append_only);
    let mut drift: Vec<Drift> = Vec::new();
    for scope in scopes.iter().filter(|scope| scope.lock == lock) {
        for pattern in scope.patterns.iter().filter(|pattern| pattern.shape != Shape::File && !pattern.append_only) {
            // Ignore patterns are slow to match, and a registered file needs no matching.
            let walk = walk(disk, scope, pattern, &|path| find(entries, path).is_none());
            let added = walk.files.into_iter().filter(is_frozen).map(|path| Drift { path, change: Change::Added });
            drift.extend(added.chain(walk.unreadable));
        }
    }
    drift.sort_unstable();
    drift.dedup();
    drift
}

/// The registered files that are no longer as they were.
pub fn compare_entries(disk: &dyn Disk, entries: &[RegisteredFile]) -> Vec<Drift> {
    let wanted: Vec<_> =
        entries.iter().map(|entry| (entry.path.as_str(), (entry.kind == Kind::Log).then_some(entry.size))).collect();
    let differ = |(entry, found): (&RegisteredFile, Result<Option<Found>, String>)| {
        let change = match found {
            Ok(Some(found)) if found.digest == entry.digest && found.is_link == (entry.kind == Kind::Link) => {
                return None;
            }
            Ok(Some(_)) => Change::Changed,
            Ok(None) => Change::Removed,
            Err(cause) => Change::Unreadable(cause),
        };
        Some(Drift { path: entry.path.clone(), change })
    };
    entries.iter().zip(disk.inspect(&wanted)).filter_map(differ).collect()
}

#[derive(Default)]
pub struct Walk {
    pub files: Vec<String>,
    /// The files and folders that ignore patterns left out.
    pub ignored: Vec<String>,
    pub unreadable: Vec<Drift>,
}

/// The `wanted` files that a folder or a glob covers now.
pub fn walk(disk: &dyn Disk, scope: &Scope, pattern: &Pattern, wanted: &dyn Fn(&str) -> bool) -> Walk {
    let mut walk = Walk::default();
    let mut folders = vec![pattern.base().to_owned()];
    while let Some(folder) = folders.pop() {
        let names = disk.names(&folder).unwrap_or_else(|cause| {
            walk.unreadable.push(Drift { path: folder.clone(), change: Change::Unreadable(cause) });
            Vec::new()
        });
        for (name, is_folder) in names {
            let path = join(&folder, &name);
            let matters = if is_folder { pattern.reaches_into(&path) } else { wanted(&path) && pattern.matches(&path) };
            match (matters, is_folder) {
                (false, _) => {}
                _ if scope.ignores_entry(&path, is_folder) => walk.ignored.push(path),
                (true, true) => folders.push(path),
                (true, false) => walk.files.push(path),
            }
        }
    }
    walk
}
