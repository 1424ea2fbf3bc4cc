//! Whether an effect reaches a path that a lock holds.

use hookrein_sdk::{Action, Call, Effect, FileKind, Kind as CallKind, Result, files, git, glob_match, paths};

use crate::lock::drift::compare_entries;
use crate::lock::{Entry, Kind, Pattern, below, join, steps};
use crate::locks::{Locks, Part};
use crate::watch::Tree;

/// How many files git is asked about for one effect. Past that, the effect may reach any of them.
const MOST_STATUSES: usize = 200;

pub struct Hit<'a> {
    /// Relative to the lock's root.
    pub path: String,
    pub lock: &'a str,
    pub append_only: bool,
    pub certain: bool,
}

pub fn hit<'a>(call: &Call, effect: &Effect, locks: &'a Locks) -> Result<Option<Hit<'a>>> {
    let target = effect.target.resolved.as_str();
    let name = effect.attributes.get("matching");
    // An unknown name is mostly a new one, so only one whose start is spelled out counts.
    let is_spelled = name.is_some_and(|name| !name.starts_with('*'));
    let path = match paths::relative(target, &locks.root) {
        Some(path) => path,
        None if target.is_empty() && is_spelled => "",
        None if !target.is_empty() && effect.covers(&locks.root) && (effect.certain || name.is_some()) => "",
        None => return Ok(None),
    };
    let held = |path: &str, is_folder| {
        let (lock, pattern) = locks.holder(path, is_folder)?;
        Some(Hit { path: path.into(), lock, append_only: pattern.append_only, certain: true })
    };
    let has = |name| effect.attributes.get(name).is_some();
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
        let takes_tracked = effect.attributes.all("only").any(|class| matches!(class, "tracked" | "clean"));
        if name.is_none() && !has("except") && (!has("only") || takes_tracked && !path.is_empty()) {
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
        && effect.attributes.get("matching").is_none()
        && !effect.attributes.flag("mirror");
    let certain = is_inside || effect.certain && !is_overlay;
    let hit = |entry: &Entry, certain| Hit {
        path: entry.path.clone(),
        lock: &part.name,
        append_only: entry.kind == Kind::Log,
        certain,
    };
    let mut chosen = locks
        .entries(part)?
        .iter()
        .filter(|entry| below(folder, &entry.path).is_some_and(|rest| is_chosen(effect, rest)));
    if effect.attributes.get("only").is_none() {
        let unfiltered = effect.tree && effect.attributes.get("matching").or(effect.attributes.get("except")).is_none();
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
    for (asked, entry) in chosen.filter(|entry| bases.iter().any(|base| below(base, &entry.path).is_some())).enumerate()
    {
        if asked == MOST_STATUSES {
            // A frozen folder nearly always has caches that are ignored.
            return Ok((choice.clean || choice.dirty || choice.untracked).then(|| hit(entry, false)));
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
    (effect.attributes.get("matching").is_none() || effect.attributes.all("matching").any(names))
        && !effect.attributes.all("except").any(names)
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
        let only = |class| effect.attributes.all("only").any(|given| given == class);
        // Moving the whole work tree to another commit brings that commit's own lock along.
        let switches = call.command_of(effect).is_some_and(|command| {
            !command.has_arg("--")
                && !command.has_arg(".")
                && ["--hard", "-f", "--force", "--discard-changes"].iter().any(|flag| command.has_arg(flag))
        });
        // A worktree that git removes stays whole on its branch.
        let drops_worktree = call.command_of(effect).is_some_and(|command| command.has_arg("worktree"));
        let from_other_commit = effect.attributes.get("revision").is_some() && !switches;
        let reverts = effect.action == Action::Modify
            && (effect.certain || effect.attributes.flag("discards"))
            && !from_other_commit;
        Self {
            clean: only("clean") && !drops_worktree || only("tracked") && !reverts,
            dirty: only("tracked"),
            untracked: only("untracked"),
            ignored: only("ignored"),
            from_other_commit,
        }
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
        Err(_) => call.kind == CallKind::Shell && effect.sources.is_empty() && effect.attributes.get("data").is_none(),
    }
}

/// A lock with a pattern at or below a folder.
pub fn pattern_below<'a>(locks: &'a Locks, folder: &str) -> Option<(&'a str, &'a Pattern)> {
    let mut patterns =
        locks.parts.iter().flat_map(|part| locks.patterns(part).map(|pattern| (part.name.as_str(), pattern)));
    patterns.find(|(_, pattern)| below(folder, pattern.base()).is_some())
}

/// An absolute path without `.` and `..`.
pub fn tidy(path: &str) -> String {
    let mut parts = vec![""];
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." => parts.truncate((parts.len() - 1).max(1)),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}
