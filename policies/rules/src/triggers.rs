//! The narrowest triggers under which no rule misses a call.

use hookrein_sdk::{Action, Kind, Trigger};

use crate::command;
use crate::rule::HouseRule;

pub fn of(rules: &[HouseRule]) -> Vec<Trigger> {
    let mut triggers = Vec::new();
    for rule in rules {
        for trigger in of_rule(rule).unwrap_or_else(|| vec![Trigger::BeforeCall]) {
            if !triggers.contains(&trigger) {
                triggers.push(trigger);
            }
        }
    }
    if rules.is_empty() {
        // No call is of both kinds.
        triggers.push(Trigger::All(&[Trigger::Kind(Kind::Read), Trigger::Kind(Kind::Write)]));
    }
    triggers
}

/// None if the rule cannot be narrowed.
fn of_rule(rule: &HouseRule) -> Option<Vec<Trigger>> {
    let changes = || Action::CHANGES.map(Trigger::Action).to_vec();
    let actions = |word: &&str| if *word == "change" { changes() } else { vec![Trigger::Action(Action::from(*word))] };
    Some(if rule.is_for_end_of_turn {
        vec![Trigger::EndOfTurn]
    } else if let Some(programs) = command::programs(&rule.command) {
        programs.into_iter().map(|program| Trigger::Word(program.into())).collect()
    } else if rule.subagent.is_set() {
        vec![Trigger::Action(Action::Spawn)]
    } else if !rule.effect.wanted.is_empty() {
        rule.effect.wanted.iter().flat_map(actions).collect()
    } else if rule.is_about_commands() {
        [Kind::Shell, Kind::Mcp].map(Trigger::Kind).to_vec()
    } else if !rule.effect.is_set() && rule.is_about_files() {
        changes()
    } else if !rule.kind.wanted.is_empty() {
        rule.kind.wanted.iter().map(|word| Trigger::Kind(Kind::from(*word))).collect()
    } else if !rule.tool.wanted.is_empty() && rule.tool.wanted.iter().all(|tool| tool.starts_with("mcp__")) {
        vec![Trigger::Kind(Kind::Mcp)]
    } else if rule.host.is_set() || rule.environment.is_set() {
        [Kind::Shell, Kind::Fetch, Kind::Mcp].map(Trigger::Kind).to_vec()
    } else if rule.agent.is_set() && !rule.agent.hold(&|pattern| pattern == "main") {
        vec![Trigger::Subagent]
    } else {
        return None;
    })
}
