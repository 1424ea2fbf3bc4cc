//! Sorts what lies at or below a path by whether git could bring it back.

use std::ffi::OsString;
use std::path::Path;
use std::{fs, io};

use gix_index::Entry;
use gix_index::entry::Flags;

use super::ignores::{IGNORE_FILE, IgnoreRules};
use super::index::{folder_prefix, starting_with};
use super::tracked::OnDisk;
use super::{Allowance, Repository, Result, is_work_tree, unreadable};
use crate::base::{disk, vocabulary};

vocabulary! {
    pub enum GitState {
        /// Tracked, and as it was committed.
        Clean = "clean",
        /// Tracked, and changed, staged or in conflict.
        Dirty = "dirty",
        /// Tracked, and not on the disk as a file.
        Missing = "missing",
        Untracked = "untracked",
        Ignored = "ignored",
        /// The top of a submodule or another work tree.
        Nested = "nested",
        /// A `.git` folder.
        History = "history",
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Depth {
    /// A folder below the path that holds no tracked file is reported as one entry.
    Tracked,
    /// Only ignored folders and other repositories are not entered. One that is no submodule is untracked.
    Whole,
}

/// Gets each path, its state and whether it is a folder. Of the clean files it gets only the first.
pub(crate) type Report<'a> = dyn FnMut(&Path, GitState, bool) + 'a;

pub(crate) fn scan(
    repository: &Repository,
    allowance: &mut Allowance,
    path: &Path,
    depth: Depth,
    report: &mut Report,
) -> Result<()> {
    let relative = &*repository.relative(path);
    let metadata = fs::symlink_metadata(path);
    if path.starts_with(repository.top.join(".git")) {
        report(path, GitState::History, metadata.is_ok_and(|found| found.is_dir()));
        return Ok(());
    }
    report_tracked(repository, allowance, relative, report)?;
    let (rules, is_in_ignored) = IgnoreRules::above(repository, relative);
    let Ok(metadata) = metadata else {
        if is_in_ignored || [false, true].into_iter().any(|is_folder| rules.matches(relative, is_folder)) {
            report(path, GitState::Ignored, false);
        }
        return Ok(());
    };
    let index = repository.index()?;
    let mut search = UntrackedSearch { repository, index, allowance, depth, report, rules };
    search.visit(relative, metadata.is_dir(), &Parent { entries: index.entries(), is_ignored: is_in_ignored, level: 0 })
}

fn report_tracked(
    repository: &Repository,
    allowance: &mut Allowance,
    relative: &[u8],
    report: &mut Report,
) -> Result<()> {
    let index = repository.index()?;
    let mut has_clean = false;
    for (entry, on_disk) in repository.compare_with_disk(relative, allowance)? {
        let name: &[u8] = entry.path(index);
        let state = match on_disk {
            OnDisk::Nothing if entry.flags.contains(Flags::SKIP_WORKTREE) => continue,
            OnDisk::Folder if entry.mode.is_submodule() && is_work_tree(&repository.absolute(name)) => GitState::Nested,
            OnDisk::Folder if entry.mode.is_submodule() || entry.mode.is_sparse() => continue,
            OnDisk::Nothing | OnDisk::Folder => GitState::Missing,
            OnDisk::Changed | OnDisk::Touched => GitState::Dirty,
            OnDisk::AsStaged if repository.staged(allowance)?.contains_key(name) => GitState::Dirty,
            OnDisk::AsStaged if std::mem::replace(&mut has_clean, true) => continue,
            OnDisk::AsStaged => GitState::Clean,
        };
        report(&repository.absolute(name), state, state == GitState::Nested);
    }
    Ok(())
}

struct UntrackedSearch<'a, 'r> {
    repository: &'a Repository,
    index: &'a gix_index::State,
    allowance: &'a mut Allowance,
    depth: Depth,
    report: &'a mut Report<'r>,
    rules: IgnoreRules<'a>,
}

/// The folder that holds what is visited.
struct Parent<'a> {
    /// The part of the index that lies below it.
    entries: &'a [Entry],
    is_ignored: bool,
    level: usize,
}

impl UntrackedSearch<'_, '_> {
    fn visit(&mut self, relative: &[u8], is_folder: bool, parent: &Parent) -> Result<()> {
        let at = parent.entries.binary_search_by(|entry| (**entry.path(self.index)).cmp(relative));
        let entry = at.ok().and_then(|at| parent.entries.get(at));
        if entry.is_some() && !is_folder {
            return Ok(());
        }
        let path = self.repository.absolute(relative);
        let is_submodule = entry.is_some_and(|entry| entry.mode.is_submodule());
        if is_submodule && is_work_tree(&path) {
            return Ok(());
        }
        let below = if is_folder { starting_with(self.index, parent.entries, &folder_prefix(relative)) } else { 0..0 };
        let folder = Parent {
            entries: parent.entries.get(below).unwrap_or_default(),
            is_ignored: parent.is_ignored || self.rules.matches(relative, is_folder),
            level: parent.level + 1,
        };
        let state = match relative {
            b"" => None,
            b".git" if is_folder => Some(GitState::History),
            b".git" => return Ok(()),
            // The folder of a submodule that is not checked out is mostly empty.
            _ if is_submodule || !folder.entries.is_empty() => None,
            _ if folder.is_ignored => Some(GitState::Ignored),
            _ if !is_folder => Some(GitState::Untracked),
            _ if self.depth == Depth::Whole => is_work_tree(&path).then_some(GitState::Untracked),
            _ if is_work_tree(&path) => Some(GitState::Nested),
            _ => (parent.level > 0).then_some(GitState::Untracked),
        };
        if let Some(state) = state {
            (self.report)(&path, state, is_folder);
            return Ok(());
        }
        match list(&path) {
            Ok(children) => self.enter(relative, &children, &folder),
            Err(error) if disk::is_absent(&error) => Ok(()),
            Err(error) if parent.level == 0 => {
                Err(unreadable("work tree", format_args!("{}: {error}", path.display())))
            }
            // It may hold anything.
            Err(_) => {
                (self.report)(&path, GitState::Untracked, true);
                Ok(())
            }
        }
    }

    fn enter(&mut self, relative: &[u8], children: &[(OsString, bool)], folder: &Parent) -> Result<()> {
        self.allowance.spend(children.len(), folder.level)?;
        let has_rules = children.iter().any(|(name, _)| name == IGNORE_FILE);
        let outer_rules = has_rules.then(|| self.rules.enter(relative));
        let mut path = folder_prefix(relative);
        let prefix_length = path.len();
        for (name, is_folder) in children {
            path.truncate(prefix_length);
            path.extend_from_slice(name.as_encoded_bytes());
            self.visit(&path, *is_folder, folder)?;
        }
        if let Some(outer) = outer_rules {
            self.rules.leave(outer);
        }
        Ok(())
    }
}

/// The names in a folder, each with whether it is a folder itself.
fn list(folder: &Path) -> io::Result<Vec<(OsString, bool)>> {
    let describe = |child: fs::DirEntry| (child.file_name(), child.file_type().is_ok_and(|kind| kind.is_dir()));
    fs::read_dir(folder)?.map(|child| child.map(describe)).collect()
}
