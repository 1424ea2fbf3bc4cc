//! Edits that undo each other.
//!
//! An edit can only be made a second time if something took it back. Taking a fix out to see a test fail and putting
//! it in again is sound practice, so the loop begins with the edit after that.

use hookrein_sdk::{Call, Kind, Outcome, Result, Rule};

use super::Loop;
use crate::settings::Settings;
use crate::trail::{Step, Trail};

pub const RULE: Rule = Rule::context("undo", "Edits to one file that keep undoing each other.");

pub fn check(trail: &Trail, settings: &Settings) -> Result<Option<Loop>> {
    let is_made = |step: &&Step| step.is(Outcome::Ok) && !matches!(step.event.kind, Kind::Read | Kind::Search);
    let Some(path) = edited(trail.call) else { return Ok(None) };
    if !trail.steps.iter().filter(is_made).any(|step| trail.is_proposed(step)) {
        return Ok(None);
    }
    let mut edits: Vec<&Step> = Vec::new();
    for step in trail.steps.iter().filter(is_made) {
        if edited(step.call()?) == Some(path) {
            edits.push(step);
        }
    }
    edits.dedup_by(|one, other| one.asks_as(other));
    let made_before = |place: usize, edit: &Step| edits.iter().skip(place + 1).any(|old| old.asks_as(edit));
    let remade = edits.iter().enumerate().take_while(|(place, edit)| made_before(*place, edit)).count();
    // The two that first made and unmade the change count too.
    let flips = remade + 2;
    if flips < settings.notice_after || edits.first().is_none_or(|last| trail.is_proposed(last)) {
        return Ok(None);
    }
    Ok(Some(Loop {
        rule: RULE,
        what: format!(
            "{flips} edits have taken {} back and forth between the same versions.",
            trail.call.display_path(path)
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
        let is_edit = call.kind != Kind::Shell || effect.attributes.get("data").is_some() || in_place();
        is_edit && !effect.attributes.flag("append")
    });
    edit?.path()
}
