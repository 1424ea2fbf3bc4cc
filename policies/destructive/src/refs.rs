//! Hands a change of a branch, a tag, the stash or the reflog to its rule.

use hookrein_sdk::git::{self, Branches};
use hookrein_sdk::{Action, Command, Effect, Finding};

use crate::context::Context;
use crate::rules::{delete_history, drop_stash, other_branch, shared_branch, unpushed_commits};
use crate::zones::Zone;

/// A branch or a tag that is deleted or rewritten.
pub struct BranchChange<'a> {
    /// `*` stands for all.
    pub name: &'a str,
    pub remote: Option<&'a str>,
    pub deletes: bool,
}

impl BranchChange<'_> {
    pub fn target(&self) -> String {
        self.remote.map_or_else(|| self.name.to_owned(), |remote| format!("{remote}/{}", self.name))
    }

    /// The start of a message.
    pub fn describe(&self) -> String {
        let verb = if self.deletes { "delete" } else { "rewrite" };
        let what = if self.name == "*" { "any branch" } else { self.name };
        let place = self.remote.filter(|remote| !remote.is_empty()).map(|remote| format!(" on {remote}"));
        format!("This would {verb} {what}{}", place.unwrap_or_default())
    }
}

pub fn judge(context: &Context, effect: &Effect) -> Option<Finding> {
    let named_folder = || context.call.command_of(effect).map(repository_folder);
    let folder = effect.repository().or_else(named_folder).unwrap_or(&context.call.cwd);
    let (deletes, is_forced) = (effect.action == Action::Delete, effect.is_forced());
    if effect.remote().is_some() {
        return (deletes || is_forced).then(|| lost_branch(context, effect, folder, || None));
    }
    match effect.target.resolved.as_str() {
        _ if context.zones.of(folder) == Zone::Scratch => None,
        "stash" if deletes => drop_stash::check(context.call, effect),
        "reflog" if deletes => Some(delete_history::reflog_finding()),
        "*" if !deletes && is_forced => Some(delete_history::rewrite_finding(folder)),
        // Without force, git deletes a local branch only if it is merged.
        _ if deletes && is_forced => Some(lost_branch(context, effect, folder, || unpushed_commits::check(effect))),
        _ => unpushed_commits::check(effect),
    }
}

/// `if_unshared` may give a closer finding for a branch that is not shared.
fn lost_branch(
    context: &Context,
    effect: &Effect,
    folder: &str,
    if_unshared: impl FnOnce() -> Option<Finding>,
) -> Finding {
    let (name, deletes) = (effect.target.resolved.as_str(), effect.action == Action::Delete);
    let branches = git::branches(folder).ok().flatten().unwrap_or_default();
    let is_current = name == "HEAD" || (!effect.certain && !deletes);
    let name = is_current.then(|| current_branch(context, effect, &branches)).flatten().unwrap_or(name);
    let change = BranchChange { name, remote: effect.remote(), deletes };
    shared_branch::check(context, &change, &branches)
        .or_else(if_unshared)
        .unwrap_or_else(|| other_branch::finding(&change))
}

fn current_branch<'a>(context: &'a Context, effect: &Effect, branches: &'a Branches) -> Option<&'a str> {
    effect.command.and_then(|index| git::switched_to(context.call, index)).or(branches.current.as_deref())
}

fn repository_folder(git: &Command) -> &str {
    let named = git.args().skip_while(|word| *word != "-C").nth(1);
    named.filter(|folder| hookrein_sdk::paths::is_absolute(folder)).unwrap_or(&git.cwd)
}
