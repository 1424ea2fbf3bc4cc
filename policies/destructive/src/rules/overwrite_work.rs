use hookrein_sdk::git::Unsaved;
use hookrein_sdk::{Explanation, Finding, GitState, Level, Rule};

use super::not_saved::{self, Copy};
use crate::agent_files::calls_that_ran;
use crate::context::Context;
use crate::overwrite::{Replacement, lines};

pub const RULE: Rule = Rule::context("overwrite-work", "Replacing most of a file whose content no commit holds.")
    .flow(None)
    .strict(Some(Level::Ask));

pub const EXPLANATION: Explanation = Explanation {
    catches: "A write, a copy or a move that takes away more than half of the lines of a changed or untracked file. \
        The agent is told once for each file. Output, and files that hold only the agent's own edits, pass.",
    why: "An agent that has read only part of a file, or none of it, may not know what it replaces.",
    instead: "Read the file first, and edit it in place. If the write was a mistake, `hookrein undo` brings the \
        file back.",
};

/// A file that loses fewer lines is only being edited.
const MIN_LOST_LINES: usize = 3;

pub fn applies(replacement: &Replacement) -> bool {
    let Some(((before, _), lost)) = replacement.texts.zip(replacement.lost_lines()) else { return true };
    lost.len() >= MIN_LOST_LINES && lost.len() * 2 > lines(before).count()
}

pub fn check(context: &Context, file: &Unsaved) -> Option<Finding> {
    let path = file.path.as_str();
    if file.state == GitState::Ignored && context.zones.is_in_ignored_output(path) {
        return None;
    }
    let advice = match not_saved::copy_of(path) {
        Copy::Impossible(why) => return Some(not_saved::finding(context, path, &why)),
        Copy::Made => "If that is a mistake, `hookrein undo` brings it back.",
        Copy::NotTried => "Tell the person if that is a mistake.",
    };
    let was_told = || calls_that_ran().changed(path).rule(&RULE.id).latest().is_ok_and(|event| event.is_some());
    let message = format!("This replaces most of {}, which no commit holds. {advice}", context.call.display_path(path));
    (!context.has_only_agent_edits(path) && !was_told()).then(|| RULE.finding(path, message))
}
