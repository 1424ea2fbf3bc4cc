use hookrein_sdk::details::{self, GuardedPath};
use hookrein_sdk::serde_json::{self, Value};
use hookrein_sdk::{Action, Call, Cause, Effect, Explanation, Finding, Level, Role, Rule, paths};

use super::transcript::is_transcript;
use crate::commands::is_hookrein;
use crate::guarded::{Guarded, PROJECT_FOLDER};

pub const RULE: Rule = Rule::ask("unclear", "Handing one of the guard's files to something that is not understood.")
    .flow(None)
    .strict(Some(Level::Deny));

pub const EXPLANATION: Explanation = Explanation {
    catches: "Giving a guarded file to an unknown program, to inline code that is not understood, or to an MCP tool \
        whose name says that it writes. Also a change to a path that starts with something unknown and ends as a \
        guarded one does.",
    why: "hookrein cannot tell whether the file would be changed.",
    instead: "Read the file with `cat` or the read tool, change it with the edit tool, and spell out its path.",
};

const WRITING_VERBS: &[&str] =
    &["write", "edit", "create", "move", "rename", "delete", "remove", "replace", "insert", "append", "patch"];

const PATH_KEYS: &[&str] = &["path", "file", "source", "destination"];

/// A change to a path that starts with something unknown, and ends as a guarded one does.
pub fn check_unknown_folder(effect: &Effect, guarded: &Guarded) -> Option<Finding> {
    let written = effect.target.written.as_str();
    let (_, known) = written.rsplit_once('}').filter(|(_, known)| known.starts_with('/'))?;
    let ends_alike = |entry: &GuardedPath| {
        let tail = paths::parent(&entry.path).and_then(paths::parent).and_then(|above| entry.path.strip_prefix(above));
        matches!(entry.role, Role::Config | Role::State | Role::Registration)
            && tail.is_some_and(|tail| tail.starts_with("/.") && known.contains(tail))
    };
    let is_ours = known.split('/').any(|name| name == PROJECT_FOLDER) || known.starts_with("/hookrein/");
    let message = format!("{written} may be one of the files that hookrein depends on. Spell out the path.");
    (is_ours || guarded.paths().iter().any(ends_alike)).then(|| RULE.finding(written, message))
}

/// Something opaque mentions the path.
pub fn check_mention(call: &Call, effect: &Effect, path: &str, guarded: &Guarded) -> Option<Finding> {
    if call.command_of(effect).is_some_and(is_hookrein) {
        return None;
    }
    let matters = match guarded.holding(path)?.role {
        Role::Binary => false,
        // Reading transcripts with a script is common, and only one that is named can have a prompt added.
        Role::Transcript => {
            effect.cause() == Some(Cause::Code)
                && is_transcript(path)
                && !path.contains('*')
                && !call.effects_of(Action::Read).any(|read| read.covers(path))
        }
        _ => true,
    };
    let (shown, why) = (call.display_path(path), effect.reason.as_deref().unwrap_or_default());
    let message = format!(
        "hookrein depends on {shown}, and cannot tell whether this changes it: {why}. To read it, use cat or the \
         read tool."
    );
    matters.then(|| RULE.finding(path, message))
}

/// Where the host gives no effect on a path that an MCP tool is given, its name and its input have to do.
pub fn check_mcp_tool(call: &Call, guarded: &Guarded) -> Option<Finding> {
    let tool = call.mcp()?.1.to_ascii_lowercase();
    if !WRITING_VERBS.iter().any(|verb| tool.contains(verb)) {
        return None;
    }
    let input: Value = serde_json::from_str(&details::input()).ok()?;
    let mut written = Vec::new();
    collect_paths(&input, false, &mut written);
    let is_guarded = |path: &String| {
        guarded.holding(path).is_some_and(|entry| entry.role != Role::Transcript || is_transcript(path))
    };
    let has_no_effect = |path: &String| call.path_changes().all(|change| change.target.resolved != *path);
    let path = written.into_iter().map(|path| absolute(call, path)).filter(has_no_effect).find(is_guarded)?;
    let message =
        format!("hookrein depends on {}, and {tool} may change it. Use the edit tool.", call.display_path(&path));
    Some(RULE.finding(path, message))
}

/// The texts at any depth whose key speaks of a path, since a tool may take a list of files.
fn collect_paths<'a>(value: &'a Value, is_path: bool, found: &mut Vec<&'a str>) {
    match value {
        Value::String(text) if is_path => found.push(text),
        Value::Array(items) => items.iter().for_each(|item| collect_paths(item, is_path, found)),
        Value::Object(fields) => fields.iter().for_each(|(key, field)| {
            let key = key.to_ascii_lowercase();
            collect_paths(field, PATH_KEYS.iter().any(|part| key.contains(part)), found);
        }),
        _ => {}
    }
}

fn absolute(call: &Call, written: &str) -> String {
    paths::normalise(&match (written.strip_prefix("~/"), details::home()) {
        (Some(below), Some(home)) => paths::join(&home, below),
        _ => paths::join(&call.root, written),
    })
}
