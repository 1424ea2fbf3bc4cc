//! What a client makes of a tool's name and input, and the translations that several clients need.

use std::borrow::Cow;

use super::json::JsonObject;
use crate::base::paths;
use crate::model::{Agent, Dialect, Edit, Operation, Replacement, Request};

pub struct Tool {
    pub name: String,
    pub operation: Operation,
    /// Where it runs, if its input says: absolute, or relative to the session's working folder.
    pub folder: Option<String>,
    /// It hands its script to the system's usual shell, which on Windows is PowerShell.
    pub uses_system_shell: bool,
}

impl Tool {
    /// With no operation, because the tool is unknown or its input invalid, it is `other`.
    pub fn new(name: String, operation: Option<Operation>) -> Self {
        Self { name, operation: operation.unwrap_or(Operation::Other), folder: None, uses_system_shell: false }
    }

    /// A tool of an MCP server, under the name that policies know for it in every client.
    pub fn of_server(server: &str, tool: &str) -> Self {
        Self::new(format!("mcp__{server}__{tool}"), Some(Operation::Mcp { server: server.into(), tool: tool.into() }))
    }

    pub fn request(mut self, id: String, input: &str, cwd: &str, time: u64, agent: Agent) -> Request {
        if let Operation::Shell { dialect, .. } = &mut self.operation
            && self.uses_system_shell
            && paths::has_drive(cwd)
        {
            *dialect = Dialect::PowerShell;
        }
        let cwd = self.folder.filter(|folder| !folder.is_empty()).map_or_else(|| cwd.into(), |to| join(cwd, &to));
        Request { id, tool: self.name, input: input.into(), cwd, time, agent, operation: self.operation, parent: None }
    }
}

/// A tool's input as the text of an object. Some clients send that text as a string, and a patch as its bare text, which
/// then stands under `input`.
pub fn input_object(json: Option<&str>) -> Cow<'_, str> {
    let json = json.unwrap_or("{}");
    match json.starts_with('"').then(|| serde_json::from_str::<String>(json)) {
        Some(Ok(text)) if serde_json::from_str::<JsonObject>(&text).is_ok() => text.into(),
        Some(Ok(text)) => serde_json::json!({ "input": text }).to_string().into(),
        _ => json.into(),
    }
}

/// Joins as text, since a recording may come from Windows.
fn join(folder: &str, path: &str) -> String {
    let stands_alone = path.starts_with('\\') || paths::has_drive(path) || matches!(folder, "" | ".");
    if stands_alone { path.into() } else { paths::join(folder, path) }
}

/// A path without the folders that a `..` cancels. A client that does this first follows no symlink among them.
pub fn collapsed(path: &str) -> String {
    if path.starts_with('/') {
        return paths::normalise(path);
    }
    // A relative path keeps each `..` that leads out of its folder.
    let (mut ups, mut rest) = (0, String::new());
    for name in path.split('/') {
        ups += usize::from(name == ".." && rest.is_empty());
        paths::step(&mut rest, name);
    }
    let names: Vec<_> = std::iter::repeat_n("..", ups).chain(rest.split('/').filter(|name| !name.is_empty())).collect();
    if names.is_empty() && !path.is_empty() { ".".into() } else { names.join("/") }
}

/// A path whose leading `~` stands for the home, as clients take it in a tool's input.
pub(crate) fn with_home(path: &str, home: &str) -> String {
    match paths::relative(path, "~") {
        Some(rest) if !home.is_empty() => format!("{home}/{rest}"),
        _ => path.into(),
    }
}

/// Any text as one word of a shell line.
pub fn quoted(word: &str) -> String {
    shlex::try_quote(&word.replace('\0', "")).unwrap_or_default().into_owned()
}

pub fn shell(script: String) -> Operation {
    Operation::Shell { script, dialect: Dialect::Posix }
}

pub fn powershell(script: String) -> Operation {
    Operation::Shell { script, dialect: Dialect::PowerShell }
}

pub fn fetch(url: String) -> Operation {
    Operation::Fetch { urls: vec![url] }
}

pub fn patch(text: &str) -> Operation {
    Operation::Change { edits: super::patch::parse(text) }
}

pub fn read(path: String) -> Operation {
    Operation::Read { paths: vec![path] }
}

pub fn change(edit: Edit) -> Operation {
    Operation::Change { edits: vec![edit] }
}

/// From `content`.
pub fn write(path: String, input: &JsonObject) -> Operation {
    write_text(path, input.text("content"))
}

pub fn write_text(path: String, content: Option<String>) -> Operation {
    change(match content {
        Some(content) => Edit::Write { path, content },
        None => Edit::Unknown { path },
    })
}

/// From the `old_string` and `new_string` of each part. `all` names the flag that replaces every match.
pub fn replace(path: String, parts: &[JsonObject], all: &str) -> Operation {
    change(replacing(path, parts, ["old_string", "new_string", all]))
}

/// The keys name each part's old text, its new text, and the flag that replaces every match.
pub fn replacing(path: String, parts: &[JsonObject], [old, new, all]: [&str; 3]) -> Edit {
    let replacement =
        |part: &JsonObject| Some(Replacement { old: part.text(old)?, new: part.text(new)?, all: part.flag(all) });
    match parts.iter().map(replacement).collect() {
        Some(replacements) => Edit::Replace { path, replacements },
        None => Edit::Unknown { path },
    }
}

pub fn search(path: Option<String>) -> Operation {
    Operation::Search { path: path.filter(|path| !path.is_empty()).unwrap_or_else(|| ".".into()) }
}

/// A search in any number of places.
pub fn search_each(mut paths: Vec<String>) -> Operation {
    if paths.len() > 1 { Operation::Read { paths } } else { search(paths.pop()) }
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

/// The server and the tool in a name that joins them with `separator`, which either may hold too. The longest of the
/// `servers` that fits is taken.
pub fn split_by_servers<'a>(name: &'a str, separator: char, servers: &[String]) -> Option<(&'a str, &'a str)> {
    let split =
        |server: &String| Some((name.get(..server.len())?, name.strip_prefix(server)?.strip_prefix(separator)?));
    servers.iter().filter_map(split).max_by_key(|(server, _)| server.len())
}

/// From a name of the form `mcp__SERVER__TOOL`.
pub fn mcp(name: &str) -> Option<Operation> {
    let rest = name.strip_prefix("mcp__")?;
    let (server, tool) = rest.split_once("__").unwrap_or((rest, ""));
    Some(Operation::Mcp { server: server.into(), tool: tool.into() })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_path_is_collapsed_by_its_text() {
        let paths = ["/a/../../b/", "a/../../b/./c", "./a//b", "a/..", "../..", ""].map(super::collapsed);
        assert_eq!(paths, ["/b", "../b/c", "a/b", ".", "../..", ""]);
    }
}
