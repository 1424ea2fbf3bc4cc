use hookrein_sdk::git::Branches;
use hookrein_sdk::{Explanation, Finding, Level, Rule};

use crate::context::Context;
use crate::listed;
use crate::refs::BranchChange;

pub const RULE: Rule =
    Rule::ask("shared-branch", "Force-pushing or deleting a branch that others build on.").strict(Some(Level::Deny));

pub const EXPLANATION: Explanation = Explanation {
    catches: "Force-pushing, with a lease or without, or deleting a shared branch. Those are each remote's default \
        branch, the usual names such as main, develop and release/*, and the setting `shared_branches`.",
    why: "It can remove other people's commits, and it breaks every clone that has the old ones.",
    instead: "Push a new commit, such as one made by `git revert`, or push to another branch.",
};

const USUAL_NAMES: &str = "main master trunk develop development dev staging stable prod production release release/* \
    release-* releases/*";

pub fn check(context: &Context, change: &BranchChange, branches: &Branches) -> Option<Finding> {
    let name = change.name;
    let is_shared = name == "*"
        || listed(USUAL_NAMES, name)
        || branches.defaults.iter().any(|default| default == name)
        || context.settings.shared_branches.iter().any(|glob| glob.matches(name));
    let advice = if change.deletes { " Leave it to the person." } else { " Push a new commit, or another branch." };
    is_shared.then(|| RULE.finding(change.target(), format!("{}, which others build on.{advice}", change.describe())))
}
