//! Compares the index with the tree of `HEAD`.

use std::collections::BTreeSet;

use gix_index::entry::Flags;
use gix_index::extension::Tree;
use gix_index::hash::oid;
use gix_object::FindExt;

use super::repository::{INDEX_LIMIT, Repository};
use super::{Allowance, unreadable};
use crate::problem::Problem;

pub fn paths(repository: &Repository, allowance: &mut Allowance) -> Result<BTreeSet<Vec<u8>>, Problem> {
    let index = repository.index()?;
    if repository.has_reftable() {
        // Staging a file voids the tree that the index remembers, so a whole one is the only answer to be had.
        let whole = index.tree().is_some_and(|tree| tree.num_entries.is_some());
        return whole.then(BTreeSet::new).ok_or_else(|| unreadable("HEAD", "the reftable format is not supported"));
    }
    let options = gix_odb::store::init::Options { alloc_limit_bytes: Some(INDEX_LIMIT), ..Default::default() };
    let objects = gix_odb::at_opts(repository.common.join("objects"), repository.hash, None, options)
        .map_err(|error| unreadable("objects", error))?;
    let committed = vec![false; index.entries().len()];
    let mut comparison = Comparison { index, objects, allowance, committed, differing: BTreeSet::new() };
    if let Some(head) = repository.head()? {
        let mut buffer = Vec::new();
        let commit = comparison.objects.find_commit(&head, &mut buffer).map_err(|error| unreadable("HEAD", error))?;
        comparison.tree(&commit.tree(), b"", index.tree(), 0)?;
    }
    let entries = index.entries().iter().zip(comparison.committed);
    let added = entries.filter(|(entry, committed)| !committed && !entry.flags.contains(Flags::INTENT_TO_ADD));
    comparison.differing.extend(added.map(|(entry, _)| entry.path(index).to_vec()));
    Ok(comparison.differing)
}

struct Comparison<'a> {
    index: &'a gix_index::State,
    objects: gix_odb::Handle,
    allowance: &'a mut Allowance,
    /// For each entry of the index: `HEAD` has the same.
    committed: Vec<bool>,
    differing: BTreeSet<Vec<u8>>,
}

impl Comparison<'_> {
    /// `prefix` is empty or ends in a slash. `remembered` is the id that the index last computed for this folder.
    fn tree(&mut self, id: &oid, prefix: &[u8], remembered: Option<&Tree>, depth: usize) -> Result<(), Problem> {
        let is_sparse = self.index.entry_by_path(prefix.into()).is_some_and(|folder| folder.id == id);
        if is_sparse || remembered.is_some_and(|tree| tree.num_entries.is_some() && tree.id == id) {
            self.mark_committed(super::scan::below(self.index, prefix));
            return Ok(());
        }
        let mut buffer = Vec::new();
        let tree = self.objects.find_tree(id, &mut buffer).map_err(|error| unreadable("objects", error))?;
        for entry in tree.entries {
            self.allowance.spend_entry(depth)?;
            let name: &[u8] = entry.filename;
            if entry.mode.is_tree() {
                let child = remembered.and_then(|tree| tree.children.iter().find(|child| *child.name == *name));
                self.tree(entry.oid, &[prefix, name, b"/"].concat(), child, depth + 1)?;
                continue;
            }
            let path = [prefix, name].concat();
            let is_same = |staged: &gix_index::Entry| {
                let kind = staged.mode.to_tree_entry_mode().map(|mode| mode.kind());
                staged.stage_raw() == 0 && staged.id == entry.oid && kind == Some(entry.mode.kind())
            };
            let range = self.index.entry_range(path.as_slice().into()).unwrap_or_default();
            if self.index.entries().get(range.clone()).is_some_and(|staged| staged.iter().any(is_same)) {
                self.mark_committed(range);
            } else {
                self.differing.insert(path);
            }
        }
        Ok(())
    }

    fn mark_committed(&mut self, range: std::ops::Range<usize>) {
        self.committed.get_mut(range).unwrap_or_default().fill(true);
    }
}
