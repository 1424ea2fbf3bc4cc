//! Compares the work tree below a path with the index and the ignore rules.

use std::fs::{self, Metadata};
use std::ops::Range;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use gix_ignore::Search;
use gix_ignore::glob::pattern::Case;
use gix_index::Entry;
use gix_index::entry::Flags;

use super::config::read_small;
use super::repository::{self, Repository};
use super::{Allowance, State, bytes};
use crate::disk;
use crate::problem::Problem;

#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    /// A folder below the path that holds no tracked file is reported as one entry.
    Tracked,
    /// Only ignored folders and other repositories are not entered.
    Whole,
}

/// Gets each path, its state and, unless it is missing or clean, its metadata.
pub type Report<'a> = dyn FnMut(&Path, State, Option<&Metadata>) + 'a;

pub fn scan(
    repository: &Repository,
    allowance: &mut Allowance,
    path: &Path,
    depth: Depth,
    report: &mut Report,
) -> Result<(), Problem> {
    let relative = path.strip_prefix(&repository.top).unwrap_or(path);
    if relative.starts_with(".git") {
        report(path, State::History, fs::symlink_metadata(path).ok().as_ref());
        return Ok(());
    }
    let ignores_case = repository.config.value("core", "ignoreCase") == Some("true");
    let case = if ignores_case { Case::Fold } else { Case::Sensitive };
    let index = repository.index()?;
    let mut scan = Scan { repository, index, allowance, depth, report, case, rules: Search::default() };
    scan.tracked(bytes(relative))?;

    scan.add_rules(&repository.config.excludes_file(), None)?;
    scan.add_rules(&repository.common.join("info/exclude"), None)?;
    let mut ignored = false;
    for above in relative.ancestors().skip(1).collect::<Vec<_>>().into_iter().rev() {
        ignored = ignored || scan.is_ignored(bytes(above), true);
        scan.add_rules(&repository.top.join(above).join(".gitignore"), Some(&repository.top))?;
    }
    match fs::symlink_metadata(path) {
        Ok(metadata) => scan.untracked(bytes(relative), metadata.is_dir(), ignored, 0),
        Err(_) => {
            if ignored || [false, true].into_iter().any(|folder| scan.is_ignored(bytes(relative), folder)) {
                (scan.report)(path, State::Ignored, None);
            }
            Ok(())
        }
    }
}

/// The entries of the index whose paths start with `prefix`.
pub fn below(index: &gix_index::State, prefix: &[u8]) -> Range<usize> {
    let entries = index.entries();
    let start = entries.partition_point(|entry| **entry.path(index) < *prefix);
    let rest = entries.get(start..).unwrap_or_default();
    start..start + rest.partition_point(|entry| entry.path(index).starts_with(prefix))
}

fn folder_prefix(relative: &[u8]) -> Vec<u8> {
    if relative.is_empty() { Vec::new() } else { [relative, b"/"].concat() }
}

struct Scan<'a, 'r> {
    repository: &'a Repository,
    index: &'a gix_index::State,
    allowance: &'a mut Allowance,
    depth: Depth,
    report: &'a mut Report<'r>,
    case: Case,
    rules: Search,
}

impl Scan<'_, '_> {
    fn tracked(&mut self, relative: &[u8]) -> Result<(), Problem> {
        let index = self.index;
        let range = index.entry_range(relative.into()).unwrap_or_else(|| below(index, &folder_prefix(relative)));
        let entries = index.entries().get(range).unwrap_or_default();
        // A file in conflict has an entry for each side.
        for entry in entries.chunk_by(|a, b| a.path(index) == b.path(index)).filter_map(<[Entry]>::first) {
            self.allowance.spend_entry(0)?;
            let name: &[u8] = entry.path(index);
            let path = self.repository.absolute(name);
            let metadata = fs::symlink_metadata(&path).ok();
            let state = match &metadata {
                None if entry.flags.contains(Flags::SKIP_WORKTREE) => continue,
                None => State::Missing,
                Some(_) if entry.mode.is_submodule() && repository::is_top(&path) => State::Nested,
                Some(_) if entry.mode.is_submodule() || entry.mode.is_sparse() => continue,
                Some(file) if file.is_dir() => {
                    (self.report)(&path, State::Missing, None);
                    continue;
                }
                Some(file) if !self.is_as_staged(entry, &path, file) => State::Dirty,
                Some(_) if self.repository.staged(self.allowance)?.contains(name) => State::Dirty,
                Some(_) => State::Clean,
            };
            (self.report)(&path, state, metadata.as_ref());
        }
        Ok(())
    }

    fn is_as_staged(&mut self, entry: &Entry, path: &Path, file: &Metadata) -> bool {
        if entry.stage_raw() != 0 || entry.flags.contains(Flags::INTENT_TO_ADD) {
            return false;
        }
        // The index keeps the low 32 bits of each figure, and a size of 0 for a file that it must look at again.
        let stat = &entry.stat;
        let same_size = stat.size == file.len() as u32;
        let same_times = (stat.mtime.secs, stat.mtime.nsecs) == (file.mtime() as u32, file.mtime_nsec() as u32)
            && stat.ctime.secs == file.ctime() as u32;
        let options = gix_index::entry::stat::Options { use_nsec: true, ..Default::default() };
        if same_size && same_times && !stat.is_racy(self.index.timestamp(), options) {
            return true;
        }
        if (!same_size && stat.size != 0) || file.len() > self.allowance.hashed {
            return false;
        }
        self.allowance.hashed -= file.len();
        let content = match file.is_symlink() {
            true => fs::read_link(path).map(|to| bytes(&to).to_vec()),
            false => disk::read_limited(path, file.len()),
        };
        let is_blob = |content: &[u8]| {
            gix_object::compute_hash(self.repository.hash, gix_object::Kind::Blob, content)
                .is_ok_and(|id| id == entry.id)
        };
        // Git may have checked the file out with other line ends than it stores.
        content.is_ok_and(|content| {
            is_blob(&content)
                || str::from_utf8(&content).is_ok_and(|text| is_blob(text.replace("\r\n", "\n").as_bytes()))
        })
    }

    fn untracked(&mut self, relative: &[u8], is_folder: bool, ignored: bool, level: usize) -> Result<(), Problem> {
        self.allowance.spend_entry(level)?;
        let entry = self.index.entry_range(relative.into()).and_then(|range| self.index.entries().get(range.start));
        if entry.is_some_and(|entry| !is_folder || entry.mode.is_submodule()) {
            return Ok(());
        }
        let path = self.repository.absolute(relative);
        let prefix = folder_prefix(relative);
        let ignored = ignored || self.is_ignored(relative, is_folder);
        let holds_tracked = is_folder && !below(self.index, &prefix).is_empty();
        let state = match relative {
            b"" => None,
            b".git" if is_folder => Some(State::History),
            b".git" => return Ok(()),
            _ if holds_tracked => None,
            _ if ignored => Some(State::Ignored),
            _ if !is_folder => Some(State::Untracked),
            _ if self.depth == Depth::Whole => repository::is_top(&path).then_some(State::Untracked),
            _ if repository::is_top(&path) => Some(State::Nested),
            _ => (level > 0).then_some(State::Untracked),
        };
        if let Some(state) = state {
            (self.report)(&path, state, fs::symlink_metadata(&path).ok().as_ref());
            return Ok(());
        }
        let outer_rules = self.rules.patterns.len();
        self.add_rules(&path.join(".gitignore"), Some(&self.repository.top))?;
        for child in fs::read_dir(&path).map_err(|error| super::unreadable("work tree", error))? {
            let child = child?;
            let relative = [&prefix, child.file_name().as_encoded_bytes()].concat();
            self.untracked(&relative, child.file_type()?.is_dir(), ignored, level + 1)?;
        }
        self.rules.patterns.truncate(outer_rules);
        Ok(())
    }

    fn add_rules(&mut self, file: &Path, top: Option<&Path>) -> Result<(), Problem> {
        if let Some(rules) = read_small(file) {
            self.rules.add_patterns_buffer(rules.as_bytes(), file, top, Default::default())?;
        }
        Ok(())
    }

    fn is_ignored(&self, relative: &[u8], is_folder: bool) -> bool {
        let rule = || self.rules.pattern_matching_relative_path(relative.into(), Some(is_folder), self.case);
        !relative.is_empty() && rule().is_some_and(|rule| !rule.pattern.is_negative())
    }
}
