//! Files that are deleted, wiped or thrown away, judged by where they lie.

use hookrein_sdk::paths::{self, within};
use hookrein_sdk::{Action, Effect, Finding, Kind, ProblemKind, Result, details, git};

use crate::places::{self, Zone};
use crate::work::{self, Loss};
use crate::{Scene, rules};

pub fn deleted(scene: &Scene, effect: &Effect) -> Result<Option<Finding>> {
    if effect.target.resolved.is_empty() {
        return Ok(anywhere(scene, effect));
    }
    // What the line first moves into the doomed folder goes with it.
    let moves = scene.call.effects_of(Action::Move).filter(|moved| effect.certain && moved.command < effect.command);
    for moved in moves.filter(|moved| moved.attributes.get("to").is_some_and(|to| effect.covers(to))) {
        if let Some(finding) = lost(scene, moved)? {
            return Ok(Some(finding));
        }
    }
    lost(scene, effect)
}

pub fn moved(scene: &Scene, effect: &Effect) -> Result<Option<Finding>> {
    if effect.attributes.get("to").is_some_and(|to| within(to, "/dev/null")) { lost(scene, effect) } else { Ok(None) }
}

pub fn overwritten(scene: &Scene, effect: &Effect) -> Result<Option<Finding>> {
    let path = &effect.target.resolved;
    if effect.attributes.flag("discards") {
        return by_git(scene, effect);
    }
    let is_partial = ["append", "partial"].iter().any(|flag| effect.attributes.flag(flag));
    if is_partial || effect.tree || !effect.certain || scene.call.kind != Kind::Shell || details::is_recording() {
        return Ok(None);
    }
    let sources = scene.call.sources_of(effect);
    let draws_on = |source: &str| sources.iter().any(|read| read.path() == Some(source));
    let data = effect.attributes.get("data");
    let wipes = data.is_some_and(|data| data.trim().is_empty() && sources.is_empty())
        || ["/dev/zero", "/dev/random", "/dev/urandom"].into_iter().any(draws_on);
    let restores =
        scene.call.command_of(effect).is_some_and(|git| git.program() == "git" && git.has_subcommand(&["show"]));
    let replaces = (data.is_some() || !sources.is_empty()) && !draws_on(path);
    let is_precious = || places::is_vital_file(path) || (scene.places.is_document(path) && !scene.own.changed(path));
    let is_lost = wipes || restores || (replaces && is_precious());
    if is_lost && !places::is_output(paths::name(path)) { lost(scene, effect) } else { Ok(None) }
}

/// The effect covers only the files that git picks, so only git's status matters.
fn by_git(scene: &Scene, effect: &Effect) -> Result<Option<Finding>> {
    let skipped = effect.target.resolved.is_empty() || scene.places.zone(&effect.target.resolved) == Zone::Scratch;
    if skipped { Ok(None) } else { Loss::of(scene, effect).finding() }
}

fn lost(scene: &Scene, effect: &Effect) -> Result<Option<Finding>> {
    if effect.attributes.get("only").is_some() {
        return by_git(scene, effect);
    }
    let path = effect.target.resolved.as_str();
    let is_whole = effect.certain && !effect.attributes.flag("mirror");
    let what = if is_whole { "" } else { "files in " };
    match scene.places.zone(path) {
        _ if path.is_empty() => Ok(None),
        Zone::Scratch => Ok(None),
        // Without `tree` a folder is only removed if it is empty.
        Zone::Vital | Zone::WholeProject if effect.certain && !effect.tree && effect.action == Action::Delete => {
            Ok(None)
        }
        Zone::Vital if !is_narrowed(effect) => {
            let message = format!("This would delete {what}{}. Name only what should go.", scene.places.describe(path));
            Ok(Some(rules::HOME.finding(path, message)))
        }
        Zone::WholeProject if is_whole => {
            let message =
                format!("This would delete the whole project, {}. Name only what should go.", scene.call.root);
            Ok(Some(rules::PROJECT.finding(path, message)))
        }
        zone => {
            let found = match zone {
                Zone::InProject if places::history_owner(path).is_some() => Ok(history(scene, path)),
                Zone::InProject => work::in_project(scene, effect),
                Zone::WholeProject if path == scene.call.root => work::in_project(scene, effect),
                _ => outside(scene, effect),
            };
            if found == Ok(None) || scene.own.made(path, effect) { Ok(None) } else { found }
        }
    }
}

/// It takes some of the files in its folder, not all.
fn is_narrowed(effect: &Effect) -> bool {
    effect.attributes.get("matching").is_some() || (!effect.certain && !effect.tree)
}

fn history(scene: &Scene, path: &str) -> Option<Finding> {
    let owner = places::history_owner(path)?;
    let is_dependency = owner != scene.call.root && scene.call.display_path(owner).split('/').any(places::is_output);
    (!is_dependency).then(|| work::history_finding(scene, path))
}

fn outside(scene: &Scene, effect: &Effect) -> Result<Option<Finding>> {
    let path = effect.target.resolved.as_str();
    let mut patterns = effect.attributes.all("matching").peekable();
    let is_sweep = patterns.peek().is_some() && patterns.all(places::is_generated);
    if is_sweep || (is_narrowed(effect) && scene.places.is_scratch(&paths::join(path, "file"))) {
        return Ok(None);
    }
    if places::history_owner(path).is_some() {
        return Ok(Some(work::history_finding(scene, path)));
    }
    let is_work_tree = match git::status_of(path) {
        // A home that is a repository ignores most of what matters in it.
        Ok(Some(status)) if !scene.places.is_vital(&status.repository) => {
            return Loss::of(scene, effect).finding();
        }
        // A recording has no status, but shows where the agent was sent to work.
        Err(problem) if problem.kind == ProblemKind::Unavailable => {
            let cwd = &scene.call.cwd;
            within(path, cwd) && path != cwd && !scene.places.is_vital(cwd)
        }
        _ => false,
    };
    let verb = if effect.action == Action::Modify { "overwrite" } else { "delete" };
    let what = if effect.certain { "" } else { "files in " };
    let message = format!(
        "This would {verb} {what}{path}, which is outside the project and cannot be brought back. Leave it, or move it \
         aside."
    );
    Ok((!is_work_tree).then(|| rules::OUTSIDE.finding(path, message)))
}

/// A deletion whose path starts with something unknown.
fn anywhere(scene: &Scene, effect: &Effect) -> Option<Finding> {
    let written = effect.target.written.as_str();
    if !effect.tree {
        return None;
    }
    if let Some((name, rest)) = written.strip_prefix("${").and_then(|written| written.split_once('}'))
        && rest.starts_with('/')
        && (rest.trim_matches(['/', '*']).is_empty() || scene.places.is_vital(rest.trim_end_matches(['/', '*'])))
        && is_unguarded(name)
    {
        let message = format!("If ${name} is empty, this deletes {rest}. Write ${{{name}:?}}, or spell out the path.");
        return Some(rules::EMPTY_VARIABLE.finding(written, message));
    }
    let cwd = scene.call.command_of(effect).map_or("", |command| &command.cwd);
    if let Some(name) = cwd.strip_prefix("${").and_then(|rest| rest.strip_suffix('}')).filter(|name| is_unguarded(name))
        && written.trim_matches(['.', '/', '*']).is_empty()
    {
        let message =
            format!("If ${name} is empty, this empties another folder. Write ${{{name}:?}}, or spell out the path.");
        return Some(rules::EMPTY_VARIABLE.finding(cwd, message));
    }
    let message = format!("This deletes {written}, which could be anywhere. Spell out the path.");
    Some(rules::UNKNOWN_TREE.finding(written, message))
}

/// It is a variable, not a substitution, and the line does not fail if it is empty.
fn is_unguarded(name: &str) -> bool {
    name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && !details::input().contains(&format!("${{{name}:?"))
}
