//! What a result's words say about it, and how a message names a call.

use hookrein_sdk::{Call, Kind};

/// Bytes at the end of a result that tell whether it failed.
const ENDING_BYTES: usize = 1500;

/// A result of up to this many bytes is read whole as a report on a job.
const REPORT_BYTES: usize = 2000;

/// A longer one is a report only if it names a status within its first so many bytes.
const STATUS_BYTES: usize = 200;

/// A line with more words is prose, not a state.
const STATE_WORDS: usize = 12;

/// Bytes of a call's name in a message.
const NAME_BYTES: usize = 60;

const UNFINISHED: &str = "in_progress inprogress pending queued provisioning containercreating";
const BUSY: &str = "running waiting working building deploying starting processing progress creating initializing";
const FINISHED: &str = "passed finished completed done succeeded successfully";
const DROPPED: &str = "cancelled canceled interrupted sibling";
const FAILURE: &str = "error errors fail fails failed failing failure failures exception traceback fatal cannot unable \
                       invalid denied panicked";

const FAILURE_PHRASES: [&str; 6] = ["not found", "no such ", "could not ", "did not ", "does not ", "timed out"];

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// Whether one of the listed words is there, and not as in "0 failed" or "not running".
pub fn says(text: &str, listed: &str) -> bool {
    let is = |word: &str, list: &str| list.split(' ').any(|known| known.eq_ignore_ascii_case(word));
    let (befores, afters) = ([""].into_iter().chain(words(text)), words(text).skip(1).chain([""]));
    let mut places = words(text).zip(befores.zip(afters));
    places.any(|(word, (before, after))| {
        word.len() > 3
            && is(word, listed)
            && !is(before, "0 no not without")
            && !is(after, "0 null false tree directory copy")
    })
}

fn ending(text: &str) -> &str {
    text.get(text.ceil_char_boundary(text.len().saturating_sub(ENDING_BYTES))..).unwrap_or_default()
}

/// Some tools exit with an error while the job is unfinished, but a failing run says "running" too.
pub fn tells_of_a_running_job(result: &str, failed: bool) -> bool {
    let opening =
        result.get(..result.floor_char_boundary(STATUS_BYTES)).filter(|text| says(text, "status state phase"));
    let report = if result.len() <= REPORT_BYTES { result } else { opening.unwrap_or_default() };
    let states = |listed| {
        let mut lines = report.split(['\n', '"', '{']);
        lines.any(|line| words(line).count() <= STATE_WORDS && says(line, listed))
    };
    (states(UNFINISHED) || !failed && states(BUSY) && !says(report, FINISHED)) && !says(report, FAILURE)
}

/// A call that was only dropped with the rest of its batch was not refused for what it is.
pub fn tells_of_being_dropped(refusal: &str) -> bool {
    says(refusal.lines().next().unwrap_or_default(), DROPPED)
}

/// A pipe or a service often hides the exit status.
pub fn tells_of_failure(result: &str) -> bool {
    let ending = ending(result).to_ascii_lowercase();
    says(&ending, FAILURE) || FAILURE_PHRASES.iter().any(|phrase| ending.contains(phrase))
}

/// Enough to know the call by. Options and values are left out, as they may hold a secret.
pub fn name(call: &Call) -> String {
    let is_plain = |word: &&str| !word.starts_with('-') && !word.contains(['=', ':', '@', ' ', '\n', '`']);
    let mut name = match (call.kind, main_command(call), call.effects.iter().find_map(|effect| effect.path())) {
        (Kind::Shell, Some(command), _) => {
            let words = [command.program()].into_iter().chain(command.args().take_while(is_plain).take(2));
            words.collect::<Vec<_>>().join(" ")
        }
        (_, _, Some(path)) => [&call.tool, call.display_path(path)].join(" "),
        _ => call.tool.clone(),
    };
    name.truncate(name.floor_char_boundary(NAME_BYTES));
    name
}

/// The first command of a line that does more than prepare for the next.
pub fn main_command(call: &Call) -> Option<&hookrein_sdk::Command> {
    let sets_up =
        |program| matches!(program, "" | "cd" | "pushd" | "sleep" | "export" | "source" | "." | "set" | "echo");
    call.commands.iter().find(|command| !sets_up(command.program())).or(call.commands.last())
}
