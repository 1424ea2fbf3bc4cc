//! Where a log's oldest file waits to be exported, in place of being deleted. The first export makes the folder.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::base::disk;

/// Files that wait. Past this, the oldest is deleted after all.
const BACKLOG_FILES: usize = 16;

/// Its presence says that a file was deleted so.
const LOSS_MARK: &str = "lost";

pub struct Backlog {
    /// It also holds the cursors.
    pub folder: PathBuf,
}

impl Backlog {
    /// Moves the file here, if the log is exported at all.
    pub fn keep(&self, file: &Path) -> io::Result<()> {
        let newest = self.files()?.pop().and_then(|path| path.file_stem()?.to_str()?.parse::<u64>().ok());
        fs::rename(
            file,
            self.folder.join(format!("{:010}.jsonl", newest.map_or(1, |number| number.saturating_add(1)))),
        )?;
        for oldest in self.files()?.iter().rev().skip(BACKLOG_FILES) {
            fs::write(self.folder.join(LOSS_MARK), "")?;
            fs::remove_file(oldest)?;
        }
        Ok(())
    }

    /// Oldest first.
    pub fn files(&self) -> io::Result<Vec<PathBuf>> {
        self.with_extension("jsonl")
    }

    pub fn with_extension(&self, extension: &str) -> io::Result<Vec<PathBuf>> {
        let mut files = match fs::read_dir(&self.folder) {
            Err(error) if disk::is_absent(&error) => Vec::new(),
            entries => entries?.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>()?,
        };
        files.retain(|path| path.extension().is_some_and(|end| end == extension));
        files.sort();
        Ok(files)
    }

    /// Whether a file was deleted since this was last asked.
    pub fn take_loss(&self) -> bool {
        fs::remove_file(self.folder.join(LOSS_MARK)).is_ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn past_its_limit_the_oldest_file_goes_and_that_is_told_once() {
        let folder = tempfile::tempdir().unwrap();
        let (backlog, file) = (Backlog { folder: folder.path().into() }, folder.path().join("full"));
        for number in 0..=BACKLOG_FILES {
            assert!(!backlog.take_loss());
            fs::write(&file, number.to_string()).unwrap();
            backlog.keep(&file).unwrap();
        }
        let kept = backlog.files().unwrap().into_iter().map(|file| fs::read_to_string(file).unwrap().parse().unwrap());
        assert_eq!(kept.collect::<Vec<usize>>(), Vec::from_iter(1..=BACKLOG_FILES));
        assert!(backlog.take_loss() && !backlog.take_loss());
    }
}
