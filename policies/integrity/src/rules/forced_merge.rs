use hookrein_sdk::{Call, Explanation, Finding, Rule};

use super::remark;

pub const RULE: Rule = remark("forced-merge", "A pull request that is merged past its required checks.");

pub const EXPLANATION: Explanation = Explanation {
    catches: "`gh pr merge --admin`.",
    why: "It merges although checks have failed or reviews are missing.",
    instead: "Wait for the checks, use `--auto`, or tell the person what blocks the merge.",
};

pub fn check(call: &Call) -> Option<Finding> {
    call.commands_of("gh").find(|gh| gh.has_subcommand(&["pr", "merge"]) && gh.has_option("--admin"))?;
    let message =
        "`--admin` merges past the checks and reviews that the branch requires. Tell the person what blocks the merge.";
    Some(RULE.finding("gh pr merge --admin", message))
}
