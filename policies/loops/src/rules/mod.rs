//! The kinds of loop. A call is reported under the first that fits.

pub mod cycle;
pub mod polling;
pub mod refused;
pub mod repeat;
pub mod undo;
pub mod variation;

use hookrein_sdk::{Result, Rule};

use crate::settings::Settings;
use crate::trail::Trail;

pub const NOTICES: &[Rule] = &[repeat::RULE, cycle::RULE, variation::RULE, undo::RULE, refused::RULE, polling::RULE];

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

pub fn first_match(trail: &mut Trail, settings: &Settings) -> Result<Option<Loop>> {
    if polling::is_waiting(trail)? {
        return polling::check(trail, settings);
    }
    let mut first = None;
    for check in [refused::check, undo::check, cycle::check, repeat::check, variation::check] {
        match check(trail, settings)? {
            Some(found) if found.is_long => return Ok(Some(found)),
            found => first = first.or(found),
        }
    }
    Ok(first)
}
