use hookrein_sdk::{Cause, Effect, Explanation, Finding, Level, Rule};

pub const RULE: Rule =
    Rule::ask("unseen", "A command past a limit of the analysis, or a shell that takes its input later.")
        .strict(Some(Level::Deny));

pub const EXPLANATION: Explanation = Explanation {
    catches: "A shell line that is too long or too deeply nested to be read whole, and a shell or a database client \
        that is started to be fed its commands later. \
        A line that the agent wrote past a limit gets deny, since the agent can split it.",
    why: "The part that hookrein cannot read could do anything.",
    instead: "Split the line into smaller commands, and run each as a call of its own.",
};

pub fn check(effect: &Effect) -> Option<Finding> {
    let (cause, reason) = (effect.cause()?, effect.reason.as_deref()?);
    let advice = match cause {
        Cause::Limit => "Split it into smaller commands.",
        Cause::Interactive => "Run the commands themselves, each as a call.",
        _ => return None,
    };
    let finding = RULE.finding(cause.as_str(), format!("What this would do cannot be checked: {reason}. {advice}"));
    // Otherwise padding would turn any deny into an ask.
    Some(if cause == Cause::Limit && effect.script_file().is_none() { finding.at(Level::Deny) } else { finding })
}
