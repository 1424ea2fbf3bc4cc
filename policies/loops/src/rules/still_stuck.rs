//! A loop that goes on after it was stopped.

use hookrein_sdk::{Explanation, Finding, Rule};

use super::Loop;
use crate::turn::Turn;

pub const RULE: Rule = Rule::ask("still-stuck", "A loop that went on after it was stopped twice.");

pub const EXPLANATION: Explanation = Explanation {
    catches: "A call that `stuck` has just denied twice, with no other call between.",
    why: "Denying it again would turn the stop into a loop of its own, so the person is asked.",
    instead: "End the turn and report what is in the way. The person can let the call run if the repeats are \
        wanted.",
};

/// Stops in a row before the person is asked.
const STOPS: usize = 2;

pub fn applies(turn: &Turn) -> bool {
    let last_run = turn.steps.first().map_or(0, |step| step.event.number);
    turn.stopped.iter().filter(|stopped| stopped.number > last_run).count() >= STOPS
}

pub fn finding(name: String, found: &Loop) -> Finding {
    let end = "The agent was stopped and tried again. Unless the person lets this run, end the turn and report what \
               is in the way.";
    RULE.finding(name, format!("{} {end}", found.what))
}
