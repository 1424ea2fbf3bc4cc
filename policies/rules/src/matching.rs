//! Finds what in a call a rule is about.

use hookrein_sdk::{Action, Call, Command, Effect, Result, TargetKind, details, git, paths};

use crate::patterns::{Patterns, is_literal, name_matches, path_matches};
use crate::rule::HouseRule;
use crate::{command, written};

pub struct Subject {
    /// What a waiver would cover.
    pub target: String,
    pub command: Option<u32>,
}

pub fn subjects(rule: &HouseRule, call: &Call, files: &written::Files) -> Result<Vec<Subject>> {
    if !rule.kind.match_name(call.kind.as_str()) || !rule.tool.match_name(&call.tool) || !is_for_agent(&rule.agent) {
        return Ok(Vec::new());
    }
    let fits = |command: &Command| command::matches(&rule.command, command) && command::has_args(&rule.args, command);
    let mut subjects = Vec::new();
    if rule.is_about_effects() {
        for effect in call.effects.iter().filter(|effect| is_about(rule, call, effect)) {
            if (!rule.is_about_commands() || call.command_of(effect).is_some_and(fits))
                && (!rule.is_about_text() || files.text_matches(rule, call, effect))
            {
                subjects.push(Subject { target: effect.target.resolved.clone(), command: effect.command });
            }
        }
    } else if rule.is_about_commands() {
        for (index, command) in (0..).zip(&call.commands).filter(|(_, command)| fits(command)) {
            let verb = command.operands().next().filter(|verb| verb.bytes().all(|byte| byte.is_ascii_lowercase()));
            let target = verb.map_or_else(|| command.program().into(), |verb| format!("{} {verb}", command.program()));
            subjects.push(Subject { target, command: Some(index) });
        }
    } else {
        subjects.push(Subject { target: call.tool.clone(), command: None });
    }
    if !rule.branch.is_set() {
        return Ok(subjects);
    }
    let mut on_branch = Vec::new();
    for subject in subjects {
        if branch_at(call, &subject)?.is_some_and(|branch| rule.branch.match_name(&branch)) {
            on_branch.push(subject);
        }
    }
    Ok(on_branch)
}

fn is_for_agent(patterns: &Patterns) -> bool {
    if !patterns.is_set() {
        return true;
    }
    let (is_main, kind) = (details::agent().is_empty(), details::attribute("agent-kind").unwrap_or_default());
    patterns.hold(&|pattern| match pattern {
        "main" => is_main,
        "subagent" => !is_main,
        _ => !is_main && name_matches(pattern, &kind),
    })
}

fn is_about(rule: &HouseRule, call: &Call, effect: &Effect) -> bool {
    let (action, target) = (effect.action, &effect.target);
    let is_about_files = rule.path.is_set() || rule.is_about_text();
    let acts = match rule.effect.is_set() {
        true => rule.effect.hold(&|word| word == action.as_str() || (word == "change" && action.is_change())),
        false => !is_about_files || action.is_change(),
    };
    let is_on_host = |host: &String| rule.host.hold(&|pattern| name_matches(&pattern.to_ascii_lowercase(), host));
    let is_spawn = action == Action::Spawn && target.kind == TargetKind::Agent;
    acts && rule.target.match_name(&target.resolved)
        && (!rule.host.is_set() || target.host.as_ref().is_some_and(is_on_host))
        && (!rule.subagent.is_set() || (is_spawn && rule.subagent.match_name(&target.resolved)))
        && (!is_about_files || touches(&rule.path, call, effect, matches!(action, Action::Delete | Action::Move)))
}

/// Whether the effect is on a matching path. With `from_above`, one on a whole folder that holds such paths counts.
pub fn touches(patterns: &Patterns, call: &Call, effect: &Effect, from_above: bool) -> bool {
    let Some(path) = effect.path() else { return false };
    if path.is_empty() {
        return false;
    }
    let names: Vec<_> = effect.attributes.all("matching").collect();
    if !names.is_empty() {
        return names.iter().any(|name| patterns.match_path(call, &paths::join(path, name)));
    }
    let holds_some = |pattern: &&str| {
        let fixed: Vec<_> = pattern.trim_start_matches("./").split('/').take_while(|part| is_literal(part)).collect();
        let folder = match fixed.split_first() {
            Some((&"~", rest)) => paths::join(&details::attribute("home").unwrap_or_default(), &rest.join("/")),
            _ => paths::join(&call.root, &fixed.join("/")),
        };
        paths::within(&folder, path) || (pattern.contains("**") && paths::within(path, &folder))
    };
    let is_whole = from_above
        && effect.tree
        && effect.attributes.get("only").is_none_or(|only| only == "tracked" || only == "clean");
    patterns.match_path(call, path)
        || (is_whole
            && patterns.wanted.iter().any(|pattern| pattern.contains('/') && holds_some(pattern))
            && !patterns.exceptions.iter().any(|pattern| path_matches(pattern, call, path)))
}

/// The branch that is checked out where and when the subject happens.
fn branch_at(call: &Call, subject: &Subject) -> Result<Option<String>> {
    if let Some(branch) = subject.command.and_then(|index| git::switched_to(call, index)) {
        return Ok(Some(branch.into()));
    }
    let command = subject.command.and_then(|index| call.commands.get(index as usize));
    let own_paths = || call.effects.iter().filter(|effect| effect.command == subject.command).filter_map(Effect::path);
    let place = match command {
        _ if subject.target.starts_with('/') => &subject.target,
        // Git's own effects lie in the repository that `-C` names.
        Some(git) if git.program() == "git" && git.has_arg("-C") => own_paths().next_back().unwrap_or(&git.cwd),
        Some(command) if command.cwd.starts_with('/') => &command.cwd,
        _ => &call.cwd,
    };
    Ok(git::branches(place)?.and_then(|branches| branches.current))
}
