//! Hands a change to files on another machine, or in a running container, to its rule.
//!
//! Neither git nor the disk can be asked there, and nothing is saved. So a single file is judged by its name alone.

use hookrein_sdk::{Effect, FileClass, Finding, TargetKind, paths, places};

use crate::context::Context;
use crate::loss::selects_only;
use crate::rules::delete_outside;
use crate::zones;

pub fn judge_deletion(context: &Context, effect: &Effect) -> Option<Finding> {
    let path = &effect.target.resolved;
    // The home's `~` is no editor's backup.
    let is_output = (path != "~" && places::is_output(paths::name(path))) || selects_only(effect, places::is_output);
    let is_old_logs = effect.has_matching() && path.split('/').any(|name| matches!(name, "log" | "logs"));
    // On a server, what git ignores is the live settings and the uploads.
    let is_loss = match effect.tree {
        true => !effect.has_only() || effect.only_includes(FileClass::Ignored),
        false => is_only_copy(path),
    };
    (is_loss && !is_output && !is_old_logs && !is_throwaway(context, effect))
        .then(|| delete_outside::remote_deletion(effect))
}

pub fn judge_write(context: &Context, effect: &Effect) -> Option<Finding> {
    let path = &effect.target.resolved;
    if effect.is_append() || effect.is_partial() || effect.tree || !effect.certain || !is_only_copy(path) {
        return None;
    }
    let sources = context.call.sources_of(effect);
    let has_content = effect.data().is_some() || !sources.is_empty();
    // What is made from the files there is a backup or an edit, and real keys from here are a deployment.
    let is_deliberate = sources.iter().any(|source| {
        let file = &source.target.resolved;
        match places::has_secret_name(paths::name(file)) {
            true => places::is_secret_file(file, None),
            false => source.target.kind == TargetKind::RemotePath,
        }
    });
    // A database that is put straight into the home, or among backups, is only being carried there.
    let is_carried = places::is_database(path) && (paths::parent(path) == Some("~") || path.contains("backup"));
    (has_content && !is_deliberate && !is_carried && !is_throwaway(context, effect))
        .then(|| delete_outside::remote_replacement(effect))
}

/// No deployment brings such a file back.
fn is_only_copy(path: &str) -> bool {
    places::is_database(path) || places::is_secret_file(path, None) || (zones::is_login_file(path) && is_setting(path))
}

/// It lies in `/etc`, or among the hidden entries of a home. A `.zshrc` elsewhere is a sample or a fixture.
fn is_setting(path: &str) -> bool {
    match path.split('/').collect::<Vec<_>>()[..] {
        ["~", entry, ..] | ["", "root", entry, ..] | ["", "home" | "Users", _, entry, ..] => entry.starts_with('.'),
        _ => paths::within(path, "/etc"),
    }
}

fn is_throwaway(context: &Context, effect: &Effect) -> bool {
    places::is_scratch(&effect.target.resolved, None) || context.remote_folders.include(context.call, effect)
}
