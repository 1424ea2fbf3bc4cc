//! `hookrein undo`: brings back what a call lost, after saving what that replaces.

mod diff;
mod git;
mod listing;
mod restore;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
pub(crate) use diff::diff;
pub(crate) use git::{Recovery, RecoveryState, Restaging};
pub(crate) use listing::{Listed, all_with_changes, describe, list};

use crate::base::clock;
use crate::base::dirs::Dirs;
use crate::base::platform::RealPath;
use crate::log::{self, DecisionRecord};
use crate::snapshot::{
    self, FileOrigin, Observer, PathChange, Plan, SavedCall, SavedEntry, SavedNode, SkipReason, Store, StoreLock,
    UndoSelection, UndoVerb,
};

/// How long a command waits for hooks that are saving, or for a pruning.
pub(crate) const LOCK_WAIT: Duration = Duration::from_secs(30);

/// An undo that is ready to be shown or carried out.
pub(crate) struct Undo {
    pub plan: Plan,
    pub store: Store,
    pub recoveries: Vec<Recovery>,
    pub restagings: Vec<Restaging>,
    is_partial: bool,
    _lock: StoreLock,
}

#[derive(Default)]
pub(crate) struct Done {
    /// The id that takes this undo back. None if nothing had to be done.
    pub id: Option<String>,
    /// The steps that failed, each with the cause.
    pub failures: BTreeMap<PathBuf, String>,
    /// Where each folder went that stood in a file's place.
    pub moved_aside: Vec<PathBuf>,
}

impl Undo {
    /// For the call with this id, else for the latest loss around `cwd`. None if there is no such loss.
    pub fn prepare(dirs: &Dirs, cwd: &Path, id: Option<&str>, selection: &UndoSelection) -> Result<Option<Self>> {
        let store = Store::new(dirs);
        let lock = store.share(LOCK_WAIT).with_context(|| format!("cannot open {}", store.folder.display()))?;
        let plan = match id {
            Some(id) => {
                let plan = Plan::of(&store, find(dirs, &store, id)?, selection);
                Some(plan.with_context(|| format!("cannot read the list of what was saved for {id}"))?)
            }
            None => Plan::latest(&store, cwd, &home(dirs), selection),
        };
        if let Some(path) = selection.paths.iter().find(|path| !plan.as_ref().is_some_and(|plan| is_known(plan, path)))
        {
            bail!(
                "no saved change is at {}, and it is no call's id; `hookrein undo --list` shows what was saved",
                path.display()
            );
        }
        let Some(mut plan) = plan else { return Ok(None) };
        git::fetch_committed(&store, &mut plan, selection);
        let is_partial = !selection.paths.is_empty();
        let orphans = plan.record.orphans.iter().filter(|_| !is_partial);
        let recoveries = orphans.filter_map(|orphan| Recovery::of(orphan, &plan.record.id)).collect();
        let is_chosen = |path: &Path| !is_partial || selection.paths.iter().any(|chosen| path.starts_with(chosen));
        let restagings =
            plan.record.staged.iter().filter(|version| is_chosen(&version.path)).filter_map(Restaging::of).collect();
        Ok(Some(Self { plan, store, recoveries, restagings, is_partial, _lock: lock }))
    }

    /// Nothing is replaced unless it has been saved.
    pub fn carry_out(&mut self) -> Result<Done> {
        if self.plan.writes().next().is_none()
            && self.plan.record.orphans.is_empty()
            && self.plan.record.staged.is_empty()
        {
            return Ok(Done::default());
        }
        let mut done = Done::default();
        let (mut record, entries) = self.save_replaced(&mut done)?;
        restore::apply(&self.store, &self.plan, &record.id, &mut done);
        // A stash that was older goes back first, so that the order is as it was.
        self.recoveries.iter_mut().rev().for_each(Recovery::carry_out);
        self.restagings.iter_mut().for_each(Restaging::carry_out);
        let mut observer = Observer::default();
        let change = |entry: SavedEntry| PathChange {
            after: observer.node(&entry.path, None),
            path: entry.path,
            before: entry.node,
        };
        let changes: Vec<_> = entries.into_iter().map(change).filter(|change| change.before != change.after).collect();
        // An undo that failed in part may be tried again.
        record.partial = self.is_partial || !done.failures.is_empty();
        // The copies are in place without it.
        let _ = self.store.finish(&mut record, &changes);
        self.store.count_added();
        done.id = (!changes.is_empty()).then_some(record.id);
        Ok(done)
    }

    /// A file that cannot be read is a failure of its own step, which is then left out.
    fn save_replaced(&self, done: &mut Done) -> Result<(SavedCall, Vec<SavedEntry>)> {
        let undone = &self.plan.record;
        let mut record = SavedCall {
            id: DecisionRecord::begin("").decision_id,
            time: clock::now(),
            root: undone.root.clone(),
            summary: format!("hookrein undo {}", undone.id),
            undoes: Some(undone.id.clone()),
            // Until it has finished.
            partial: true,
            ..SavedCall::default()
        };
        let (mut entries, mut observer) = (Vec::new(), Observer::default());
        for step in self.plan.writes() {
            let node = match snapshot::capture(&self.store, &mut observer, &step.path) {
                Ok(node) => node,
                Err(SkipReason::Unreadable) => {
                    done.failures
                        .insert(step.path.clone(), "what is there cannot be read, so it cannot be saved first".into());
                    continue;
                }
                Err(reason) => {
                    bail!(
                        "nothing was changed, since {} cannot be saved first: {}",
                        step.path.display(),
                        reason.in_words()
                    )
                }
            };
            entries.push(SavedEntry { path: step.path.clone(), origin: FileOrigin::Untracked, node, stamp: None });
        }
        self.store.add(&mut record, &entries).context("nothing was changed, since the store cannot be written")?;
        Ok((record, entries))
    }

    /// Whether something that the call lost stays lost.
    pub fn falls_short(&self, done: &Done) -> bool {
        !done.failures.is_empty()
            || self.plan.steps.iter().any(|step| step.verb == UndoVerb::Lost)
            || self.recoveries.iter().any(|recovery| matches!(recovery.state, RecoveryState::Failed(_)))
            || self.restagings.iter().any(|restaging| matches!(restaging.state, RecoveryState::Failed(_)))
    }
}

/// A path that the plan does not touch and that is not there was probably mistyped.
fn is_known(plan: &Plan, path: &Path) -> bool {
    path.symlink_metadata().is_ok() || plan.steps.iter().any(|step| step.path.starts_with(path))
}

fn find(dirs: &Dirs, store: &Store, id: &str) -> Result<SavedCall> {
    match store.find(id).with_context(|| format!("cannot read what was saved for {id}"))? {
        Some(record) => Ok(record),
        None if log::find(dirs, id).is_ok() => bail!(
            "nothing is saved for {id}: the call was denied or put no file at risk, saving was off, or its copies \
             have been pruned"
        ),
        None => bail!("no call has the id `{id}`; `hookrein undo --list` shows those that can be undone"),
    }
}

pub(crate) fn home(dirs: &Dirs) -> PathBuf {
    dirs.home.real_path().unwrap_or_else(|_| dirs.home.clone())
}

fn is_folder(node: &SavedNode) -> bool {
    matches!(node, SavedNode::Folder { .. })
}
