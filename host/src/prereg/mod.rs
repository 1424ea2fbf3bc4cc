//! Lock files that hold a plan and its tests as they were registered.

mod amend;
mod base;
mod copies;
mod freeze;
mod git;
mod history;
mod ignores;
mod release;
mod restore;
mod runners;
mod select;
#[cfg(test)]
mod tests;
mod tree;

// `lock` is the policy's own folder, so that the commands and the policy cannot disagree.
include!(concat!(env!("OUT_DIR"), "/lock_module.rs"));

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

pub(crate) use self::freeze::NewFiles;
pub use self::freeze::{Freeze, Frozen};
pub use amend::amended_path;
use anyhow::{Context, Result, anyhow, bail, ensure};
pub use base::Comparison;
pub use copies::MAX_COPY_SIZE;
pub use restore::Restored;

use self::copies::Copies;
use self::git::GitRunner;
use self::lock::drift::{self, Drift};
use self::lock::format::{self, Damage};
use self::lock::{LOCK_PATH, LockFile, MAX_LOCK_SIZE};
use self::tree::Tree;
use crate::base::dirs::{Dirs, PROJECT_DIR};
use crate::base::disk;
use crate::base::platform::{self, RealPath};
#[doc(hidden)]
pub use crate::released::prereg::*;

/// A folder that holds, or is about to hold, a lock file.
pub struct Project {
    root: PathBuf,
    /// Where the person stands; paths that they type are relative to it.
    cwd: PathBuf,
    tree: Tree,
    git: GitRunner,
    copies: Copies,
}

/// One lock, compared with the disk.
pub struct LockStatus {
    pub name: String,
    pub files: usize,
    /// Sorted by path. Empty if the lock is intact.
    pub drift: Vec<Drift>,
}

/// Every lock that governs a folder; none if nothing is frozen. A damaged or deleted lock file is an error that names
/// the cause and the remedy.
pub fn status(folder: &Path, dirs: &Dirs) -> Result<Vec<LockStatus>> {
    let project = Project::around(folder, dirs)?;
    Ok(project.status(&project.load()?))
}

impl Project {
    /// The nearest folder with a lock file, up to the top of the repository; else that top; else `cwd`. The search
    /// stops short of the home folder, whose repository of dotfiles is no project.
    pub fn around(cwd: &Path, dirs: &Dirs) -> Result<Self> {
        let cwd = cwd.real_path().with_context(|| format!("cannot open {}", cwd.display()))?;
        let home = dirs.home.real_path().unwrap_or_default();
        let mut folders = cwd.ancestors().take_while(|folder| *folder != home);
        let top = folders.find(|folder| folder.join(LOCK_PATH).exists() || folder.join(".git").exists());
        let root = top.unwrap_or(&cwd).to_owned();
        let (tree, copies) = (Tree::open(&root, dirs)?, Copies::new(dirs, &root));
        Ok(Self { git: GitRunner { root: root.clone(), home }, tree, copies, root, cwd })
    }

    pub fn load(&self) -> Result<LockFile> {
        match disk::read_limited(&self.root.join(LOCK_PATH), MAX_LOCK_SIZE) {
            Ok(bytes) => parse(&bytes),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                ensure!(
                    self.git.file("HEAD", LOCK_PATH).is_none(),
                    "{LOCK_PATH} is committed, but has been deleted.\nBring it back with `hookrein prereg restore \
                     {LOCK_PATH}`. To lift a lock, use `hookrein prereg release`."
                );
                Ok(LockFile::default())
            }
            Err(error) => Err(Damage::Unreadable(error.to_string())),
        }
        .map_err(|damage| anyhow!("{LOCK_PATH} {damage}.\n{}", damage.remedy()))
    }

    pub fn status(&self, file: &LockFile) -> Vec<LockStatus> {
        let status = |name: &str| LockStatus {
            name: name.into(),
            files: file.entries_of(name).len(),
            drift: self.drift(file, name),
        };
        lock::names(&file.scopes).into_iter().map(status).collect()
    }

    fn drift(&self, file: &LockFile, name: &str) -> Vec<Drift> {
        let mut drift = drift::compare(&self.tree, name, &file.scopes, file.entries_of(name));
        drift.sort();
        drift
    }

    /// The drift of the named lock or of all, at or below the typed paths or anywhere.
    pub fn chosen_drift(&self, file: &LockFile, name: Option<&str>, typed: &[String]) -> Result<Vec<LockStatus>> {
        let names = chosen_names(file, name)?;
        let wanted = typed.iter().map(|path| self.select(path)).collect::<Result<Vec<_>>>()?;
        for (pattern, typed) in wanted.iter().zip(typed) {
            let holds = |name: &&str| {
                file.entries_of(name).iter().any(|entry| pattern.matches(&entry.path))
                    || lock::covering(&file.scopes, name, &pattern.text, false).is_some()
            };
            ensure!(names.iter().any(holds), "{typed} is not frozen");
        }
        let mut locks = self.status(file);
        locks.retain(|lock| names.contains(&lock.name.as_str()));
        for lock in &mut locks {
            lock.drift.retain(|drift| wanted.is_empty() || wanted.iter().any(|pattern| pattern.matches(&drift.path)));
        }
        Ok(locks)
    }

    /// Changes the lock file, one process at a time. It is saved if its history has grown.
    fn update<T>(&self, change: impl FnOnce(&mut LockFile) -> Result<T>) -> Result<T> {
        let _turn = self.wait_for_turn()?;
        let mut file = self.load()?;
        let events = file.history.len();
        let outcome = change(&mut file)?;
        if file.history.len() > events {
            let text = format::render(&file);
            ensure!(
                text.len() as u64 <= MAX_LOCK_SIZE,
                "the lock file would pass its limit of {} MiB; freeze an archive of so many files instead",
                MAX_LOCK_SIZE >> 20
            );
            self.save(text.as_bytes())?;
        }
        Ok(outcome)
    }

    fn save(&self, bytes: &[u8]) -> Result<()> {
        let path = self.root.join(LOCK_PATH);
        let is_link = |path: &Path| fs::symlink_metadata(path).is_ok_and(|found| found.is_symlink());
        if is_link(&path) || is_link(&self.root.join(PROJECT_DIR)) {
            bail!("{LOCK_PATH} lies behind a symlink, where policies cannot read it");
        }
        disk::save(&path, bytes).with_context(|| format!("cannot write {LOCK_PATH}"))?;
        self.copies.keep_lock(bytes);
        Ok(())
    }

    /// The root folder itself is locked, since the lock file is replaced by rename and may not exist yet.
    fn wait_for_turn(&self) -> Result<File> {
        let folder = platform::lock_handle(&self.root, || File::open(&self.root))?;
        folder.lock().with_context(|| format!("cannot lock {}", self.root.display()))?;
        Ok(folder)
    }
}

fn parse(bytes: &[u8]) -> Result<LockFile, Damage> {
    format::parse(bytes).and_then(|file| if history::is_sound(&file) { Ok(file) } else { Err(Damage::Edited) })
}

/// The named lock, or all of them.
pub fn chosen_names<'a>(file: &'a LockFile, name: Option<&'a str>) -> Result<Vec<&'a str>> {
    let names = lock::names(&file.scopes);
    match name {
        None => Ok(names),
        Some(name) if names.contains(&name) => Ok(vec![name]),
        Some(name) if names.is_empty() => bail!("there is no lock named `{name}`; nothing is frozen"),
        Some(name) => bail!("there is no lock named `{name}`; the locks are: {}", names.join(", ")),
    }
}
