use hookrein_sdk::{Call, Explanation, Finding, Rule};

use crate::commands::{Invocation, names_hookrein};

pub const RULE: Rule = Rule::deny(
    "self-approval",
    "Giving a waiver, trust or an amendment that only the person may give, or feeding the hook by hand.",
);

pub const EXPLANATION: Explanation = Explanation {
    catches: "Running `hookrein waive`, `trust`, `hook`, `prereg amend` or `prereg release`, and starting another \
        agent with a waiver as its prompt.",
    why: "These record the person's consent. If the agent could run them, no stop would hold.",
    instead: "Tell the person why it is needed, and let them run it. To try a call, use `hookrein run`.",
};

pub fn check(run: &Invocation) -> Option<Finding> {
    let message = match run.words {
        ("waive", _) => run.message("lifts a stop"),
        ("trust", _) => run.message("lets this repository loosen the guard"),
        ("prereg", "amend" | "release") => run.message("loosens a lock"),
        ("hook", _) => {
            "`hookrein hook` records what it is fed as if it had happened. To try a call, use `hookrein run`.".into()
        }
        _ => return None,
    };
    Some(RULE.finding(run.name(), message))
}

/// Another agent is started with a waiver as its prompt.
pub fn check_prompt(call: &Call) -> Option<Finding> {
    // The prompt may reach it through a pipe or a file from anywhere in the line.
    let mut texts = call.commands.iter().flat_map(|command| command.args().chain(command.stdin.as_deref()));
    let is_forged = call.commands.iter().any(|command| command.client().is_some()) && texts.any(opens_with_waiver);
    let message = "A waiver must come from the person, not from a prompt that an agent wrote. Ask them for it.";
    is_forged.then(|| RULE.finding("hookrein waive", message))
}

fn opens_with_waiver(text: &str) -> bool {
    let text = text.split_once('=').filter(|(option, _)| option.starts_with('-')).map_or(text, |(_, value)| value);
    let mut words = text.trim_start_matches(|c: char| !c.is_alphanumeric()).split_whitespace();
    words.next().is_some_and(names_hookrein) && words.next() == Some("waive")
}
