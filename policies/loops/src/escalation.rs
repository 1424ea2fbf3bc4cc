//! Turns a loop into a remark, a stop, or a question for the person.

use hookrein_sdk::history::{Event, Filter};
use hookrein_sdk::{Finding, Result, details};

use crate::rules::{Loop, REMARKS, still_stuck, stuck};
use crate::turn::Turn;
use crate::wording;

/// A stop comes only after a remark about the same loop.
pub fn finding(turn: &Turn, found: Loop) -> Result<Finding> {
    let name = wording::name(turn.call);
    let told = REMARKS.iter().fold(Filter::new(), |filter, rule| filter.rule(&rule.id)).rule(&stuck::RULE.id);
    if !found.is_long || told.agent(&details::agent()).after(found.since).latest()?.is_none() {
        return Ok(found.rule.finding(name, format!("{} {}", found.what, found.advice)));
    }
    Ok(if still_stuck::applies(turn) { still_stuck::finding(name, &found) } else { stuck::finding(name, &found) })
}

pub fn was_stopped(event: &Event) -> Result<bool> {
    Ok(event.findings()?.iter().any(|finding| finding.rule == stuck::RULE.id || finding.rule == still_stuck::RULE.id))
}
