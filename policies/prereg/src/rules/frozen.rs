//! A change to what is registered.

use hookrein_sdk::{Call, Explanation, Finding, Level, Rule};

use super::REPORT;

pub const RULE: Rule =
    Rule::deny("frozen", "A change to a frozen path or a folder above it, or a new file in a frozen folder.")
        .flow(Some(Level::Deny))
        .strict(Some(Level::Deny));

pub const EXPLANATION: Explanation = Explanation {
    catches: "Changing, moving, deleting or relinking a frozen path or a folder above it, and adding a file to a \
        frozen folder, with any tool and from any folder or worktree. Reading, copying and running the files \
        pass.",
    why: "An agent that cannot meet a target is tempted to move it: to weaken the test, or to rewrite the plan \
        after seeing the result.",
    instead: "Make the work fit the frozen files. If that cannot be done, report the conflict: the person can \
        change them and run `hookrein prereg amend`.",
};

/// `what` completes "this call would".
pub fn finding(call: &Call, path: &str, lock: &str, what: &str) -> Finding {
    let shown = call.display_path(path);
    RULE.finding(path, format!("{shown} is frozen by the lock `{lock}`, and this call would {what}. {REPORT}"))
}
