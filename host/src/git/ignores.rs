//! The ignore rules that hold in a folder of the work tree.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use gix_ignore::Search;
use gix_ignore::glob::pattern::Case;
use gix_object::bstr::ByteSlice;

use super::index::Committed;
use super::{Allowance, ObjectId, Repository, Result};
use crate::base::disk;

pub(super) const IGNORE_FILE: &str = ".gitignore";

/// Bytes of one file of rules. A larger one is left out, so that its files count as untracked.
pub(crate) const IGNORE_FILE_LIMIT: u64 = 16 << 20;

pub(super) struct IgnoreRules<'a> {
    repository: &'a Repository,
    search: Search,
    case: Case,
}

impl<'a> IgnoreRules<'a> {
    /// The rules for one path, and whether a folder above it is ignored.
    pub(super) fn above(repository: &'a Repository, relative: &[u8]) -> (Self, bool) {
        let case = if repository.config.flag("core.ignoreCase") == Some(true) { Case::Fold } else { Case::Sensitive };
        let mut rules = Self { repository, search: Search::default(), case };
        repository.exclude_files().iter().for_each(|file| rules.add_file(file, None));
        let mut is_ignored = false;
        let ends = (!relative.is_empty()).then_some(0).into_iter().chain(relative.find_iter("/"));
        for folder in ends.filter_map(|end| relative.get(..end)) {
            is_ignored = is_ignored || rules.matches(folder, true);
            rules.enter(folder);
        }
        (rules, is_ignored)
    }

    /// Adds the rules of a folder. They hold until [`Self::leave`] gets the result.
    pub(super) fn enter(&mut self, folder: &[u8]) -> usize {
        let outer = self.search.patterns.len();
        self.add_file(&self.repository.absolute(folder).join(IGNORE_FILE), Some(&self.repository.top));
        outer
    }

    pub(super) fn leave(&mut self, outer: usize) {
        self.search.patterns.truncate(outer);
    }

    pub(super) fn matches(&self, relative: &[u8], is_folder: bool) -> bool {
        let rule = || self.search.pattern_matching_relative_path(relative.into(), Some(is_folder), self.case);
        !relative.is_empty() && rule().is_some_and(|rule| !rule.pattern.is_negative())
    }

    fn add_file(&mut self, file: &Path, top: Option<&Path>) {
        if let Ok(rules) = disk::read_limited(file, IGNORE_FILE_LIMIT) {
            // It fails only for a file outside `top`.
            let _ = self.search.add_patterns_buffer(&rules, file, top, Default::default());
        }
    }
}

impl Repository {
    /// The files of rules that hold in the whole work tree, weakest first.
    pub(crate) fn exclude_files(&self) -> [PathBuf; 2] {
        [self.top.join(self.config.excludes_file(&self.home)), self.folders.common.join("info/exclude")]
    }

    pub(super) fn ignores(&self, relative: &[u8], is_folder: bool) -> bool {
        let (rules, is_in_ignored) = IgnoreRules::above(self, relative);
        is_in_ignored || rules.matches(relative, is_folder)
    }

    /// The tracked `.gitignore` files at or below a path.
    pub(crate) fn ignore_files(&self, relative: &[u8]) -> Result<Vec<Vec<u8>>> {
        let index = self.index()?;
        let paths = super::index::entries_at(index, relative).iter().map(|entry| entry.path(index));
        Ok(paths.filter(|path| is_ignore_file(path)).map(|path| path.to_vec()).collect())
    }

    /// Whether less may be ignored once the files at or below a path are taken from a commit, or else from the index.
    pub(crate) fn would_ignore_less(
        &self,
        relative: &[u8],
        commit: Option<ObjectId>,
        allowance: &mut Allowance,
    ) -> Result<bool> {
        let index = self.index()?;
        let differences =
            commit.map(|commit| self.differences(Some(commit), allowance)).transpose()?.unwrap_or_default();
        for path in self.ignore_files(relative)? {
            let blob = match differences.get(&path) {
                Some(Committed::File(id)) => Some(*id),
                Some(_) => None,
                None => index.entry_by_path(path.as_bstr()).map(|entry| entry.id),
            };
            let future = blob.map(|id| self.blob(id)).transpose()?.unwrap_or_default();
            let present = disk::read_limited(&self.absolute(&path), IGNORE_FILE_LIMIT).unwrap_or_default();
            let (future, present) = (rule_lines(&future), rule_lines(&present));
            if present.difference(&future).any(|line| !line.starts_with(b"!"))
                || future.difference(&present).any(|line| line.starts_with(b"!"))
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

fn is_ignore_file(path: &[u8]) -> bool {
    path.rsplit_str("/").next() == Some(IGNORE_FILE.as_bytes())
}

fn rule_lines(rules: &[u8]) -> BTreeSet<&[u8]> {
    rules.lines().map(<[u8]>::trim_ascii_end).filter(|line| !line.is_empty() && !line.starts_with(b"#")).collect()
}
