//! The `hookrein prereg` commands in a call.

use hookrein_sdk::{Action, Call, Command};

/// Whether the call is about to show or undo any drift, so that a remark would only be in its way.
pub fn attends_to_drift(call: &Call) -> bool {
    call.commands.len() == 1 && verbs(call).any(|(verb, _)| matches!(verb, "restore" | "diff"))
}

/// The word after `prereg` in each command that may be hookrein, under whatever name.
pub fn verbs(call: &Call) -> impl Iterator<Item = (&str, &Command)> {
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
