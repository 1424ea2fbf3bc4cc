//! What a client makes of a tool's name and input, and the translations that several clients need.

use super::json::Object;
use crate::call::{Agent, Dialect, Edit, Operation, Replacement, Request};

pub struct Tool {
    pub name: String,
    pub operation: Operation,
    /// Where it runs, if its input says: absolute, or relative to the session's working folder.
    pub folder: Option<String>,
}

impl Tool {
    /// With no operation, because the tool is unknown or its input invalid, it is `other`.
    pub fn new(name: String, operation: Option<Operation>) -> Self {
        Self { name, operation: operation.unwrap_or(Operation::Other), folder: None }
    }

    pub fn request(self, id: String, input: &str, cwd: &str, time: u64, agent: Agent) -> Request {
        let cwd = self.folder.filter(|folder| !folder.is_empty()).map_or_else(|| cwd.into(), |to| join(cwd, &to));
        Request { id, tool: self.name, input: input.into(), cwd, time, agent, operation: self.operation, parent: None }
    }
}

/// Joins as text, since a recording may come from Windows.
fn join(folder: &str, path: &str) -> String {
    let absolute = path.starts_with(['/', '\\']) || path.get(1..2) == Some(":");
    if absolute || matches!(folder, "" | ".") {
        path.into()
    } else {
        format!("{}/{path}", folder.trim_end_matches('/'))
    }
}

/// A path without the folders that a `..` cancels. A client that does this first follows no symlink among them.
pub fn collapsed(path: &str) -> String {
    let mut names: Vec<&str> = Vec::new();
    for name in path.split('/') {
        match (name, names.as_slice()) {
            ("." | "", [_, ..]) | ("..", [""]) => {}
            ("..", [.., last]) if !matches!(*last, "." | "..") => drop(names.pop()),
            _ => names.push(name),
        }
    }
    match names.as_slice() {
        [] => ".".into(),
        [""] if !path.is_empty() => "/".into(),
        _ => names.join("/"),
    }
}

pub fn shell(script: String) -> Operation {
    Operation::Shell { script, dialect: Dialect::Posix }
}

pub fn read(path: String) -> Operation {
    Operation::Read { paths: vec![path] }
}

pub fn change(edit: Edit) -> Operation {
    Operation::Change { edits: vec![edit] }
}

/// From `content`.
pub fn write(path: String, input: &Object) -> Operation {
    change(match input.text("content") {
        Some(content) => Edit::Write { path, content },
        None => Edit::Unknown { path },
    })
}

/// From the `old_string` and `new_string` of each part. `all` names the flag that replaces every match.
pub fn replace(path: String, parts: &[Object], all: &str) -> Operation {
    let replacement = |part: &Object| {
        Some(Replacement { old: part.text("old_string")?, new: part.text("new_string")?, all: part.flag(all) })
    };
    change(match parts.iter().map(replacement).collect() {
        Some(replacements) => Edit::Replace { path, replacements },
        None => Edit::Unknown { path },
    })
}

pub fn search(path: Option<String>) -> Operation {
    Operation::Search { path: path.filter(|path| !path.is_empty()).unwrap_or_else(|| ".".into()) }
}

/// A search for names, which reaches as far as the folders that its pattern spells out.
pub fn glob(folder: Option<String>, pattern: &str) -> Operation {
    search(Some(folder_of_pattern(folder.unwrap_or_default(), pattern)))
}

pub const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

/// The deepest folder that holds every match of a pattern that starts from `folder`.
pub fn folder_of_pattern(folder: String, pattern: &str) -> String {
    match pattern.split(WILDCARDS).next().and_then(|literal| literal.rsplit_once('/')) {
        Some(("", _)) => "/".into(),
        Some((named, _)) => join(&folder, named),
        None => folder,
    }
}

/// The local path in a `file:` URL. Other text is a path already.
pub fn path_in(text: String) -> String {
    let Some(path) = text.strip_prefix("file://") else { return text };
    percent_encoding::percent_decode_str(path).decode_utf8_lossy().into_owned()
}

/// From a name of the form `mcp__SERVER__TOOL`.
pub fn mcp(name: &str) -> Option<Operation> {
    let rest = name.strip_prefix("mcp__")?;
    let (server, tool) = rest.split_once("__").unwrap_or((rest, ""));
    Some(Operation::Mcp { server: server.into(), tool: tool.into() })
}
