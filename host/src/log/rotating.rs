//! A private JSON Lines file that many processes append to, capped in size by rotation.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, BufRead, BufReader, Write};
use std::marker::PhantomData;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::backlog::Backlog;
use crate::base::disk;
use crate::base::platform::{self, FileExt};

/// Bytes at which a file gives way to a new one.
const FILE_LIMIT: u64 = 8 << 20;

/// Full files that are kept beside the current one.
const OLDER_FILES: usize = 3;

pub struct RotatingLog<T> {
    folder: PathBuf,
    name: &'static str,
    records: PhantomData<T>,
}

impl<T: Serialize + DeserializeOwned> RotatingLog<T> {
    pub(super) fn new(folder: &Path, name: &'static str) -> Self {
        Self { folder: folder.into(), name, records: PhantomData }
    }

    /// The current file is generation 0.
    pub fn path(&self, generation: usize) -> PathBuf {
        let number = if generation == 0 { String::new() } else { format!(".{generation}") };
        self.folder.join(format!("{}{number}.jsonl", self.name))
    }

    pub fn append(&self, record: &T) -> io::Result<()> {
        let mut line = serde_json::to_vec(record)?;
        line.push(b'\n');
        let path = self.path(0);
        loop {
            let mut file = disk::open_private(&path, OpenOptions::new().read(true).append(true))?;
            // The lock is only for mending and rotating. An append is whole without it, so no one waits for a holder.
            let lock = platform::lock_handle(&path, || file.try_clone())?;
            if let Err(TryLockError::WouldBlock) = lock.try_lock() {
                return file.write_all(&line);
            }
            let metadata = file.metadata()?;
            if metadata.len() < FILE_LIMIT {
                let mut last = [b'\n'];
                if let Some(end) = metadata.len().checked_sub(1) {
                    file.read_exact_at(&mut last, end)?;
                }
                // A writer that was killed, or met a full disk, may have left half a line.
                if last != [b'\n'] {
                    line.insert(0, b'\n');
                }
                return file.write_all(&line);
            }
            // Unless another process has rotated it since this one opened it.
            if File::open(&path).and_then(|current| platform::file_id(&current)).ok() == platform::file_id(&file).ok() {
                self.rotate()?;
            }
        }
    }

    pub(super) fn backlog(&self) -> Backlog {
        Backlog { folder: self.folder.join("export").join(self.name) }
    }

    /// Newest first. A rotation moves files the same way, so whoever opens them in this order passes none over.
    pub(super) fn paths(&self) -> impl Iterator<Item = PathBuf> {
        (0..=OLDER_FILES).map(|generation| self.path(generation))
    }

    fn rotate(&self) -> io::Result<()> {
        // This fails where nothing is exported, and the file is then overwritten.
        let _ = self.backlog().keep(&self.path(OLDER_FILES));
        (0..OLDER_FILES).rev().try_for_each(|age| match fs::rename(self.path(age), self.path(age + 1)) {
            Err(error) if disk::is_absent(&error) => Ok(()),
            renamed => renamed,
        })
    }

    /// Reads from the oldest record on.
    pub fn follow(&self) -> io::Result<Follower<T>> {
        let mut files = Vec::new();
        for path in self.paths() {
            files.extend(open(&path)?);
        }
        Ok(Follower { current: self.path(0), files, line: Vec::new(), damaged: 0, records: PhantomData })
    }

    /// The latest record whose line holds this text.
    pub fn find_last(&self, text: &str) -> io::Result<Option<T>> {
        for generation in 0..=OLDER_FILES {
            let bytes = match fs::read(self.path(generation)) {
                Err(error) if disk::is_absent(&error) => continue,
                bytes => bytes?,
            };
            let mut lines = bytes.rsplit(|&byte| byte == b'\n');
            let holds = |line: &[u8]| memchr::memmem::find(line, text.as_bytes()).is_some();
            if let Some(record) = lines.find_map(|line| holds(line).then(|| serde_json::from_slice(line).ok())?) {
                return Ok(Some(record));
            }
        }
        Ok(None)
    }
}

fn open(path: &Path) -> io::Result<Option<BufReader<File>>> {
    match disk::open_regular(path) {
        Err(error) if disk::is_absent(&error) => Ok(None),
        opened => Ok(Some(BufReader::new(opened?.0))),
    }
}

/// Yields each record. Having come to the end, it yields more once more are written.
pub struct Follower<T> {
    current: PathBuf,
    /// Newest first.
    files: Vec<BufReader<File>>,
    line: Vec<u8>,
    /// Lines that were no record.
    pub damaged: usize,
    records: PhantomData<T>,
}

impl<T: DeserializeOwned> Follower<T> {
    fn read(&mut self) -> io::Result<Option<T>> {
        loop {
            if let Some(file) = self.files.last_mut() {
                file.read_until(b'\n', &mut self.line)?;
            }
            if self.line.ends_with(b"\n") {
                let line = std::mem::take(&mut self.line);
                let record = serde_json::from_slice(&line);
                // A writer that took another's unfinished append for half a line leaves an empty one.
                self.damaged += usize::from(record.is_err() && line != b"\n");
                if let Ok(record) = record {
                    return Ok(Some(record));
                }
            } else if self.files.len() > 1 {
                self.files.pop();
                self.damaged += usize::from(!std::mem::take(&mut self.line).is_empty());
            } else if !self.open_successor()? {
                return Ok(None);
            }
        }
    }

    /// Whether a new file has taken the place of the one being read.
    fn open_successor(&mut self) -> io::Result<bool> {
        let inode = |file: &BufReader<File>| platform::file_id(file.get_ref()).ok();
        let newer = open(&self.current)?.filter(|file| inode(file) != self.files.first().and_then(inode));
        Ok(newer.map(|file| self.files.insert(0, file)).is_some())
    }
}

impl<T: DeserializeOwned> Iterator for Follower<T> {
    type Item = io::Result<T>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().transpose()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rotation_caps_the_size_and_a_follower_misses_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let log = RotatingLog::<(usize, String)>::new(folder.path(), "test");
        let mut follower = log.follow().unwrap();
        for number in 0..6 {
            log.append(&(number, String::new())).unwrap();
            assert_eq!(follower.next().unwrap().unwrap().0, number);
            File::options().append(true).open(log.path(0)).unwrap().set_len(FILE_LIMIT).unwrap();
        }
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), OLDER_FILES + 1);
        assert_eq!(log.follow().unwrap().map(|record| record.unwrap().0).collect::<Vec<_>>(), [2, 3, 4, 5]);
    }

    #[test]
    fn half_a_line_does_not_spoil_the_next_record() {
        let folder = tempfile::tempdir().unwrap();
        let log = RotatingLog::<Vec<u8>>::new(folder.path(), "test");
        fs::write(log.path(0), "[1]\n[2,").unwrap();
        log.append(&vec![3]).unwrap();
        let mut follower = log.follow().unwrap();
        assert_eq!(follower.by_ref().flatten().flatten().collect::<Vec<_>>(), [1, 3]);
        assert_eq!(follower.damaged, 1);
    }
}
