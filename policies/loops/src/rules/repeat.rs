//! The same call with the same outcome, again and again, with nothing changed between.
//!
//! A call that succeeds may be a habit, such as a look at the status between other things. So that counts only if
//! at least half of what came between was stale too.

use hookrein_sdk::{Explanation, Kind, Outcome, Result, Rule};

use super::Loop;
use crate::settings::Settings;
use crate::turn::Turn;
use crate::wording;

pub const RULE: Rule = Rule::context("repeat", "The same call with the same outcome, and nothing changed between.");

pub const EXPLANATION: Explanation = Explanation {
    catches: "A call that has ended the same way `notice_after` times, with nothing changed between. Times, \
        durations and ids are ignored when results are compared. A rerun after an edit, and a look at the \
        status between other work, pass.",
    why: "The next run will end the same way, and each one costs time and context.",
    instead: "Use the result that is there. If the call failed, read the error and change something before running \
        it again.",
};

/// A shorter result may only acknowledge an action, such as a key press.
const ANSWER_BYTES: usize = 80;

pub fn check(turn: &Turn, settings: &Settings) -> Result<Option<Loop>> {
    let runs = turn.runs()?;
    let Some((oldest, first)) = runs.last() else { return Ok(None) };
    let failed = first.is(Outcome::Failed);
    let is_loop = match runs.get(settings.notice_after - 1) {
        Some((place, _)) => failed || turn.stale_among(*place)? * 2 >= *place,
        // A failure may pass, but an answer that was just given twice running will not be another.
        None if runs.len() >= (settings.notice_after - 1).max(2) && *oldest < runs.len() => {
            !failed && first.event.kind != Kind::Shell && first.text()?.len() >= ANSWER_BYTES
        }
        None => false,
    };
    if !is_loop || first.is(Outcome::Refused) {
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
        what: format!("`{}` has {ended} {} times, with nothing changed between.", wording::name(turn.call), runs.len()),
        advice,
        since: first.event.number,
        is_long: runs.len() >= settings.stop_after && turn.stale_among(in_a_row)? == in_a_row,
    }))
}
