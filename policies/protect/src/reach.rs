//! Whether an effect on a folder gets to a guarded path below that folder.

use hookrein_sdk::details::{self, GuardedPath};
use hookrein_sdk::paths::{self, within};
use hookrein_sdk::{Action, Call, Effect, FileClass, FileKind, ProblemKind, Role, files, git, glob_match};

/// Entries and levels of a guarded folder that are compared with a pattern. Past either, the pattern is taken to match.
const ENTRY_LIMIT: u32 = 1_000;
const DEPTH_LIMIT: usize = 4;

/// A policy cannot list a folder outside the project, so these stand in for what it holds.
const USUAL_NAMES: [&str; 2] = ["config.toml", "session.jsonl"];

pub fn reaches(call: &Call, effect: &Effect, folder: &str, entry: &GuardedPath) -> bool {
    let below = paths::relative(&entry.path, folder).unwrap_or_default();
    let is_left_out = effect.except().any(|glob| below.split('/').any(|name| glob_match(glob.trim_matches('/'), name)));
    if is_left_out || !is_selected(effect, folder, entry) {
        return false;
    }
    let is_parent = !below.contains('/');
    // Formatters, unpacking and switching branches work on a whole project or home, and are ordinary.
    let is_broad = within(&call.root, folder) || details::home().is_some_and(|home| within(&home, folder));
    // One file whose path is partly unknown: `.claude/$NAME`, or `./$FOLDER/settings.json`.
    if !effect.certain && !effect.tree {
        let has_its_name = effect.matching().any(|name| name == paths::name(&entry.path));
        if !has_its_name && (!is_parent || is_broad) {
            return false;
        }
    }
    if effect.discards() || effect.has_only() {
        return is_picked_by_git(call, effect, entry, is_broad);
    }
    let is_settings_folder = is_parent && !is_broad && matches!(entry.role, Role::Config | Role::Registration);
    match effect.action {
        Action::Delete | Action::Move => exists(&entry.path),
        Action::Link => effect.certain && !is_broad,
        Action::Create => is_settings_folder && !effect.sources.is_empty(),
        _ if is_settings_folder || (effect.has_matching() && !is_broad) => true,
        _ => changes_each_file(call, effect) && exists(&entry.path),
    }
}

/// Whether the effect stands for one on each of many files, as `find . -exec sed -i` does.
fn changes_each_file(call: &Call, effect: &Effect) -> bool {
    let rewrites = || call.sources_of(effect).iter().any(|source| source.path() == effect.path());
    let is_aimed = effect.has_matching() || effect.glob().is_some() || effect.data().is_some();
    !effect.certain && (is_aimed || effect.action == Action::Chmod || rewrites())
}

fn is_picked_by_git(call: &Call, effect: &Effect, entry: &GuardedPath, is_broad: bool) -> bool {
    let mut status = match git::status_of(&entry.path) {
        Ok(Some(status)) => status,
        Ok(None) => return false,
        // Git may take what it could not be asked about.
        Err(problem) => return problem.kind != ProblemKind::Unavailable && exists(&entry.path),
    };
    let saved = git::Saved::before(call, effect);
    status.clean |= (status.dirty && saved.tracked) || (status.untracked && saved.untracked);
    status.dirty &= !saved.tracked;
    status.untracked &= !saved.untracked;
    let (discards, removes) = (effect.discards(), effect.action != Action::Modify);
    let takes = |class| effect.only_includes(class);
    let is_aimed = !is_broad && (removes || effect.revision().is_some());
    let tracked = (status.dirty && (discards || removes || !is_broad)) || (status.clean && is_aimed);
    (tracked && (discards || takes(FileClass::Tracked) || takes(FileClass::Clean)))
        || ((removes || !is_broad) && status.untracked && takes(FileClass::Untracked))
        || (removes && status.ignored && takes(FileClass::Ignored) && exists(&entry.path))
}

/// Whether the effect's patterns, if it has any, select the entry, something in it or a folder on the way.
fn is_selected(effect: &Effect, folder: &str, entry: &GuardedPath) -> bool {
    if effect.glob().is_some_and(|glob| !glob_leads_to(glob, folder, entry)) {
        return false;
    }
    let selects = |name: &str| effect.matching().any(|pattern| glob_match(pattern, name));
    !effect.has_matching()
        || paths::relative(&entry.path, folder).is_some_and(|below| below.split('/').any(selects))
        || (entry.tree && effect.tree && holds(&entry.path, &selects, DEPTH_LIMIT))
}

/// Whether a path that the glob matches could be the entry, lie above it or lie in it.
fn glob_leads_to(glob: &str, folder: &str, entry: &GuardedPath) -> bool {
    let names = paths::relative(&entry.path, folder).unwrap_or_default().split('/');
    let mut steps = glob.split('/').take_while(|step| *step != "**").zip(names);
    // A shell's `*` passes over hidden names.
    steps.all(|(step, name)| glob_match(step, name) && (!name.starts_with('.') || !step.starts_with(['*', '?'])))
}

/// Whether the glob spells out the whole way to the entry.
pub fn glob_names(glob: &str, folder: &str, entry: &GuardedPath) -> bool {
    let depth = paths::relative(&entry.path, folder).unwrap_or_default().split('/').count();
    glob.split('/').take_while(|step| *step != "**").count() >= depth
}

fn holds(folder: &str, selects: &dyn Fn(&str) -> bool, depth: usize) -> bool {
    match files::names(folder, ENTRY_LIMIT) {
        Ok(names) => names.iter().any(|(name, kind)| {
            selects(name)
                || (*kind == FileKind::Folder && (depth == 1 || holds(&paths::join(folder, name), selects, depth - 1)))
        }),
        Err(problem) => match problem.kind {
            ProblemKind::NotFound => false,
            ProblemKind::TooLarge => true,
            _ => USUAL_NAMES.into_iter().any(selects),
        },
    }
}

fn exists(path: &str) -> bool {
    !files::stat(path).is_err_and(|problem| problem.kind == ProblemKind::NotFound)
}
