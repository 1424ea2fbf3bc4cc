//! A few calls that go round, each ending as it did before.
//!
//! Agents seldom keep a strict order, so this does not look for a period. It asks whether the proposed call has been
//! made twice, and whether several of the latest calls were repeats as well.

use hookrein_sdk::{Explanation, Result, Rule};

use super::Loop;
use crate::settings::Settings;
use crate::turn::Turn;
use crate::wording;

pub const RULE: Rule = Rule::context("cycle", "A few calls that go round, each ending as it did before.");

pub const EXPLANATION: Explanation = Explanation {
    catches: "A few calls that are made again and again, in any order, each ending as it did before.",
    why: "No single call repeats back to back, so the agent does not notice that it has stopped learning \
        anything.",
    instead: "Sum up what the calls have shown, then take a step that has not been tried, or ask the person.",
};

/// Calls that a message names.
const NAMED: usize = 5;

pub fn check(turn: &Turn, settings: &Settings) -> Result<Option<Loop>> {
    let steps = turn.since_progress()?;
    let rounds = steps.iter().filter(|step| turn.is_proposed(step)).count();
    let lately = 2 * (settings.notice_after + 1);
    let Some(first) = steps.iter().rfind(|step| turn.is_proposed(step)) else { return Ok(None) };
    let latest = steps.iter().position(|step| turn.is_proposed(step)).unwrap_or_default();
    if rounds < settings.notice_after - 1
        || !turn.is_stale(latest)?
        || turn.stale_among(lately)? < settings.notice_after
    {
        return Ok(None);
    }
    let mut members = vec![first];
    for (place, step) in steps.iter().enumerate().take(lately) {
        if members.iter().all(|member| !member.has_same_input(step)) && turn.is_stale(place)? {
            members.insert(1, step);
        }
    }
    if members.len() == 1 {
        return Ok(None);
    }
    let names = members.iter().take(NAMED).map(|member| member.call().map(wording::name));
    let mut names = names.collect::<Result<Vec<_>>>()?;
    names.dedup();
    let names = names.join("`, `");
    Ok(Some(Loop {
        rule: RULE,
        what: format!("You are going round the same calls and getting the same results: `{names}`."),
        advice: "Say what they have shown, then take a step that you have not tried, or ask the person.",
        since: first.event.number,
        is_long: rounds >= settings.notice_after.midpoint(settings.stop_after)
            && turn.stale_among(settings.stop_after)? == settings.stop_after,
    }))
}
