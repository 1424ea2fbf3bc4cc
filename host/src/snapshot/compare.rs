//! After a call: notes what it changed, and finds the unsaved work that it took away without saying so.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Instant;

use super::disk::{self, Observer};
use super::format::{FileOrigin, PathChange, SavedCall, SavedEntry, SavedNode, SavedRepository, SkipReason};
use super::save::find;
use super::survey::{Moment, Seen, Survey, is_named, survey};
use super::{SaveScope, Store};
use crate::base::dirs::Dirs;
use crate::base::{os_text, places};
use crate::config::UndoSettings;
use crate::model::{Action, ChangedFile, EarlierContent};

/// Bytes of the largest file whose words are compared.
const WORDS_LIMIT: u64 = 1 << 20;

/// A database keeps these beside itself while it is open.
const SIDE_FILE_ENDINGS: &[&str] = &["-journal", "-wal", "-shm"];

pub(crate) struct Comparison {
    pub changed: Vec<ChangedFile>,
    pub surprise: Surprise,
}

/// Unsaved files that vanished, were emptied or lost their uncommitted changes in a call that did not name them.
#[derive(Debug, Default)]
pub(crate) struct Surprise {
    pub saved: Vec<PathBuf>,
    pub unsaved: Vec<PathBuf>,
}

pub(crate) fn compare(dirs: &Dirs, settings: &UndoSettings, record: &mut SavedCall) -> io::Result<Comparison> {
    let (store, started, time) = (Store::new(dirs), Instant::now(), settings.max_time());
    let _lock = store.share(time / 2)?;
    let entries = store.entries(record)?;
    let mut observer = Observer::within(settings.max_file_bytes(), started + time);
    let mut changes: Vec<_> = entries.iter().filter_map(|entry| change_of(entry, &mut observer)).collect();
    // One that was and is no more than a file has been compared already.
    let was_no_folder =
        |path: &Path| find(&entries, path).is_some_and(|entry| entry.node.is_copy() || entry.node == SavedNode::Absent);
    let is_done = |scope: &&SaveScope| was_no_folder(&scope.path) && !scope.path.is_dir();
    let scopes: Vec<_> = record.scopes.iter().filter(|scope| !is_done(scope)).cloned().collect();
    let now = survey(&scopes, dirs, Moment::After, started + time);
    changes.extend(other_changes(record, &entries, &now, &mut observer));
    changes.sort_unstable_by(|a, b| a.path.cmp(&b.path));
    mark_replaced_folders(&mut changes);
    record.staged.retain(|then| !now.staged.iter().any(|still| (&still.path, &still.blob) == (&then.path, &then.blob)));
    let surprise = surprise(&store, record, &entries, &changes, &now);
    // Without it, an undo restores all that differs. The warning holds either way.
    let _ = store.finish(record, &changes);
    store.count_added();
    let changed = changes.iter().filter_map(|change| changed_file(&store, change)).collect();
    Ok(Comparison { surprise, changed })
}

/// None for a folder, and for a change of a file's mode alone.
fn changed_file(store: &Store, PathChange { path, before, after }: &PathChange) -> Option<ChangedFile> {
    let is_none = |node: &SavedNode| matches!(node, SavedNode::Absent | SavedNode::Folder { .. });
    let action = match (is_none(before), is_none(after)) {
        (true, true) => return None,
        (true, false) => Action::Create,
        (false, true) => Action::Delete,
        (false, false) if before.digest().is_some() && before.digest() == after.digest() => return None,
        (false, false) => Action::Modify,
    };
    let earlier = match before {
        SavedNode::Absent | SavedNode::Folder { .. } => EarlierContent::Absent,
        SavedNode::File { digest, .. } => EarlierContent::Saved(store.objects.path(digest)),
        SavedNode::Committed(SavedRepository { top, head: Some(commit) }) => {
            EarlierContent::Committed { top: top.clone(), commit: commit.clone() }
        }
        _ => EarlierContent::Unknown,
    };
    Some(ChangedFile { path: os_text::from_os(path.as_os_str()).into(), action, earlier })
}

fn change_of(entry: &SavedEntry, observer: &mut Observer) -> Option<PathChange> {
    let after = match entry.node {
        // It was not read then, and only its end would be news.
        SavedNode::Skipped(_) => observer.metadata(&entry.path).ok()?.is_none().then_some(SavedNode::Absent)?,
        _ => observer.node(&entry.path, Some(entry)),
    };
    (after != entry.node).then(|| PathChange { path: entry.path.clone(), before: entry.node.clone(), after })
}

/// The files that the call made, and the committed ones that it changed.
fn other_changes(record: &SavedCall, entries: &[SavedEntry], now: &Survey, observer: &mut Observer) -> Vec<PathChange> {
    let was_skipped =
        |path: &Path| find(entries, path).is_some_and(|entry| matches!(entry.node, SavedNode::Skipped(_)));
    let mut changes = Vec::new();
    for (path, found) in now.found.iter().filter(|(path, _)| find(entries, path).is_none()) {
        let is_tracked = found.origin == FileOrigin::Changed;
        let is_changed = match &found.seen {
            // A folder's times change with what it holds, so only its birth tells.
            Seen::Present(folder) if folder.is_dir() => is_tracked || was_born_since(folder, record.time),
            Seen::Present(file) => disk::may_have_changed_since(file, record.time),
            Seen::Absent => is_tracked,
            Seen::Skipped(_) => false,
        };
        if !is_changed || path.ancestors().any(was_skipped) {
            continue;
        }
        let around = record.repositories.iter().filter(|repository| is_tracked && path.starts_with(&repository.top));
        let repository = around.max_by_key(|repository| repository.top.as_os_str().len());
        let before = repository
            .filter(|repository| repository.head.is_some())
            .cloned()
            .map_or(SavedNode::Absent, SavedNode::Committed);
        let after = if found.origin == FileOrigin::Output && !path.is_dir() {
            SavedNode::Skipped(SkipReason::Output)
        } else {
            observer.node(path, None)
        };
        if before != after {
            changes.push(PathChange { path: path.clone(), before, after });
        }
    }
    changes
}

/// A file that seems new stands in a folder's place if committed files lay below it. The changes are in order of path.
fn mark_replaced_folders(changes: &mut [PathChange]) {
    let mut rest = changes;
    while let [change, later @ ..] = rest {
        let holds = |next: &PathChange| next.path.starts_with(&change.path);
        if change.before == SavedNode::Absent && change.after.is_copy() && later.first().is_some_and(holds) {
            change.before = SavedNode::Folder { mode: 0o755 };
        }
        rest = later;
    }
}

fn was_born_since(folder: &std::fs::Metadata, time: u64) -> bool {
    let born = folder.created().ok().and_then(|born| born.duration_since(std::time::UNIX_EPOCH).ok());
    born.is_some_and(|born| born.as_millis() >= u128::from(time))
}

/// The contents that the call left at some other path than before.
pub(super) fn arrived(changes: &[PathChange]) -> HashSet<&str> {
    changes
        .iter()
        .filter(|change| change.before.digest() != change.after.digest())
        .filter_map(|change| change.after.digest())
        .collect()
}

fn surprise(
    store: &Store,
    record: &SavedCall,
    entries: &[SavedEntry],
    changes: &[PathChange],
    now: &Survey,
) -> Surprise {
    let mut surprise = Surprise::default();
    if record.stashes {
        return surprise;
    }
    let arrived = arrived(changes);
    let made = changes.iter().filter(|change| change.before == SavedNode::Absent);
    let rebuilt: HashSet<_> = made.map(|change| (change.path.parent(), change.path.extension())).collect();
    let is_whole = !now.found.values().any(|found| matches!(found.seen, Seen::Skipped(SkipReason::OutOfTime)));
    let is_same_commit = is_whole && now.repositories == record.repositories;
    for PathChange { path, before, after } in changes {
        let Some(entry) = find(entries, path) else { continue };
        let is_lost = match (before, after) {
            (SavedNode::File { size: 0, .. }, _) => false,
            (
                SavedNode::File { .. },
                SavedNode::Absent | SavedNode::File { size: 0, .. } | SavedNode::Link(_) | SavedNode::Folder { .. },
            ) => true,
            // git has put its own version back.
            (SavedNode::File { digest, .. }, SavedNode::File { .. }) => {
                entry.origin == FileOrigin::Changed
                    && is_same_commit
                    && !now.found.contains_key(path)
                    && share_lost(store, digest, path).is_none_or(|share| share > 0.0)
            }
            (SavedNode::Skipped(_), _) => before.gap().is_some(),
            _ => false,
        };
        let is_ordinary = || {
            entry.origin >= FileOrigin::Committed
                || (entry.origin != FileOrigin::Changed && is_named(path, is_transient))
                || before.digest().is_some_and(|digest| arrived.contains(digest))
                // A bundler names its output by its content, and deletes that of the last build.
                || (entry.origin == FileOrigin::Ignored && rebuilt.contains(&(path.parent(), path.extension())))
                || record.scopes.iter().any(|scope| scope.named && scope.covers(path))
        };
        if is_lost && !is_ordinary() {
            if before.is_copy() { &mut surprise.saved } else { &mut surprise.unsaved }.push(path.clone());
        }
    }
    surprise
}

fn is_transient(name: &str) -> bool {
    places::is_output(name) || places::is_lock_file(name) || SIDE_FILE_ENDINGS.iter().any(|end| name.ends_with(end))
}

/// The share of a saved file's words that the file at `path` lacks, so that layout does not count. None if either is
/// too large to compare.
pub(super) fn share_lost(store: &Store, digest: &str, path: &Path) -> Option<f64> {
    fn words(text: &[u8]) -> HashSet<&[u8]> {
        text.split(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect()
    }
    let (old, new) = (store.objects.read(digest, WORDS_LIMIT).ok()?, super::read_entry(path, WORDS_LIMIT).ok()?);
    let (old, new) = (words(&old), words(&new));
    Some(old.difference(&new).count() as f64 / old.len().max(1) as f64)
}
