//! The git commands that rewrite the whole history, or that remove what no ref holds any more.

use super::refs::on_ref;
use super::settings;
use super::work_tree::{WorkTree, top};
use crate::git::expires_early;
use crate::model::{Action, attribute};
use crate::shell::table::Run;

/// After how long `git gc` drops objects and the entries of reflogs.
const EXPIRY_SETTINGS: [&str; 3] = ["gc.pruneExpire", "gc.reflogExpire", "gc.reflogExpireUnreachable"];

pub fn rewrite(run: &mut Run) {
    // `git filter-repo --target` leaves its source alone, and BFG takes the repository as its operand.
    let named = run.args.value("--target").or_else(|| run.args.operands.last().cloned().filter(|_| run.name == "bfg"));
    if let Some(folder) = named {
        run.enter(&folder);
    }
    run.add(on_ref(Action::Modify, "*", true));
    // It ends with a hard reset and an expiry. The others refuse to start with uncommitted changes, or leave them.
    if run.verb == "filter-repo" || run.name.ends_with("repo") {
        drop_unreachable(run);
        let top = top(run);
        run.shell.change(Action::Modify, &top, true, &[(attribute::DISCARDS, "true"), (attribute::ONLY, "tracked")]);
    }
}

/// Removes the way back to dropped stashes, and to commits that were reset, amended or rebased.
pub fn drop_unreachable(run: &mut Run) {
    run.add(on_ref(Action::Delete, "reflog", true));
}

pub fn collect_garbage(run: &mut Run) {
    let work_tree = WorkTree::of(run);
    let mut config = settings::in_force(run, &work_tree);
    if let Some(date) =
        run.args.value("--prune").map(|date| date.text).or(run.has("--no-prune").then(|| "never".into()))
    {
        config.add("gc.pruneExpire", &date);
    }
    if EXPIRY_SETTINGS.iter().filter_map(|key| config.value(key)).any(expires_early) {
        drop_unreachable(run);
    }
}

pub fn prune(run: &mut Run) {
    if run.args.value("--expire").is_none_or(|date| expires_early(&date.text)) {
        drop_unreachable(run);
    }
}

/// With `-a -d`, what no ref holds goes with the old packs, unless another option keeps it.
pub fn repack(run: &mut Run) {
    let drops = match run.args.value("--cruft-expiration --unpack-unreachable") {
        Some(date) => expires_early(&date.text) && !run.has("--expire-to"),
        None => run.has("-a") && !run.has("-A -k --keep-unreachable --cruft"),
    };
    if drops {
        drop_unreachable(run);
    }
}
