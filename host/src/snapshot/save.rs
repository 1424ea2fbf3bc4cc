//! Copies what a call puts at risk, within the caps.

use std::fs::Metadata;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Instant, SystemTime};

use super::disk::{self, Observer};
use super::format::{FileOrigin, FileStamp, SavedCall, SavedEntry, SavedNode, SkipReason};
use super::scope::{self, SaveReach, SaveScope};
use super::survey::{Found, Moment, Seen, Survey, survey};
use super::{CallKey, Store};
use crate::base::dirs::Dirs;
use crate::config::UndoSettings;
use crate::model::Call;

/// Bytes of output and scratch that one call saves.
const OUTPUT_BYTES: u64 = 32 << 20;

/// The bytes that one call may still save. Files whose copies are there already count too, or a large folder would
/// creep in call by call and push all else out.
pub(super) struct SaveAllowance {
    file: u64,
    all: u64,
    /// Of a checkpoint.
    ignored: u64,
    output: u64,
}

impl SaveAllowance {
    pub fn new(settings: &UndoSettings) -> Self {
        let store = settings.max_store_bytes();
        Self {
            file: settings.max_file_bytes(),
            all: store / 2,
            ignored: store / 8,
            output: OUTPUT_BYTES.min(store / 8),
        }
    }

    pub fn spend(&mut self, found: &Found, size: u64) -> Result<(), SkipReason> {
        let is_output = found.origin == FileOrigin::Output;
        let refusal = |reason| if is_output { SkipReason::Output } else { reason };
        if size > self.file {
            return Err(refusal(SkipReason::TooLarge));
        }
        let all = self.all.checked_sub(size).ok_or(refusal(SkipReason::NoRoom))?;
        if is_output {
            self.output = self.output.checked_sub(size).ok_or(SkipReason::Output)?;
        } else if found.origin == FileOrigin::Ignored && found.reach == SaveReach::Checkpoint {
            self.ignored = self.ignored.checked_sub(size).ok_or(SkipReason::NoRoom)?;
        }
        self.all = all;
        Ok(())
    }
}

/// What matters most comes first, and of that the small files, so that a cap costs as few as it can.
pub(super) fn in_order_of_need(found: impl IntoIterator<Item = (PathBuf, Found)>) -> Vec<(PathBuf, Found)> {
    let mut found = Vec::from_iter(found);
    found.sort_by_key(|(_, found)| {
        let size = if let Seen::Present(file) = &found.seen { file.len() } else { 0 };
        (found.origin == FileOrigin::Output, found.reach, found.origin, size)
    });
    found
}

/// Saves the record's scopes, and returns what could not be. After an error, nothing can be brought back.
pub(crate) fn save(
    dirs: &Dirs,
    settings: &UndoSettings,
    call: &Call,
    key: &CallKey,
    mut record: SavedCall,
) -> io::Result<Vec<(PathBuf, SkipReason)>> {
    let (store, started, time) = (Store::new(dirs), Instant::now(), settings.max_time());
    // A slow walk must leave time to copy what it found.
    let Survey { found, repositories, staged } = survey(&record.scopes, dirs, Moment::Before, started + time * 2 / 3);
    let is_all_new = found.values().all(|found| matches!(found.seen, Seen::Absent));
    if is_all_new && repositories.is_empty() && record.orphans.is_empty() {
        return Ok(Vec::new());
    }
    let _lock = store.share(time / 2)?;
    let is_checkpoint = record.scopes.contains(&SaveScope::new(&record.root, SaveReach::Checkpoint));
    let has_large = found.values().any(|found| matches!(&found.seen, Seen::Present(file) if file.len() > 1 << 20));
    let latest = (is_checkpoint || has_large || found.len() > 16).then(|| store.latest(&record.root)).flatten();
    let mut allowance = SaveAllowance::new(settings);
    let mut entries = Vec::with_capacity(found.len());
    for (path, found) in in_order_of_need(found) {
        let saved = match &found.seen {
            Seen::Absent => Ok((SavedNode::Absent, None)),
            Seen::Skipped(reason) => Err(*reason),
            Seen::Present(file) => match disk::plain_node(&path, file) {
                Some(node) => Ok((node, None)),
                None => allowance.spend(&found, file.len()).and_then(|()| {
                    let known =
                        latest.as_ref().and_then(|(known, ended)| unchanged(&store, find(known, &path)?, *ended, file));
                    known.map_or_else(|| copy(&store, &path, Some(started + time)), Ok)
                }),
            },
        };
        let (node, stamp) = saved.unwrap_or_else(|reason| (SavedNode::Skipped(reason), None));
        entries.push(SavedEntry { path, origin: found.origin, node, stamp });
    }
    entries.sort_unstable_by(|a, b| a.path.cmp(&b.path));
    (record.repositories, record.staged, record.stashes) = (repositories, staged, scope::stashes(call));
    let added = store.add(&mut record, &entries);
    store.count_added();
    added?;
    // Without these the next checkpoint is slower, and an undo less exact.
    let _ = store.expect_event(key, &record);
    if is_checkpoint {
        let _ = store.set_latest(&record);
    }
    Ok(entries.into_iter().filter_map(|entry| Some((entry.path, entry.node.gap()?))).collect())
}

/// The entries are in order of path.
pub(super) fn find<'a>(entries: &'a [SavedEntry], path: &Path) -> Option<&'a SavedEntry> {
    entries.get(entries.binary_search_by(|entry| entry.path.as_path().cmp(path)).ok()?)
}

/// The known entry, if the file is as it was, and so is its copy since the checkpoint that made sure of it `ended`.
fn unchanged(
    store: &Store,
    known: &SavedEntry,
    ended: SystemTime,
    file: &Metadata,
) -> Option<(SavedNode, Option<FileStamp>)> {
    let digest = known.node.digest().filter(|_| known.stamp == Some(file.into()))?;
    let copy = store.objects.path(digest).metadata().ok()?;
    (copy.len() == file.len() && copy.modified().ok()? <= ended).then(|| (known.node.clone(), known.stamp))
}

fn copy(store: &Store, path: &Path, deadline: Option<Instant>) -> Result<(SavedNode, Option<FileStamp>), SkipReason> {
    if deadline.is_some_and(|deadline| Instant::now() > deadline) {
        return Err(SkipReason::OutOfTime);
    }
    let (file, metadata) = disk::open(path).map_err(|_| SkipReason::Unreadable)?;
    let stamp = disk::settled_stamp(&metadata);
    let (digest, size) =
        store.objects.put_file(&file, metadata.len(), deadline).map_err(|error| match error.kind() {
            io::ErrorKind::TimedOut => SkipReason::OutOfTime,
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => SkipReason::DiskFull,
            _ => SkipReason::Unwritable,
        })?;
    Ok((SavedNode::File { digest, size, mode: disk::mode(&metadata) }, stamp))
}

/// Saves what is at one path, with no cap. The caller holds the store's lock.
pub(crate) fn capture(store: &Store, observer: &mut Observer, path: &Path) -> Result<SavedNode, SkipReason> {
    let Some(found) = observer.metadata(path).map_err(|_| SkipReason::Unreadable)? else {
        return Ok(SavedNode::Absent);
    };
    disk::plain_node(path, &found).map_or_else(|| Ok(copy(store, path, None)?.0), Ok)
}
