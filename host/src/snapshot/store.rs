//! The store's folder: its lock, its records and the lists that they point to.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};
use std::{io, thread};

use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use super::format::{After, FORMAT, PathChange, SavedCall, SavedEntry};
use super::objects::Objects;
use crate::base::dirs::Dirs;
use crate::base::platform;
use crate::base::{clock, disk};
use crate::model::Request;

/// Bytes of a record, or of one list.
const JSON_LIMIT: u64 = 64 << 20;

/// Entries in one object, on average. A list ends where the paths say, so a change to one file rewrites only its own.
const ENTRIES_PER_OBJECT: u64 = 128;

/// The folders of symlinks to records: by the call whose event is still to come, and by the project last checkpointed.
pub(super) const PENDING: &str = "pending";
pub(super) const LATEST: &str = "latest";

pub(crate) struct Store {
    pub folder: PathBuf,
    pub objects: Objects,
}

/// What the events before and after one call have in common.
pub(crate) struct CallKey(String);

impl CallKey {
    /// `has_id` is whether the client gave the request its id.
    pub fn new(session: &str, request: &Request, has_id: bool) -> Self {
        let call = if has_id { &request.id } else { &request.input };
        Self(format!("{:032x}", xxh3_128(format!("{session}\0{call}").as_bytes())))
    }
}

/// The kernel releases it when the process ends, so none is ever stale.
pub(crate) struct StoreLock {
    _file: File,
}

impl Store {
    /// Touches no file.
    pub fn new(dirs: &Dirs) -> Self {
        let folder = dirs.state.join("snapshots");
        Self { objects: Objects::new(&folder), folder }
    }

    /// Keeps pruning away, which would take objects that no record names yet. Any number may hold it.
    pub fn share(&self, wait: Duration) -> io::Result<StoreLock> {
        Ok(StoreLock { _file: self.locked("lock", File::try_lock_shared, wait)? })
    }

    pub(super) fn locked(
        &self,
        name: &str,
        lock: fn(&File) -> Result<(), TryLockError>,
        wait: Duration,
    ) -> io::Result<File> {
        let file = disk::open_private(&self.folder.join(name), OpenOptions::new().read(true).write(true))?;
        let started = Instant::now();
        loop {
            match lock(&file) {
                Ok(()) => return Ok(file),
                Err(TryLockError::Error(error)) => return Err(error),
                Err(TryLockError::WouldBlock) if started.elapsed() >= wait => {
                    return Err(io::Error::new(io::ErrorKind::WouldBlock, "another process holds the store's lock"));
                }
                Err(TryLockError::WouldBlock) => thread::sleep(Duration::from_millis(1)),
            }
        }
    }

    /// Stores the entries, which are in order of path, and then the record that names them.
    pub fn add(&self, record: &mut SavedCall, entries: &[SavedEntry]) -> io::Result<()> {
        let ends_list = |entry: &SavedEntry| {
            xxh3_64(&platform::path_bytes(entry.path.as_os_str())).is_multiple_of(ENTRIES_PER_OBJECT)
        };
        let lists = entries.split_inclusive(ends_list).map(|list| self.objects.put(&serde_json::to_vec(list)?));
        (record.format, record.entries) = (FORMAT, lists.collect::<io::Result<_>>()?);
        self.write(record)
    }

    /// Notes what the call changed.
    pub fn finish(&self, record: &mut SavedCall, changes: &[PathChange]) -> io::Result<()> {
        let changes = if changes.is_empty() { None } else { Some(self.objects.put(&serde_json::to_vec(changes)?)?) };
        record.after = Some(After { time: clock::now(), changes });
        self.write(record)
    }

    fn write(&self, record: &SavedCall) -> io::Result<()> {
        self.objects.write(&self.record_path(&record_name(record)), &serde_json::to_vec(record)?)
    }

    pub fn entries(&self, record: &SavedCall) -> io::Result<Vec<SavedEntry>> {
        let mut entries = Vec::new();
        for digest in &record.entries {
            entries.append(&mut self.list(digest)?);
        }
        Ok(entries)
    }

    pub fn changes(&self, after: &After) -> io::Result<Vec<PathChange>> {
        after.changes.as_ref().map_or(Ok(Vec::new()), |digest| self.list(digest))
    }

    pub(super) fn list<T: DeserializeOwned>(&self, digest: &str) -> io::Result<Vec<T>> {
        Ok(serde_json::from_slice(&self.objects.read(digest, JSON_LIMIT)?)?)
    }

    pub(super) fn record_path(&self, name: &str) -> PathBuf {
        self.folder.join("records").join(name)
    }

    /// Newest first.
    pub(super) fn record_names(&self) -> Vec<String> {
        let mut names = file_names(&self.folder.join("records"));
        names.sort_unstable_by(|a, b| b.cmp(a));
        names
    }

    /// Those that can be read, newest first.
    pub fn records(&self) -> impl Iterator<Item = SavedCall> {
        self.record_names().into_iter().filter_map(|name| read_record(&self.record_path(&name)).ok())
    }

    pub fn find(&self, id: &str) -> io::Result<Option<SavedCall>> {
        let ending = format!("-{}", id.to_ascii_lowercase());
        let name = self.record_names().into_iter().find(|name| name.ends_with(&ending));
        name.map(|name| read_record(&self.record_path(&name))).transpose()
    }

    pub fn expect_event(&self, key: &CallKey, record: &SavedCall) -> io::Result<()> {
        self.point(PENDING, &key.0, record)
    }

    /// Of two hooks that see the same event, only one gets the record.
    pub fn take_pending(&self, key: &CallKey) -> Option<SavedCall> {
        let link = self.folder.join(PENDING).join(&key.0);
        read_record(&link).ok().filter(|_| fs::remove_file(&link).is_ok())
    }

    /// The entries of the project's last checkpoint, whose stamps spare the next one its reading, and when it ended.
    pub(super) fn latest(&self, root: &Path) -> Option<(Vec<SavedEntry>, SystemTime)> {
        let link = self.folder.join(LATEST).join(path_key(root));
        let ended = link.symlink_metadata().and_then(|link| link.modified()).ok()?;
        Some((self.entries(&read_record(&link).ok()?).ok()?, ended))
    }

    pub(super) fn set_latest(&self, record: &SavedCall) -> io::Result<()> {
        self.point(LATEST, &path_key(&record.root), record)
    }

    fn point(&self, folder: &str, name: &str, record: &SavedCall) -> io::Result<()> {
        let (folder, to) = (self.folder.join(folder), Path::new("../records").join(record_name(record)));
        let link = folder.join(name);
        let _ = fs::remove_file(&link);
        platform::point(&to, &link)
            .or_else(|_| disk::create_private_dir(&folder).and_then(|()| platform::point(&to, &link)))
    }
}

/// Names sort by time.
fn record_name(record: &SavedCall) -> String {
    format!("{:013}-{}", record.time, record.id)
}

pub(super) fn path_key(path: &Path) -> String {
    disk::sha256(&platform::path_bytes(path.as_os_str()))
}

/// One of a later format is the error `Unsupported`.
pub(super) fn read_record(path: &Path) -> io::Result<SavedCall> {
    #[derive(serde::Deserialize)]
    struct Version {
        format: u32,
    }
    let bytes = disk::read_limited(path, JSON_LIMIT)?;
    if serde_json::from_slice::<Version>(&bytes)?.format > FORMAT {
        return Err(io::Error::new(io::ErrorKind::Unsupported, "a newer hookrein saved it; upgrade hookrein"));
    }
    Ok(serde_json::from_slice(&bytes)?)
}

pub(super) fn file_names(folder: &Path) -> Vec<String> {
    fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|file| file.file_name().into_string().ok())
        .collect()
}
