//! The tools of VS Code's agent in neutral words. Its documentation's examples have older names, in camel case.

use crate::client::json::JsonObject;
use crate::client::tool::{self, Tool, quoted};
use crate::model::{CallOutcome, Edit, Operation, Request, ToolResult};

pub const SHELL: &str = "run_in_terminal";

const REPLACEMENT_KEYS: [&str; 3] = ["oldString", "newString", ""];

pub fn translate(name: String, input: &JsonObject) -> Tool {
    if let Some((server, tool)) = name.strip_prefix("mcp_").and_then(|rest| rest.split_once('_'))
        && !server.is_empty()
    {
        return Tool::of_server(server, tool);
    }
    let operation = operation(&name, input);
    Tool { folder: input.text("workspaceFolder"), uses_system_shell: true, ..Tool::new(name, operation) }
}

fn operation(name: &str, input: &JsonObject) -> Option<Operation> {
    let path_of = |part: &JsonObject| part.any_text(&["filePath", "path"]).map(tool::path_in);
    let path = || path_of(input);
    let replacing =
        |part: &JsonObject| Some(tool::replacing(path_of(part)?, std::slice::from_ref(part), REPLACEMENT_KEYS));
    let unknown = |path| Edit::Unknown { path };
    Some(match name {
        SHELL | "send_to_terminal" | "runTerminalCommand" => tool::shell(input.text("command")?),
        "create_and_run_task" => {
            let task = input.object("task");
            let arguments = task.texts("args").into_iter().map(|word| quoted(&word));
            tool::shell(std::iter::once(task.text("command")?).chain(arguments).collect::<Vec<_>>().join(" "))
        }
        "create_directory" => tool::shell(format!("mkdir -p {}", quoted(&tool::path_in(input.text("dirPath")?)))),
        "read_file" | "view_image" | "copilot_getNotebookSummary" | "read_notebook_cell_output" => tool::read(path()?),
        "create_file" | "createFile" => tool::write(path()?, input),
        "replace_string_in_file" => tool::change(replacing(input)?),
        "multi_replace_string_in_file" => {
            Operation::Change { edits: input.objects("replacements").iter().filter_map(replacing).collect() }
        }
        "insert_edit_into_file" | "edit_notebook_file" => tool::change(unknown(path()?)),
        "edit_files" | "editFiles" => {
            Operation::Change { edits: input.texts("files").into_iter().map(tool::path_in).map(unknown).collect() }
        }
        "deleteFile" => tool::change(Edit::Delete { path: path()? }),
        "apply_patch" => tool::patch(&input.text("input")?),
        "list_dir" | "semantic_search" => tool::search(path()),
        "grep_search" => match input.text("includePattern") {
            Some(pattern) if pattern.contains(tool::WILDCARDS) => tool::glob(None, &pattern),
            file => tool::search(file),
        },
        "file_search" => tool::glob(None, &input.text("query")?),
        "fetch_webpage" => Operation::Fetch { urls: input.texts("urls") },
        "open_browser_page" | "navigate_page" => tool::fetch(input.text("url")?),
        "github_repo" | "github_text_search" => Operation::WebSearch { query: input.text("query")? },
        "runSubagent" | "search_subagent" | "explore_subagent" | "execution_subagent" => {
            Operation::Spawn { kind: input.text("agentName").unwrap_or_else(|| name.into()) }
        }
        _ => return None,
    })
}

/// No event has a command's status, but the terminal tool tells the agent of one that is not zero.
pub fn result(request: &Request, text: String) -> ToolResult {
    let status = text.trim_end().rsplit_once("Command exited with code ").map(|(_, status)| status);
    let failed =
        request.tool == SHELL && status.and_then(|status| status.parse::<i64>().ok()).is_some_and(|it| it != 0);
    ToolResult { outcome: Some(if failed { CallOutcome::Failed } else { CallOutcome::Ok }), text }
}
