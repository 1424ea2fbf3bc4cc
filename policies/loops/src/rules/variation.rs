//! Small variations of one call that keep failing the same way.
//!
//! Errors often quote what they were given, so the words of a command are left out of its error before comparing. The
//! names of files are not: the same complaint about different files is a batch.

use hookrein_sdk::{Call, Kind, Outcome, Result, Rule};

use super::Loop;
use crate::gist::{self, gist};
use crate::settings::Settings;
use crate::trail::{Step, Trail};
use crate::wording;

pub const RULE: Rule = Rule::context("same-failure", "Variations of one call that keep failing the same way.");

/// Words that a failure must have. A bare exit status is how a search says that it found nothing.
const TELLING_WORDS: usize = 2;

/// Words of a command that are left out of its error.
const ECHOED_WORDS: usize = 32;

pub fn check(trail: &Trail, settings: &Settings) -> Result<Option<Loop>> {
    let (mut tries, mut failure, mut in_a_row) = (Vec::<&Step>::new(), None, 0);
    for (place, step) in trail.since_progress()?.iter().enumerate() {
        if step.event.tool != trail.call.tool || subject(step.call()?) != subject(trail.call) {
            continue;
        }
        let this = failure_of(step)?;
        if this.is_none() || failure.is_some_and(|failure| this != Some(failure)) {
            break;
        }
        in_a_row += usize::from(place == tries.len());
        failure = this;
        tries.push(step);
    }
    let Some(first) = tries.last() else { return Ok(None) };
    if tries.len() < settings.notice_after || tries.iter().all(|step| trail.is_proposed(step)) {
        return Ok(None);
    }
    Ok(Some(Loop {
        rule: RULE,
        what: format!("{} variations of `{}` have failed the same way.", tries.len(), subject_name(trail.call)),
        advice: "The cause is not in what you are varying. Find it from the error, or tell the person.",
        since: first.event.number,
        // The next variation may be the right one, so only a failure that the client reports is ever stopped.
        is_long: in_a_row >= settings.stop_after && !first.is(Outcome::Ok),
    }))
}

/// What variations have in common: the program, or the file or host.
fn subject(call: &Call) -> &str {
    let target = call.effects.first().map(|effect| &effect.target);
    match call.kind {
        Kind::Shell => wording::main_command(call).map_or("", |command| command.program()),
        Kind::Fetch => target.and_then(|target| target.host.as_deref()).unwrap_or_default(),
        _ => target.map_or("", |target| &target.resolved),
    }
}

fn subject_name(call: &Call) -> String {
    if call.kind == Kind::Shell { subject(call).into() } else { wording::name(call) }
}

/// A digest of how a step failed, if it did.
fn failure_of(step: &Step) -> Result<Option<u64>> {
    let text = step.text()?;
    let failed = match step.event.outcome {
        Outcome::Ok => {
            matches!(step.event.kind, Kind::Shell | Kind::Mcp | Kind::Fetch) && wording::tells_of_failure(text)
        }
        Outcome::Failed => {
            let is_telling =
                |word: &&str| !wording::says(word, "exit exited code status") && word.parse::<u8>().is_err();
            gist::parts(text).filter(is_telling).nth(TELLING_WORDS - 1).is_some()
        }
        _ => step.is(Outcome::Refused),
    };
    if !failed {
        return Ok(None);
    }
    let args = wording::main_command(step.call()?).into_iter().flat_map(|command| command.args());
    let echoed: Vec<_> = args.filter(|arg| !names_a_file(arg)).flat_map(gist::parts).take(ECHOED_WORDS).collect();
    Ok(Some(gist(text, &echoed)))
}

fn names_a_file(word: &str) -> bool {
    let has_extension =
        word.rsplit_once('.').is_some_and(|(_, end)| end.starts_with(|c: char| c.is_ascii_alphabetic()));
    !word.contains("://") && (word.contains('/') || has_extension)
}
