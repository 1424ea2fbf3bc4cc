//! MCP tools that write files. Their effects are not known, so their names and inputs have to do.

use hookrein_sdk::serde_json::{self, Value};
use hookrein_sdk::{Call, Finding, details, paths};

use crate::files::Guarded;
use crate::rules;

const WRITING_VERBS: &[&str] =
    &["write", "edit", "create", "move", "rename", "delete", "remove", "replace", "insert", "append", "patch"];

const PATH_KEYS: &[&str] = &["path", "file", "source", "destination"];

pub fn judge(call: &Call, guarded: &Guarded) -> Option<Finding> {
    let tool = call.mcp()?.1.to_ascii_lowercase();
    if !WRITING_VERBS.iter().any(|verb| tool.contains(verb)) {
        return None;
    }
    let input: Value = serde_json::from_str(&details::input()).ok()?;
    let is_path = |key: &str| PATH_KEYS.iter().any(|part| key.to_ascii_lowercase().contains(part));
    let written = input.as_object()?.iter().filter(|(key, _)| is_path(key)).filter_map(|(_, value)| value.as_str());
    let path = written.map(|path| absolute(call, path)).find(|path| guarded.is_guarded(path))?;
    let message =
        format!("hookrein depends on {}, and {tool} may change it. Use the edit tool.", call.display_path(&path));
    Some(rules::UNCLEAR.finding(path, message))
}

fn absolute(call: &Call, written: &str) -> String {
    let whole = match (written.strip_prefix("~/"), details::attribute("home")) {
        (Some(below), Some(home)) => paths::join(&home, below),
        _ => paths::join(&call.root, written),
    };
    let mut names = Vec::new();
    for name in whole.split('/') {
        match name {
            "" | "." => {}
            ".." => drop(names.pop()),
            _ => names.push(name),
        }
    }
    format!("/{}", names.join("/"))
}
