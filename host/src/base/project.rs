//! Which project a folder belongs to. The hook and every command find it in this one way.

use std::path::{Path, PathBuf};
use std::{env, fs};

use super::dirs::PROJECT_DIR;
use super::{disk, os_text};
use crate::base::platform::RealPath;

/// Bytes of a file in which git names another path.
const POINTER_LIMIT: u64 = 8 << 10;

pub(crate) fn config_file(root: &Path) -> PathBuf {
    root.join(PROJECT_DIR).join("config.toml")
}

/// The nearest folder at or above `folder` with a `.git` or a project config, else `folder`.
pub fn root(folder: &Path) -> &Path {
    up_to_home(folder)
        .find(|folder| is_checkout(folder) || config_file(folder).symlink_metadata().is_ok())
        .unwrap_or(folder)
}

/// The project that a command typed in the current folder is about, through symlinks.
pub fn current() -> std::io::Result<PathBuf> {
    Ok(root(&env::current_dir()?.real_path()?).to_owned())
}

/// The folders whose configs apply to a project: those above it in its repository, outermost first, and then its root.
pub(crate) fn config_folders(root: &Path) -> Vec<&Path> {
    let depth = up_to_home(root).position(is_checkout).unwrap_or_default();
    let mut folders: Vec<_> = root.ancestors().take(depth + 1).collect();
    folders.reverse();
    folders
}

/// Where this folder lies in each other worktree of its repository, with the top of that worktree. The main one is first.
pub(crate) fn in_other_worktrees(folder: &Path) -> Vec<(PathBuf, PathBuf)> {
    let Some(top) = up_to_home(folder).find(|folder| is_checkout(folder)) else { return Vec::new() };
    let below = folder.strip_prefix(top).unwrap_or(folder);
    let others = worktrees(top).into_iter().filter(|other| other != top);
    others.map(|other| (other.join(below).components().collect(), other)).collect()
}

/// The top of the main worktree, if this folder is the top of a linked one.
pub(crate) fn main_worktree(top: &Path) -> Option<PathBuf> {
    GitFolders::of(top).filter(|folders| folders.own != folders.common)?.main_worktree()
}

fn worktrees(top: &Path) -> Vec<PathBuf> {
    let linked = GitFolders::of(top).map(|folders| folders.linked_worktrees());
    main_worktree(top).into_iter().chain(linked.into_iter().flatten()).collect()
}

/// Where git keeps what it knows of a work tree.
pub(crate) struct GitFolders {
    /// This work tree's own: its index and `HEAD`.
    pub own: PathBuf,
    /// Shared by all work trees: objects, refs and config.
    pub common: PathBuf,
}

impl GitFolders {
    /// None if the `.git` in `top` is no folder and names none.
    pub(crate) fn of(top: &Path) -> Option<Self> {
        let own = Some(top.join(".git")).filter(|own| own.is_dir()).or_else(|| follow(top, ".git"))?;
        Some(Self { common: follow(&own, "commondir").unwrap_or_else(|| own.clone()), own })
    }

    /// The tops of the work trees that `git worktree add` made, in order.
    pub(crate) fn linked_worktrees(&self) -> Vec<PathBuf> {
        let records = fs::read_dir(self.common.join("worktrees")).into_iter().flatten().flatten();
        let mut tops: Vec<_> =
            records.filter_map(|own| Some(follow(&own.path(), "gitdir")?.parent()?.to_owned())).collect();
        tops.sort();
        tops
    }

    fn main_worktree(&self) -> Option<PathBuf> {
        self.common.parent().filter(|_| self.common.ends_with(".git")).map(Into::into)
    }
}

/// The path that a file in this folder names.
fn follow(folder: &Path, file: &str) -> Option<PathBuf> {
    let pointer = disk::read_limited(&folder.join(file), POINTER_LIMIT).ok()?;
    let named = os_text::from_bytes(pointer.strip_prefix(b"gitdir:").unwrap_or(&pointer).trim_ascii());
    folder.join(os_text::to_path(&named)).real_path().ok()
}

fn is_checkout(folder: &Path) -> bool {
    folder.join(".git").exists()
}

/// The folder and those above it, short of the home: a home that is a repository of dotfiles is not everyone's project.
fn up_to_home(folder: &Path) -> impl Iterator<Item = &Path> {
    let is_home =
        |above: &&Path| env::home_dir().and_then(|home| home.real_path().ok()).is_some_and(|home| home == *above);
    folder.ancestors().take(1).chain(folder.ancestors().skip(1).take_while(move |above| !is_home(above)))
}
