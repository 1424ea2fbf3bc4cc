//! The calls that can be undone.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::base::dirs::Dirs;
use crate::snapshot::{SavedCall, SavedNode, SkipReason, Store};

/// Calls in one listing.
const LISTED: usize = 50;

pub(crate) struct Listed {
    pub record: SavedCall,
    pub saved: Vec<PathBuf>,
    pub skipped: Vec<(PathBuf, SkipReason)>,
    /// The files that were there and that the call changed. None if the event after it was not seen.
    pub changed: Option<Vec<PathBuf>>,
    pub is_damaged: bool,
}

/// The call with this id, else the project's latest, oldest first. Of those that changed nothing, only the very last
/// is listed, which shows what checkpoints skip.
pub(crate) fn list(dirs: &Dirs, cwd: &Path, id: Option<&str>) -> Result<Vec<Listed>> {
    let (store, home) = (Store::new(dirs), super::home(dirs));
    if let Some(id) = id {
        return Ok(vec![describe(&store, super::find(dirs, &store, id)?)]);
    }
    let records = store.records_around(cwd, &home).enumerate();
    let records = records.filter(|(age, record)| *age == 0 || !record.changed_nothing());
    let mut listed: Vec<_> = records.take(LISTED).map(|(_, record)| describe(&store, record)).collect();
    listed.reverse();
    Ok(listed)
}

/// The calls of every project, but for those that are known to have changed nothing.
pub(crate) fn all_with_changes(store: &Store) -> impl Iterator<Item = SavedCall> {
    store.records().filter(|record| !record.changed_nothing())
}

pub(crate) fn describe(store: &Store, record: SavedCall) -> Listed {
    let (entries, changes) = (store.entries(&record), record.after.as_ref().map(|after| store.changes(after)));
    let is_damaged = entries.is_err() || changes.as_ref().is_some_and(Result::is_err);
    let (mut saved, mut skipped) = (Vec::new(), Vec::new());
    for entry in entries.unwrap_or_default() {
        match entry.node {
            SavedNode::Skipped(reason) => skipped.push((entry.path, reason)),
            node if node.is_copy() => saved.push(entry.path),
            _ => {}
        }
    }
    let changed = changes.map(|changes| {
        let changes = changes.unwrap_or_default().into_iter();
        let files = changes.filter(|change| !matches!(change.before, SavedNode::Absent | SavedNode::Folder { .. }));
        files.map(|change| change.path).collect()
    });
    Listed { record, saved, skipped, changed, is_damaged }
}
