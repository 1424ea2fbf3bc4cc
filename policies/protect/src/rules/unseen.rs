use hookrein_sdk::{Call, Cause, Explanation, Finding, Level, Rule};

pub const RULE: Rule = Rule::ask("unseen", "A command past a limit of the analysis.").strict(Some(Level::Deny));

pub const EXPLANATION: Explanation = Explanation {
    catches: "A shell line that is too long or too deeply nested to be read whole. A line that the agent wrote gets \
        deny, and a script on the disk gets ask.",
    why: "The part that hookrein cannot read could change the guard.",
    instead: "Split the line into smaller commands.",
};

pub fn check(call: &Call) -> Option<Finding> {
    let unread = || call.effects.iter().filter(|effect| effect.cause() == Some(Cause::Limit));
    // Otherwise padding would turn any deny into an ask.
    let level = unread().map(|effect| if effect.script_file().is_some() { Level::Ask } else { Level::Deny }).max()?;
    Some(
        RULE.finding(
            "limit",
            "Part of this was not read, so it could change the guard. Split it into smaller commands.",
        )
        .at(level),
    )
}
