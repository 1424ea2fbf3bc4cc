//! The narrowest triggers under which no rule misses a call.

use hookrein_sdk::{Action, Kind, Trigger};

use crate::command;
use crate::rule::HouseRule;

/// Empty, which is every call, if any rule cannot be narrowed.
pub fn of(rules: &[HouseRule]) -> Vec<Trigger> {
    let mut triggers = Vec::new();
    for rule in rules {
        let Some(own) = of_rule(rule) else { return Vec::new() };
        for trigger in own {
            if !triggers.contains(&trigger) {
                triggers.push(trigger);
            }
        }
    }
    if rules.is_empty() {
        // No call is of this kind.
        triggers.push(Trigger::Kind(Kind::Prompt));
    }
    triggers
}

fn of_rule(rule: &HouseRule) -> Option<Vec<Trigger>> {
    let changes = || Action::CHANGES.map(Trigger::Action).to_vec();
    let actions = |word: &&str| if *word == "change" { changes() } else { vec![Trigger::Action(Action::from(*word))] };
    Some(if let Some(programs) = command::programs(&rule.command) {
        programs.into_iter().map(|program| Trigger::Word(program.into())).collect()
    } else if rule.subagent.is_set() {
        vec![Trigger::Action(Action::Spawn)]
    } else if !rule.effect.wanted.is_empty() {
        rule.effect.wanted.iter().flat_map(actions).collect()
    } else if rule.is_about_commands() {
        vec![Trigger::Kind(Kind::Shell)]
    } else if !rule.effect.is_set() && (rule.path.is_set() || rule.is_about_text()) {
        changes()
    } else if !rule.kind.wanted.is_empty() {
        rule.kind.wanted.iter().map(|word| Trigger::Kind(Kind::from(*word))).collect()
    } else if !rule.tool.wanted.is_empty() && rule.tool.wanted.iter().all(|tool| tool.starts_with("mcp__")) {
        vec![Trigger::Kind(Kind::Mcp)]
    } else if rule.host.is_set() {
        [Kind::Shell, Kind::Fetch].map(Trigger::Kind).to_vec()
    } else if rule.agent.is_set() && !rule.agent.hold(&|pattern| pattern == "main") {
        vec![Trigger::Subagent]
    } else {
        return None;
    })
}
