//! The index, and where it differs from a commit.

use std::collections::BTreeMap;
use std::ops::Range;

use gix_index::entry::Flags;
use gix_index::extension::Tree;
use gix_index::hash::oid;
use gix_index::{Entry, State};
use gix_object::FindExt;
use gix_object::bstr::ByteSlice;

use super::repository::ALLOCATION_LIMIT;
use super::revision::Commit;
use super::{Allowance, GitError, ObjectId, Repository, Result, unreadable};
use crate::base::disk;

/// The paths at which the index differs from a commit, with what the commit has there.
pub(crate) type Differences = BTreeMap<Vec<u8>, Committed>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Committed {
    Nothing,
    File(ObjectId),
    Submodule,
}

impl Repository {
    pub(super) fn index(&self) -> Result<&State> {
        self.index.get_or_init(|| self.read_index()).as_deref().map_err(Clone::clone)
    }

    fn read_index(&self) -> Result<gix_index::File> {
        let path = self.folders.own.join("index");
        match disk::open_regular(&path) {
            Ok((_, file)) if file.len() > ALLOCATION_LIMIT as u64 => {
                return Err(GitError::TooLarge(format!("git's index is over {ALLOCATION_LIMIT} bytes")));
            }
            Err(error) if !disk::is_absent(&error) => return Err(unreadable("index", error)),
            _ => {}
        }
        let options = gix_index::decode::Options {
            thread_limit: Some(1),
            alloc_limit_bytes: Some(ALLOCATION_LIMIT),
            ..Default::default()
        };
        gix_index::File::at_or_default(path, self.hash, true, options).map_err(|error| unreadable("index", error))
    }

    /// Whether the index has this file, or files in this folder.
    pub(crate) fn tracks(&self, relative: &[u8]) -> Result<bool> {
        Ok(!entries_at(self.index()?, relative).is_empty())
    }

    /// Whether a file at or below this path is in conflict.
    pub(crate) fn has_conflict(&self, relative: &[u8]) -> Result<bool> {
        Ok(entries_at(self.index()?, relative).iter().any(|entry| entry.stage_raw() != 0))
    }

    /// The blob, or the commit of a submodule, that the index has at this path.
    pub(crate) fn staged_id(&self, relative: &[u8]) -> Option<ObjectId> {
        Some(self.index().ok()?.entry_by_path(relative.into())?.id)
    }

    /// The mode and the blob of the file or symlink that the index has at this path, unless it is in conflict.
    pub(crate) fn staged_file(&self, relative: &[u8]) -> Option<(u32, ObjectId)> {
        let entry = self.index().ok()?.entry_by_path(relative.into())?;
        (entry.stage_raw() == 0 && !entry.mode.is_submodule()).then(|| (entry.mode.bits(), entry.id))
    }

    /// The outermost tracked folders that neither hold one of `kept` nor lie in one.
    pub(crate) fn folders_outside(&self, kept: &[Vec<u8>]) -> Result<Vec<Vec<u8>>> {
        let (index, kept): (_, Vec<_>) = (self.index()?, kept.iter().map(|folder| folder_prefix(folder)).collect());
        let is_outside = |folder: &&[u8]| !kept.iter().any(|kept| kept.starts_with(folder) || folder.starts_with(kept));
        let outermost = |path: &[u8]| {
            let mut folders = path.find_iter("/").filter_map(|end| path.get(..=end));
            folders.find(is_outside)?.strip_suffix(b"/").map(<[u8]>::to_vec)
        };
        let mut folders: Vec<_> = index.entries().iter().filter_map(|entry| outermost(entry.path(index))).collect();
        folders.dedup();
        Ok(folders)
    }

    /// The paths at which a commit differs both from `base` and from the index.
    pub(crate) fn changed_between(
        &self,
        base: ObjectId,
        commit: ObjectId,
        allowance: &mut Allowance,
    ) -> Result<Vec<Vec<u8>>> {
        let before = self.differences(Some(base), allowance)?;
        let after = self.differences(Some(commit), allowance)?.into_iter();
        Ok(after.filter(|(path, committed)| before.get(path) != Some(committed)).map(|(path, _)| path).collect())
    }

    /// Where the index differs from `HEAD`.
    pub(crate) fn staged(&self, allowance: &mut Allowance) -> Result<&Differences> {
        if let Some(staged) = self.staged.get() {
            return Ok(staged);
        }
        let staged = self.differences(self.head()?, allowance)?;
        Ok(self.staged.get_or_init(|| staged))
    }

    /// With no commit, all of the index differs.
    pub(super) fn differences(&self, commit: Option<ObjectId>, allowance: &mut Allowance) -> Result<Differences> {
        let (index, objects) = (self.index()?, self.objects()?);
        let is_same = vec![false; index.entries().len()];
        let mut comparison = TreeComparison { index, objects, allowance, is_same, differences: Differences::new() };
        if let Some(id) = commit {
            let missing = || unreadable("objects", format_args!("the commit {id} is missing or damaged"));
            let tree = Commit::read(&comparison.objects, id).ok_or_else(missing)?.tree;
            comparison.compare(&tree, b"", index.tree(), 0)?;
        }
        for (entry, is_same) in index.entries().iter().zip(comparison.is_same) {
            if !is_same && !entry.flags.contains(Flags::INTENT_TO_ADD) {
                comparison.differences.entry(entry.path(index).to_vec()).or_insert(Committed::Nothing);
            }
        }
        Ok(comparison.differences)
    }
}

/// The entries of one file, or else those below a folder. A file in conflict has an entry for each side.
pub(super) fn entries_at<'a>(index: &'a State, relative: &[u8]) -> &'a [Entry] {
    let all = index.entries();
    let below = || all.get(starting_with(index, all, &folder_prefix(relative)));
    index.entry_range(relative.into()).and_then(|range| all.get(range)).or_else(below).unwrap_or_default()
}

/// Those of `entries` whose paths start with `prefix`.
pub(super) fn starting_with(index: &State, entries: &[Entry], prefix: &[u8]) -> Range<usize> {
    let start = entries.partition_point(|entry| **entry.path(index) < *prefix);
    let rest = entries.get(start..).unwrap_or_default();
    start..start + rest.partition_point(|entry| entry.path(index).starts_with(prefix))
}

/// What the paths below a folder start with.
pub(super) fn folder_prefix(relative: &[u8]) -> Vec<u8> {
    if relative.is_empty() { Vec::new() } else { [relative, b"/"].concat() }
}

struct TreeComparison<'a> {
    index: &'a State,
    objects: gix_odb::Handle,
    allowance: &'a mut Allowance,
    /// For each entry of the index: the commit has the same.
    is_same: Vec<bool>,
    differences: Differences,
}

impl TreeComparison<'_> {
    /// `prefix` is empty or ends in a slash. `remembered` is the id that the index last computed for this folder.
    fn compare(&mut self, id: &oid, prefix: &[u8], remembered: Option<&Tree>, depth: usize) -> Result<()> {
        let is_sparse = self.index.entry_by_path(prefix.into()).is_some_and(|folder| folder.id == id);
        if is_sparse || remembered.is_some_and(|tree| tree.num_entries.is_some() && tree.id == id) {
            self.mark_same(starting_with(self.index, self.index.entries(), prefix));
            return Ok(());
        }
        let mut buffer = Vec::new();
        let tree = self.objects.find_tree(id, &mut buffer).map_err(|error| unreadable("objects", error))?;
        self.allowance.spend(tree.entries.len(), depth)?;
        let folders = remembered.iter().flat_map(|tree| &tree.children);
        let folders: BTreeMap<&[u8], &Tree> = folders.map(|folder| (&*folder.name, folder)).collect();
        for entry in tree.entries {
            let name: &[u8] = entry.filename;
            if entry.mode.is_tree() {
                self.compare(entry.oid, &[prefix, name, b"/"].concat(), folders.get(name).copied(), depth + 1)?;
                continue;
            }
            let path = [prefix, name].concat();
            let is_same = |staged: &Entry| {
                let kind = staged.mode.to_tree_entry_mode().map(|mode| mode.kind());
                staged.stage_raw() == 0 && staged.id == entry.oid && kind == Some(entry.mode.kind())
            };
            let range = self.index.entry_range(path.as_slice().into()).unwrap_or_default();
            if self.index.entries().get(range.clone()).is_some_and(|staged| staged.iter().any(is_same)) {
                self.mark_same(range);
            } else if entry.mode.is_commit() {
                self.differences.insert(path, Committed::Submodule);
            } else {
                self.differences.insert(path, Committed::File(entry.oid.into()));
            }
        }
        Ok(())
    }

    fn mark_same(&mut self, range: Range<usize>) {
        self.is_same.get_mut(range).unwrap_or_default().fill(true);
    }
}
