//! Adds paths to a lock. A freeze only ever tightens: it registers no drift and loosens no path.

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};

use super::Project;
use super::lock::drift::{self, Change};
use super::lock::{self, Kind, LOCK_PATH, LockFile, Pattern, RegisteredFile, Scope, Shape, below, covering};
use crate::base::platform::RealPath;

pub struct Freeze {
    pub paths: Vec<String>,
    pub name: String,
    pub reason: Option<String>,
    pub append_only: bool,
    /// Whether git's ignore patterns leave files out.
    pub use_ignores: bool,
}

/// Whether a folder or a glob may gain files once it is frozen.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum NewFiles {
    Barred,
    /// The lock holds each file that is there now by its name.
    Allowed,
}

#[derive(Default)]
pub struct Frozen {
    /// The files that were not in the lock before.
    pub entries: Vec<RegisteredFile>,
    /// Empty if the lock already held everything that was named.
    pub patterns: Vec<Pattern>,
    pub ignored: Vec<String>,
    pub runner_configs: Vec<String>,
    /// Symlinks whose targets lie outside the project, or nowhere.
    pub loose_links: Vec<String>,
    pub not_copied: usize,
    pub git_ignores_lock: bool,
}

impl Project {
    pub fn freeze(&self, request: &Freeze) -> Result<Frozen> {
        self.freeze_with(request, NewFiles::Barred)
    }

    pub(crate) fn freeze_with(&self, request: &Freeze, new_files: NewFiles) -> Result<Frozen> {
        let name = &request.name;
        ensure!(lock::is_name(name), "`{name}` cannot name a lock: use up to 64 letters, digits, `-`, `_` and `.`");
        self.update(|file| {
            let mut frozen = Frozen::default();
            let (mut scope, paths) = self.survey(request, &mut frozen)?;
            if new_files == NewFiles::Allowed {
                ensure!(!paths.is_empty(), "there is no file to freeze, and `--existing` freezes no folder");
                let by_name = |path: &String| Pattern {
                    text: path.clone(),
                    shape: Shape::File,
                    append_only: request.append_only,
                };
                (scope.patterns, scope.ignores) = (paths.iter().map(by_name).collect(), Vec::new());
            }
            self.refuse_drift(file, name, &paths)?;
            let before = file.scopes.clone();
            frozen.patterns = add_scope(file, scope);
            if frozen.patterns.is_empty() {
                return Ok(frozen);
            }
            for path in &paths {
                let append_only =
                    |scopes: &[Scope]| covering(scopes, name, path, false).map(|pattern| pattern.append_only);
                let Some(is_log) = append_only(&file.scopes) else { continue };
                ensure!(
                    !(is_log && append_only(&before) == Some(false)),
                    "{path} is already frozen; `hookrein prereg release` it before making it append-only"
                );
                if lock::find(file.entries_of(name), path).is_none_or(|old| old.kind == Kind::Log && !is_log) {
                    frozen.entries.push(self.tree.register(name, path, is_log)?);
                }
            }
            file.entries.retain(|old| old.lock != *name || lock::find(&frozen.entries, &old.path).is_none());
            file.entries.extend(frozen.entries.iter().cloned());
            let mode = if request.append_only { "append-only" } else { "frozen" };
            let touched = frozen.patterns.iter().map(|pattern| (mode.into(), pattern.to_string())).collect();
            self.record(file, "freeze", name, request.reason.as_deref(), touched);
            frozen.not_copied = self.copies.keep(&frozen.entries);
            frozen.runner_configs = self.loose_runner_configs(file, &frozen.entries);
            frozen.git_ignores_lock = self.git.ignores(LOCK_PATH);
            Ok(frozen)
        })
    }

    /// The scope that a request asks for, and the files that it covers now.
    fn survey(&self, request: &Freeze, frozen: &mut Frozen) -> Result<(Scope, BTreeSet<String>)> {
        let mut pending = request.paths.iter().map(|typed| self.existing(typed)).collect::<Result<Vec<_>>>()?;
        let named = pending.clone();
        let tracked = self.git.tracked();
        let mut scope = Scope { lock: request.name.clone(), ..Scope::default() };
        let mut paths = BTreeSet::new();
        while !pending.is_empty() {
            let round = std::mem::take(&mut pending);
            scope.patterns.extend(round.iter().cloned());
            scope.ignores = self.ignores_in_force(&scope.patterns, request.use_ignores);
            for pattern in &round {
                let (files, ignored) = self.files_of(&scope, pattern)?;
                // As in git, a tracked file is not ignored.
                let is_ignored =
                    |path: &&String| ignored.iter().any(|top| below(top, path).is_some()) && pattern.matches(path);
                let kept = tracked
                    .iter()
                    .filter(is_ignored)
                    .filter(|path| !path.contains(".hookrein/") && self.root.join(path).is_file());
                let kept: Vec<_> =
                    kept.map(|path| Pattern { text: path.clone(), shape: Shape::File, append_only: false }).collect();
                if files.is_empty() && kept.is_empty() && named.contains(pattern) {
                    ensure!(
                        ignored.is_empty(),
                        "every file of {pattern} is ignored; `--no-ignore` freezes what git ignores"
                    );
                    ensure!(pattern.shape != Shape::Glob, "{pattern} matches no file");
                }
                frozen.ignored.extend(ignored.into_iter().filter(|path| !kept.iter().any(|kept| kept.text == *path)));
                pending.extend(kept);
                // What is written through a symlink lands in its target, so that is frozen too.
                for link in files.iter().filter(|path| self.root.join(path).is_symlink()) {
                    let target = self.root.join(link).real_path().ok();
                    match target.and_then(|target| self.select(target.to_str()?).ok()) {
                        Some(target) if below(&target.text, link).is_some() => {}
                        Some(target) => pending.push(target),
                        None => frozen.loose_links.push(link.clone()),
                    }
                }
                paths.extend(files);
            }
            pending.retain(|pattern| !scope.patterns.contains(pattern) && !paths.contains(&pattern.text));
        }
        scope.patterns.iter_mut().for_each(|pattern| pattern.append_only = request.append_only);
        frozen.ignored.sort();
        frozen.ignored.dedup();
        Ok((scope, paths))
    }

    fn existing(&self, typed: &str) -> Result<Pattern> {
        let pattern = self.select(typed)?;
        let exists = self.root.join(&pattern.text).symlink_metadata().is_ok();
        ensure!(exists || pattern.shape == Shape::Glob, "{typed} does not exist");
        let holds_lock = !pattern.text.is_empty() && below(&pattern.text, LOCK_PATH).is_some();
        ensure!(!holds_lock && pattern.base() != ".hookrein", "{typed}: the lock file cannot hold its own digest");
        Ok(pattern)
    }

    /// The files that a pattern covers, and the paths that were left out as ignored.
    fn files_of(&self, scope: &Scope, pattern: &Pattern) -> Result<(Vec<String>, Vec<String>)> {
        if pattern.shape == Shape::File {
            return Ok((vec![pattern.text.clone()], Vec::new()));
        }
        let mut walk = drift::walk(&self.tree, scope, pattern, &|_| true);
        if let Some(drift::Drift { path, change: Change::Unreadable(cause) }) = walk.unreadable.first() {
            bail!("cannot read {path}: {cause}");
        }
        walk.ignored.retain(|path| pattern.matches(path) && !path.ends_with(".git") && !path.ends_with(".hookrein"));
        Ok((walk.files, walk.ignored))
    }

    fn refuse_drift(&self, file: &LockFile, name: &str, paths: &BTreeSet<String>) -> Result<()> {
        match self.drift(file, name).iter().find(|drift| paths.contains(&drift.path)) {
            Some(drift) => bail!(
                "{} has been {} since the lock `{name}` was frozen.\nUndo that with `hookrein prereg restore`, or \
                 register it with `hookrein prereg amend --reason TEXT`.",
                drift.path,
                drift.change.word()
            ),
            None => Ok(()),
        }
    }
}

/// Returns the patterns that are new to the lock. An old one keeps the ignore patterns that it was frozen with.
fn add_scope(file: &mut LockFile, mut scope: Scope) -> Vec<Pattern> {
    let known = |pattern: &Pattern| {
        let mut own = file.scopes.iter().filter(|old| old.lock == scope.lock);
        own.any(|old| old.patterns.contains(pattern))
    };
    let new: BTreeSet<Pattern> = scope.patterns.iter().filter(|pattern| !known(pattern)).cloned().collect();
    scope.patterns = new.iter().cloned().collect();
    match file.scopes.iter_mut().find(|old| old.lock == scope.lock && old.ignores == scope.ignores) {
        Some(old) => {
            old.patterns.append(&mut scope.patterns);
            old.patterns.sort();
        }
        None => file.scopes.push(scope),
    }
    new.into_iter().collect()
}
