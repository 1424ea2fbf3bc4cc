//! One file for each rule. A call is reported under the first kind of loop that fits.

pub mod cycle;
pub mod endless_wait;
pub mod repeat;
pub mod rerun_to_filter;
pub mod retry_refused;
pub mod same_failure;
pub mod still_stuck;
pub mod stuck;
pub mod undo;

use hookrein_sdk::{Result, Rule};

use crate::settings::Settings;
use crate::turn::Turn;

/// The rules that tell the agent of a loop, before one of the other two stops it.
pub const REMARKS: &[Rule] =
    &[repeat::RULE, cycle::RULE, same_failure::RULE, undo::RULE, retry_refused::RULE, endless_wait::RULE];

/// A loop that the proposed call would continue.
pub struct Loop {
    pub rule: Rule,
    /// What repeated, as a sentence.
    pub what: String,
    /// What to try.
    pub advice: &'static str,
    /// The event with which it began.
    pub since: u32,
    /// It has gone on long enough to be stopped.
    pub is_long: bool,
}

pub fn first_match(turn: &mut Turn, settings: &Settings) -> Result<Option<Loop>> {
    if endless_wait::is_waiting(turn)? {
        return endless_wait::check(turn, settings);
    }
    let mut first = None;
    for check in [retry_refused::check, undo::check, cycle::check, repeat::check, same_failure::check] {
        match check(turn, settings)? {
            Some(found) if found.is_long => return Ok(Some(found)),
            found => first = first.or(found),
        }
    }
    Ok(first)
}
