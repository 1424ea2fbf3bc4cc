//! Looks at the person's files. It follows no symlink, and opens nothing but regular files.

use std::collections::HashMap;
use std::fs::{self, File, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Instant;

use super::format::{FileStamp, SavedEntry, SavedNode, SkipReason};
use super::objects::copy_hashed;
use crate::base::platform::{self, MetadataExt};
use crate::base::{clock, disk};

/// Milliseconds within which two changes may get the same time: where times have fractions, and where they have none.
const FINE_TICK: u64 = 25;
const COARSE_TICK: u64 = 2_025;

const NANOS_PER_SECOND: i64 = 1_000_000_000;

impl From<&Metadata> for FileStamp {
    fn from(file: &Metadata) -> Self {
        let nanos = |seconds: i64, fraction| seconds.saturating_mul(NANOS_PER_SECOND).saturating_add(fraction);
        Self(file.ino(), file.len(), nanos(file.mtime(), file.mtime_nsec()), nanos(file.ctime(), file.ctime_nsec()))
    }
}

/// When the file last changed, in milliseconds since 1970. No program can set this time.
pub(super) fn changed_at(file: &Metadata) -> u64 {
    u64::try_from(file.ctime().saturating_mul(1000) + file.ctime_nsec() / 1_000_000).unwrap_or_default()
}

/// Whether the file may have changed at or after `time`, given how coarse its clock is.
pub(super) fn may_have_changed_since(file: &Metadata, time: u64) -> bool {
    changed_at(file) + if file.ctime_nsec() == 0 { COARSE_TICK } else { FINE_TICK } >= time
}

/// The stamp of a file that is about to be read, unless another edit could still leave it as it is.
pub(super) fn settled_stamp(file: &Metadata) -> Option<FileStamp> {
    (!may_have_changed_since(file, clock::now())).then(|| file.into())
}

pub(super) fn mode(file: &Metadata) -> u32 {
    file.mode() & 0o7777
}

/// Opens what was just seen to be a regular file. If it has been swapped since, that is an error and not a wait.
pub(super) fn open(path: &Path) -> io::Result<(File, Metadata)> {
    let file = platform::open_at_once(path, false)?;
    let metadata = file.metadata()?;
    if metadata.is_file() { Ok((file, metadata)) } else { Err(io::ErrorKind::InvalidInput.into()) }
}

/// The node of anything but a regular file.
pub(super) fn plain_node(path: &Path, found: &Metadata) -> Option<SavedNode> {
    if found.is_dir() {
        Some(SavedNode::Folder { mode: mode(found) })
    } else if found.is_symlink() {
        Some(fs::read_link(path).map_or(SavedNode::Skipped(SkipReason::Unreadable), SavedNode::Link))
    } else {
        (!found.is_file()).then_some(SavedNode::Skipped(SkipReason::Special))
    }
}

/// Tells what is at resolved paths now. It remembers the folders on the way, so make a new one after changing any.
#[derive(Default)]
pub(crate) struct Observer {
    is_folder: HashMap<PathBuf, bool>,
    /// Bytes of the largest file that is hashed.
    size_limit: Option<u64>,
    deadline: Option<Instant>,
}

impl Observer {
    pub(super) fn within(size_limit: u64, deadline: Instant) -> Self {
        Self { size_limit: Some(size_limit), deadline: Some(deadline), ..Self::default() }
    }

    /// None if nothing is there. What lies behind a symlink that has taken a folder's place is another file.
    pub fn metadata(&mut self, path: &Path) -> io::Result<Option<Metadata>> {
        match fs::symlink_metadata(path) {
            Ok(found) => Ok(path.parent().is_none_or(|folder| self.is_real_folder(folder)).then_some(found)),
            Err(error) if disk::is_absent(&error) || platform::is_link_loop(&error) => Ok(None),
            Err(error) => Err(error),
        }
    }

    fn is_real_folder(&mut self, folder: &Path) -> bool {
        if let Some(known) = self.is_folder.get(folder) {
            return *known;
        }
        let is_real = self.metadata(folder).is_ok_and(|found| found.is_some_and(|found| found.is_dir()));
        self.is_folder.insert(folder.to_owned(), is_real);
        is_real
    }

    /// A file that still has the stamp of `known` is not read.
    pub fn node(&mut self, path: &Path, known: Option<&SavedEntry>) -> SavedNode {
        let found = match self.metadata(path) {
            Ok(Some(found)) => found,
            Ok(None) => return SavedNode::Absent,
            Err(_) => return SavedNode::Skipped(SkipReason::Unreadable),
        };
        if let Some(known) = known.filter(|known| known.stamp == Some((&found).into())) {
            return known.node.clone();
        }
        if let Some(node) = plain_node(path, &found) {
            return node;
        }
        if self.size_limit.is_some_and(|limit| found.len() > limit) {
            return SavedNode::Skipped(SkipReason::TooLarge);
        }
        match open(path).and_then(|(file, _)| copy_hashed(&file, io::sink(), self.deadline)) {
            Ok((digest, size)) => SavedNode::File { digest, size, mode: mode(&found) },
            Err(error) if error.kind() == io::ErrorKind::TimedOut => SavedNode::Skipped(SkipReason::OutOfTime),
            Err(_) => SavedNode::Skipped(SkipReason::Unreadable),
        }
    }
}
