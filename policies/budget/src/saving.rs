//! The calls that an agent needs to save its work and report.

use hookrein_sdk::{Action, Call, Command, Kind};

use crate::Settings;

const PLAIN_PROGRAMS: &[&str] = &["cd", "pwd", "echo", "printf", "cat", "tee", "mkdir", "true", "set", "head", "tail"];
const GIT_VERBS: &[&str] = &["add", "commit", "push", "status", "diff", "log", "stash", "branch", "rev-parse"];

pub fn saves_or_reports(call: &Call, settings: &Settings) -> bool {
    let is_allowed = |command: &Command| settings.allow_programs.iter().any(|glob| glob.matches(command.program()));
    let by_kind = match call.kind {
        // Messages, plans and task lists are all of the kind `other`.
        Kind::Write | Kind::Edit | Kind::Other => true,
        Kind::Shell => {
            let explores = call.effects.iter().any(|effect| match call.command_of(effect) {
                Some(command) if is_allowed(command) || command.program() == "git" => false,
                _ => matches!(effect.action, Action::Read | Action::Opaque),
            });
            !explores && call.commands.iter().all(|command| is_allowed(command) || saves(command))
        }
        _ => false,
    };
    by_kind || settings.allow_tools.iter().any(|glob| glob.matches(&call.tool))
}

fn saves(command: &Command) -> bool {
    match command.program() {
        "git" => GIT_VERBS.iter().any(|verb| command.has_subcommand(&[verb])),
        program => PLAIN_PROGRAMS.contains(&program),
    }
}
