//! Holds a branch to the lock that it started from, which it cannot rewrite.

use std::collections::HashSet;

use anyhow::{Context, Result, anyhow};

use super::amend::amended_path;
use super::lock::drift::{Change, Drift};
use super::lock::{self, Event, Kind, LOCK_PATH, LockFile, Pattern, Scope, Shape};
use super::{Project, parse};

#[derive(Default)]
pub struct Comparison {
    /// The base's history is not the start of this one.
    pub history_rewritten: bool,
    /// Files that differ from the base's lock, with no amendment or release that says so.
    pub unrecorded: Vec<Drift>,
    /// Paths that the base's lock holds and this one does not, with no release that says so.
    pub unlocked: Vec<String>,
    /// The amendments and releases of the base's locks since then.
    pub amendments: Vec<Event>,
}

impl Project {
    /// Compares with the commit where the branch left `revision`, so that later work there is not held against it.
    pub fn compare_with(&self, file: &LockFile, revision: &str) -> Result<Comparison> {
        let commit = self
            .git
            .commit(revision)
            .with_context(|| format!("git knows no commit `{revision}` here; in a shallow clone, fetch it first"))?;
        let commit = self.git.fork_point(&commit).unwrap_or(commit);
        let Some(bytes) = self.git.file(&commit, LOCK_PATH) else { return Ok(Comparison::default()) };
        let base = parse(&bytes).map_err(|damage| anyhow!("{LOCK_PATH} at {revision} {damage}"))?;
        let since = file.history.strip_prefix(base.history.as_slice());
        let mut comparison = Comparison { history_rewritten: since.is_none(), ..Comparison::default() };
        for name in lock::names(&base.scopes) {
            let events = since.into_iter().flatten().filter(|event| event.lock == name && event.action != "freeze");
            let events: Vec<&Event> = events.collect();
            let facts = || events.iter().flat_map(|event| &event.facts);
            let amended: HashSet<&str> = facts().filter_map(amended_path).collect();
            let released: Vec<&str> = facts().filter(|fact| fact.0 == "released").map(|fact| fact.1.as_str()).collect();
            let recorded = |path: &str| amended.contains(path) || released.iter().any(|text| names_path(text, path));

            let mut drift = self.drift(&base, name);
            drift.extend(self.shortened_logs(&base, name, &commit));
            comparison.unrecorded.extend(drift.into_iter().filter(|drift| !recorded(&drift.path)));
            let lost = lost_paths(&base, file, name, !released.is_empty());
            comparison.unlocked.extend(lost.into_iter().filter(|path| !recorded(path)));
            comparison.amendments.extend(events.into_iter().cloned());
        }
        comparison.unrecorded.sort();
        comparison.unrecorded.dedup();
        Ok(comparison)
    }

    /// A log is held to all that the base had committed of it, not only to the part that was registered.
    fn shortened_logs(&self, base: &LockFile, name: &str, commit: &str) -> Vec<Drift> {
        let is_log = |path: &String| match lock::find(base.entries_of(name), path) {
            Some(entry) => entry.kind == Kind::Log,
            None => lock::covering(&base.scopes, name, path, false).is_some_and(|pattern| pattern.append_only),
        };
        let shortened = |path: String| {
            let committed = self.git.file(commit, &path)?;
            let change = match super::copies::read_entry(&self.root.join(&path), u64::MAX) {
                Ok(now) if now.starts_with(&committed) => return None,
                Ok(_) => Change::Changed,
                Err(_) => Change::Removed,
            };
            Some(Drift { path, change })
        };
        self.git.committed(commit).into_iter().filter(is_log).filter_map(shortened).collect()
    }
}

/// Whether a pattern, as an event shows it, names a path.
fn names_path(shown: &str, path: &str) -> bool {
    let text = if shown == "./" { "" } else { shown.trim_end_matches('/') };
    text == path
        || [Shape::Folder, Shape::Glob]
            .into_iter()
            .any(|shape| Pattern { text: text.into(), shape, append_only: false }.matches(path))
}

/// The base's patterns and files that a lock no longer holds as firmly. Only a release adds ignore patterns.
fn lost_paths(base: &LockFile, file: &LockFile, name: &str, has_release: bool) -> Vec<String> {
    let mut lost = Vec::new();
    for old in base.scopes.iter().filter(|scope| scope.lock == name) {
        let continues = |new: &&Scope| {
            new.lock == name && (new.ignores == old.ignores || has_release && new.ignores.starts_with(&old.ignores))
        };
        let is_kept =
            |pattern: &Pattern| file.scopes.iter().filter(continues).any(|new| new.patterns.contains(pattern));
        lost.extend(old.patterns.iter().filter(|pattern| !is_kept(pattern)).map(|pattern| pattern.text.clone()));
    }
    let dropped = base.entries_of(name).iter().filter(|old| {
        lock::find(file.entries_of(name), &old.path).is_none_or(|new| new.kind == Kind::Log && old.kind != Kind::Log)
    });
    let dropped = dropped.filter(|entry| !lost.iter().any(|text| lock::below(text, &entry.path).is_some()));
    let dropped: Vec<String> = dropped.map(|entry| entry.path.clone()).collect();
    [lost, dropped].concat()
}
