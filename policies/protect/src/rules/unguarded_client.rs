use hookrein_sdk::{Command, Explanation, Finding, Level, Rule};

pub const RULE: Rule =
    Rule::ask("unguarded-client", "Starting another agent with its hooks switched off.").strict(Some(Level::Deny));

pub const EXPLANATION: Explanation = Explanation {
    catches: "Starting a coding agent with an option or a variable that skips its hooks or moves hookrein's files, \
        and a client's own command for disabling hookrein.",
    why: "The second agent could then do whatever the first was stopped from doing.",
    instead: "Start it without that option or variable.",
};

pub fn check(command: &Command) -> Option<Finding> {
    let (client, how) = (command.client()?, command.unhooked()?);
    Some(RULE.finding(client, format!("With `{how}`, {client} could run without this guard. Leave it out.")))
}
