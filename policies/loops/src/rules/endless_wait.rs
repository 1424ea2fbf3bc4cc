//! Checking on a job whose state never changes.
//!
//! Waiting is no loop, so a check on a running job is judged by this rule alone, and its thresholds are far higher.

use hookrein_sdk::{Call, Explanation, Kind, Outcome, Result, Rule};

use super::Loop;
use crate::settings::Settings;
use crate::turn::{Step, Turn};
use crate::wording;

pub const RULE: Rule = Rule::context("endless-wait", "Checking again and again on a job whose state does not change.");

pub const EXPLANATION: Explanation = Explanation {
    catches: "`notice_after_polls` checks on a running job that all show the same state. The number is doubled \
        where the client itself says that the job is running.",
    why: "The job may have hung or died, and every check costs a model call.",
    instead: "Find out whether the job is alive, wait longer within one call, or tell the person that it is stuck.",
};

/// Calls that one round of waiting may take.
const CALLS_PER_CHECK: usize = 3;

/// An agent that leaves this long between looks at the same thing is waiting for it, in milliseconds.
const WAITING_GAP_MS: u64 = 45_000;

/// A longer file is not a job's state, whatever words it holds.
const STATUS_FILE_BYTES: usize = 200;

pub fn is_waiting(turn: &Turn) -> Result<bool> {
    let Some((place, last)) = turn.steps.iter().enumerate().find(|(_, step)| turn.is_proposed(step)) else {
        return Ok(false);
    };
    if matches!(last.event.kind, Kind::Edit | Kind::Write) || last.is(Outcome::Refused) {
        return Ok(false);
    }
    if last.is(Outcome::Pending) || pauses(turn.call) {
        return Ok(true);
    }
    // The pause may be a call of its own, or the other check of the round may show that the job is running.
    let round = turn.before(place).iter().position(|step| turn.is_proposed(step)).map_or(0, |gap| gap + 1);
    for (place, step) in turn.steps.iter().enumerate().take(place + round).take(2 * CALLS_PER_CHECK) {
        if step.is(Outcome::Pending) || pauses(step.call()?) || turn.is_stale(place)? && reports_a_job(step)? {
            return Ok(true);
        }
    }
    let is_spaced_out =
        last.is(Outcome::Ok) && turn.call.time.saturating_sub(last.event.time) >= WAITING_GAP_MS * (place as u64 + 1);
    Ok(is_spaced_out || reports_a_job(last)?)
}

fn reports_a_job(step: &Step) -> Result<bool> {
    let may_report = !matches!(step.event.kind, Kind::Read | Kind::Search) || step.text()?.len() <= STATUS_FILE_BYTES;
    Ok(may_report && wording::tells_of_a_running_job(step.text()?, step.is(Outcome::Failed)))
}

fn pauses(call: &Call) -> bool {
    let is_pause = |word: &str| ["sleep", "wait", "watch", "poll"].iter().any(|verb| verb.eq_ignore_ascii_case(word));
    let in_line = call.commands.iter().any(|command| {
        let mut words = [command.program()].into_iter().chain(command.args().take(4));
        words.any(|word| is_pause(word.trim_start_matches('-')))
    });
    in_line || call.tool.rsplit("__").next().is_some_and(|tool| tool.split(['_', '-']).any(is_pause))
}

pub fn check(turn: &mut Turn, settings: &Settings) -> Result<Option<Loop>> {
    // Where the client itself says that the job runs, there is no doubt that there is something to wait for.
    let is_running =
        turn.steps.iter().find(|step| turn.is_proposed(step)).is_some_and(|last| last.is(Outcome::Pending));
    let factor = if is_running { 2 } else { 1 };
    let (notice_after, stop_after) = (settings.notice_after_polls * factor, settings.stop_after_polls * factor);
    if turn.runs()?.len() * CALLS_PER_CHECK >= turn.steps.len() {
        turn.reach(stop_after * CALLS_PER_CHECK)?;
    }
    let runs = turn.runs()?;
    let Some((_, first)) = runs.last().filter(|_| runs.len() >= notice_after) else { return Ok(None) };
    // A pause always ends the same way. It is a loop only if the checks between the pauses show nothing new.
    if turn.stale_among(notice_after - 1)? < notice_after - 1 {
        return Ok(None);
    }
    Ok(Some(Loop {
        rule: RULE,
        what: format!("`{}` has shown no change in {} checks.", wording::name(turn.call), runs.len()),
        advice: "Find out whether the job is alive, wait longer in one call, or tell the person that it is stuck.",
        since: first.event.number,
        is_long: runs.len() >= stop_after,
    }))
}
