//! Proposing again what was just refused, with nothing done about the reason.

use hookrein_sdk::{Explanation, Kind, Outcome, Result, Rule};

use super::Loop;
use crate::settings::Settings;
use crate::turn::Turn;
use crate::wording;

pub const RULE: Rule = Rule::context("retry-refused", "A call that was just refused, proposed again unchanged.");

pub const EXPLANATION: Explanation = Explanation {
    catches: "A call that a hook, the client or the person has just refused, proposed again with nothing but \
        reading in between.",
    why: "Nothing has changed, so it will be refused again, and the person may be asked the same question \
        again.",
    instead: "Do what the refusal said, or ask the person. Do not reach the same end by another route.",
};

pub fn check(turn: &Turn, settings: &Settings) -> Result<Option<Loop>> {
    let mut refusals = Vec::new();
    for step in &turn.steps {
        // A refusal may ask for something first, such as a run of the tests.
        let only_looks = matches!(step.event.kind, Kind::Read | Kind::Search) && !turn.is_proposed(step);
        if !step.is(Outcome::Refused) && !only_looks {
            break;
        }
        if turn.is_proposed(step) {
            refusals.push(step.event.number);
        }
    }
    let times = if refusals.len() == 1 { String::new() } else { format!(" {} times", refusals.len()) };
    Ok(refusals.last().map(|first| Loop {
        rule: RULE,
        what: format!("`{}` was just refused{times}, and nothing has changed.", wording::name(turn.call)),
        advice: "Do what the refusal said, or ask the person. Do not reach the same end by another route.",
        since: *first,
        is_long: refusals.len() >= settings.stop_after.div_ceil(2),
    }))
}
