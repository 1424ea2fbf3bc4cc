//! A change to what a log already holds.

use std::cell::LazyCell;

use hookrein_sdk::details::{Change, Content};
use hookrein_sdk::{Action, Call, Effect, Explanation, Finding, Level, Rule};

use super::REPORT;

pub const RULE: Rule = Rule::deny("append-only", "A change to an append-only file other than at its end.")
    .flow(Some(Level::Deny))
    .strict(Some(Level::Deny));

pub const EXPLANATION: Explanation = Explanation {
    catches: "Rewriting, shortening, moving or deleting a file that was frozen with `--append-only`. Adding to its \
        end passes, and so does a new file in an append-only folder.",
    why: "A log is evidence only if its earlier entries cannot be changed after the fact.",
    instead: "Add to the end, as with `>>`. Correct an old entry by writing a new one.",
};

/// `what` completes "this call would".
pub fn finding(call: &Call, path: &str, lock: &str, what: &str) -> Finding {
    let message = format!(
        "{} is append-only in the lock `{lock}`, and this call would {what}. Add to its end instead, as with `>>`; \
         correct an old entry with a new one. {REPORT}",
        call.display_path(path)
    );
    RULE.finding(path, message)
}

pub fn only_adds(call: &Call, effect: &Effect, changes: &LazyCell<Vec<Change>>) -> bool {
    let path = &effect.target.resolved;
    let grows = |change: &Change| match (&change.before, &change.after) {
        (Content::Text(before), Content::Text(after)) => after.starts_with(before.as_str()),
        _ => false,
    };
    // The after-state does not show what else a shell line does to the file.
    let is_alone = || call.path_changes().filter(|other| other.target.resolved == *path).count() == 1;
    match effect.action {
        Action::Create => effect.certain,
        Action::Modify if effect.is_append() => true,
        Action::Modify => {
            !effect.tree && is_alone() && changes.iter().find(|change| change.path == *path).is_some_and(grows)
        }
        _ => false,
    }
}
