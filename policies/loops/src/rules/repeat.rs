//! The same call with the same outcome, again and again, with nothing changed between.
//!
//! A call that succeeds may be a habit, such as a look at the status between other things. So that counts only if
//! at least half of what came between was stale too.

use hookrein_sdk::{Outcome, Result, Rule};

use super::Loop;
use crate::settings::Settings;
use crate::trail::Trail;
use crate::wording;

pub const RULE: Rule = Rule::context("repeat", "The same call with the same outcome, and nothing changed between.");

pub fn check(trail: &Trail, settings: &Settings) -> Result<Option<Loop>> {
    let runs = trail.runs()?;
    let (Some((place, _)), Some((_, first))) = (runs.get(settings.notice_after - 1), runs.last()) else {
        return Ok(None);
    };
    let failed = first.is(Outcome::Failed);
    if first.is(Outcome::Refused) || !failed && trail.stale_among(*place)? * 2 < *place {
        return Ok(None);
    }
    let (ended, advice) = if failed {
        ("failed the same way", "Read the error and change something first, or tell the person what is in the way.")
    } else {
        ("given the same result", "Use the result that you have, or look somewhere else.")
    };
    let in_a_row = settings.stop_after - 1;
    Ok(Some(Loop {
        rule: RULE,
        what: format!(
            "`{}` has {ended} {} times, with nothing changed between.",
            wording::name(trail.call),
            runs.len()
        ),
        advice,
        since: first.event.number,
        is_long: runs.len() >= settings.stop_after && trail.stale_among(in_a_row)? == in_a_row,
    }))
}
