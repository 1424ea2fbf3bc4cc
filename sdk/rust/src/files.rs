//! Read-only access to the project's files. It needs [`Need::Files`](crate::Need::Files).
//!
//! A path is absolute, or relative to the project root.

use crate::{FileKind, Problem, ProblemKind, Result, host};

/// A directory entry. A symlink is described, not followed.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub name: String,
    pub kind: FileKind,
    pub size: u64,
    /// Milliseconds since 1970, UTC.
    pub modified: u64,
}

/// What is at a path. A symlink is described, not followed.
#[derive(Clone, Debug, PartialEq)]
pub struct Fingerprint {
    pub kind: FileKind,
    pub size: u64,
    /// When its content or metadata last changed, in milliseconds since 1970. No program can set this time.
    pub changed: u64,
    /// The SHA-256, in lower-case hex, of a file's content or of the path that a symlink holds. Otherwise empty.
    pub digest: String,
}

/// The folders that may be read: the project root, then those with a `.hookrein/` above the call's targets.
pub fn roots() -> Result<Vec<String>> {
    host::roots()
}

/// A whole file.
pub fn read(path: &str) -> Result<Vec<u8>> {
    host::read(path)
}

/// A whole file as UTF-8, without a byte order mark. Other bytes are the problem `Invalid`.
pub fn read_text(path: &str) -> Result<String> {
    let text = String::from_utf8(read(path)?)
        .map_err(|_| Problem::new(ProblemKind::Invalid, format!("{path} is not UTF-8 text")))?;
    Ok(without_bom(&text).into())
}

/// The text without the byte order mark that some editors put first.
pub fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// Part of a file; fewer bytes than asked for where the file ends.
pub fn read_range(path: &str, offset: u64, length: u32) -> Result<Vec<u8>> {
    host::read_range(path, offset, length)
}

/// A folder's entries, sorted by name.
pub fn list(path: &str) -> Result<Vec<Entry>> {
    host::list(path)
}

/// Only the name and kind of each entry, which is much quicker. More than `limit` is the problem `TooLarge`.
pub fn names(path: &str, limit: u32) -> Result<Vec<(String, FileKind)>> {
    host::names(path, limit)
}

/// One entry.
pub fn stat(path: &str) -> Result<Entry> {
    host::stat(path)
}

/// A file's SHA-256 in lower-case hex. The host hashes again only when the file's metadata has changed.
pub fn digest(path: &str) -> Result<String> {
    host::digest(path)
}

/// Many files at once, by paths relative to `folder`; quickest when they are sorted. With a length, only that many
/// bytes at the start of the file are hashed.
pub fn fingerprints(folder: &str, paths: &[(String, Option<u64>)]) -> Result<Vec<Result<Fingerprint>>> {
    host::fingerprints(folder, paths)
}
