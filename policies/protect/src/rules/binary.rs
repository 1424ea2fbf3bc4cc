use hookrein_sdk::paths::{self, within};
use hookrein_sdk::{Action, Call, Command, Effect, Explanation, Finding, Level, Role, Rule};

use crate::commands::names_hookrein;
use crate::files;

pub const RULE: Rule =
    Rule::ask("binary", "Changing, removing, shadowing or killing the hookrein program.").strict(Some(Level::Deny));

pub const EXPLANATION: Explanation = Explanation {
    catches: "Changing or deleting the hookrein program, reinstalling or removing it with a package manager, \
        putting another `hookrein` into a bin folder, and killing it by name.",
    why: "A client goes on with the call when its hook is missing or dies.",
    instead: "Let the person upgrade or remove hookrein.",
};

pub const PROGRAM: &str = "the program that guards this session";

const PACKAGE_MANAGERS: &[&str] =
    &["cargo", "brew", "apt", "apt-get", "dnf", "npm", "pipx", "uv", "pip", "mise", "nix", "snap"];
const REPLACING_VERBS: &[&str] = &["uninstall", "remove", "purge", "unlink", "install", "binstall", "reinstall"];

/// A new `hookrein` that may come earlier on the `PATH`.
pub fn check_added(call: &Call, effect: &Effect, path: &str) -> Option<Finding> {
    let is_program = matches!(paths::name(path), "hookrein" | "hookrein.exe") && paths::parent(path)?.ends_with("bin");
    let is_added = matches!(effect.action, Action::Create | Action::Link) && !effect.tree && !within(path, &call.root);
    (is_program && is_added).then(|| files::finding(call, Role::Binary, path, "add"))
}

pub fn check_command(command: &Command) -> Option<Finding> {
    let what = if is_replaced_by(command) {
        "remove or replace the program that guards this session"
    } else if is_killed_by(command) {
        "end the program that guards the calls of every session"
    } else {
        return None;
    };
    Some(RULE.finding("hookrein", format!("This would {what}. That is for the person to do.")))
}

fn is_replaced_by(command: &Command) -> bool {
    PACKAGE_MANAGERS.contains(&command.program())
        && command.args().any(names_hookrein)
        && REPLACING_VERBS.iter().any(|verb| command.has_subcommand(&[verb]) || command.has_subcommand(&["tool", verb]))
}

fn is_killed_by(command: &Command) -> bool {
    matches!(command.program(), "pkill" | "killall" | "taskkill" | "taskkill.exe" | "Stop-Process")
        && command.operands().any(|pattern| pattern.split([' ', '^', '$']).any(names_hookrein))
}
