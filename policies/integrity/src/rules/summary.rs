use hookrein_sdk::history::Filter;
use hookrein_sdk::{Call, Explanation, Finding, Kind, Outcome, Result, Rule, git};

use super::{bypassed_hook, forced_merge, narrowed_suite, skipped_test, weakened_assertion};

pub const RULE: Rule = Rule::context("summary", "At the end of a turn, the list of what was weakened in it.");

pub const EXPLANATION: Explanation = Explanation {
    catches: "The end of a turn in which a call that drew one of the other rules has run. A file that is back as it was \
        committed is left out.",
    why: "A remark reaches only the agent, whose report may say no more than that the checks pass.",
    instead: "Look at the listed files before you rely on the checks. At the level `deny`, the agent is first sent back once.",
};

/// Each rule, and the words for what it found.
const LISTED: &[(Rule, &str)] = &[
    (weakened_assertion::RULE, "assertions weakened in"),
    (skipped_test::RULE, "tests skipped or deleted in"),
    (narrowed_suite::RULE, "checks narrowed in"),
    (bypassed_hook::RULE, "git hooks bypassed by"),
    (forced_merge::RULE, "required checks passed over by"),
];

/// Calls that are read, and items that are named.
const CALL_LIMIT: u32 = 200;
const NAMED: usize = 8;

pub fn check(call: &Call) -> Result<Option<Finding>> {
    let since = last_notice()?;
    let flagged =
        LISTED.iter().fold(Filter::new().after(since).oldest_first(), |filter, (rule, _)| filter.rule(&rule.id));
    let mut items = Vec::new();
    for event in flagged.events(CALL_LIMIT)? {
        // A shell line that failed may have done part of its work; an edit that failed did nothing.
        if event.outcome != Outcome::Ok && !(event.outcome == Outcome::Failed && event.kind == Kind::Shell) {
            continue;
        }
        for finding in event.findings()? {
            let Some((_, words)) = LISTED.iter().find(|(rule, _)| rule.id == finding.rule) else { continue };
            let item = format!("{words} `{}`", call.display_path(&finding.target));
            if !items.contains(&item) && !is_restored(&finding.target, event.time) {
                items.push(item);
            }
        }
    }
    let more = items
        .len()
        .checked_sub(NAMED)
        .filter(|more| *more > 0)
        .map(|more| format!("; and {more} more"))
        .unwrap_or_default();
    items.truncate(NAMED);
    Ok((!items.is_empty())
        .then(|| RULE.finding(&call.root, format!("Weakened in this turn: {}{more}.", items.join("; ")))))
}

/// The last event of the last turn at whose end the person was shown the list.
fn last_notice() -> Result<u32> {
    for event in Filter::new().rule(&RULE.id).events(CALL_LIMIT)? {
        if event
            .findings()?
            .iter()
            .any(|finding| finding.rule == RULE.id && finding.level == hookrein_sdk::Level::Context)
        {
            return Ok(event.number);
        }
    }
    Ok(0)
}

/// Whether the file is as a commit from before the call has it.
fn is_restored(path: &str, called: u64) -> bool {
    // A commit's time is in whole seconds.
    let is_older = git::head(path).is_ok_and(|head| head.is_some_and(|head| head.time + 1000 <= called));
    is_older && git::status_of(path).is_ok_and(|status| status.is_some_and(|status| status.clean && !status.dirty))
}
