//! Tells whether a file's uncommitted changes are all the agent's, by following the session's records back.

use std::path::Path;

use super::Store;
use super::disk::{self, Observer};
use super::format::{PathChange, SavedCall, SavedNode};
use super::save::find;
use crate::git::{self, Allowance, Repository};

/// The newest records, among which the session's are looked for.
const RECORDS_SEARCHED: usize = 500;

/// Without the event after a call, a change within this many milliseconds of its start is taken for the call's.
const RUN_TIME: u64 = 5_000;

/// Bytes of the largest file that is followed.
const SIZE_LIMIT: u64 = 4 << 20;

/// Tree entries that are read to learn what the commit holds.
const ENTRY_LIMIT: usize = 300_000;

/// The session's calls that may have changed a file, newest first, each with its changes if they are known.
pub(super) struct Authorship(Vec<(SavedCall, Option<Vec<PathChange>>)>);

impl Authorship {
    pub fn of(store: &Store, session: &str) -> Self {
        let records = store.records().take(RECORDS_SEARCHED);
        let with_changes = |record: SavedCall| {
            let changes = record.after.as_ref().map(|after| store.changes(after).unwrap_or_default());
            (record, changes)
        };
        Self(records.filter(|record| !session.is_empty() && record.session == session).map(with_changes).collect())
    }

    /// Whether an unbroken run of the session's calls led from a committed file, or from none, to what is there now.
    pub fn has_only_agent_edits(&self, store: &Store, path: &Path, home: &Path) -> bool {
        let Some(file) = path.symlink_metadata().ok().filter(|file| file.is_file() && file.len() <= SIZE_LIMIT) else {
            return false;
        };
        let (mut state, mut changed_at) = (Observer::default().node(path, None), Some(disk::changed_at(&file)));
        for (record, changes) in &self.0 {
            let entry = || find(&store.entries(record).ok()?, path).cloned();
            let before = match changes {
                Some(changes) => {
                    let Some(change) = changes.iter().find(|change| change.path == path) else { continue };
                    // What came from a stash, or from a file that went in the same call, may be the person's.
                    let is_gone = |other: &PathChange| other.after == SavedNode::Absent && other.path != path;
                    if change.after != state || record.stashes || changes.iter().any(is_gone) {
                        return false;
                    }
                    changed_at = None;
                    change.before.clone()
                }
                None if record.scopes.iter().any(|scope| scope.named && scope.path == path) => {
                    let Some(entry) = entry() else { return false };
                    if entry.node == state {
                        // The call never ran.
                        continue;
                    }
                    if record.scopes.len() > 1 || changed_at.is_none_or(|time| time > record.time + RUN_TIME) {
                        return false;
                    }
                    // With no stamp, it had changed just before the call.
                    changed_at = Some(entry.stamp.map_or(record.time, |stamp| stamp.3.unsigned_abs() / 1_000_000));
                    entry.node
                }
                None => continue,
            };
            match &before {
                SavedNode::Absent | SavedNode::Committed(_) => return true,
                SavedNode::File { digest, .. } if is_committed(store, digest, path, home) == Some(true) => return true,
                _ => state = before,
            }
        }
        false
    }
}

/// Whether the commit that is checked out has this saved content at the path.
fn is_committed(store: &Store, digest: &str, path: &Path, home: &Path) -> Option<bool> {
    let repository = Repository::open(git::work_tree_of(path, home)?, home).ok()?;
    let relative = &*repository.relative(path);
    let (id, content) = (repository.staged_id(relative)?, store.objects.read(digest, SIZE_LIMIT).ok()?);
    let is_staged_version = gix_object::compute_hash(id.kind(), gix_object::Kind::Blob, &content).ok()? == id;
    Some(is_staged_version && !repository.staged(&mut Allowance::of_entries(ENTRY_LIMIT)).ok()?.contains_key(relative))
}
