//! Finds what in a call a rule is about.

use hookrein_sdk::{Action, Call, Command, Effect, FileClass, Result, TargetKind, details, git, paths};

use crate::input::Input;
use crate::patterns::{Patterns, fixed_folder, name_matches, path_matches};
use crate::rule::HouseRule;
use crate::{FINDING_LIMIT, command, uncertain, written};

pub struct Subject {
    /// What a waiver would cover.
    pub target: String,
    pub command: Option<u32>,
    /// False if the call only may reach it.
    pub certain: bool,
}

pub fn subjects(rule: &HouseRule, call: &Call, files: &written::Files, input: &Input) -> Result<Vec<Subject>> {
    if !rule.kind.match_name(call.kind.as_str()) || !rule.tool.match_name(&call.tool) || !is_for_agent(&rule.agent) {
        return Ok(Vec::new());
    }
    if !input.meets(&rule.input)? {
        return Ok(Vec::new());
    }
    let fits = |command: &Command| {
        command::matches(&rule.command, command)
            && command::has_args(&rule.args, command)
            && rule
                .env
                .hold(&|pattern| command.env().any(|(name, value)| name_matches(pattern, &format!("{name}={value}"))))
    };
    let mut subjects = Vec::new();
    if rule.is_about_effects() {
        for effect in call.effects.iter().filter(|effect| is_about(rule, effect)) {
            if !rule.is_about_commands() || call.command_of(effect).is_some_and(fits) {
                subjects.extend(of_effect(rule, call, effect, files)?);
            }
        }
    } else if rule.is_about_commands() {
        for (index, command) in (0..).zip(&call.commands).filter(|(_, command)| fits(command)) {
            let verb = command.operands().next().filter(|verb| verb.bytes().all(|byte| byte.is_ascii_lowercase()));
            let target = verb.map_or_else(|| command.program().into(), |verb| format!("{} {verb}", command.program()));
            subjects.push(Subject { target, command: Some(index), certain: true });
        }
    } else {
        subjects.push(Subject { target: call.tool.clone(), command: None, certain: true });
    }
    subjects.retain(|subject| is_in_folder(&rule.folder, call, subject));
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

/// The effect's target if it meets the rule's `path` and text, or else the files that it stands for and that do.
fn of_effect(rule: &HouseRule, call: &Call, effect: &Effect, files: &written::Files) -> Result<Vec<Subject>> {
    let subject = |target, certain| Subject { target, command: effect.command, certain };
    let has_text =
        |effect: &Effect| if rule.is_about_text() { files.text_matches(rule, call, effect) } else { Ok(true) };
    let takes_folder = matches!(effect.action, Action::Delete | Action::Move);
    if !rule.is_about_files() || (touches(&rule.path, call, effect, takes_folder) && has_text(effect)?) {
        return Ok(vec![subject(effect.target.resolved.clone(), true)]);
    }
    if !uncertain::stands_for_files(call, effect) {
        return Ok(Vec::new());
    }
    let in_file = |path: &str| {
        let mut on_file = Effect { certain: true, tree: false, ..effect.clone() };
        on_file.target.resolved = path.into();
        has_text(&on_file)
    };
    let found = uncertain::files(&rule.path, call, effect, FINDING_LIMIT + 1, &in_file)?;
    Ok(found.into_iter().map(|path| subject(path, uncertain::covers_all(effect))).collect())
}

/// A folder that is not known could be any.
fn is_in_folder(patterns: &Patterns, call: &Call, subject: &Subject) -> bool {
    let command = subject.command.and_then(|index| call.commands.get(index as usize));
    let folder = command.map_or(&call.cwd, |command| &command.cwd);
    let is_named =
        |pattern: &str| if pattern == "." { *folder == call.root } else { path_matches(pattern, call, folder) };
    folder.contains("${") || patterns.hold(&is_named)
}

fn is_in_environment(patterns: &Patterns, effect: &Effect) -> bool {
    let place = effect.location().unwrap_or_default();
    effect
        .resource_class()
        .is_some_and(|class| patterns.hold(&|pattern| pattern == class.as_str() || name_matches(pattern, place)))
}

fn is_for_agent(patterns: &Patterns) -> bool {
    if !patterns.is_set() {
        return true;
    }
    let (is_main, kind) = (details::agent().is_empty(), details::agent_kind().unwrap_or_default());
    patterns.hold(&|pattern| match pattern {
        "main" => is_main,
        "subagent" => !is_main,
        _ => !is_main && name_matches(pattern, &kind),
    })
}

fn is_about(rule: &HouseRule, effect: &Effect) -> bool {
    let (action, target) = (effect.action, &effect.target);
    let acts = match rule.effect.is_set() {
        true => rule.effect.hold(&|word| word == action.as_str() || (word == "change" && action.is_change())),
        false => !rule.is_about_files() || action.is_change(),
    };
    let is_on_host = |host: &String| rule.host.hold(&|pattern| name_matches(&pattern.to_ascii_lowercase(), host));
    let is_spawn = action == Action::Spawn && target.kind == TargetKind::Agent;
    // A resource is resolved to its name and its location, and a rule may give either form.
    let names = [Some(&target.resolved), (target.kind == TargetKind::Resource).then_some(&target.written)];
    acts && rule.target.hold(&|pattern| names.iter().flatten().any(|name| name_matches(pattern, name)))
        && (!rule.host.is_set() || target.host.as_ref().is_some_and(is_on_host))
        && (!rule.environment.is_set() || is_in_environment(&rule.environment, effect))
        && (!rule.subagent.is_set() || (is_spawn && rule.subagent.match_name(&target.resolved)))
}

/// Whether the effect is on a matching path. With `from_above`, one on a whole folder that holds such paths counts.
pub fn touches(patterns: &Patterns, call: &Call, effect: &Effect, from_above: bool) -> bool {
    let Some(path) = effect.path() else { return false };
    if path.is_empty() {
        return false;
    }
    let names: Vec<_> = effect.matching().collect();
    if !names.is_empty() {
        return names.iter().any(|name| patterns.match_path(call, &paths::join(path, name)));
    }
    let holds_some = |pattern: &&str| {
        let folder = fixed_folder(pattern, call);
        paths::within(&folder, path) || (pattern.contains("**") && paths::within(path, &folder))
    };
    let is_whole = from_above
        && effect.tree
        && (!effect.has_only() || effect.only_includes(FileClass::Tracked) || effect.only_includes(FileClass::Clean));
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
