//! What an undo would do. The command carries it out, and the hook judges an agent's undo by it.

use std::collections::{BTreeMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use super::Store;
use super::compare::{arrived, share_lost};
use super::disk::{self, Observer};
use super::format::{FileOrigin, SavedCall, SavedNode, SkipReason};
use super::save::find;
use crate::base::project;

/// The project's newest records, among which its latest loss is looked for.
const RECORDS_SEARCHED: usize = 1_000;

/// Which of a call's changes to take back.
#[derive(Debug, Default)]
pub(crate) struct UndoSelection {
    /// Resolved files and folders. With none, all.
    pub paths: Vec<PathBuf>,
    /// Every saved file that differs, whoever changed it.
    pub force: bool,
    /// What the call made is deleted too.
    pub delete: bool,
}

#[derive(Debug)]
pub(crate) struct Plan {
    pub record: SavedCall,
    /// In order of path, so that a folder comes before what it holds.
    pub steps: Vec<UndoStep>,
    /// What was at risk and has no copy.
    pub gaps: Vec<(PathBuf, SkipReason)>,
    /// Saved files that differ now, though the call had not changed them by the time it ended.
    pub changed_later: usize,
}

#[derive(Debug)]
pub(crate) struct UndoStep {
    pub verb: UndoVerb,
    pub path: PathBuf,
    pub wanted: SavedNode,
    pub found: SavedNode,
    /// The call only moved it, or it is output.
    is_minor: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum UndoVerb {
    Restore,
    Delete,
    /// It was changed again after the call.
    Leave,
    /// It is gone, and there is no copy.
    Lost,
}

impl Plan {
    pub fn of(store: &Store, record: SavedCall, selection: &UndoSelection) -> io::Result<Self> {
        let entries = store.entries(&record)?;
        let changes = record.after.as_ref().map(|after| store.changes(after)).transpose()?.unwrap_or_default();
        let mut states: BTreeMap<&Path, _> = entries.iter().map(|entry| (&*entry.path, (&entry.node, None))).collect();
        states.extend(changes.iter().map(|change| (&*change.path, (&change.before, Some(&change.after)))));
        let (moved, mut observer) = (arrived(&changes), Observer::default());
        let (mut steps, mut gaps, mut changed_later) = (Vec::new(), Vec::new(), 0);
        for (path, (before, after)) in states {
            let is_related = |chosen: &PathBuf| path.starts_with(chosen) || chosen.starts_with(path);
            if !selection.paths.is_empty() && !selection.paths.iter().any(is_related) {
                continue;
            }
            let entry = find(&entries, path);
            let found = match before {
                SavedNode::Skipped(_) => {
                    gaps.extend(before.gap().map(|reason| (path.to_owned(), reason)));
                    if before.gap().is_none() || !matches!(observer.metadata(path), Ok(None)) {
                        continue;
                    }
                    SavedNode::Absent
                }
                SavedNode::Absent if after.is_none() || !selection.delete => continue,
                _ => observer.node(path, entry),
            };
            let is_forced = selection.force || selection.paths.iter().any(|chosen| chosen == path);
            let verb = match (&record.after, after) {
                _ if found == *before => continue,
                (Some(_), None) if !is_forced => {
                    changed_later += usize::from(before.is_copy());
                    continue;
                }
                _ if matches!(before, SavedNode::Skipped(_)) => UndoVerb::Lost,
                (Some(event), Some(after)) if !is_forced && !is_as_left(path, &found, after, event.time) => {
                    UndoVerb::Leave
                }
                _ if *before == SavedNode::Absent => UndoVerb::Delete,
                _ => UndoVerb::Restore,
            };
            let is_minor = entry.is_some_and(|entry| entry.origin == FileOrigin::Output)
                || before.digest().is_some_and(|digest| moved.contains(digest));
            steps.push(UndoStep { verb, path: path.to_owned(), wanted: before.clone(), found, is_minor });
        }
        Ok(Self { record, steps, gaps, changed_later })
    }

    /// The latest loss in the project around `cwd` that was not undone; if there is none, the latest change.
    pub fn latest(store: &Store, cwd: &Path, home: &Path, selection: &UndoSelection) -> Option<Self> {
        let (mut undone, mut answered, mut latest_change) = (HashSet::new(), HashSet::new(), None);
        for record in store.records_around(cwd, home).take(RECORDS_SEARCHED) {
            if let Some(id) = &record.undoes {
                // An undo that was itself undone has restored nothing.
                undone.extend((!record.partial && !undone.contains(&record.id)).then(|| id.clone()));
                continue;
            }
            // This client does send the event after a call, so the person said no.
            let never_ran = record.asked && record.after.is_none() && answered.contains(&record.session);
            answered.extend(record.after.is_some().then(|| record.session.clone()));
            let is_idle = record.changed_nothing() && !selection.force && selection.paths.is_empty();
            if never_ran || is_idle || undone.contains(&record.id) {
                continue;
            }
            let Ok(plan) = Self::of(store, record, selection) else { continue };
            let has_orphans =
                selection.paths.is_empty() && plan.record.orphans.iter().any(|orphan| orphan.unpushed != Some(0));
            if has_orphans || plan.steps.iter().any(|step| step.is_loss(store)) {
                return Some(plan);
            }
            let unstaged = plan.record.after.is_some() && selection.paths.is_empty() && !plan.record.staged.is_empty();
            if latest_change.is_none() && (unstaged || plan.writes().next().is_some()) {
                latest_change = Some(plan);
            }
        }
        latest_change
    }

    pub fn writes(&self) -> impl Iterator<Item = &UndoStep> {
        self.steps.iter().filter(|step| matches!(step.verb, UndoVerb::Restore | UndoVerb::Delete))
    }
}

impl UndoStep {
    /// Whether the file is gone, or most of what it said.
    fn is_loss(&self, store: &Store) -> bool {
        match (&self.wanted, &self.found) {
            _ if self.is_minor => false,
            (SavedNode::File { digest, .. }, SavedNode::File { digest: found, .. }) => {
                digest != found && share_lost(store, digest, &self.path).is_none_or(|share| share > 0.5)
            }
            (SavedNode::File { .. }, _) | (SavedNode::Link(_) | SavedNode::Committed(_), SavedNode::Absent) => true,
            _ => false,
        }
    }
}

impl SavedCall {
    /// Whether the event after the call showed that it changed no file, staged version or ref.
    pub fn changed_nothing(&self) -> bool {
        self.orphans.is_empty()
            && self.staged.is_empty()
            && self.after.as_ref().is_some_and(|after| after.changes.is_none())
    }
}

impl Store {
    /// The records of the project around `cwd`, newest first. A client may have been started above the repository's
    /// top, or in a folder below it.
    pub fn records_around(&self, cwd: &Path, home: &Path) -> impl Iterator<Item = SavedCall> {
        let top = Some(project::root(cwd)).filter(|top| !home.starts_with(top) && top.join(".git").exists());
        self.records().filter(move |record| {
            let is_above = cwd.starts_with(&record.root) && (top.is_none() || !home.starts_with(&record.root));
            is_above || top.is_some_and(|top| record.root.starts_with(top))
        })
    }
}

/// Whether the path is as the call left it when it `ended`.
fn is_as_left(path: &Path, found: &SavedNode, left: &SavedNode, ended: u64) -> bool {
    match left {
        SavedNode::Skipped(_) => path.symlink_metadata().is_ok_and(|file| disk::changed_at(&file) <= ended),
        _ => found == left,
    }
}
