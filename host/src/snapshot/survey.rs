//! Lists the files in some scopes that no commit holds.

use std::collections::{BTreeMap, VecDeque};
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::time::Instant;

use super::disk::Observer;
use super::format::{FileOrigin, SavedRepository, SkipReason, StagedVersion};
use super::scope::{SaveReach, SaveScope};
use crate::base::dirs::Dirs;
use crate::base::platform::RealPath;
use crate::base::{disk, places};
use crate::model::ProblemKind;
use crate::workspace::{self, GitState};

/// Files and folders listed for one scope, beyond those that git reports one by one.
const FILE_LIMIT: usize = 20_000;

/// An ignored folder with more is left out of a checkpoint, which would otherwise look at each on every call.
const IGNORED_LIMIT: usize = 2_000;

/// A folder of output with more is left out.
const OUTPUT_LIMIT: usize = 1_000;

/// Bytes up to which copying a file is quicker than asking git whether a commit holds it.
const SMALL_FILE: u64 = 256 << 10;

/// An ignored folder with one of these is a cache or a virtual environment, whatever its name.
const OUTPUT_MARKERS: &[&str] = &["CACHEDIR.TAG", "pyvenv.cfg"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Moment {
    Before,
    /// Whatever is at a path now, committed files may have been there.
    After,
}

#[derive(Default)]
pub(super) struct Survey {
    pub found: BTreeMap<PathBuf, Found>,
    pub repositories: Vec<SavedRepository>,
    pub staged: Vec<StagedVersion>,
}

pub(super) struct Found {
    pub origin: FileOrigin,
    /// That of the first scope that has it.
    pub reach: SaveReach,
    pub seen: Seen,
}

pub(super) enum Seen {
    Present(Metadata),
    Absent,
    Skipped(SkipReason),
}

pub(super) fn survey(scopes: &[SaveScope], dirs: &Dirs, moment: Moment, deadline: Instant) -> Survey {
    let resolved = |path: &PathBuf| path.real_path().unwrap_or_else(|_| path.clone());
    let (home, own) = (resolved(&dirs.home), [&dirs.state, &dirs.cache].map(resolved));
    let (mut survey, mut observer) = (Survey::default(), Observer::default());
    for scope in scopes {
        let (repositories, staged) = (&mut survey.repositories, &mut survey.staged);
        let mut walk = SurveyWalk {
            scope,
            home: &home,
            own: &own,
            deadline,
            repositories,
            staged,
            listed: vec![],
            skipped: vec![],
        };
        walk.start(moment);
        let SurveyWalk { listed, skipped, .. } = walk;
        let mut add = |path: &Path, origin, skipped: Option<SkipReason>| {
            let is_new = !survey.found.contains_key(path);
            if is_new {
                let seen =
                    match skipped.map_or_else(|| observer.metadata(path).map_err(|_| SkipReason::Unreadable), Err) {
                        Ok(found) => found.map_or(Seen::Absent, Seen::Present),
                        Err(reason) => Seen::Skipped(reason),
                    };
                survey.found.insert(path.to_owned(), Found { origin, reach: scope.reach, seen });
            }
            is_new
        };
        for (path, origin, reason) in skipped {
            add(&path, origin, Some(reason));
        }
        for (path, origin) in listed.iter().filter(|(path, _)| scope.covers(path)) {
            // The folders above it come too, for their modes.
            for step in path.ancestors().take_while(|step| step.starts_with(&scope.path)) {
                // Git tracks no folder, so one that counts as changed stands in a tracked file's place.
                let origin = if step == path { *origin } else { FileOrigin::Untracked.max(*origin) };
                if !add(step, origin, None) {
                    break;
                }
            }
        }
    }
    survey.staged.sort_by(|a, b| a.path.cmp(&b.path));
    survey.staged.dedup();
    survey
}

/// One scope's walk. It reads folders only, so that one which proves too large has cost little.
struct SurveyWalk<'a> {
    scope: &'a SaveScope,
    home: &'a Path,
    /// hookrein's own folders.
    own: &'a [PathBuf],
    deadline: Instant,
    repositories: &'a mut Vec<SavedRepository>,
    staged: &'a mut Vec<StagedVersion>,
    listed: Vec<(PathBuf, FileOrigin)>,
    skipped: Vec<(PathBuf, FileOrigin, SkipReason)>,
}

impl SurveyWalk<'_> {
    fn start(&mut self, moment: Moment) {
        let SaveScope { path, reach, .. } = self.scope;
        let origin = if *reach == SaveReach::IfSmall { FileOrigin::Output } else { FileOrigin::Untracked };
        if self.is_own(path) || (*reach == SaveReach::IfSmall && is_named(path, places::is_generated)) {
            return;
        }
        if self.home.starts_with(path) || path.parent() == Some(Path::new("/")) && is_system_folder(path) {
            let reason = if origin == FileOrigin::Output { SkipReason::Output } else { SkipReason::Home };
            return self.skipped.push((path.clone(), origin, reason));
        }
        let found = fs::symlink_metadata(path);
        let is_folder = found.as_ref().is_ok_and(Metadata::is_dir);
        // What git itself discards may have a staged version too.
        let asks_git = moment == Moment::After
            || self.scope.last_origin.is_some()
            || is_folder
            || found.is_ok_and(|found| found.len() > SMALL_FILE);
        if !(asks_git && self.ask_git(path)) {
            self.take(path.clone(), is_folder, origin);
        }
        self.listed.extend(is_folder.then(|| (path.clone(), origin)));
    }

    /// Takes what git does not hold at or below the path. False if git knows nothing of it.
    fn ask_git(&mut self, path: &Path) -> bool {
        let mut reports = Vec::new();
        let mut report = |path: &Path, state, is_folder| reports.push((is_folder, state, path.to_owned()));
        let tree = match workspace::unsaved_work(path, self.home, self.deadline, &mut report) {
            Ok(Some(tree)) => Some(tree),
            Err(problem) if problem.kind == ProblemKind::TooLarge && Instant::now() >= self.deadline => {
                self.skipped.push((path.to_owned(), FileOrigin::Changed, SkipReason::OutOfTime));
                None
            }
            // A repository that cannot be read holds nothing for sure.
            Ok(None) | Err(_) => return false,
        };
        reports.sort_unstable();
        let is_checkpoint = self.scope.reach == SaveReach::Checkpoint;
        for (is_folder, state, found) in reports {
            let is_output = found != self.scope.path && is_named(&found, places::is_output);
            let origin = match state {
                GitState::Clean => continue,
                GitState::Dirty | GitState::Missing => {
                    self.listed.push((found, FileOrigin::Changed));
                    continue;
                }
                _ if self.scope.last_origin == Some(FileOrigin::Changed) && state != GitState::Nested => continue,
                GitState::Ignored if self.scope.last_origin.is_some() => continue,
                GitState::History if found != self.scope.path => continue,
                GitState::Ignored if is_checkpoint && (is_output || (is_folder && has_output_marker(&found))) => {
                    continue;
                }
                _ if self.scope.reach == SaveReach::IfSmall
                    || (is_output && is_folder && state != GitState::Nested) =>
                {
                    FileOrigin::Output
                }
                GitState::Ignored if is_output => FileOrigin::Output,
                GitState::Ignored => FileOrigin::Ignored,
                GitState::Untracked | GitState::Nested | GitState::History => FileOrigin::Untracked,
            };
            if found == self.scope.path || !self.is_left_out(&found) {
                self.take_entry(found, is_folder, origin, path);
            }
        }
        if let Some(tree) = tree {
            if self.scope.with_history && tree.top == path {
                self.take_history(path);
            }
            let repository = SavedRepository { top: tree.top, head: tree.head };
            let version = |(path, mode, blob)| StagedVersion { repository: repository.clone(), path, mode, blob };
            self.staged.extend(tree.only_staged.into_iter().map(version));
            if !self.repositories.contains(&repository) {
                self.repositories.push(repository);
            }
        }
        true
    }

    /// The commits go with the folder, unless they lie elsewhere, as those of a linked work tree do.
    fn take_history(&mut self, top: &Path) {
        let git = top.join(".git");
        if git.is_dir() {
            self.take(top.to_owned(), true, FileOrigin::Committed)
        } else {
            self.take(git, false, FileOrigin::Committed)
        }
    }

    /// `asked` is the path that git was just asked about, which must not be asked about again.
    fn take_entry(&mut self, path: PathBuf, is_folder: bool, origin: FileOrigin, asked: &Path) {
        if !(is_folder && path != asked && self.take_nested(&path, origin)) {
            self.take(path, is_folder, origin);
        }
    }

    /// False if the folder is not a work tree of its own, or is to be copied like any other.
    fn take_nested(&mut self, folder: &Path, origin: FileOrigin) -> bool {
        !matches!(origin, FileOrigin::Committed | FileOrigin::Output)
            && workspace::is_work_tree(folder)
            && self.ask_git(folder)
    }

    /// Takes a file, or a folder with all below it, the nearest first.
    fn take(&mut self, path: PathBuf, is_folder: bool, origin: FileOrigin) {
        if !is_folder {
            return self.listed.push((path, origin));
        }
        let is_checkpoint = self.scope.reach == SaveReach::Checkpoint;
        let all_or_none = match origin {
            FileOrigin::Output => Some((OUTPUT_LIMIT, SkipReason::Output)),
            FileOrigin::Ignored if is_checkpoint => Some((IGNORED_LIMIT, SkipReason::TooMany)),
            _ => None,
        };
        let (first, mut folders, mut apart) = (self.listed.len(), VecDeque::from([path.clone()]), Vec::new());
        let limit = all_or_none.map_or(FILE_LIMIT, |(limit, _)| first + limit);
        self.listed.push((path.clone(), origin));
        while let Some(folder) = folders.pop_front() {
            let children = match self.children(&folder, limit) {
                Ok(children) => children,
                Err(SkipReason::TooMany) if let Some((_, reason)) = all_or_none => {
                    self.listed.truncate(first);
                    return self.skipped.push((path, origin, reason));
                }
                Err(reason) => {
                    self.skipped.push((folder, origin, reason));
                    continue;
                }
            };
            for (child, is_folder) in children {
                let is_output = origin != FileOrigin::Output && is_named(&child, places::is_output);
                let in_history = origin == FileOrigin::Committed && child.iter().any(|name| name == ".git");
                if !in_history
                    && (self.is_left_out(&child) || (is_output && is_checkpoint && origin == FileOrigin::Ignored))
                {
                    continue;
                }
                if is_folder && is_output && !in_history {
                    apart.push((child, FileOrigin::Output));
                } else if is_folder && origin < FileOrigin::Committed && workspace::is_work_tree(&child) {
                    apart.push((child, origin));
                } else {
                    folders.extend(is_folder.then(|| child.clone()));
                    self.listed.push((child, origin));
                }
            }
        }
        for (folder, origin) in apart {
            self.take_entry(folder, true, origin, &path);
        }
    }

    /// Each with whether it is a folder, if the walk stays within `limit` entries with them.
    fn children(&self, folder: &Path, limit: usize) -> Result<Vec<(PathBuf, bool)>, SkipReason> {
        if Instant::now() > self.deadline {
            return Err(SkipReason::OutOfTime);
        }
        let room = limit.checked_sub(self.listed.len()).ok_or(SkipReason::TooMany)?;
        let child = |entry: std::io::Result<fs::DirEntry>| {
            entry.and_then(|entry| Ok((entry.path(), entry.file_type()?.is_dir())))
        };
        match fs::read_dir(folder).and_then(|entries| entries.take(room + 1).map(child).collect::<Result<Vec<_>, _>>())
        {
            Ok(children) if children.len() > room => Err(SkipReason::TooMany),
            Ok(children) => Ok(children),
            Err(error) if disk::is_absent(&error) => Ok(Vec::new()),
            Err(_) => Err(SkipReason::Unreadable),
        }
    }

    fn is_left_out(&self, path: &Path) -> bool {
        is_named(path, places::is_generated) || self.is_own(path)
    }

    fn is_own(&self, path: &Path) -> bool {
        self.own.iter().any(|own| path.starts_with(own))
    }
}

pub(super) fn is_named(path: &Path, test: fn(&str) -> bool) -> bool {
    path.file_name().and_then(|name| name.to_str()).is_some_and(test)
}

fn has_output_marker(folder: &Path) -> bool {
    OUTPUT_MARKERS.iter().any(|marker| folder.join(marker).exists())
}

/// Of the folders at the top, `/app` or `/workspace` may be a project, and these may not.
fn is_system_folder(path: &Path) -> bool {
    is_named(path, |name| matches!(name, "bin" | "etc" | "home" | "lib" | "opt" | "sbin" | "tmp" | "usr" | "var"))
}
