use hookrein_sdk::{CoverageState, Explanation, Finding, Level, Rule, paths, undo};

use crate::context::Context;

pub const RULE: Rule =
    Rule::ask("not-saved", "Deleting or replacing something that no commit holds and that is too big to save.")
        .flow(None)
        .strict(Some(Level::Deny));

pub const EXPLANATION: Explanation = Explanation {
    catches: "A deletion or a write that would otherwise pass, whose target is past a cap of `hookrein undo` or \
        cannot be read. Output and scratch pass at any size, and so does everything while saving is switched off.",
    why: "Ignored files and the agent's own may go only because a copy is kept. Here there would be none.",
    instead: "Move it aside, or ask the person. If it is always safe to delete, list it in the setting \
        `disposable`.",
};

/// Whether the host keeps a copy of a path before the call.
#[derive(Clone, PartialEq)]
pub enum Copy {
    Made,
    /// With the reason.
    Impossible(String),
    /// Saving is switched off, or the call is a recording.
    NotTried,
}

pub fn copy_of(path: &str) -> Copy {
    match undo::coverage_of(path).map(|coverage| (coverage.state, coverage.reason)) {
        Ok((CoverageState::Covered, _)) => Copy::Made,
        Ok((CoverageState::Off, _)) | Err(_) => Copy::NotTried,
        Ok((_, why)) => Copy::Impossible(why),
    }
}

/// For a path that may go if it is saved.
pub fn check(context: &Context, path: &str) -> Option<Finding> {
    match copy_of(path) {
        Copy::Impossible(why) => Some(finding(context, path, &why)),
        Copy::Made | Copy::NotTried => None,
    }
}

pub fn finding(context: &Context, path: &str, why: &str) -> Finding {
    let shown = context.call.display_path(path);
    let why = why.strip_prefix(&paths::join(&context.call.root, "")).unwrap_or(why);
    RULE.finding(path, format!("This would lose {shown} for good, since {why}. Move it aside, or ask the person."))
}
