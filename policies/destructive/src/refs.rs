//! Branches, stashes and the reflog.

use hookrein_sdk::history::Filter;
use hookrein_sdk::{Action, Call, Command, Effect, Finding, Outcome, git};

use crate::places::Zone;
use crate::{Scene, listed, rules};

const SHARED: &str = "main master trunk develop development dev staging stable prod production release release/* \
    release-* releases/*";

/// Earlier calls of git in which the use of a stash is looked for.
const GIT_CALLS_READ: u32 = 100;

pub fn judge(scene: &Scene, effect: &Effect) -> Option<Finding> {
    let command = scene.call.command_of(effect);
    let folder = command.map_or(scene.call.cwd.as_str(), folder_of);
    let (remote, deletes) = (effect.attributes.get("remote"), effect.action == Action::Delete);
    if (!deletes && !effect.attributes.flag("force"))
        || (remote.is_none() && scene.places.zone(folder) == Zone::Scratch)
    {
        return None;
    }
    let name = effect.target.resolved.as_str();
    match (name, remote) {
        (_, None) if !deletes => return None,
        ("stash", None) => return stash(scene.call, effect),
        ("reflog", None) => {
            let message = "This would remove the last way back to commits that were reset, amended or rebased.";
            return Some(rules::HISTORY.finding(name, message));
        }
        _ => {}
    }
    let branches = git::branches(folder).ok().flatten().unwrap_or_default();
    let is_current = name == "HEAD" || (!effect.certain && !deletes);
    let current =
        || effect.command.and_then(|index| git::switched_to(scene.call, index)).or(branches.current.as_deref());
    let name = is_current.then(current).flatten().unwrap_or(name);
    let is_shared = name == "*"
        || listed(SHARED, name)
        || branches.defaults.iter().any(|default| default == name)
        || scene.settings.shared_branches.iter().any(|glob| glob.matches(name));
    let target = remote.map_or_else(|| name.to_owned(), |remote| format!("{remote}/{name}"));
    let verb = if deletes { "delete" } else { "rewrite" };
    let what = if name == "*" { "any branch" } else { name };
    let place = remote.filter(|remote| !remote.is_empty()).map(|remote| format!(" on {remote}")).unwrap_or_default();
    let message = format!("This would {verb} {what}{place}");
    // Without force, git deletes a local branch only if it is merged.
    match (remote.is_some() || effect.attributes.flag("force"), is_shared) {
        (false, _) => None,
        (true, true) => {
            let advice = if deletes { "" } else { " Push a new commit, or another branch." };
            Some(rules::SHARED_BRANCH.finding(target, format!("{message}, which others build on.{advice}")))
        }
        (true, false) => Some(rules::OTHER_BRANCH.finding(target, format!("{message}, and may lose commits."))),
    }
}

fn folder_of(command: &Command) -> &str {
    let named = command.args().skip_while(|word| *word != "-C").nth(1);
    named.filter(|folder| folder.starts_with('/')).unwrap_or(&command.cwd)
}

fn stash(call: &Call, effect: &Effect) -> Option<Finding> {
    if effect.tree {
        return Some(rules::STASH.finding("stash", "This would drop every stash, and the work in them. Leave them."));
    }
    let is_older = call.command_of(effect).is_some_and(|git| {
        git.operands().skip_while(|word| *word != "drop").nth(1).is_some_and(|name| !matches!(name, "0" | "stash@{0}"))
    });
    let message = "This would drop a stash that has not been applied, and the work in it. Leave it, or pop it.";
    (is_older || !newest_stash_is_spare(call, effect)).then(|| rules::STASH.finding("stash", message))
}

/// Whether the last thing done to the stash was to apply it, so that its work is on the disk.
fn newest_stash_is_spare(call: &Call, effect: &Effect) -> bool {
    let last_step = |commands: &[Command], failed: bool| {
        commands.iter().rev().filter(|command| command.program() == "git").find_map(|git| {
            let is = |verb| git.has_subcommand(&["stash", verb]);
            // A pop that meets a conflict keeps the stash, and a pipe can hide that it failed.
            let applied = is("apply") || (is("pop") && (failed || !git.decisive));
            (applied || is("drop") || is("pop") || git::is_stashing(git)).then_some(applied)
        })
    };
    let in_line = call.commands.get(..effect.command.unwrap_or_default() as usize).unwrap_or_default();
    let in_history = || {
        let calls =
            Filter::new().program("git").outcome(Outcome::Ok).outcome(Outcome::Failed).outcome(Outcome::Pending);
        let events = calls.events(GIT_CALLS_READ).ok()?;
        events.iter().find_map(|event| last_step(&event.call().ok()?.commands, event.outcome != Outcome::Ok))
    };
    last_step(in_line, false).or_else(in_history).unwrap_or(false)
}
