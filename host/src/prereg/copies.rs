//! Private copies of what was registered, and of what `restore` replaced.
//!
//! The copies lie in the shared store, where a pin holds them. Release 1.0 kept them in `prereg/` in the state folder.
//! Those are still read, and move to the store when their lock is next written.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};

use super::lock::{MAX_LOCK_SIZE, RegisteredFile, sha256};
use crate::base::dirs::Dirs;
use crate::base::platform;
use crate::base::{clock, disk};
pub(super) use crate::snapshot::read_entry;
use crate::snapshot::{Store, StoreLock};

/// The largest file that is copied when it is registered, in bytes. A larger one can be restored only from git.
pub const MAX_COPY_SIZE: u64 = 64 << 20;

/// The most that one command copies, in bytes.
const MAX_COPIED: u64 = 512 << 20;

/// How long what `restore` replaced is kept, and a copy of release 1.0 that no lock names.
const KEPT_FOR: Duration = Duration::from_hours(30 * 24);

/// How long a pruning of the store is waited for.
const STORE_WAIT: Duration = Duration::from_secs(30);

pub struct Copies {
    store: Store,
    /// Held from the first copy on, since a copy is pinned only when the lock file is written.
    store_lock: OnceCell<Option<StoreLock>>,
    folder: PathBuf,
    root: PathBuf,
}

impl Copies {
    pub fn new(dirs: &Dirs, root: &Path) -> Self {
        let folder = dirs.state.join("prereg");
        Self { store: Store::new(dirs), store_lock: OnceCell::new(), folder, root: root.to_owned() }
    }

    /// Returns how many could not be kept. That stops nothing, since a lock holds without them.
    pub fn keep(&self, entries: &[RegisteredFile]) -> usize {
        let mut allowance = MAX_COPIED;
        let mut keep = |entry: &RegisteredFile| {
            let objects = &self.writable_store()?.objects;
            if objects.contains(&entry.digest, entry.size) {
                return Some(());
            }
            let content = read_entry(&self.root.join(&entry.path), MAX_COPY_SIZE.min(allowance)).ok()?;
            allowance = allowance.saturating_sub(entry.size);
            objects.put(registered_part(entry, &content)?).ok().map(drop)
        };
        entries.iter().filter(|entry| keep(entry).is_none()).count()
    }

    pub fn content(&self, entry: &RegisteredFile) -> Option<Vec<u8>> {
        self.store.objects.read(&entry.digest, MAX_COPY_SIZE).ok().or_else(|| self.released_content(entry))
    }

    /// Keeps the lock file as it was just written, and holds on to the copies of its files and no others.
    pub fn keep_lock(&self, bytes: &[u8]) {
        // Git usually has it too.
        let _ = self.pin(bytes);
        self.prune();
    }

    fn pin(&self, lock: &[u8]) -> Option<()> {
        let (store, entries) = (self.writable_store()?, super::parse(lock).ok()?.entries);
        let absent = entries.iter().filter(|entry| !store.objects.contains(&entry.digest, entry.size));
        let moved = absent
            .filter_map(|entry| self.released_content(entry))
            .try_for_each(|copy| store.objects.put(&copy).map(drop));
        let digests =
            [store.objects.put(lock).ok()?].into_iter().chain(entries.iter().map(|entry| entry.digest.clone()));
        store.pin(&self.root, digests.collect()).ok()?;
        moved.and_then(|()| fs::remove_file(self.released_lock())).ok()
    }

    pub fn last_lock(&self) -> Option<Vec<u8>> {
        let pinned = self.store.pinned(&self.root);
        let kept = pinned.first().and_then(|lock| self.store.objects.read(lock, MAX_LOCK_SIZE).ok());
        kept.or_else(|| disk::read_limited(&self.released_lock(), MAX_LOCK_SIZE).ok())
    }

    /// A new folder for the files that one `restore` replaces.
    pub fn new_shelf(&self) -> Result<PathBuf> {
        self.prune();
        let shelves = self.folder.join("replaced");
        let time = clock::format(clock::now() / 1000 * 1000).replace([':', '-'], "");
        let made = disk::create_private_dir(&shelves)
            .and_then(|()| tempfile::Builder::new().prefix(&format!("{time}-")).tempdir_in(&shelves));
        Ok(made.with_context(|| format!("cannot keep a copy in {}", shelves.display()))?.keep())
    }

    /// As far as it can: what is left is tried again next time.
    fn prune(&self) {
        let children = |name: &str| fs::read_dir(self.folder.join(name)).into_iter().flatten().flatten();
        let is_old = |child: &fs::DirEntry| {
            child
                .metadata()
                .and_then(|found| found.modified())
                .is_ok_and(|time| time.elapsed().is_ok_and(|age| age > KEPT_FOR))
        };
        children("replaced").filter(is_old).for_each(|shelf| _ = fs::remove_dir_all(shelf.path()));
        let mut unused: HashSet<_> = children("registered").filter(is_old).map(|copy| copy.file_name()).collect();
        for lock in children("locks").take(if unused.is_empty() { 0 } else { usize::MAX }) {
            let Ok(lock) = disk::read_limited(&lock.path(), MAX_LOCK_SIZE) else { return };
            // Every digest in it counts, so that even a damaged lock keeps its copies.
            for word in lock.split(|byte| !byte.is_ascii_hexdigit()) {
                unused.remove(platform::path_from_bytes(word.into()).as_os_str());
            }
        }
        unused.iter().for_each(|copy| _ = fs::remove_file(self.folder.join("registered").join(copy)));
    }

    fn writable_store(&self) -> Option<&Store> {
        self.store_lock.get_or_init(|| self.store.share(STORE_WAIT).ok()).as_ref().map(|_| &self.store)
    }

    fn released_content(&self, entry: &RegisteredFile) -> Option<Vec<u8>> {
        disk::read_limited(&self.folder.join("registered").join(&entry.digest), MAX_COPY_SIZE).ok()
    }

    fn released_lock(&self) -> PathBuf {
        self.folder.join("locks").join(sha256(&platform::path_bytes(self.root.as_os_str())))
    }
}

/// The start of `content`, if that is what the entry registers.
pub fn registered_part<'a>(entry: &RegisteredFile, content: &'a [u8]) -> Option<&'a [u8]> {
    content.get(..usize::try_from(entry.size).ok()?).filter(|part| sha256(part) == entry.digest)
}
