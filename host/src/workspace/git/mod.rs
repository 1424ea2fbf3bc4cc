//! What git knows of a path. It never runs git, which would run whatever programs a repository's config names.

mod config;
mod repository;
mod scan;
mod staged;
#[cfg(test)]
mod tests;

use std::fs::Metadata;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};
use std::time::UNIX_EPOCH;

use repository::Repository;
use scan::Depth;

use crate::call::{Call, Site, TargetKind};
use crate::dirs::Dirs;
use crate::problem::{Problem, ProblemKind};
use crate::vocabulary;

/// Files, folders and tree entries looked at for one question.
const ENTRY_LIMIT: usize = 300_000;

/// Bytes hashed for one question. Past it, a file whose metadata has changed counts as changed.
const HASH_LIMIT: u64 = 64 << 20;

/// Levels of folders.
const DEPTH_LIMIT: usize = 128;

/// Entries in one answer of [`Git::unsaved`].
const UNSAVED_LIMIT: usize = 5_000;

vocabulary! {
    pub enum State {
        Clean = "clean",
        Dirty = "dirty",
        Missing = "missing",
        Untracked = "untracked",
        Ignored = "ignored",
        Nested = "nested",
        History = "history",
    }
}

/// `wit/git.wit` documents these.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Status {
    pub repository: String,
    pub clean: bool,
    pub dirty: bool,
    pub untracked: bool,
    pub ignored: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Unsaved {
    pub path: String,
    pub state: State,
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
    bounds: Vec<PathBuf>,
    opened: Vec<Repository>,
    allowance: Allowance,
}

/// The work that is left for this question.
struct Allowance {
    entries: usize,
    hashed: u64,
}

impl Allowance {
    const FULL: Self = Self { entries: ENTRY_LIMIT, hashed: HASH_LIMIT };

    fn spend_entry(&mut self, depth: usize) -> Result<(), Problem> {
        if self.entries == 0 || depth > DEPTH_LIMIT {
            let limits = format!("git status covers at most {ENTRY_LIMIT} files, {DEPTH_LIMIT} folders deep");
            return Err(ProblemKind::TooLarge.because(limits));
        }
        self.entries -= 1;
        Ok(())
    }
}

impl Git {
    /// Touches no file: most calls never ask.
    pub fn new(call: &Call, site: &Site, dirs: &Dirs) -> Self {
        let paths = call.effects.iter().map(|effect| &effect.target).filter(|target| target.kind == TargetKind::Path);
        let folders = call.commands.iter().map(|command| &command.cwd).chain([&call.cwd, &site.root]);
        let bounds = paths.map(|target| &target.resolved).chain(folders).filter(|path| path.starts_with('/'));
        Self {
            live: site.live,
            home: dirs.home.clone(),
            bounds: bounds.map(PathBuf::from).collect(),
            opened: Vec::new(),
            allowance: Allowance::FULL,
        }
    }

    /// Each question has its own, so that no policy can use up another's.
    pub fn renew_allowance(&mut self) {
        self.allowance = Allowance::FULL;
    }

    pub fn entries_spent(&self) -> usize {
        ENTRY_LIMIT - self.allowance.entries
    }

    pub fn bytes_hashed(&self) -> usize {
        (HASH_LIMIT - self.allowance.hashed) as usize
    }

    pub fn status_of(&mut self, path: &str) -> Result<Option<Status>, Problem> {
        let Some((repository, allowance)) = self.repository_of(path)? else { return Ok(None) };
        let mut status = Status { repository: repository.top.to_string_lossy().into_owned(), ..Status::default() };
        let asked = Path::new(path);
        scan::scan(repository, allowance, asked, Depth::Whole, &mut |found, state, _| match state {
            State::Clean => status.clean = true,
            State::Dirty => status.dirty = true,
            State::Missing => status.dirty |= found != asked,
            State::Untracked => status.untracked = true,
            State::Ignored => status.ignored = true,
            State::Nested | State::History => {}
        })?;
        Ok(Some(status))
    }

    pub fn unsaved(&mut self, path: &str) -> Result<Option<Vec<Unsaved>>, Problem> {
        let Some((repository, allowance)) = self.repository_of(path)? else { return Ok(None) };
        let mut unsaved = Vec::new();
        scan::scan(repository, allowance, Path::new(path), Depth::Tracked, &mut |found, state, metadata| {
            if let Some(metadata) = metadata.filter(|_| state != State::Clean) {
                let path = found.to_string_lossy().into_owned();
                unsaved.push(Unsaved { path, state, folder: metadata.is_dir(), created: created(metadata) });
            }
        })?;
        if unsaved.len() > UNSAVED_LIMIT {
            return Err(ProblemKind::TooLarge.because(format!("more than {UNSAVED_LIMIT} files are not committed")));
        }
        unsaved.sort_by(|a, b| (a.state, &a.path).cmp(&(b.state, &b.path)));
        Ok(Some(unsaved))
    }

    pub fn staged_paths(&mut self, folder: &str) -> Result<Vec<String>, Problem> {
        let Some((repository, allowance)) = self.repository_of(folder)? else { return Ok(Vec::new()) };
        let absolute = |path: &Vec<u8>| repository.absolute(path).to_string_lossy().into_owned();
        let staged = repository.staged(allowance)?;
        staged.iter().map(|path| allowance.spend_entry(0).map(|()| absolute(path))).collect()
    }

    pub fn branches(&mut self, folder: &str) -> Result<Option<Branches>, Problem> {
        Ok(self.repository_of(folder)?.map(|(repository, _)| repository.branches()))
    }

    fn repository_of(&mut self, asked: &str) -> Result<Option<(&Repository, &mut Allowance)>, Problem> {
        if !self.live {
            return Err(ProblemKind::Unavailable.because("a recording has no git status"));
        }
        let path = Path::new(asked);
        if !path.is_absolute() || path.components().any(|part| part == Component::ParentDir) {
            return Err(ProblemKind::Invalid.because(format!("{asked} is not an absolute path without `..`")));
        }
        // A symlink on the way could lead anywhere, so the bounds hold for where it leads.
        let folder = path.ancestors().skip(1).find_map(|above| Some((above, above.canonicalize().ok()?)));
        let direct = folder.is_none_or(|(above, real)| above == real);
        if !self.bounds.iter().any(|bound| path == bound || (direct && path.starts_with(bound))) {
            return Err(ProblemKind::Denied.because(format!("{asked} is neither in the project nor a target")));
        }
        let is_link = path.is_symlink();
        // A home that was made inside some repository, as a test's is, is no part of it.
        let is_in_reach = |folder: &&Path| folder.starts_with(&self.home) || !path.starts_with(&self.home);
        let mut folders = path.ancestors().skip(is_link.into()).take_while(is_in_reach);
        let Some(top) = folders.find(|folder| repository::is_top(folder)) else { return Ok(None) };
        if !self.opened.iter().any(|repository| repository.top == top) {
            self.opened.push(Repository::open(top, &self.home)?);
        }
        Ok(self.opened.iter().find(|repository| repository.top == top).map(|found| (found, &mut self.allowance)))
    }
}

fn created(metadata: &Metadata) -> Option<u64> {
    metadata.created().ok()?.duration_since(UNIX_EPOCH).ok()?.as_millis().try_into().ok()
}

fn bytes(path: &Path) -> &[u8] {
    path.as_os_str().as_bytes()
}

fn unreadable(what: &str, error: impl std::fmt::Display) -> Problem {
    ProblemKind::Unreadable.because(format!("cannot read git's {what}: {error}"))
}
