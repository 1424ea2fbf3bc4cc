//! The agent makes a lock.

use hookrein_sdk::{Call, Explanation, Judgement, Level, Rule};

use crate::commands;

pub const RULE: Rule =
    Rule::ask("freeze", "The agent runs `hookrein prereg freeze`.").flow(Some(Level::Ask)).strict(Some(Level::Deny));

pub const EXPLANATION: Explanation = Explanation {
    catches: "The agent runs `hookrein prereg freeze`.",
    why: "Freezing registers the files as they are, opens any gate that waits for them, and can be undone only \
        by the person.",
    instead: "Ask the person to read the files, and then to approve the call or run it themselves.",
};

pub fn check(call: &Call, judgement: &mut Judgement) {
    let message = "Freezing registers these files as they are now, and only the person can undo it. They should have \
                   read the files first.";
    for (_, command) in commands::verbs(call).filter(|(verb, _)| *verb == "freeze") {
        judgement.add(RULE.finding(command.argv.join(" "), message));
    }
}
