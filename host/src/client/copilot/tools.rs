//! Copilot CLI's tools in neutral words.

use std::sync::LazyLock;

use super::registration::{self, REGISTRATION};
use crate::client::folders::folder_from_env;
use crate::client::json::JsonObject;
use crate::client::registration::read_json;
use crate::client::tool::{self, Tool};
use crate::model::{CallOutcome, Edit, Operation, ToolResult};

pub const SHELL: &str = "bash";
const PATCH: &str = "apply_patch";

/// How a result or its last line opens if the command is still running.
const RUNNING: &[&str] = &["<command started in ", "<command with shellId: "];

/// The MCP servers that are built in or named in settings.
static SERVERS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let user = std::env::home_dir().map(|home| registration::user_folder(&home).join("mcp-config.json"));
    let project = REGISTRATION.project_variable.and_then(folder_from_env).map(|project| project.join(".mcp.json"));
    let named = |file| Some(read_json(file).get("mcpServers")?.as_object()?.keys().cloned().collect::<Vec<_>>());
    let files = [user.as_deref(), project.as_deref()].into_iter().flatten();
    files.filter_map(named).flatten().chain(["github-mcp-server".into()]).collect()
});

/// The tool's own name, from the one that hooks in Claude Code's form are given for it.
pub fn own_name(name: String, input: &JsonObject, is_windows: bool) -> String {
    let own = match name.as_str() {
        "Bash" if is_windows => "powershell",
        "Bash" => SHELL,
        "Read" => "view",
        "Write" | "Edit" if input.has("input") => PATCH,
        "Edit" if input.has("command") => "str_replace_editor",
        "Write" => "create",
        "Edit" => "edit",
        "Grep" => "grep",
        "Glob" => "glob",
        "WebFetch" => "web_fetch",
        "WebSearch" => "web_search",
        "Agent" | "Task" => "task",
        "AskUserQuestion" => "ask_user",
        _ => return name,
    };
    own.into()
}

pub fn translate(name: String, input: &JsonObject) -> Tool {
    if let Some((server, tool)) = server_and_tool(&name) {
        return Tool::of_server(server, tool);
    }
    // Some models know the search by this name, and hooks in Claude Code's form cannot tell.
    let name = if name == "rg" { "grep".into() } else { name };
    let operation = operation(&name, input);
    Tool::new(name, operation)
}

/// From `SERVER-TOOL`. No tool of Copilot's own has a hyphen. A tool's name seldom has both that and an underscore.
fn server_and_tool(name: &str) -> Option<(&str, &str)> {
    let first = name.split_once('-')?;
    let last = || name.split_once('_')?.0.rfind('-').and_then(|at| Some((name.get(..at)?, name.get(at + 1..)?)));
    Some(tool::split_by_servers(name, '-', &SERVERS).or_else(last).unwrap_or(first))
}

fn operation(name: &str, input: &JsonObject) -> Option<Operation> {
    let path = || input.text("path");
    let places = || [input.texts("paths"), input.texts("path")].concat();
    Some(match name {
        SHELL | "local_shell" => tool::shell(input.text("command")?),
        "powershell" => tool::powershell(input.text("command")?),
        // These type into a shell that is still open.
        "write_bash" => tool::shell(input.text("input")?.replace("{enter}", "\n")),
        "write_powershell" => tool::powershell(input.text("input")?.replace("{enter}", "\n")),
        "str_replace_editor" => return operation(&input.text("command").filter(|command| command != name)?, input),
        "view" => tool::read(path()?),
        "create" => tool::write_text(path()?, input.text("file_text")),
        "edit" | "str_replace" => {
            tool::change(tool::replacing(path()?, std::slice::from_ref(input), ["old_str", "new_str", ""]))
        }
        "insert" => tool::change(Edit::Unknown { path: path()? }),
        PATCH => tool::patch(&input.any_text(&["input", "patch"])?),
        "grep" => tool::search_each(places()),
        "glob" if places().len() < 2 => tool::glob(places().pop(), &input.text("pattern")?),
        "glob" => tool::search_each(places()),
        "web_fetch" => tool::fetch(input.text("url")?),
        "web_search" => Operation::WebSearch { query: input.text("query")? },
        "task" => Operation::Spawn { kind: input.text("agent_type").unwrap_or_else(|| "general-purpose".into()) },
        _ => return None,
    })
}

/// The result of a tool that worked. A command's closes with its status and a number that differs each time.
pub fn result(text: &str) -> ToolResult {
    let added = text.rsplit_once("\n\nTool \"").filter(|(_, rest)| rest.contains("guidance from postToolUse hooks:"));
    let text = added.map_or(text, |(own, _)| own);
    let (above, last) = text.rsplit_once('\n').unwrap_or(("", text));
    let status = last.strip_prefix("<shellId: ").and_then(|rest| rest.split_once(" with exit code "));
    let (outcome, text) = match status {
        Some((_, "0>")) => (CallOutcome::Ok, above),
        Some(_) => (CallOutcome::Failed, above),
        None if RUNNING.iter().any(|opening| last.starts_with(opening)) => (CallOutcome::Pending, above),
        None => (CallOutcome::Ok, text),
    };
    ToolResult { outcome: Some(outcome), text: text.into() }
}
