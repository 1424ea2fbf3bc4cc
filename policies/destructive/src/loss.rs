//! Hands files that are deleted, emptied or replaced to the rule for the place where they lie.
//!
//! An uncertain target is judged by everything below its folder that its patterns could select.

use hookrein_sdk::paths::{self, within};
use hookrein_sdk::{Action, Effect, Finding, ProblemKind, Result, git, places};

use crate::context::Context;
use crate::rules::{delete_data, delete_file, delete_history, delete_home, delete_outside, delete_project};
use crate::rules::{discard_work, not_saved};
use crate::unsaved::{self, WithoutGit};
use crate::zones::{self, Zone};

/// Judges an effect after which the content of its target is gone.
pub fn judge(context: &Context, effect: &Effect) -> Result<Option<Finding>> {
    let path = effect.target.resolved.as_str();
    if effect.has_only() {
        return picked_by_git(context, effect);
    }
    match context.zones.of(path) {
        _ if path.is_empty() => Ok(None),
        Zone::Scratch => Ok(moved_in(context, effect)),
        Zone::HomeOrSystem | Zone::WholeProject if removes_only_empty_folder(context, effect) => Ok(None),
        Zone::HomeOrSystem if !takes_only_some(effect) => Ok(Some(delete_home::finding(context, effect))),
        Zone::WholeProject if delete_project::applies(context, effect) => {
            Ok(Some(delete_project::finding(context, effect)))
        }
        Zone::InProject if delete_history::is_history(effect) => {
            Ok(delete_history::check_in_project(context, path).filter(|_| !context.agent_files.made(path, effect)))
        }
        Zone::InProject if context.zones.is_only_output(path) => {
            Ok(unsaved_work(context, effect, path, WithoutGit::ListFolders)?.or_else(|| moved_in(context, effect)))
        }
        Zone::InProject => unsaved_work(context, effect, path, WithoutGit::ListFolders),
        Zone::WholeProject if path == context.call.root => unsaved_work(context, effect, path, WithoutGit::ListFolders),
        Zone::WholeProject => match outside(context, effect) {
            Ok(None) if effect.tree => unsaved_work(context, effect, &context.call.root, WithoutGit::ListFolders),
            found => found,
        },
        Zone::HomeOrSystem | Zone::Outside => outside(context, effect),
    }
}

/// The effect covers only the files that git picks, so only git's status matters.
pub fn picked_by_git(context: &Context, effect: &Effect) -> Result<Option<Finding>> {
    let path = effect.target.resolved.as_str();
    if path.is_empty() || effect.is_abort() || context.zones.of(path) == Zone::Scratch {
        return Ok(None);
    }
    unsaved_work(context, effect, path, WithoutGit::NothingIsLost)
}

fn unsaved_work(context: &Context, effect: &Effect, path: &str, without_git: WithoutGit) -> Result<Option<Finding>> {
    let loss = unsaved::search(context, effect, path, without_git)?;
    let (has_work, has_data) = (!loss.work.is_empty(), !loss.data.is_empty());
    Ok(match &loss.history {
        Some(history) => Some(delete_history::finding(context, history)),
        None if has_work && !delete_file::applies(effect) => Some(discard_work::finding(context, effect, &loss)),
        None if has_data => Some(delete_data::finding(context, effect, &loss)),
        None if has_work => Some(delete_file::finding(context, effect, &loss)),
        None => loss.without_copy.as_ref().map(|(path, why)| not_saved::finding(context, path, why)),
    })
}

/// A target that may go by its name still holds whatever earlier calls moved there.
fn moved_in(context: &Context, effect: &Effect) -> Option<Finding> {
    let is_whole = effect.action == Action::Delete && !takes_only_some(effect);
    let origin = is_whole.then(|| context.moved_in_from(&effect.target.resolved))??;
    Some(discard_work::moved_finding(context, effect, &origin))
}

fn outside(context: &Context, effect: &Effect) -> Result<Option<Finding>> {
    let path = effect.target.resolved.as_str();
    let holds_only_scratch = || context.zones.of(&paths::join(path, "file")) == Zone::Scratch;
    if selects_only(effect, places::is_generated) || (takes_only_some(effect) && holds_only_scratch()) {
        return Ok(None);
    }
    let is_agents = !context.zones.may_hold_precious(path) && context.agent_files.made(path, effect);
    if delete_history::is_history(effect) {
        return Ok((!is_agents).then(|| delete_history::finding(context, path)));
    }
    match context.may_ask().then(|| git::status_of(path)) {
        // A home that is a repository ignores most of what matters in it.
        Some(Ok(Some(status))) if !context.zones.is_home_or_system(&status.repository) => {
            unsaved_work(context, effect, path, WithoutGit::NothingIsLost)
        }
        // A recording has no status, but shows where the agent was sent to work.
        Some(Err(problem)) if problem.kind == ProblemKind::Unavailable && is_below_cwd(context, path) => Ok(None),
        _ if is_agents => Ok(moved_in(context, effect).or_else(|| not_saved::check(context, path))),
        _ => Ok((!delete_outside::is_saved_tool_state(context, effect)).then(|| delete_outside::finding(effect))),
    }
}

fn is_below_cwd(context: &Context, path: &str) -> bool {
    let cwd = &context.call.cwd;
    within(path, cwd) && path != cwd && !context.zones.is_home_or_system(cwd)
}

/// Without `tree` a folder is only removed if it is empty. But a system folder may be a link, as `/bin` often is.
fn removes_only_empty_folder(context: &Context, effect: &Effect) -> bool {
    let may_be_link =
        zones::is_system_folder(&effect.target.resolved) && context.call.program_of(effect) != Some("rmdir");
    effect.action == Action::Delete && effect.certain && !effect.tree && !may_be_link
}

/// It takes some of the files in its folder, not all.
fn takes_only_some(effect: &Effect) -> bool {
    effect.has_matching() || (!effect.certain && !effect.tree)
}

pub fn selects_only(effect: &Effect, is_of_kind: fn(&str) -> bool) -> bool {
    effect.has_matching() && effect.matching().all(is_of_kind)
}
