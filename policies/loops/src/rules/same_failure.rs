//! Small variations of one call that keep failing the same way.
//!
//! Errors often quote what they were given, so the words of a command are left out of its error before comparing. The
//! names of files are not: the same complaint about different files is a batch.

use hookrein_sdk::{Call, Explanation, Kind, Outcome, Result, Rule};

use super::Loop;
use crate::digest::{self, normalised_digest};
use crate::settings::Settings;
use crate::turn::{Step, Turn};
use crate::wording;

pub const RULE: Rule = Rule::context("same-failure", "Variations of one call that keep failing the same way.");

pub const EXPLANATION: Explanation = Explanation {
    catches: "`notice_after` variations of one command, edit, fetch or MCP call that all fail with the same error. \
        The same complaint about different files is a batch, and passes.",
    why: "If the error stays the same, its cause is not in the part that is being varied.",
    instead: "Find the cause from the error, or tell the person what is in the way.",
};

/// Words that a failure must have. A bare exit status is how a search says that it found nothing.
const MIN_FAILURE_WORDS: usize = 2;

/// Words of a command that are left out of its error.
const ECHOED_WORDS: usize = 32;

pub fn check(turn: &Turn, settings: &Settings) -> Result<Option<Loop>> {
    let (subject_now, verb_now) = subject(turn.call);
    let (mut tries, mut verbs, mut in_a_row) = (Vec::<&Step>::new(), Vec::new(), 0);
    for (place, step) in turn.since_progress()?.iter().enumerate().filter(|(_, step)| step.event.tool == turn.call.tool)
    {
        let (subject_then, verb) = subject(step.call()?);
        if subject_then != subject_now {
            continue;
        }
        if has_failed(step)? && tries.first().map_or(Ok(true), |latest| failed_alike(step, latest))? {
            in_a_row += usize::from(place == tries.len());
            tries.push(step);
            if !verbs.contains(&verb) {
                verbs.push(verb);
            }
        } else if verb == verb_now {
            break;
        }
    }
    let Some(first) = tries.last() else { return Ok(None) };
    // After `git push` has failed, `git status` is no further try. After three different verbs, a fourth is.
    let is_another_try = verbs.contains(&verb_now) || verbs.len() >= settings.notice_after;
    if tries.len() < settings.notice_after || !is_another_try || tries.iter().all(|step| step.has_same_input(first)) {
        return Ok(None);
    }
    let name = if turn.call.kind == Kind::Shell { subject_now.into() } else { wording::name(turn.call) };
    Ok(Some(Loop {
        rule: RULE,
        what: format!("{} variations of `{name}` have failed the same way.", tries.len()),
        advice: "The cause is not in what you are varying. Find it from the error, or tell the person.",
        since: first.event.number,
        // The next variation may be the right one. So a failure that only its wording shows is never stopped, nor are
        // edits, which come in batches that fail together before the agent has seen any of it.
        is_long: in_a_row >= settings.stop_after && !first.is(Outcome::Ok) && turn.call.kind != Kind::Edit,
    }))
}

/// What variations have in common: the file, the host, or the program without its version; and the program's verb.
fn subject(call: &Call) -> (&str, &str) {
    let target = call.effects.first().map(|effect| &effect.target);
    match (call.kind, wording::main_command(call)) {
        (Kind::Shell, Some(command)) => {
            let mut operands = command.operands();
            let module = if command.args().next() == Some("-m") { operands.next() } else { None };
            let program =
                module.unwrap_or(command.program()).trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
            (
                program,
                operands.next().filter(|word| word.bytes().all(|byte| byte.is_ascii_lowercase())).unwrap_or_default(),
            )
        }
        (Kind::Fetch, _) => (target.and_then(|target| target.host.as_deref()).unwrap_or_default(), ""),
        _ => (target.map_or("", |target| &target.resolved), ""),
    }
}

fn has_failed(step: &Step) -> Result<bool> {
    Ok(match step.event.outcome {
        Outcome::Ok => {
            matches!(step.event.kind, Kind::Shell | Kind::Mcp | Kind::Fetch) && wording::tells_of_failure(step.text()?)
        }
        Outcome::Failed => {
            let is_informative =
                |word: &&str| !wording::says(word, "exit exited code status") && word.parse::<u8>().is_err();
            digest::parts(step.text()?).filter(is_informative).nth(MIN_FAILURE_WORDS - 1).is_some()
        }
        _ => step.is(Outcome::Refused),
    })
}

fn failed_alike(one: &Step, other: &Step) -> Result<bool> {
    if one.event.kind == Kind::Edit {
        // What follows the first line is the passage that was not found.
        let opening =
            |step: &Step| step.text().map(|text| normalised_digest(text.lines().next().unwrap_or_default(), &[]));
        return Ok(opening(one)? == opening(other)?);
    }
    let echoed: Vec<_> = echoes(one.call()?).chain(echoes(other.call()?)).collect();
    Ok(one.has_same_outcome(other)?
        || !echoed.is_empty() && normalised_digest(one.text()?, &echoed) == normalised_digest(other.text()?, &echoed))
}

/// The words of a command that its error may quote, except the names of files.
fn echoes(call: &Call) -> impl Iterator<Item = &str> {
    let names_a_file = |word: &str| {
        let extension = word.rsplit_once('.').map_or("", |(_, end)| end);
        let looks_like_one = word.contains('/') || extension.starts_with(|c: char| c.is_ascii_alphabetic());
        looks_like_one && !word.contains("://")
            || call.effects.iter().any(|effect| effect.path().is_some() && effect.target.written == word)
    };
    let words = wording::main_command(call).into_iter().flat_map(|command| &command.argv);
    words.filter(move |word| !names_a_file(word)).flat_map(|word| digest::parts(word)).take(ECHOED_WORDS)
}
