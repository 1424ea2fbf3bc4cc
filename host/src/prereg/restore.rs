//! Puts files back as they were registered. Whatever stood in their place is kept.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::copies::{self, MAX_COPY_SIZE, registered_part};
use super::lock::drift::{Change, Drift};
use super::lock::{self, Kind, LOCK_PATH, LockFile, RegisteredFile, parent, steps};
use super::{Project, parse};
use crate::base::disk;
use crate::base::platform::{self, MetadataExt, RealPath, symlink};

#[derive(Default)]
pub struct Restored {
    pub restored: Vec<String>,
    /// Files that had been added to a frozen folder.
    pub removed: Vec<String>,
    /// Files of which neither the copies nor git have the registered content. They are left as they are.
    pub lost: Vec<String>,
    /// The folder that holds what was replaced or removed.
    pub shelf: Option<PathBuf>,
}

impl Project {
    pub fn restore(&self, name: Option<&str>, paths: &[String]) -> Result<Restored> {
        let _turn = self.wait_for_turn()?;
        let mut done = Restored::default();
        let is_lock =
            |typed: &&String| *typed == LOCK_PATH || self.select(typed).is_ok_and(|pattern| pattern.text == LOCK_PATH);
        let others: Vec<String> = paths.iter().filter(|typed| !is_lock(typed)).cloned().collect();
        if others.len() < paths.len() {
            self.restore_lock(&mut done)?;
            if others.is_empty() {
                return Ok(done);
            }
        }
        let file = self.load()?;
        for status in self.chosen_drift(&file, name, &others)? {
            let entries = file.entries_of(&status.name);
            let (registered, added): (Vec<_>, Vec<_>) =
                status.drift.into_iter().map(|drift| drift.path).partition(|path| lock::find(entries, path).is_some());
            for entry in registered.iter().filter_map(|path| lock::find(entries, path)) {
                match self.registered(&file, entry) {
                    Some(content) => self
                        .put_back(entry, &content, &mut done)
                        .with_context(|| format!("cannot restore {}", entry.path))?,
                    None => done.lost.push(entry.path.clone()),
                }
            }
            // Only now is it known what a folder holds that a symlink had stood in for.
            let still = self.drift(&file, &status.name).into_iter();
            for Drift { path, change } in still.filter(|drift| added.binary_search(&drift.path).is_ok()) {
                if let Change::Unreadable(cause) = change {
                    bail!("cannot read {path}: {cause}");
                }
                let is_link = |step| self.root.join(step).is_symlink();
                ensure!(!steps(parent(&path)).any(is_link), "{path} lies behind a symlink");
                self.shelve(&path, &mut done).with_context(|| format!("cannot remove {path}"))?;
                done.removed.push(path);
            }
        }
        Ok(done)
    }

    /// The content that an entry stands for. For a log that is the last committed version that continues it.
    pub fn registered(&self, file: &LockFile, entry: &RegisteredFile) -> Option<Vec<u8>> {
        let fits = |content: &Vec<u8>| {
            registered_part(entry, content).is_some_and(|part| part.len() == content.len() || entry.kind == Kind::Log)
        };
        let at = |commit: &str| self.git.file(commit, &entry.path).filter(fits);
        let is_commit = |word: &&str| word.bytes().all(|byte| byte.is_ascii_hexdigit());
        let mut recorded = file.history.iter().rev().filter_map(|event| event.fact("commit")).filter(is_commit);
        (entry.kind == Kind::Log)
            .then(|| at("HEAD"))
            .flatten()
            .or_else(|| self.copies.content(entry).filter(fits))
            .or_else(|| at("HEAD").or_else(|| at("")))
            .or_else(|| recorded.find_map(at))
            .or_else(|| self.git.versions(&entry.path).iter().find_map(|commit| at(commit)))
    }

    /// What is at a path now; none if that is no file, or too large to show.
    pub fn present(&self, path: &str) -> Option<Vec<u8>> {
        let whole = self.root.join(path);
        whole.parent()?.real_path().ok().filter(|folder| folder.starts_with(&self.root))?;
        copies::read_entry(&whole, MAX_COPY_SIZE).ok()
    }

    /// Takes the last version written here if it continues the committed one, else the last sound one in git.
    fn restore_lock(&self, done: &mut Restored) -> Result<()> {
        if self.root.join(LOCK_PATH).exists() && self.load().is_ok() {
            return Ok(());
        }
        let sound = |bytes: Vec<u8>| Some((parse(&bytes).ok()?, bytes));
        let at = |commit: &str| self.git.file(commit, LOCK_PATH).and_then(sound);
        let committed = at("HEAD");
        let continues =
            |last: &LockFile| committed.as_ref().is_none_or(|(old, _)| last.history.starts_with(&old.history));
        let last = self.copies.last_lock().and_then(sound).filter(|(last, _)| continues(last));
        let found = last.or(committed).or_else(|| self.git.versions(LOCK_PATH).iter().find_map(|commit| at(commit)));
        let (_, bytes) =
            found.with_context(|| format!("no sound version of {LOCK_PATH} is in git or on this machine"))?;
        self.clear_way(LOCK_PATH, done)?;
        self.save(&bytes)?;
        done.restored.push(LOCK_PATH.into());
        Ok(())
    }

    fn put_back(&self, entry: &RegisteredFile, content: &[u8], done: &mut Restored) -> Result<()> {
        let path = self.root.join(&entry.path);
        let old = path.symlink_metadata().ok().filter(fs::Metadata::is_file);
        self.clear_way(&entry.path, done)?;
        if entry.kind == Kind::Link {
            symlink(platform::path_from_bytes(content.into()), &path)?;
        } else {
            disk::save(&path, content)?;
            let mode = old.map_or(0o644, |old| old.mode() & 0o777 | 0o400);
            let runnable = if entry.kind == Kind::Program { (mode & 0o444) >> 2 } else { 0 };
            platform::set_mode_at(&path, mode | runnable)?;
        }
        done.restored.push(entry.path.clone());
        Ok(())
    }

    /// Leaves nothing at the path, and only real folders above it: a symlink there could lead out of the project.
    fn clear_way(&self, path: &str, done: &mut Restored) -> Result<()> {
        let in_way =
            |step: &&str| self.root.join(step).symlink_metadata().is_ok_and(|found| *step == path || !found.is_dir());
        if let Some(step) = steps(path).find(in_way) {
            self.shelve(step, done)?;
        }
        Ok(fs::create_dir_all(self.root.join(parent(path)))?)
    }

    fn shelve(&self, path: &str, done: &mut Restored) -> Result<()> {
        let shelf = match done.shelf.take() {
            Some(shelf) => shelf,
            None => self.copies.new_shelf()?,
        };
        let mut kept = done.shelf.insert(shelf).join(path);
        // Two locks may hold one path.
        while kept.symlink_metadata().is_ok() {
            kept.as_mut_os_string().push("~");
        }
        move_tree(&self.root.join(path), &kept)
    }
}

/// By copying, since the shelf may be on another file system and a hard link could go on changing the file.
fn move_tree(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to.parent().unwrap_or(to))?;
    let kind = from.symlink_metadata()?.file_type();
    if kind.is_dir() {
        for child in fs::read_dir(from)? {
            let name = child?.file_name();
            move_tree(&from.join(&name), &to.join(&name))?;
        }
        return Ok(fs::remove_dir(from)?);
    }
    if kind.is_symlink() {
        symlink(fs::read_link(from)?, to)?;
    } else if kind.is_file() {
        fs::copy(from, to)?;
    }
    Ok(fs::remove_file(from)?)
}
