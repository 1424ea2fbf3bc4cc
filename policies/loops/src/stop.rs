//! Turns a loop into context, a stop, or a question for the person.
//!
//! A stop comes only after context about the same loop. It lasts only while the agent does nothing new, and an agent
//! that keeps running into it is handed to the person, so that the stop does not become a loop of its own.

use hookrein_sdk::history::{Event, Filter};
use hookrein_sdk::{Finding, Result, Rule, details};

use crate::rules::{Loop, NOTICES};
use crate::trail::Trail;
use crate::wording;

pub const STUCK: Rule = Rule::deny("stuck", "A loop that went on after the agent was told of it.");
pub const STILL_STUCK: Rule = Rule::ask("still-stuck", "A loop that went on after it was stopped twice.");

/// Stops in a row before the person is asked.
const STOPS: usize = 2;

pub fn graduate(trail: &Trail, found: Loop) -> Result<Finding> {
    let Loop { rule, what, advice, since, is_long } = found;
    let name = wording::name(trail.call);
    let notices = NOTICES.iter().fold(Filter::new(), |filter, rule| filter.rule(&rule.id)).rule(&STUCK.id);
    if !is_long || notices.agent(&details::agent()).after(since).latest()?.is_none() {
        return Ok(rule.finding(name, format!("{what} {advice}")));
    }
    let last_run = trail.steps.first().map_or(0, |step| step.event.number);
    Ok(if trail.stopped.iter().filter(|stopped| stopped.number > last_run).count() < STOPS {
        STUCK.finding(name, format!("{what} You were told so and went on. {advice} A different step is not stopped."))
    } else {
        let end = "The agent was stopped and tried again. Unless the person lets this run, end the turn and report \
                   what is in the way.";
        STILL_STUCK.finding(name, format!("{what} {end}"))
    })
}

pub fn was_stopped(event: &Event) -> Result<bool> {
    Ok(event.findings()?.iter().any(|finding| finding.rule == STUCK.id || finding.rule == STILL_STUCK.id))
}
