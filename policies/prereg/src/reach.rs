//! Whether an effect reaches a path that a lock holds.

use std::collections::BTreeSet;

use hookrein_sdk::{
    Action, Call, Effect, FileClass, FileKind, GitState, Kind as CallKind, Result, files, git, glob_match, paths,
};

use crate::lock::drift::compare_entries;
use crate::lock::{Kind, Pattern, RegisteredFile, below, join, steps};
use crate::locks::{Locks, Part};
use crate::watch::Tree;

/// How many files git is asked about for one effect. Past that, the effect may reach any of them.
const MAX_STATUSES: usize = 200;

pub struct Hit<'a> {
    /// Relative to the lock's root.
    pub path: String,
    pub lock: &'a str,
    pub append_only: bool,
    pub certain: bool,
}

pub fn hit<'a>(call: &Call, effect: &Effect, locks: &'a Locks) -> Result<Option<Hit<'a>>> {
    let target = effect.target.resolved.as_str();
    let name = effect.matching().next();
    // An unknown name is mostly a new one, so only one whose start is spelled out counts.
    let is_spelled = name.is_some_and(|name| !name.starts_with('*'));
    let path = match paths::relative(target, &locks.root) {
        Some(path) => path,
        None if target.is_empty() && is_spelled => "",
        None if !target.is_empty()
            && effect.covers(&locks.root)
            && (effect.certain || name.is_some() || effect.glob().is_some()) =>
        {
            ""
        }
        None => return Ok(None),
    };
    let held = |path: &str, is_folder| {
        let (lock, pattern) = locks.holder(path, is_folder)?;
        Some(Hit { path: path.into(), lock, append_only: pattern.append_only, certain: true })
    };
    if effect.certain && !effect.tree {
        // A glob that matched nothing arrives as it was spelled.
        let is_void = || effect.action == Action::Delete && path.contains('*') && files::stat(target).is_err();
        // Some ignore patterns hold for folders only.
        return Ok(held(path, false).filter(|_| !is_void() && (held(path, true).is_some() || !is_folder(call, effect))));
    }
    if let Some(folder) = held(path, true).filter(|_| !target.is_empty()) {
        if !effect.tree {
            return Ok(held(&join(path, name.unwrap_or("*")), false));
        }
        let takes_tracked = effect.only().any(|class| matches!(class, FileClass::Tracked | FileClass::Clean));
        if name.is_none()
            && effect.except().next().is_none()
            && (!effect.has_only() || takes_tracked && !path.is_empty())
        {
            return Ok(Some(folder));
        }
    } else if !effect.tree && !is_spelled {
        return Ok(None);
    }
    let mut doubtful = None;
    for part in &locks.parts {
        match hit_below(call, effect, locks, part, path)? {
            Some(hit) if hit.certain && !hit.append_only => return Ok(Some(hit)),
            hit => doubtful = doubtful.or(hit),
        }
    }
    Ok(doubtful)
}

/// A registered file below `folder` that a tree, or a path that is partly unknown, takes in.
fn hit_below<'a>(call: &Call, effect: &Effect, locks: &Locks, part: &'a Part, folder: &str) -> Result<Option<Hit<'a>>> {
    let overlaps =
        |pattern: &&Pattern| below(folder, pattern.base()).is_some() || below(pattern.base(), folder).is_some();
    if !locks.patterns(part).any(|pattern| overlaps(&pattern)) {
        return Ok(None);
    }
    let is_inside = !folder.is_empty() && locks.holder(folder, true).is_some();
    // What an archive or another folder brings is not known, so it may replace nothing.
    let is_overlay = matches!(effect.action, Action::Create | Action::Modify)
        && !effect.sources.is_empty()
        && !effect.has_matching()
        && !effect.is_mirror();
    let is_exact = effect.certain || effect.glob().is_some();
    let certain = is_inside || is_exact && !is_overlay;
    let hit = |entry: &RegisteredFile, certain| Hit {
        path: entry.path.clone(),
        lock: &part.name,
        append_only: entry.kind == Kind::Log,
        certain,
    };
    let mut chosen = locks
        .entries(part)?
        .iter()
        .filter(|entry| below(folder, &entry.path).is_some_and(|rest| is_chosen(effect, rest)))
        .filter(|entry| effect.glob().is_none() || effect.may_cover(&locks.absolute(&entry.path)));
    if !effect.has_only() {
        let unfiltered = effect.tree && effect.matching().chain(effect.except()).next().is_none();
        let empty_folder = || {
            let pattern = locks.patterns(part).find(|pattern| {
                unfiltered && pattern.base() == pattern.text && below(folder, &pattern.text).is_some()
            })?;
            Some(Hit { path: pattern.text.clone(), lock: &part.name, append_only: pattern.append_only, certain })
        };
        return Ok(chosen.next().map(|entry| hit(entry, certain)).or_else(empty_folder));
    }
    let choice = GitChoice::of(call, effect);
    let bases: Vec<&str> = locks
        .patterns(part)
        .filter(overlaps)
        .map(Pattern::base)
        .filter(|base| choice.takes(&locks.absolute(base)) != Some(false))
        .collect();
    // Git is asked only about the files that it could take, so that the size of a lock does not matter.
    let unsaved = (!choice.clean).then(|| choice.unsaved_below(locks, &bases)).flatten();
    let holders: BTreeSet<&str> =
        unsaved.as_ref().map_or(bases, |paths| paths.iter().map(String::as_str).collect()).into_iter().collect();
    let is_held =
        |entry: &&RegisteredFile| holders.contains("") || steps(&entry.path).any(|step| holders.contains(step));
    for (asked, entry) in chosen.filter(is_held).enumerate() {
        if asked == MAX_STATUSES {
            // A frozen folder nearly always has caches that are ignored.
            let may_reach = unsaved.is_some() || choice.clean || choice.dirty || choice.untracked;
            return Ok(may_reach.then(|| hit(entry, false)));
        }
        let has_drifted = || !compare_entries(&Tree::whole(locks), std::slice::from_ref(entry)).is_empty();
        match choice.takes(&locks.absolute(&entry.path)) {
            Some(false) => {}
            // Going back to what was committed is a way to undo drift.
            Some(true) if choice.dirty && !choice.clean && has_drifted() => {}
            known => {
                return Ok(Some(hit(entry, certain && known.is_some() && (is_inside || !choice.from_other_commit))));
            }
        }
    }
    Ok(None)
}

/// Whether the `matching` and `except` globs of an effect leave it this path below its target.
fn is_chosen(effect: &Effect, path: &str) -> bool {
    let names = |glob: &str| {
        let glob = glob.trim_start_matches("./").trim_matches('/');
        steps(path).any(|step| glob_match(glob, step) || glob_match(glob, paths::name(step)))
    };
    (!effect.has_matching() || effect.matching().any(names)) && !effect.except().any(names)
}

/// The files that an effect with `only` changes, by their status.
struct GitChoice {
    clean: bool,
    dirty: bool,
    untracked: bool,
    ignored: bool,
    from_other_commit: bool,
}

impl GitChoice {
    fn of(call: &Call, effect: &Effect) -> Self {
        let only = |class| effect.only_includes(class);
        // Moving the whole work tree to another commit brings that commit's own lock along.
        let switches = call.command_of(effect).is_some_and(|command| {
            !command.has_arg("--")
                && !command.has_arg(".")
                && ["--hard", "-f", "--force", "--discard-changes"].iter().any(|flag| command.has_arg(flag))
        });
        // A worktree that git removes stays whole on its branch.
        let drops_worktree = call.command_of(effect).is_some_and(|command| command.has_arg("worktree"));
        let from_other_commit = effect.revision().is_some() && !switches;
        let reverts = effect.action == Action::Modify && (effect.certain || effect.discards()) && !from_other_commit;
        Self {
            clean: only(FileClass::Clean) && !drops_worktree || only(FileClass::Tracked) && !reverts,
            dirty: only(FileClass::Tracked),
            untracked: only(FileClass::Untracked),
            ignored: only(FileClass::Ignored),
            from_other_commit,
        }
    }

    /// The paths, relative to the lock's root, that no commit holds and that it takes. None if git cannot tell.
    fn unsaved_below(&self, locks: &Locks, bases: &[&str]) -> Option<Vec<String>> {
        let mut taken = Vec::new();
        for base in bases {
            let unsaved = git::unsaved(&locks.absolute(base)).ok()??.into_iter().filter(|entry| match entry.state {
                GitState::Dirty => self.dirty,
                // An untracked folder may hold ignored files.
                GitState::Untracked => self.untracked || (self.ignored && entry.folder),
                GitState::Ignored => self.ignored,
                _ => true,
            });
            taken.extend(unsaved.filter_map(|entry| Some(paths::relative(&entry.path, &locks.root)?.to_owned())));
        }
        Some(taken)
    }

    /// Whether it takes anything at or below a path. None if git cannot tell.
    fn takes(&self, path: &str) -> Option<bool> {
        let status = git::status_of(path).ok()?.unwrap_or_default();
        Some(
            self.clean && status.clean
                || self.dirty && status.dirty
                || self.untracked && status.untracked
                || self.ignored && status.ignored,
        )
    }
}

/// A path that a shell line makes with no content may be a folder.
fn is_folder(call: &Call, effect: &Effect) -> bool {
    match files::stat(&effect.target.resolved) {
        Ok(found) => found.kind == FileKind::Folder,
        Err(_) => call.kind == CallKind::Shell && effect.sources.is_empty() && effect.data().is_none(),
    }
}

/// A lock with a pattern at or below a folder.
pub fn pattern_below<'a>(locks: &'a Locks, folder: &str) -> Option<(&'a str, &'a Pattern)> {
    let mut patterns =
        locks.parts.iter().flat_map(|part| locks.patterns(part).map(|pattern| (part.name.as_str(), pattern)));
    patterns.find(|(_, pattern)| below(folder, pattern.base()).is_some())
}
