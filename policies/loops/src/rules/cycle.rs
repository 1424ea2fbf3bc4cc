//! A few calls that go round, each ending as it did before.
//!
//! Agents seldom keep a strict order, so this does not look for a period. It asks whether the proposed call has been
//! made twice, and whether several of the latest calls were repeats as well.

use hookrein_sdk::{Result, Rule};

use super::Loop;
use crate::settings::Settings;
use crate::trail::Trail;
use crate::wording;

pub const RULE: Rule = Rule::context("cycle", "A few calls that go round, each ending as it did before.");

/// Calls that a message names.
const NAMED: usize = 5;

pub fn check(trail: &Trail, settings: &Settings) -> Result<Option<Loop>> {
    let steps = trail.since_progress()?;
    let rounds = steps.iter().filter(|step| trail.is_proposed(step)).count();
    let lately = 2 * (settings.notice_after + 1);
    let Some(first) = steps.iter().rfind(|step| trail.is_proposed(step)) else { return Ok(None) };
    let latest = steps.iter().position(|step| trail.is_proposed(step)).unwrap_or_default();
    if rounds < settings.notice_after - 1
        || !trail.is_stale(latest)?
        || trail.stale_among(lately)? < settings.notice_after
    {
        return Ok(None);
    }
    let mut members = vec![first];
    for (place, step) in steps.iter().enumerate().take(lately) {
        if members.iter().all(|member| !member.asks_as(step)) && trail.is_stale(place)? {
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
            && trail.stale_among(settings.stop_after)? == settings.stop_after,
    }))
}
