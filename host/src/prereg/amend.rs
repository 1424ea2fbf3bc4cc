//! Registers files as they are now, and records what they were.

use anyhow::{Result, bail};

use super::lock::drift::{Change, Drift};
use super::lock::{self, Kind, LockFile, Shape};
use super::{LockStatus, Project};

/// Stands for the digest of a file that is not there.
const ABSENT: &str = "-";

impl Project {
    /// Returns the drift that was registered.
    pub fn amend(&self, name: Option<&str>, paths: &[String], reason: &str) -> Result<Vec<LockStatus>> {
        self.update(|file| {
            let mut locks = self.chosen_drift(file, name, paths)?;
            locks.retain(|lock| !lock.drift.is_empty());
            for lock in &locks {
                self.amend_lock(file, &lock.name, &lock.drift, reason)?;
            }
            Ok(locks)
        })
    }

    fn amend_lock(&self, file: &mut LockFile, name: &str, drift: &[Drift], reason: &str) -> Result<()> {
        let (mut entries, mut touched) = (Vec::new(), Vec::new());
        for Drift { path, change } in drift {
            let old = lock::find(file.entries_of(name), path);
            let became_folder = self.root.join(path).symlink_metadata().is_ok_and(|found| found.is_dir());
            let new = match change {
                Change::Unreadable(cause) => bail!("cannot read {path}: {cause}"),
                Change::Removed => None,
                _ if became_folder => None,
                _ => Some(self.tree.register(name, path, old.is_some_and(|old| old.kind == Kind::Log))?),
            };
            let [before, after] = [old, new.as_ref()].map(|entry| entry.map_or(ABSENT, |entry| &entry.digest));
            touched.push((change.word().into(), format!("{before} {after} {path}")));
            entries.extend(new);
        }
        let amended = |path: &str| drift.binary_search_by(|drift| drift.path.as_str().cmp(path)).is_ok();
        file.entries.retain(|entry| entry.lock != name || !amended(&entry.path));
        for scope in file.scopes.iter_mut().filter(|scope| scope.lock == name) {
            let is_gone = |path: &str| amended(path) && lock::find(&entries, path).is_none();
            scope.patterns.retain(|pattern| pattern.shape != Shape::File || !is_gone(&pattern.text));
        }
        file.scopes.retain(|scope| !scope.patterns.is_empty());
        self.copies.keep(&entries);
        file.entries.extend(entries);
        self.record(file, "amend", name, Some(reason), touched);
        Ok(())
    }
}

/// The path in one of an amendment's facts.
pub fn amended_path(fact: &(String, String)) -> Option<&str> {
    matches!(fact.0.as_str(), "changed" | "removed" | "added").then(|| fact.1.splitn(3, ' ').nth(2))?
}
