//! Rules that are well formed and can match no call. Their author believes that something is guarded, so each is an error.

use crate::patterns::{Patterns, is_literal, name_matches};
use crate::rule::HouseRule;

/// The effects that calls of each kind can have. A shell line and an MCP tool can have any.
const EFFECTS_OF_KINDS: &[(&str, &str)] = &[
    ("read", "read"),
    ("search", "read"),
    ("write", "create modify"),
    ("edit", "create modify delete move opaque"),
    ("fetch", "fetch opaque"),
    ("spawn", "spawn"),
];
const ALL_EFFECTS: &str =
    "read create modify delete move link chmod execute read-env use-credential fetch send spawn opaque";
const CHANGES: &str = "create modify delete move link chmod";
const ON_PATHS: &str = "read create modify delete move link chmod execute use-credential send opaque";
const ON_HOSTS: &str = "read create modify delete move link chmod execute use-credential fetch send opaque";

/// Why the rule can never match, if so.
pub fn cause(rule: &HouseRule) -> Option<String> {
    let of_key = |(key, patterns): (&str, &Patterns)| {
        let excepted = |wanted: &&str| {
            patterns
                .exceptions
                .iter()
                .any(|other| other == wanted || is_literal(wanted) && is_covered(key, other, wanted))
        };
        if !patterns.wanted.is_empty() && patterns.wanted.iter().all(excepted) || patterns.exceptions.contains(&"**") {
            return Some(format!("the exceptions in `{key}` take away all that it names"));
        }
        let causes: Option<Vec<_>> =
            patterns.wanted.iter().map(|pattern| Some((pattern, of_pattern(key, pattern)?))).collect();
        causes?.first().map(|(pattern, cause)| format!("`{key} = \"{pattern}\"` {cause}"))
    };
    rule.conditions().into_iter().find_map(of_key).or_else(|| of_kinds(rule).map(String::from))
}

fn is_covered(key: &str, exception: &str, wanted: &str) -> bool {
    match key {
        "path" | "folder" => hookrein_sdk::paths::within(wanted, exception) && wanted.contains('/'),
        "command" => wanted.strip_prefix(exception).is_some_and(|rest| rest.starts_with(' ')),
        _ => name_matches(exception, wanted),
    }
}

fn of_pattern(key: &str, pattern: &str) -> Option<&'static str> {
    let first = pattern.split_whitespace().next().unwrap_or_default();
    Some(match key {
        "tool" if pattern.contains(['(', ' ']) => "is no tool's name; put a command in `command` and a file in `path`",
        "tool" if pattern.contains('/') => "is no tool's name; an MCP tool is named mcp__SERVER__TOOL",
        "tool" if is_literal(pattern) && pattern.strip_prefix("mcp__").is_some_and(|rest| !rest.contains("__")) => {
            "names only a server; add `__*` for all of its tools"
        }
        "command" if first.contains('=') => "starts with a variable; put that in `env`",
        "command" if first.starts_with('-') => "has no program; put an option alone in `args`",
        "command" if pattern.split_whitespace().any(|word| word.starts_with('>') || word == "<") => {
            "has a redirection, which is no part of a command; use `path`"
        }
        "path" | "folder" if pattern.starts_with('$') => {
            "has a variable; start it with `~/`, or leave the project's folder out"
        }
        "path" | "folder" if pattern.split('/').any(|part| part == "..") => {
            "has `..`, and paths are compared without it"
        }
        "host" if pattern.rsplit_once(':').is_some_and(|(host, _)| !host.contains(':') && !host.starts_with('[')) => {
            "has a port, and hosts are compared without one"
        }
        "branch" if pattern.starts_with("refs/heads/") => "is a ref; a branch is named without `refs/heads/`",
        "env" if is_literal(pattern) && !pattern.contains('=') => "has no value; write NAME=* for any",
        _ => return None,
    })
}

fn of_kinds(rule: &HouseRule) -> Option<&'static str> {
    let only_mcp = !rule.tool.wanted.is_empty() && rule.tool.wanted.iter().all(|tool| tool.starts_with("mcp__"));
    let kinds =
        || crate::keys::KINDS.split(' ').filter(|kind| rule.kind.match_name(kind) && (!only_mcp || *kind == "mcp"));
    let has = |list: &str, word: &str| list.split(' ').any(|member| member == word);
    let is_wanted = |effect: &&str| {
        let by_key = match rule.effect.is_set() {
            true => rule.effect.hold(&|word| word == *effect || word == "change" && has(CHANGES, effect)),
            false => !rule.is_about_files() || has(CHANGES, effect),
        };
        by_key
            && (!rule.is_about_files() || has(ON_PATHS, effect))
            && (!rule.adds.is_set() || has("create modify", effect))
            && (!rule.removes.is_set() || has("create modify delete", effect))
            && (!rule.host.is_set() || has(ON_HOSTS, effect))
            && (!rule.subagent.is_set() || *effect == "spawn")
    };
    let effects_of =
        |kind| EFFECTS_OF_KINDS.iter().find(|(own, _)| *own == kind).map_or(ALL_EFFECTS, |(_, effects)| effects);
    Some(if kinds().next().is_none() {
        "no call has this `kind` and this `tool`"
    } else if rule.is_about_commands() && !kinds().any(|kind| matches!(kind, "shell" | "mcp")) {
        "only a shell line or an MCP tool runs commands, and `kind` leaves both out"
    } else if !rule.is_about_effects() {
        return None;
    } else if !ALL_EFFECTS.split(' ').any(|effect| is_wanted(&effect)) {
        "no effect has this `effect` and its other conditions"
    } else if !kinds().any(|kind| effects_of(kind).split(' ').any(|effect| is_wanted(&effect))) {
        "no call of this `kind` has such an effect; without `effect`, `path` matches only changes"
    } else {
        return None;
    })
}
