//! The policy's settings, and the thresholds that they add up to.

use hookrein_sdk::{Glob, details};
use serde::Deserialize;

const DEFAULT_WARN_CONTEXT_TOKENS: u64 = 150_000;
const DEFAULT_WARN_CALLS: u64 = 200;
const DEFAULT_WARN_SPAWNS: u64 = 10;

pub const HELP: &[(&str, &str)] = &[
    ("agents", "Who has a budget: subagents (the default) or all."),
    ("warn", "The figures at which an agent is told to wrap up. 0 is never."),
    ("stop", "The figures at which an agent may only save its work and report. None by default."),
    ("allow_tools", "More tools that a stopped agent may call, as globs."),
    ("allow_programs", "More programs that a stopped agent may run, as globs."),
];

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub agents: Agents,
    warn: Thresholds,
    stop: Thresholds,
    pub allow_tools: Vec<Glob>,
    pub allow_programs: Vec<Glob>,
}

#[derive(Default, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Agents {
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

/// One thing that an agent uses up.
pub struct Measure {
    /// As in a finding's target. The setting's key has `_` for `-`.
    pub name: &'static str,
    pub unit: &'static str,
    pub used: fn() -> Option<u64>,
    pub warn: Option<u64>,
    pub stop: Option<u64>,
}

impl Settings {
    pub fn measures(&self) -> [Measure; 3] {
        let measure =
            |name, unit, used: fn() -> Option<u64>, default: u64, threshold: fn(&Thresholds) -> Option<u64>| {
                let stop = threshold(&self.stop).filter(|stop| *stop > 0);
                // A stop that is set alone still gets its warning first, at four fifths.
                let default = stop.map_or(default, |stop| default.min(stop - stop.div_ceil(5)));
                let warn = Some(threshold(&self.warn).unwrap_or(default)).filter(|warn| *warn > 0);
                Measure { name, unit, used, warn, stop }
            };
        [
            measure(
                "context-tokens",
                "tokens of context",
                details::context_tokens,
                DEFAULT_WARN_CONTEXT_TOKENS,
                |it| it.context_tokens,
            ),
            measure("calls", "tool calls", details::calls, DEFAULT_WARN_CALLS, |it| it.calls),
            measure("spawns", "subagents", details::spawns, DEFAULT_WARN_SPAWNS, |it| it.spawns),
        ]
    }

    pub fn check(&self) -> Result<(), String> {
        for Measure { name, warn, stop, .. } in self.measures() {
            if let Some((warn, stop)) = warn.zip(stop).filter(|(warn, stop)| warn >= stop) {
                let key = name.replace('-', "_");
                return Err(format!("`warn.{key}` ({warn}) must be less than `stop.{key}` ({stop})"));
            }
        }
        Ok(())
    }
}
