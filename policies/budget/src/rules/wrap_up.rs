use hookrein_sdk::history::Filter;
use hookrein_sdk::{Explanation, Finding, Result, Rule};

use super::Usage;

pub const RULE: Rule = Rule::context("wrap-up", "An agent has passed a `warn` threshold. It is told once.");

pub const EXPLANATION: Explanation = Explanation {
    catches: "An agent whose context, number of calls or number of subagents has reached its `warn` threshold. Each \
        agent is told once for each of the three.",
    why: "An agent that runs out of context loses what it has not saved or reported, and a long run costs more with \
        each call.",
    instead: "Finish the step in hand, save the work, and report what is done and what is left.",
};

pub fn check(usage: &Usage) -> Result<Option<Finding>> {
    let Usage { measure, used, .. } = usage;
    if measure.warn.is_none_or(|warn| *used < warn) || was_told(usage)? {
        return Ok(None);
    }
    let limit = measure.stop.map(|stop| format!(" At {stop} you will be stopped.")).unwrap_or_default();
    let message = format!(
        "You have used {used} {}. Wrap up: finish the step in hand, save your work, and report back what is done and \
         what is left.{limit}",
        measure.unit
    );
    Ok(Some(RULE.finding(usage.target(), message)))
}

fn was_told(usage: &Usage) -> Result<bool> {
    let target = usage.target();
    for event in Filter::new().agent(usage.agent).rule(&RULE.id).iter() {
        if event?.findings()?.iter().any(|finding| finding.rule == RULE.id && finding.target == target) {
            return Ok(true);
        }
    }
    Ok(false)
}
