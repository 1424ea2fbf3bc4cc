//! Walks the history, to find the commits that only some refs hold.

use std::collections::{BinaryHeap, HashMap};

use super::revision::Commit;
use super::{Allowance, ObjectId, Repository, Result};

/// Reading a commit counts as this many entries of an [`Allowance`].
const COMMIT_COST: usize = 10;

impl Repository {
    /// The objects that the branches, tags and remote branches point to, but for the refs that `is_left_out` names.
    pub(crate) fn ref_tips(&self, is_left_out: impl Fn(&str) -> bool) -> Result<Vec<ObjectId>> {
        let refs = self.refs.below("refs/")?.into_iter();
        // A stash is soon dropped, so it keeps nothing safe.
        let lasting = refs.filter(|(name, _)| name != "refs/stash" && !is_left_out(name));
        Ok(lasting.filter_map(|(_, target)| target.id()).collect())
    }

    /// How many commits `tips` reach and `holders` do not.
    pub(crate) fn count_unheld(
        &self,
        tips: &[ObjectId],
        holders: &[ObjectId],
        allowance: &mut Allowance,
    ) -> Result<usize> {
        Ok(self.unheld(tips, holders, allowance)?.len())
    }

    /// The commits that `tips` reach and `holders` do not, newest first. If the allowance runs out, those that were not
    /// yet seen to be held are among them.
    pub(crate) fn unheld(
        &self,
        tips: &[ObjectId],
        holders: &[ObjectId],
        allowance: &mut Allowance,
    ) -> Result<Vec<ObjectId>> {
        let tips: Vec<_> = tips.iter().copied().filter(|tip| !holders.contains(tip)).collect();
        if tips.is_empty() {
            return Ok(Vec::new());
        }
        let mut unheld: Vec<_> =
            self.walk(&tips, holders, allowance)?.into_iter().filter(|(_, commit)| !commit.is_held).collect();
        unheld.sort_by_key(|(_, commit)| (std::cmp::Reverse(commit.time), commit.order));
        Ok(unheld.into_iter().map(|(id, _)| id).collect())
    }

    /// The newest commit that both have in their history.
    pub(crate) fn merge_base(&self, ours: ObjectId, theirs: ObjectId, allowance: &mut Allowance) -> Option<ObjectId> {
        let seen = self.walk(&[theirs], &[ours], allowance).ok()?;
        let edge = seen.values().filter(|commit| !commit.is_held).flat_map(|commit| &commit.parents).chain([&theirs]);
        let shared = edge.filter_map(|id| Some((seen.get(id).filter(|commit| commit.is_held)?.time, *id)));
        shared.max().map(|(_, id)| id)
    }

    fn walk(
        &self,
        tips: &[ObjectId],
        holders: &[ObjectId],
        allowance: &mut Allowance,
    ) -> Result<HashMap<ObjectId, SeenCommit>> {
        let mut walk =
            AncestryWalk { objects: self.objects()?, seen: HashMap::new(), queue: BinaryHeap::new(), oldest: i64::MAX };
        tips.iter().for_each(|tip| walk.reach(*tip, false));
        for holder in holders.iter().take_while(|_| allowance.spend(COMMIT_COST, 0).is_ok()) {
            walk.reach(*holder, true);
        }
        // A commit is no older than its parents, so an older one cannot hold any that is still in question.
        while let Some((time, id)) = walk.queue.pop()
            && time >= walk.oldest
            && allowance.spend(COMMIT_COST, 0).is_ok()
            && let Some(SeenCommit { parents, is_held, .. }) = walk.seen.get(&id).cloned()
        {
            parents.into_iter().for_each(|parent| walk.reach(parent, is_held));
        }
        Ok(walk.seen)
    }
}

#[derive(Clone)]
struct SeenCommit {
    parents: Vec<ObjectId>,
    time: i64,
    /// How many were reached before it, which puts a commit before a parent of the same second.
    order: usize,
    is_held: bool,
}

struct AncestryWalk {
    objects: gix_odb::Handle,
    seen: HashMap<ObjectId, SeenCommit>,
    /// The commits whose parents are yet to be read, newest first.
    queue: BinaryHeap<(i64, ObjectId)>,
    /// The time of the oldest commit that was not held when it was reached.
    oldest: i64,
}

impl AncestryWalk {
    fn reach(&mut self, mut id: ObjectId, is_held: bool) {
        if !self.seen.contains_key(&id) {
            let Some(commit) = Commit::read(&self.objects, id) else { return };
            id = commit.id;
            let order = self.seen.len();
            self.seen.entry(id).or_insert_with(|| {
                self.queue.push((commit.time, id));
                if !is_held {
                    self.oldest = self.oldest.min(commit.time);
                }
                SeenCommit { parents: commit.parents, time: commit.time, order, is_held }
            });
        }
        let mut held = Vec::from_iter(is_held.then_some(id));
        while let Some(id) = held.pop() {
            if let Some(commit) = self.seen.get_mut(&id).filter(|commit| !commit.is_held) {
                commit.is_held = true;
                held.extend(&commit.parents);
            }
        }
    }
}
