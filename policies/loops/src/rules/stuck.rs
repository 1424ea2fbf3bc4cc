//! A loop that goes on after a remark about it.

use hookrein_sdk::{Explanation, Finding, Rule};

use super::Loop;

pub const RULE: Rule = Rule::deny("stuck", "A loop that went on after the agent was told of it.");

pub const EXPLANATION: Explanation = Explanation {
    catches: "A loop of any kind that has reached `stop_after` repeats, or `stop_after_polls` checks on a job, \
        although the agent was told of it. An agent that was never told is never stopped.",
    why: "An agent that ignores the remark would otherwise spend its whole budget on the same few calls.",
    instead: "Take a different step. Any call that gives a new result lifts the stop.",
};

pub fn finding(name: String, Loop { what, advice, .. }: &Loop) -> Finding {
    RULE.finding(name, format!("{what} You were told so and went on. {advice} A different step is not stopped."))
}
