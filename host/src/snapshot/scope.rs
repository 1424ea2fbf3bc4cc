//! Which parts of the disk a call puts at risk.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::format::{FileOrigin, Orphan, raw_path};
use super::request::is_undo_effect;
use crate::base::platform::RealPath;
use crate::base::{paths, places, project};
use crate::model::{Action, Call, Effect, TargetKind, attribute};

/// What lies here is the kernel's, and reading it can block or act.
const KERNEL_FOLDERS: &[&str] = &["/dev", "/proc", "/sys"];

/// A path to save, with all that lies below it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct SaveScope {
    pub reach: SaveReach,
    #[serde(with = "raw_path")]
    pub path: PathBuf,
    /// The call says that it deletes or replaces what is here.
    pub named: bool,
    /// Repositories at or below the path go too, so their commits hold nothing.
    pub with_history: bool,
    /// Globs. If there are any, only files and folders of such names are at risk.
    pub matching: Vec<String>,
    /// git picks the files, and none of a later origin than this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_origin: Option<FileOrigin>,
}

/// How much of a scope is saved, in the order in which scopes are served.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum SaveReach {
    /// All that no commit holds.
    Full,
    /// The same, if it is small: the path is output or scratch, or is unlikely to be lost.
    IfSmall,
    /// Unsaved work, without ignored output.
    Checkpoint,
}

impl SaveScope {
    pub(super) fn new(path: impl Into<PathBuf>, reach: SaveReach) -> Self {
        Self { reach, path: path.into(), named: false, with_history: false, matching: Vec::new(), last_origin: None }
    }

    pub(super) fn covers(&self, path: &Path) -> bool {
        let Ok(inside) = path.strip_prefix(&self.path) else { return false };
        let mut names = self.path.file_name().into_iter().chain(inside);
        let matches = |name: &[u8]| self.matching.iter().any(|glob| fast_glob::glob_match(glob, name));
        self.matching.is_empty() || names.any(|name| matches(name.as_encoded_bytes()))
    }
}

/// Empty, at no cost, for a call that changes no file and runs nothing unseen.
pub(crate) fn scopes_of(call: &Call, home: &str) -> Vec<SaveScope> {
    let mut scopes = Vec::new();
    let mut folders = Vec::new();
    for (index, effect) in call.effects.iter().enumerate().filter(|(_, effect)| !is_undo_effect(effect)) {
        let command = effect.command.and_then(|index| call.commands.get(index as usize));
        let is_unplaced = effect.target.kind == TargetKind::Path && effect.target.resolved.is_empty();
        let is_unseen = matches!(effect.action, Action::Execute | Action::Opaque);
        // What is ignored now may be untracked by the time `git clean` runs.
        let cleans = effect.action == Action::Delete && last_origin(effect) == Some(FileOrigin::Untracked);
        if is_unseen || cleans || (is_unplaced && effect.action.changes_target()) {
            folders.push(command.map_or(call.cwd.as_str(), |command| &command.cwd));
        }
        scopes.extend(target_scope(call, index, effect, home));
    }
    if !folders.is_empty() {
        scopes.push(SaveScope::new(&call.root, SaveReach::Checkpoint));
        folders.sort_unstable();
        folders.dedup();
        let outside =
            folders.into_iter().filter(|folder| paths::is_absolute(folder) && !paths::within(folder, &call.root));
        let tops = outside.filter_map(|folder| project::root(Path::new(folder)).real_path().ok());
        let is_project = |top: &PathBuf| top.join(".git").exists() && !Path::new(home).starts_with(top);
        scopes.extend(tops.filter(is_project).map(|top| SaveScope::new(top, SaveReach::Checkpoint)));
    }
    scopes.sort();
    scopes.dedup();
    scopes
}

fn target_scope(call: &Call, index: usize, effect: &Effect, home: &str) -> Option<SaveScope> {
    let path = match effect.target.kind {
        TargetKind::Path => effect.target.resolved.as_str(),
        TargetKind::Resource if effect.target.host.is_none() => effect.attribute(attribute::FILE)?,
        _ => return None,
    };
    let is_set = |name| effect.attribute(name).is_some();
    let is_likely_lost = match effect.action {
        Action::Modify if is_set(attribute::APPEND) => return None,
        // The checkpoint has what lies in the project.
        Action::Opaque if paths::within(path, &call.root) && !paths::within(home, &call.root) => return None,
        Action::Opaque if paths::within(home, path) => return None,
        Action::Delete | Action::Modify => true,
        Action::Create | Action::Link => !effect.tree,
        Action::Move => is_lost_after_move(call, index, effect),
        Action::Opaque => false,
        _ => return None,
    };
    let is_kernel = KERNEL_FOLDERS.iter().any(|folder| paths::within(path, folder)) && !places::is_temporary(path);
    if is_kernel || !paths::is_absolute(path) {
        return None;
    }
    let is_spare = match paths::relative(path, &call.root).filter(|_| !paths::within(home, &call.root)) {
        Some(inside) => inside.split('/').any(places::is_output),
        // A temporary folder is no scratch itself, but all in it is.
        None if places::is_temporary(&paths::join(path, "file")) && !places::is_temporary(path) => true,
        None => places::is_scratch(path, Some(home)) && !paths::within(&call.root, path),
    };
    let named = match effect.action {
        Action::Delete | Action::Move => true,
        Action::Opaque => false,
        _ => (effect.certain && !effect.tree) || is_set(attribute::DISCARDS),
    };
    let globs = effect.attributes.iter().filter(|(name, _)| name == attribute::MATCHING).map(|(_, glob)| glob.clone());
    let matching: Vec<_> = globs.collect();
    let is_sweep = !matching.is_empty() && matching.iter().all(|glob| places::is_output(glob));
    let reach = match effect.action {
        _ if is_spare || is_sweep || !is_likely_lost => SaveReach::IfSmall,
        // A formatter or an archive may touch any file of a folder, and touches few.
        Action::Modify if !named && Path::new(path).is_dir() => SaveReach::Checkpoint,
        _ => SaveReach::Full,
    };
    Some(SaveScope {
        named,
        with_history: effect.action == Action::Delete && !is_set(attribute::ONLY) && matching.is_empty(),
        // A glob with a folder in it cannot be told by one name.
        matching: if matching.iter().any(|glob| glob.contains('/')) { Vec::new() } else { matching },
        last_origin: last_origin(effect),
        ..SaveScope::new(path, reach)
    })
}

fn last_origin(effect: &Effect) -> Option<FileOrigin> {
    let picked = effect.attributes.iter().filter(|(name, _)| name == attribute::ONLY);
    let origins = picked.map(|(_, state)| match state.as_str() {
        "tracked" | "clean" => FileOrigin::Changed,
        "untracked" => FileOrigin::Untracked,
        _ => FileOrigin::Output,
    });
    origins.max().filter(|last| *last < FileOrigin::Output)
}

/// Whether what is moved goes nowhere, or to a place that a later step of the call changes again.
fn is_lost_after_move(call: &Call, index: usize, moved: &Effect) -> bool {
    let Some(to) = moved.attribute(attribute::TO).filter(|to| !paths::within(to, "/dev")) else { return true };
    call.effects.iter().skip(index + 1).any(|later| {
        let target = &later.target.resolved;
        matches!(later.action, Action::Delete | Action::Modify | Action::Move)
            && !later.sources.contains(&(index as u32))
            && (paths::within(to, target) || paths::within(target, to))
    })
}

/// The commits that the call takes a ref away from.
pub(crate) fn orphans_of(call: &Call) -> Vec<Orphan> {
    let mut orphans = Vec::new();
    for effect in call.effects.iter().filter(|effect| effect.target.kind == TargetKind::Ref) {
        let Some(repository) = effect.attribute(attribute::REPOSITORY) else { continue };
        let reference = match effect.target.resolved.as_str() {
            "stash" => "refs/stash".to_owned(),
            name if name == "HEAD" || name.starts_with("refs/") => name.to_owned(),
            name => format!("refs/heads/{name}"),
        };
        let unpushed = effect.attribute(attribute::UNPUSHED).and_then(|count| count.parse().ok());
        let tips = effect.attributes.iter().filter(|(name, _)| name == attribute::COMMIT);
        orphans.extend(tips.map(|(_, tip)| Orphan {
            repository: repository.into(),
            reference: reference.clone(),
            tip: tip.clone(),
            unpushed,
        }));
    }
    orphans
}

/// Whether the call has git put unsaved files in a stash, or in a commit on a branch that it then leaves.
pub(super) fn stashes(call: &Call) -> bool {
    let runs = |subcommand: &str| {
        call.commands.iter().any(|git| git.program() == "git" && git.argv.iter().any(|word| word == subcommand))
    };
    runs("stash") || (runs("commit") && (runs("switch") || runs("checkout")))
}
