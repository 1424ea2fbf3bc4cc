use hookrein_sdk::{Explanation, Finding, Level, Rule};

use crate::refs::BranchChange;

pub const RULE: Rule =
    Rule::off("other-branch", "Force-pushing or deleting any other branch or tag.").strict(Some(Level::Ask));

pub const EXPLANATION: Explanation = Explanation {
    catches: "Force-pushing or deleting a tag, or a branch that is not shared. This is everyday work, so the rule \
        is off outside the strict profile.",
    why: "Commits that only this branch holds may be lost.",
    instead: "Use `git branch -d`, which deletes only a merged branch, or push under a new name.",
};

pub fn finding(change: &BranchChange) -> Finding {
    RULE.finding(
        change.target(),
        format!("{}, and may lose commits. Keep the old ones under another name first.", change.describe()),
    )
}
