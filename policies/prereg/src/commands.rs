//! `unlock` and `freeze`: what is registered is the person's decision.

use hookrein_sdk::{Action, Call, Command, Judgement, Level, Rule};

use crate::REPORT;

pub const UNLOCK: Rule =
    Rule::deny("unlock", "The agent runs `hookrein prereg amend` or `release`, or edits the lock file.")
        .flow(Some(Level::Ask))
        .strict(Some(Level::Deny));

pub const FREEZE: Rule =
    Rule::ask("freeze", "The agent runs `hookrein prereg freeze`.").flow(Some(Level::Ask)).strict(Some(Level::Deny));

pub fn judge(call: &Call, judgement: &mut Judgement) {
    for (verb, command) in verbs(call) {
        let line = command.argv.join(" ");
        match verb {
            "amend" | "release" => {
                judgement.add(UNLOCK.finding(line, format!("Only the person may {verb} a lock. {REPORT}")));
            }
            "freeze" => judgement.add(FREEZE.finding(
                line,
                "Freezing registers these files as they are now, and only the person can undo it. They should have \
                 read the files first.",
            )),
            _ => {}
        }
    }
}

/// Whether the call is about to show or undo any drift, so that a notice would only be in its way.
pub fn attends_to_drift(call: &Call) -> bool {
    call.commands.len() == 1 && verbs(call).any(|(verb, _)| matches!(verb, "restore" | "diff"))
}

/// The word after `prereg` in each command that may be hookrein, under whatever name.
fn verbs(call: &Call) -> impl Iterator<Item = (&str, &Command)> {
    (0..).zip(&call.commands).filter_map(|(index, command)| {
        let mut operands = command.operands();
        let is_unknown = || call.effects_of(Action::Opaque).any(|effect| effect.command == Some(index));
        let is_prereg = match command.program() {
            "hookrein" | "hookrein.exe" | "cargo" => operands.any(|word| word == "prereg"),
            _ => operands.next() == Some("prereg") && is_unknown(),
        };
        let helps = command
            .args()
            .take_while(|word| *word != "--" || command.program() == "cargo")
            .any(|word| matches!(word, "--help" | "-h"));
        Some((operands.next().filter(|_| is_prereg && !helps)?, command))
    })
}
