//! The agent lifts or changes a lock.

use hookrein_sdk::{Action, Call, Effect, Explanation, Judgement, Level, Rule};

use super::REPORT;
use crate::commands;
use crate::lock::{LOCK_PATH, parent};
use crate::locks::Locks;

pub const RULE: Rule =
    Rule::deny("unlock", "The agent runs `hookrein prereg amend` or `release`, or edits the lock file.")
        .flow(Some(Level::Ask))
        .strict(Some(Level::Deny));

pub const EXPLANATION: Explanation = Explanation {
    catches: "The agent runs `hookrein prereg amend` or `release`, or changes, moves or deletes the lock file. A \
        direct change to the file only asks, except in the `strict` profile. `status`, `check`, `diff` and \
        `restore` pass.",
    why: "A lock that the agent can lift holds nothing. What is registered is the person's decision.",
    instead: "Tell the person what should change and why. They run the command in their own terminal.",
};

pub fn check_commands(call: &Call, judgement: &mut Judgement) {
    for (verb, command) in commands::verbs(call).filter(|(verb, _)| matches!(*verb, "amend" | "release")) {
        judgement.add(RULE.finding(command.argv.join(" "), format!("Only the person may {verb} a lock. {REPORT}")));
    }
}

pub fn check_lock_file(call: &Call, locks: &Locks, judgement: &mut Judgement) {
    let file = locks.absolute(LOCK_PATH);
    let changes_it = |effect: &Effect| {
        let path = effect.target.resolved.as_str();
        let takes_folder = path == parent(&file) && matches!(effect.action, Action::Delete | Action::Move);
        effect.certain && (path == file || takes_folder)
    };
    if call.path_changes().any(changes_it) {
        let message =
            format!("{} holds the locks, and only `hookrein prereg` changes it. {REPORT}", call.display_path(&file));
        judgement.add(RULE.finding(&file, message).at(Level::Ask));
    }
}
