//! Tells an agent that has used much of its context, calls or spawns to wrap up, and can stop it if it goes on.

mod saving;
#[cfg(test)]
mod tests;

use hookrein_sdk::history::Filter;
use hookrein_sdk::{Call, Configuration, Glob, Judgement, Level, Need, Policy, Result, Rule, Trigger, details};
use serde::Deserialize;

const WRAP_UP: Rule = Rule::context("wrap-up", "An agent has passed a `warn` threshold. It is told once.");
const SPENT: Rule = Rule::deny("spent", "An agent has passed a `stop` threshold, and the call does not save its work.")
    .flow(Some(Level::Ask));

#[derive(Default, Deserialize)]
#[serde(default)]
struct Settings {
    agents: Agents,
    warn: Thresholds,
    stop: Thresholds,
    allow_tools: Vec<Glob>,
    allow_programs: Vec<Glob>,
}

#[derive(Default, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Agents {
    #[default]
    Subagents,
    All,
}

/// Zero is no threshold.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Thresholds {
    context_tokens: Option<u64>,
    calls: Option<u64>,
    spawns: Option<u64>,
}

struct Measure {
    attribute: &'static str,
    unit: &'static str,
    warn: Option<u64>,
    stop: Option<u64>,
}

impl Settings {
    fn measures(&self) -> [Measure; 3] {
        let measure = |attribute, unit, default: u64, warn: Option<u64>, stop: Option<u64>| {
            let stop = stop.filter(|stop| *stop > 0);
            // A stop that is set alone still gets its warning first.
            let default = stop.map_or(default, |stop| default.min(stop - stop.div_ceil(5)));
            Measure { attribute, unit, warn: Some(warn.unwrap_or(default)).filter(|warn| *warn > 0), stop }
        };
        let Self { warn, stop, .. } = self;
        [
            measure("context-tokens", "tokens of context", 150_000, warn.context_tokens, stop.context_tokens),
            measure("calls", "tool calls", 200, warn.calls, stop.calls),
            measure("spawns", "subagents", 10, warn.spawns, stop.spawns),
        ]
    }
}

struct Budget;

impl Policy for Budget {
    type Settings = Settings;
    const NAME: &str = "budget";
    const RULES: &[Rule] = &[WRAP_UP, SPENT];
    const NEEDS: &[Need] = &[Need::History];
    const SETTINGS_HELP: &[(&str, &str)] = &[
        ("agents", "Who has a budget: subagents (the default) or all."),
        ("warn", "The figures at which an agent is told to wrap up. 0 is never."),
        ("stop", "The figures at which an agent may only save its work and report. None by default."),
        ("allow_tools", "More tools that a stopped agent may call, as globs."),
        ("allow_programs", "More programs that a stopped agent may run, as globs."),
    ];

    fn configure(settings: &Settings) -> Result<Configuration, String> {
        for Measure { attribute, warn, stop, .. } in settings.measures() {
            if let Some((warn, stop)) = warn.zip(stop).filter(|(warn, stop)| warn >= stop) {
                let key = attribute.replace('-', "_");
                return Err(format!("`warn.{key}` ({warn}) must be less than `stop.{key}` ({stop})"));
            }
        }
        let triggers = if settings.agents == Agents::All { Vec::new() } else { vec![Trigger::Subagent] };
        Ok(Configuration { triggers, ..Configuration::of::<Self>() })
    }

    fn evaluate(call: &Call, settings: &Settings, judgement: &mut Judgement) -> Result {
        let agent = details::agent();
        let who = if agent.is_empty() { "the main agent" } else { &agent };
        for Measure { attribute, unit, warn, stop } in settings.measures() {
            let Some(used) = details::count(attribute) else { continue };
            let target = format!("{attribute} of {who}");
            if let Some(stop) = stop.filter(|stop| used >= *stop && !saving::saves_or_reports(call, settings)) {
                let message = format!(
                    "You have used {used} {unit}, and the limit is {stop}. You may still write files and commit. \
                     Save your work, then end your turn with a report of what is done and what is left."
                );
                judgement.add(SPENT.finding(target, message));
            } else if warn.is_some_and(|warn| used >= warn) && !was_told(&agent, &target)? {
                let limit = stop.map(|stop| format!(" At {stop} you will be stopped.")).unwrap_or_default();
                let message = format!(
                    "You have used {used} {unit}. Wrap up: finish the step in hand, save your work, and report back \
                     what is done and what is left.{limit}"
                );
                judgement.add(WRAP_UP.finding(target, message));
            }
        }
        if settings.measures().iter().any(|measure| measure.stop.is_some()) {
            // The figures come from the history, and one that cannot be read would pass for an unspent budget.
            Filter::new().latest()?;
        }
        Ok(())
    }
}

fn was_told(agent: &str, target: &str) -> Result<bool> {
    for event in Filter::new().agent(agent).rule(&WRAP_UP.id).iter() {
        if event?.findings()?.iter().any(|finding| finding.rule == WRAP_UP.id && finding.target == target) {
            return Ok(true);
        }
    }
    Ok(false)
}

hookrein_sdk::export!(Budget);
