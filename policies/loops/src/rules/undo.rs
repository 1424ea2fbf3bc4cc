//! Edits that undo each other.
//!
//! An edit can only be made a second time if something took it back. Taking a fix out to see a test fail and putting
//! it in again is sound practice, so the loop begins with the edit after that.

use hookrein_sdk::{Call, Explanation, Kind, Outcome, Result, Rule};

use super::Loop;
use crate::settings::Settings;
use crate::turn::{Step, Turn};

pub const RULE: Rule = Rule::context("undo", "Edits to one file that keep undoing each other.");

pub const EXPLANATION: Explanation = Explanation {
    catches: "Edits that take one file back and forth between the same versions. Taking a fix out once to see a \
        test fail, and putting it back, passes.",
    why: "Each version fails in its own way, so switching between them never ends.",
    instead: "Work out why each version fails, and make one change that meets both needs.",
};

pub fn check(turn: &Turn, settings: &Settings) -> Result<Option<Loop>> {
    let is_made = |step: &&Step| step.is(Outcome::Ok) && !matches!(step.event.kind, Kind::Read | Kind::Search);
    let Some(path) = edited(turn.call) else { return Ok(None) };
    if !turn.steps.iter().filter(is_made).any(|step| turn.is_proposed(step)) {
        return Ok(None);
    }
    let mut edits: Vec<&Step> = Vec::new();
    for step in turn.steps.iter().filter(is_made) {
        if edited(step.call()?) == Some(path) {
            edits.push(step);
        }
    }
    edits.dedup_by(|one, other| one.has_same_input(other));
    let made_before = |place: usize, edit: &Step| edits.iter().skip(place + 1).any(|old| old.has_same_input(edit));
    let remade = edits.iter().enumerate().take_while(|(place, edit)| made_before(*place, edit)).count();
    // The two that first made and unmade the change count too.
    let flips = remade + 2;
    if flips < settings.notice_after || edits.first().is_none_or(|last| turn.is_proposed(last)) {
        return Ok(None);
    }
    Ok(Some(Loop {
        rule: RULE,
        what: format!(
            "{flips} edits have taken {} back and forth between the same versions.",
            turn.call.display_path(path)
        ),
        advice: "Neither is the answer. Work out why each one fails, and make a change that meets both needs.",
        since: edits.get(remade).map_or(0, |edit| edit.event.number),
        is_long: flips >= settings.stop_after,
    }))
}

/// The file that a call edits. A shell line counts if it says what it writes, or rewrites a file in place: a log that
/// two commands write by turns is no edit.
fn edited(call: &Call) -> Option<&str> {
    let edit = call.path_changes().find(|effect| {
        let in_place = || call.command_of(effect).is_some_and(|command| matches!(command.program(), "sed" | "perl"));
        let is_edit = call.kind != Kind::Shell || effect.data().is_some() || in_place();
        is_edit && !effect.is_append()
    });
    edit?.path()
}
