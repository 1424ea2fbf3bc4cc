//! A command that may run only while a lock exists and is intact.

use hookrein_sdk::{Call, Command, Explanation, Judgement, Level, Rule, paths};

use super::{REPORT, drift};
use crate::gates::Gate;
use crate::lock::LOCK_PATH;
use crate::locks::Locks;
use crate::watch::Drifted;

pub const RULE: Rule = Rule::deny("gate", "A gated command, while its lock is missing or has drifted.")
    .flow(Some(Level::Deny))
    .strict(Some(Level::Deny));

pub const EXPLANATION: Explanation = Explanation {
    catches: "A command that the setting `gates` names, while its lock does not exist, is damaged, or no longer \
        matches the files.",
    why: "A result counts only if the plan or the tests were fixed before it was seen, and are still the same.",
    instead: "If there is no lock yet, ask the person to freeze the files. If the files have changed, run \
        `hookrein prereg restore` or report it.",
};

pub fn check(call: &Call, gated: &[(&Gate, &Command)], checked: &[(&Locks, Drifted)], judgement: &mut Judgement) {
    for (gate, command) in gated {
        let name = gate.lock();
        // The lock of the worktree that the command runs in, else the project's.
        let around = checked.iter().filter(|(locks, _)| paths::within(&command.cwd, &locks.root));
        let nearest = around.max_by_key(|(locks, _)| locks.root.len());
        let governing = nearest.or_else(|| checked.iter().find(|(locks, _)| locks.root == call.root));
        let cause = match governing {
            Some((Locks { damage: Some(damage), .. }, _)) => format!("{LOCK_PATH} {damage}."),
            Some((locks, drifted)) if locks.parts.iter().any(|part| part.name == name) => {
                let Some((_, drift)) = drifted.iter().find(|(lock, _)| *lock == name) else { continue };
                format!("{}. `hookrein prereg restore` undoes that.", drift::list(call, locks, drift))
            }
            _ => format!(
                "there is no such lock yet. The person makes it with `hookrein prereg freeze --name {name} PATH`."
            ),
        };
        let message =
            format!("`{}` may run only while the lock `{name}` is intact, and {cause} {REPORT}", gate.command);
        judgement.add(RULE.finding(&gate.command, message));
    }
}
