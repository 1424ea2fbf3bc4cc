//! Hands each effect on a guarded file to the rule for that file's role.

use hookrein_sdk::details::GuardedPath;
use hookrein_sdk::paths::{self, within};
use hookrein_sdk::{Action, Call, Effect, Finding, Level, Role};

use crate::guarded::Guarded;
use crate::reach::reaches;
use crate::rules::{binary, config, registration, saved_files, state, transcript, unclear};

pub fn judge(call: &Call, guarded: &Guarded) -> impl Iterator<Item = Finding> {
    call.effects.iter().filter_map(|effect| match (effect.action, effect.path()?) {
        (Action::Read, path) => saved_files::check(call, effect, path, guarded),
        (action, _) if action != Action::Opaque && !action.is_change() => None,
        (_, "") => unclear::check_unknown_folder(effect, guarded),
        (Action::Opaque, path) => unclear::check_mention(call, effect, path, guarded),
        (_, path) => match guarded.holding(path) {
            Some(entry) => inside(call, effect, path, &entry),
            None => hard_link(call, effect, guarded)
                .or_else(|| binary::check_added(call, effect, path))
                .or_else(|| config::check_variables(call, effect, path))
                .or_else(|| above(call, effect, path, guarded)),
        },
    })
}

/// The finding of the rule for this role. `verb` completes "This would".
pub fn finding(call: &Call, role: Role, path: &str, verb: &str) -> Finding {
    let (rule, what) = match role {
        Role::State => (state::RULE, state::RECORDS),
        Role::Cache => (state::RULE, state::COMPILED_POLICIES),
        Role::Binary => (binary::RULE, binary::PROGRAM),
        Role::Registration => (registration::RULE, registration::SETTINGS),
        Role::Transcript => (transcript::RULE, transcript::TRANSCRIPT),
        _ => (config::RULE, config::CONFIG),
    };
    rule.finding(path, format!("This would {verb} {}, {what}. That is for the person to do.", call.display_path(path)))
}

/// A change of a guarded path, or of something in it.
fn inside(call: &Call, effect: &Effect, path: &str, entry: &GuardedPath) -> Option<Finding> {
    let makes_folder = effect.action == Action::Create && effect.tree && effect.sources.is_empty();
    match entry.role {
        _ if makes_folder => None,
        Role::Transcript if !transcript::is_touched(effect, path) => None,
        _ if !entry.keys.is_empty() => registration::check_keys(call, effect, entry),
        Role::Config => Some(config::changed(call, path)),
        role => Some(finding(call, role, path, "change")),
    }
}

/// A hard link is a second name through which the file can be written unseen.
fn hard_link(call: &Call, effect: &Effect, guarded: &Guarded) -> Option<Finding> {
    let to = effect.to().filter(|_| effect.is_hard_link())?;
    Some(finding(call, guarded.holding(to)?.role, to, "make a hard link to"))
}

/// A change of a folder that holds a guarded path.
fn above(call: &Call, effect: &Effect, folder: &str, guarded: &Guarded) -> Option<Finding> {
    let is_reached = |entry: &&GuardedPath| within(&entry.path, folder) && reaches(call, effect, folder, entry);
    let entry = guarded.paths().iter().find(is_reached)?;
    let verb = if effect.action == Action::Delete { "delete" } else { "change" };
    let mut finding = finding(call, entry.role, &entry.path, verb);
    if let Some(first) = paths::relative(&entry.path, folder).and_then(|below| below.split('/').next()) {
        finding.message += &format!(" To go on, leave {} out.", call.display_path(&paths::join(folder, first)));
    }
    // A glob names each of its paths. Any other call is about something larger, which the person may well want.
    let is_named = effect.glob().is_some_and(|glob| crate::reach::glob_names(glob, folder, entry));
    Some(if is_named { finding } else { finding.at(Level::Ask) })
}
