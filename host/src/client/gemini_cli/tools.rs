//! Gemini CLI's tools in neutral words.

use std::path::Path;

use super::paths;
use crate::client::json::JsonObject;
use crate::client::tool::{self, Tool};
use crate::model::{CallOutcome, Edit, Operation, ToolResult};

pub const SHELL: &str = "run_shell_command";

/// How the result of a call that never ran opens.
const REFUSALS: &[&str] = &["Tool execution blocked", "Tool execution denied", "[Operation Cancelled]", "User denied"];

/// How the result of a command that is still running opens.
const BACKGROUND: &[&str] = &["Command is running in background", "Command moved to background"];

/// `mcp` is the server and its tool, which the name alone does not tell apart. `project` is None for a recording.
pub fn translate(name: String, input: &JsonObject, mcp: Option<(String, String)>, project: Option<&Path>) -> Tool {
    let guessed = || name.strip_prefix("mcp_")?.split_once('_').map(|(server, tool)| (server.into(), tool.into()));
    if let Some((server, tool)) = mcp.or_else(guessed) {
        return Tool::of_server(&server, &tool);
    }
    let folder = input.text("dir_path").filter(|_| name == SHELL).map(|folder| tool::collapsed(&folder));
    let operation = operation(&name, input, project);
    Tool { folder, uses_system_shell: true, ..Tool::new(name, operation) }
}

fn operation(name: &str, input: &JsonObject, project: Option<&Path>) -> Option<Operation> {
    let path = |key| input.text(key).map(|path| paths::corrected(&path, project));
    Some(match name {
        SHELL => tool::shell(input.text("command")?),
        "read_file" => tool::read(path("file_path")?),
        "read_many_files" => {
            let reach = |pattern: String| match pattern.contains(tool::WILDCARDS) {
                true => tool::folder_of_pattern(".".into(), &pattern),
                false => pattern,
            };
            Operation::Read { paths: input.get::<Vec<String>>("include")?.into_iter().map(reach).collect() }
        }
        "write_file" => tool::write(path("file_path")?, input),
        "replace" => replace(path("file_path")?, input, project),
        "grep_search" | "search_file_content" | "list_directory" => tool::search(path("dir_path")),
        "glob" => tool::glob(path("dir_path"), &input.text("pattern")?),
        "web_fetch" => {
            let text = [input.text("url"), input.text("prompt")].into_iter().flatten().collect::<Vec<_>>().join(" ");
            Operation::Fetch {
                urls: text.split_whitespace().filter(|word| word.contains("://")).map(String::from).collect(),
            }
        }
        "google_web_search" => Operation::WebSearch { query: input.text("query")? },
        "invoke_agent" => Operation::Spawn { kind: input.text("agent_name")? },
        "read_mcp_resource" => {
            let server = input.text("uri")?.split(':').next()?.into();
            Operation::Mcp { server, tool: "read_resource".into() }
        }
        _ => return None,
    })
}

fn replace(path: String, input: &JsonObject, project: Option<&Path>) -> Operation {
    let mut paths = match project {
        Some(project) if !input.is("old_string", "") => paths::candidates(path, project),
        _ => vec![path],
    };
    match paths.len() {
        1 => tool::replace(paths.remove(0), std::slice::from_ref(input), "allow_multiple"),
        _ => Operation::Change { edits: paths.into_iter().map(|path| Edit::Unknown { path }).collect() },
    }
}

/// What a call returned, without what the client and hooks put around it.
pub fn result(is_shell: bool, is_error: bool, text: &str) -> ToolResult {
    let text = text
        .strip_suffix("</hook_context>")
        .and_then(|text| text.rsplit_once("<hook_context>"))
        .map_or(text, |(own, _)| own.trim_end());
    let inner = text.strip_prefix("<untrusted_context>\n").and_then(|text| text.strip_suffix("\n</untrusted_context>"));
    let mut text = inner.unwrap_or(text);
    let mut failed = is_error;
    if is_shell && let Some(output) = text.strip_prefix("Output: ") {
        text = output;
        // These close the result, in the reverse of this order. The group's id differs between equal results.
        for (closing, is_failure) in
            [("Process Group PGID: ", false), ("Background PIDs: ", false), ("Signal: ", true), ("Exit Code: ", true)]
        {
            if let Some((above, _)) = text.rsplit_once('\n').filter(|(_, last)| last.starts_with(closing)) {
                (text, failed) = (above, failed || is_failure);
            }
        }
        text = if text == "(empty)" { "" } else { text };
    } else if is_shell {
        failed |= text.starts_with("Command was automatically cancelled") || text.starts_with("Command was cancelled");
    }
    let outcome = match failed {
        false if is_shell && BACKGROUND.iter().any(|opening| text.starts_with(opening)) => CallOutcome::Pending,
        false => CallOutcome::Ok,
        true if is_error && REFUSALS.iter().any(|opening| text.starts_with(opening)) => CallOutcome::Refused,
        true => CallOutcome::Failed,
    };
    ToolResult { outcome: Some(outcome), text: text.into() }
}
