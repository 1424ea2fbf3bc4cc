//! A private JSON Lines file that many processes append to, capped in size by rotation.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufRead, BufReader, Write};
use std::marker::PhantomData;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::disk;

/// Bytes at which a file gives way to a new one.
const FILE_LIMIT: u64 = 8 << 20;

/// Full files that are kept beside the current one.
const OLDER_FILES: usize = 3;

pub struct Roll<T> {
    folder: PathBuf,
    name: &'static str,
    records: PhantomData<T>,
}

impl<T: Serialize + DeserializeOwned> Roll<T> {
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
            file.lock()?;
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
            // Unless another process has rotated it while this one waited for the lock.
            if fs::metadata(&path).is_ok_and(|current| current.ino() == metadata.ino()) {
                self.rotate()?;
            }
        }
    }

    fn rotate(&self) -> io::Result<()> {
        (0..OLDER_FILES).rev().try_for_each(|age| match fs::rename(self.path(age), self.path(age + 1)) {
            Err(error) if disk::is_absent(&error) => Ok(()),
            renamed => renamed,
        })
    }

    /// Reads from the oldest record on.
    pub fn follow(&self) -> io::Result<Follower<T>> {
        let mut files = Vec::new();
        for generation in 0..=OLDER_FILES {
            files.extend(open(&self.path(generation))?);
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
                let record = serde_json::from_slice(&std::mem::take(&mut self.line));
                self.damaged += usize::from(record.is_err());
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
        let inode = |file: &BufReader<File>| file.get_ref().metadata().map(|metadata| metadata.ino()).ok();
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
        let roll = Roll::<(usize, String)>::new(folder.path(), "test");
        let mut follower = roll.follow().unwrap();
        for number in 0..6 {
            roll.append(&(number, String::new())).unwrap();
            assert_eq!(follower.next().unwrap().unwrap().0, number);
            File::options().append(true).open(roll.path(0)).unwrap().set_len(FILE_LIMIT).unwrap();
        }
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), OLDER_FILES + 1);
        assert_eq!(roll.follow().unwrap().map(|record| record.unwrap().0).collect::<Vec<_>>(), [2, 3, 4, 5]);
    }

    #[test]
    fn half_a_line_does_not_spoil_the_next_record() {
        let folder = tempfile::tempdir().unwrap();
        let roll = Roll::<Vec<u8>>::new(folder.path(), "test");
        fs::write(roll.path(0), "[1]\n[2,").unwrap();
        roll.append(&vec![3]).unwrap();
        let mut follower = roll.follow().unwrap();
        assert_eq!(follower.by_ref().flatten().flatten().collect::<Vec<_>>(), [1, 3]);
        assert_eq!(follower.damaged, 1);
    }
}
