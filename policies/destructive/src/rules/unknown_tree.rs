use hookrein_sdk::{Effect, Explanation, Finding, Level, Rule};

pub const RULE: Rule = Rule::off("unknown-tree", "Deleting a folder whose place is only known when the command runs.")
    .strict(Some(Level::Ask));

pub const EXPLANATION: Explanation = Explanation {
    catches: "`rm -rf \"$DIR\"`, where the path starts with a variable or a substitution whose value is not known. \
        Scripts do this all the time, so the rule is off outside the strict profile.",
    why: "hookrein cannot tell what would be lost.",
    instead: "Spell out the path, or set the variable in the same line.",
};

/// For a deletion whose path starts with something unknown.
pub fn check(effect: &Effect) -> Option<Finding> {
    let written = &effect.target.written;
    effect
        .tree
        .then(|| RULE.finding(written, format!("This deletes {written}, which could be anywhere. Spell out the path.")))
}
