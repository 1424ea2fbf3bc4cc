//! Private copies of what was registered, and of what `restore` replaced.

use std::fs;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::lock::{Entry, MAX_LOCK_SIZE, sha256};
use crate::dirs::Dirs;
use crate::{clock, disk};

/// The largest file that is copied when it is registered, in bytes. A larger one can be restored only from git.
pub const MAX_COPY_SIZE: u64 = 64 << 20;

/// The most that one command copies, in bytes.
const MAX_COPIED: u64 = 512 << 20;

pub struct Copies {
    folder: PathBuf,
    root: PathBuf,
}

impl Copies {
    pub fn new(dirs: &Dirs, root: &Path) -> Self {
        Self { folder: dirs.state.join("prereg"), root: root.to_owned() }
    }

    /// Returns how many could not be kept. That stops nothing, since a lock holds without them.
    pub fn keep(&self, entries: &[Entry]) -> usize {
        let mut allowance = MAX_COPIED;
        let mut keep = |entry: &Entry| {
            let copy = self.object(entry);
            if copy.exists() {
                return Some(());
            }
            let content = read_entry(&self.root.join(&entry.path), MAX_COPY_SIZE.min(allowance)).ok()?;
            allowance = allowance.saturating_sub(entry.size);
            disk::replace_private(&copy, registered_part(entry, &content)?).ok()
        };
        entries.iter().filter(|entry| keep(entry).is_none()).count()
    }

    pub fn content(&self, entry: &Entry) -> Option<Vec<u8>> {
        disk::read_limited(&self.object(entry), MAX_COPY_SIZE).ok()
    }

    pub fn keep_lock(&self, bytes: &[u8]) {
        // Git usually has it too.
        let _ = disk::replace_private(&self.lock(), bytes);
    }

    pub fn last_lock(&self) -> Option<Vec<u8>> {
        disk::read_limited(&self.lock(), MAX_LOCK_SIZE).ok()
    }

    /// A new folder for the files that one `restore` replaces.
    pub fn new_shelf(&self) -> Result<PathBuf> {
        let shelves = self.folder.join("replaced");
        let time = clock::format(clock::now() / 1000 * 1000).replace([':', '-'], "");
        let made = disk::create_private_dir(&shelves)
            .and_then(|()| tempfile::Builder::new().prefix(&format!("{time}-")).tempdir_in(&shelves));
        Ok(made.with_context(|| format!("cannot keep a copy in {}", shelves.display()))?.keep())
    }

    fn object(&self, entry: &Entry) -> PathBuf {
        self.folder.join("registered").join(&entry.digest)
    }

    fn lock(&self) -> PathBuf {
        self.folder.join("locks").join(sha256(self.root.as_os_str().as_bytes()))
    }
}

/// A file's content, or the path that a symlink holds.
pub fn read_entry(path: &Path, limit: u64) -> std::io::Result<Vec<u8>> {
    if path.is_symlink() {
        Ok(fs::read_link(path)?.into_os_string().into_vec())
    } else {
        disk::read_limited(path, limit)
    }
}

/// The start of `content`, if that is what the entry registers.
pub fn registered_part<'a>(entry: &Entry, content: &'a [u8]) -> Option<&'a [u8]> {
    content.get(..usize::try_from(entry.size).ok()?).filter(|part| sha256(part) == entry.digest)
}
