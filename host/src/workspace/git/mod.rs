//! What policies may learn from git of the paths of a call.

mod checkpoint;
mod commits;
#[cfg(test)]
mod tests;

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, Metadata};
use std::path::{Component, Path, PathBuf};
use std::time::UNIX_EPOCH;

pub(crate) use self::checkpoint::unsaved_work;
use crate::base::dirs::Dirs;
use crate::base::platform::RealPath;
use crate::base::{disk, os_text, paths, places};
use crate::git::{self, Allowance, Depth, GitError, GitState, Repository};
use crate::model::{Call, Environment, Problem, ProblemKind, TargetKind, attribute};

/// Entries in one answer of [`Git::unsaved`].
const UNSAVED_LIMIT: usize = 5_000;

/// `wit/git.wit` documents these.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct GitStatus {
    pub repository: String,
    pub clean: bool,
    pub dirty: bool,
    pub untracked: bool,
    pub ignored: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Unsaved {
    pub path: String,
    pub state: GitState,
    pub folder: bool,
    pub created: Option<u64>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Branches {
    pub current: Option<String>,
    pub defaults: Vec<String>,
}

pub struct Git {
    live: bool,
    home: PathBuf,
    /// What may be asked about, each with everything below it.
    bounds: BTreeSet<String>,
    /// By the top of the work tree.
    opened: BTreeMap<PathBuf, Repository>,
    allowance: Allowance,
}

impl Git {
    /// Touches no file: most calls never ask.
    pub fn new(call: &Call, environment: &Environment, dirs: &Dirs) -> Self {
        let paths = call.effects.iter().map(|effect| &effect.target).filter(|target| target.kind == TargetKind::Path);
        let folders = call.commands.iter().map(|command| &command.cwd).chain([&call.cwd, &environment.root]);
        let repositories = call.effects.iter().filter_map(|effect| effect.attribute(attribute::REPOSITORY));
        let bounds = paths.map(|target| &target.resolved).chain(folders).map(String::as_str).chain(repositories);
        Self {
            live: environment.live,
            home: dirs.home.clone(),
            bounds: bounds.filter(|path| paths::is_absolute(path)).map(|path| environment.normalise(path)).collect(),
            opened: BTreeMap::new(),
            allowance: Allowance::default(),
        }
    }

    /// Each question has its own, so that no policy can use up another's.
    pub fn renew_allowance(&mut self) {
        self.allowance = Allowance::default();
    }

    pub fn entries_spent(&self) -> usize {
        self.allowance.entries_spent()
    }

    pub fn bytes_hashed(&self) -> usize {
        self.allowance.bytes_hashed() as usize
    }

    pub fn status_of(&mut self, path: &str) -> Result<Option<GitStatus>, Problem> {
        let Some((repository, allowance)) = self.repository_of(path)? else { return Ok(None) };
        let mut status = GitStatus { repository: os_text::from_path(&repository.top), ..GitStatus::default() };
        let asked = os_text::to_path(path);
        git::scan(repository, allowance, &asked, Depth::Whole, &mut |found, state, _| match state {
            GitState::Clean => status.clean = true,
            GitState::Dirty => status.dirty = true,
            GitState::Missing => status.dirty |= found != asked,
            GitState::Untracked => status.untracked = true,
            GitState::Ignored => status.ignored = true,
            GitState::Nested | GitState::History => {}
        })?;
        Ok(Some(status))
    }

    pub fn unsaved(&mut self, path: &str) -> Result<Option<Vec<Unsaved>>, Problem> {
        let Some((repository, allowance)) = self.repository_of(path)? else { return Ok(None) };
        let (mut unsaved, mut missing, mut passed_over) = (Vec::new(), Vec::new(), Vec::new());
        git::scan(repository, allowance, &os_text::to_path(path), Depth::Tracked, &mut |found, state, is_folder| {
            let is_output = || found.file_name().is_some_and(|name| places::is_output(&os_text::from_os(name)));
            if is_folder && (state == GitState::Ignored || (state == GitState::Untracked && is_output())) {
                passed_over.push(found.to_owned());
            }
            match state {
                GitState::Clean => {}
                GitState::Missing => missing.push(found.to_owned()),
                _ if unsaved.len() > UNSAVED_LIMIT => {}
                _ => unsaved.extend(Unsaved::on_disk(found, state)),
            }
        })?;
        // The only copy is in the index, or a folder has taken the file's place and would go if the file came back.
        for file in missing {
            if file.is_dir() || repository.staged(allowance)?.contains_key(&*repository.relative(&file)) {
                unsaved.push(Unsaved {
                    path: os_text::from_path(&file),
                    state: GitState::Dirty,
                    folder: false,
                    created: None,
                });
            }
        }
        for top in repository.work_trees_in(&passed_over, allowance)? {
            if repository.nested_holds_work(&top, allowance) {
                unsaved.extend(Unsaved::on_disk(&top, GitState::Nested));
            }
        }
        if unsaved.len() > UNSAVED_LIMIT {
            return Err(ProblemKind::TooLarge.because(format!("more than {UNSAVED_LIMIT} files are not committed")));
        }
        unsaved.sort_by(|a, b| (a.state, &a.path).cmp(&(b.state, &b.path)));
        Ok(Some(unsaved))
    }

    pub fn staged_paths(&mut self, folder: &str) -> Result<Vec<String>, Problem> {
        let Some((repository, allowance)) = self.repository_of(folder)? else { return Ok(Vec::new()) };
        let staged = repository.staged(allowance)?;
        allowance.spend(staged.len(), 0)?;
        Ok(staged.keys().map(|path| os_text::from_path(&repository.absolute(path))).collect())
    }

    pub fn branches(&mut self, folder: &str) -> Result<Option<Branches>, Problem> {
        let Some((repository, _)) = self.repository_of(folder)? else { return Ok(None) };
        Ok(Some(Branches { current: repository.current_branch()?, defaults: repository.default_branches()? }))
    }

    pub fn remotes(&mut self, folder: &str) -> Result<Vec<(String, String)>, Problem> {
        let Some((repository, _)) = self.repository_of(folder)? else { return Ok(Vec::new()) };
        Ok(repository
            .config
            .by_subsection("remote", "url")
            .map(|(name, url)| (name.into(), git::without_user(url)))
            .collect())
    }

    fn repository_of(&mut self, asked: &str) -> Result<Option<(&Repository, &mut Allowance)>, Problem> {
        if !self.live {
            return Err(ProblemKind::Unavailable.because("a recording has no git status"));
        }
        let path = os_text::to_path(asked);
        if !path.is_absolute() || path.components().any(|part| part == Component::ParentDir) {
            return Err(ProblemKind::Invalid.because(format!("{asked} is not an absolute path without `..`")));
        }
        if !self.is_in_bounds(&os_text::from_path(&path.components().collect::<PathBuf>())) {
            return Err(ProblemKind::Denied.because(format!("{asked} is neither in the project nor a target")));
        }
        let Some(top) = git::work_tree_of(&path, &self.home) else { return Ok(None) };
        let repository = match self.opened.entry(top.to_owned()) {
            Entry::Occupied(opened) => opened.into_mut(),
            Entry::Vacant(place) => place.insert(Repository::open(top, &self.home)?),
        };
        Ok(Some((repository, &mut self.allowance)))
    }

    fn is_in_bounds(&self, path: &str) -> bool {
        // A symlink on the way could lead anywhere, so the bounds hold for where it leads.
        let is_direct = || {
            let path = os_text::to_path(path);
            path.ancestors().skip(1).find_map(|above| Some(above == above.real_path().ok()?)).unwrap_or(true)
        };
        self.bounds.contains(path) || (paths::ancestors(path).any(|above| self.bounds.contains(above)) && is_direct())
    }
}

impl Unsaved {
    fn on_disk(path: &Path, state: GitState) -> Option<Self> {
        let metadata = fs::symlink_metadata(path);
        if metadata.as_ref().is_err_and(disk::is_absent) {
            return None;
        }
        let (folder, created) = metadata.map_or((false, None), |found| (found.is_dir(), created(&found)));
        Some(Self { path: os_text::from_path(path), state, folder, created })
    }
}

impl From<GitError> for Problem {
    fn from(error: GitError) -> Self {
        let kind = match error {
            GitError::TooLarge(_) => ProblemKind::TooLarge,
            GitError::Unreadable { .. } => ProblemKind::Unreadable,
        };
        kind.because(error.to_string())
    }
}

fn created(metadata: &Metadata) -> Option<u64> {
    metadata.created().ok()?.duration_since(UNIX_EPOCH).ok()?.as_millis().try_into().ok()
}
