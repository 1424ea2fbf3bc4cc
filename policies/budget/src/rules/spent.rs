use hookrein_sdk::{Action, Call, Command, Explanation, Finding, Kind, Level, Rule};

use super::Usage;
use crate::settings::Settings;

pub const RULE: Rule =
    Rule::deny("spent", "An agent has passed a `stop` threshold, and the call does not save its work.")
        .flow(Some(Level::Ask));

pub const EXPLANATION: Explanation = Explanation {
    catches: "Every call by an agent that has reached a `stop` threshold, except writing files, committing, pushing \
        and the client's tools for messages and plans. No such threshold is set by default.",
    why: "The person has set a limit on what one agent may use.",
    instead: "Save the work, then end the turn with a report. The settings `allow_tools` and `allow_programs` let \
        more calls through.",
};

const PLAIN_PROGRAMS: &[&str] = &["cd", "pwd", "echo", "printf", "cat", "tee", "mkdir", "true", "set", "head", "tail"];
const GIT_VERBS: &[&str] = &["add", "commit", "push", "status", "diff", "log", "stash", "branch", "rev-parse"];

pub fn check(call: &Call, settings: &Settings, usage: &Usage) -> Option<Finding> {
    let Usage { measure, used, .. } = usage;
    let stop = measure.stop.filter(|stop| used >= stop && !saves_or_reports(call, settings))?;
    let message = format!(
        "You have used {used} {}, and the limit is {stop}. You may still write files and commit. Save your work, then \
         end your turn with a report of what is done and what is left.",
        measure.unit
    );
    Some(RULE.finding(usage.target(), message))
}

fn saves_or_reports(call: &Call, settings: &Settings) -> bool {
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
