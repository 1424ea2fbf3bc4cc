//! The work trees inside a work tree: submodules, linked work trees and clones.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::index::entries_at;
use super::{Allowance, Depth, GitState, Repository, Result, is_work_tree, scan};
use crate::base::places;
use crate::base::platform::MetadataExt;

/// Levels below an ignored folder at which a clone is looked for. A linked work tree is found at any depth.
const CLONE_DEPTH: usize = 2;

impl Repository {
    /// The submodules at or below a path that are checked out.
    pub(crate) fn submodules(&self, relative: &[u8]) -> Result<Vec<PathBuf>> {
        let index = self.index()?;
        let entries = entries_at(index, relative).iter().filter(|entry| entry.mode.is_submodule());
        let mut tops: Vec<_> = entries.map(|entry| self.absolute(entry.path(index))).collect();
        tops.dedup();
        tops.retain(|top| !top.is_symlink() && is_work_tree(top));
        Ok(tops)
    }

    /// The work trees at or below a path that are no submodules, each as `Untracked` or `Ignored`.
    pub(crate) fn foreign_work_trees(
        &self,
        path: &Path,
        allowance: &mut Allowance,
    ) -> Result<Vec<(PathBuf, GitState)>> {
        let (mut found, mut ignored) = (Vec::new(), Vec::new());
        scan(self, allowance, path, Depth::Whole, &mut |path, state, is_folder| match state {
            GitState::Untracked if is_folder => found.push((path.to_owned(), state)),
            GitState::Ignored if is_folder => ignored.push(path.to_owned()),
            _ => {}
        })?;
        found.extend(self.work_trees_in(&ignored, allowance)?.into_iter().map(|top| (top, GitState::Ignored)));
        Ok(found)
    }

    /// The work trees at or below folders that a scan does not enter. Clones in output folders are dependencies.
    pub(crate) fn work_trees_in(&self, folders: &[PathBuf], allowance: &mut Allowance) -> Result<BTreeSet<PathBuf>> {
        let mut found = self.linked_work_trees_in(folders);
        let mut pending: Vec<_> = folders.iter().map(|folder| (folder.clone(), 0)).collect();
        while let Some((folder, depth)) = pending.pop() {
            allowance.spend(1, 0)?;
            if folder.file_name().is_some_and(|name| places::is_output(&name.to_string_lossy())) {
                continue;
            }
            if is_work_tree(&folder) {
                found.insert(folder);
            } else if depth < CLONE_DEPTH && may_have_subfolders(&folder) {
                let children = fs::read_dir(&folder).into_iter().flatten().flatten();
                let subfolders = children.filter(|child| child.file_type().is_ok_and(|kind| kind.is_dir()));
                pending.extend(subfolders.map(|child| (child.path(), depth + 1)));
            }
        }
        Ok(found)
    }

    /// Like [`Self::work_trees_in`], but only those that git has a record of, so that nothing is searched.
    pub(crate) fn linked_work_trees_in(&self, folders: &[PathBuf]) -> BTreeSet<PathBuf> {
        let linked = if folders.is_empty() { Vec::new() } else { self.folders.linked_worktrees() };
        linked.into_iter().filter(|top| folders.iter().any(|folder| top.starts_with(folder))).collect()
    }

    /// Whether deleting the other work tree at `top` would lose files, or commits that it has not pushed. True in doubt.
    pub(crate) fn nested_holds_work(&self, top: &Path, allowance: &mut Allowance) -> bool {
        let mut pending = vec![top.to_owned()];
        while let Some(top) = pending.pop() {
            let found =
                Self::open(&top, &self.home).and_then(|repository| repository.holds_own_work(&mut pending, allowance));
            if found != Ok(false) {
                return true;
            }
        }
        false
    }

    fn holds_own_work(&self, submodules: &mut Vec<PathBuf>, allowance: &mut Allowance) -> Result<bool> {
        let (mut has_files, mut has_history) = (false, false);
        let is_output = |path: &Path| String::from_utf8_lossy(&self.relative(path)).split('/').any(places::is_output);
        scan(self, allowance, &self.top, Depth::Whole, &mut |path, state, _| match state {
            GitState::Dirty => has_files = true,
            GitState::Untracked => has_files |= !is_output(path),
            GitState::Nested => submodules.push(path.to_owned()),
            GitState::History => has_history = true,
            GitState::Clean | GitState::Missing | GitState::Ignored => {}
        })?;
        if has_files || !has_history {
            return Ok(has_files);
        }
        let is_local = |name: &str| name.starts_with("refs/heads/");
        let (branches, holders) = (self.ref_tips(|name| !is_local(name))?, self.ref_tips(is_local)?);
        Ok(self.refs.id("refs/stash")?.is_some() || self.count_unheld(&branches, &holders, allowance)? > 0)
    }
}

/// Most file systems count a link to a folder for each folder in it, which spares listing a large set of data.
fn may_have_subfolders(folder: &Path) -> bool {
    fs::symlink_metadata(folder).is_ok_and(|found| found.nlink() != 2)
}
