//! Cursor's tools in neutral words. Its documentation names few arguments, so each usual spelling is read.

use crate::client::json::{self, JsonObject};
use crate::client::tool::{self, Tool};
use crate::model::{CallOutcome, Edit, Operation, ToolResult};

pub const SHELL: &str = "Shell";

/// Stands for an MCP server that the payload does not name.
pub const UNNAMED: &str = "unnamed";

/// `server` is the MCP server's name, which only some payloads have.
pub fn translate(name: String, input: &JsonObject, server: Option<String>) -> Tool {
    if let Some(tool) = name.strip_prefix("MCP:").or(server.as_ref().map(|_| name.as_str())) {
        return Tool::of_server(server.as_deref().unwrap_or(UNNAMED), tool);
    }
    let folder = input.any_text(&["working_directory", "cwd"]).filter(|_| name == SHELL);
    let operation = operation(&name, input);
    Tool { folder, uses_system_shell: true, ..Tool::new(name, operation) }
}

fn operation(name: &str, input: &JsonObject) -> Option<Operation> {
    let path = || input.any_text(&["file_path", "path", "target_file", "target_directory", "target_notebook"]);
    Some(match name {
        SHELL => tool::shell(input.text("command")?),
        "Read" => tool::read(path()?),
        "Write" | "StrReplace" | "Edit" if input.has("old_string") => {
            tool::replace(path()?, std::slice::from_ref(input), "replace_all")
        }
        "Write" => tool::write_text(path()?, input.any_text(&["content", "contents"])),
        "StrReplace" | "Edit" | "EditNotebook" => tool::change(Edit::Unknown { path: path()? }),
        "ApplyPatch" => tool::patch(&input.any_text(&["input", "patch"])?),
        "Delete" => tool::change(Edit::Delete { path: path()? }),
        "Grep" | "List" | "LS" => tool::search(path()),
        "Glob" => tool::glob(path(), &input.any_text(&["glob_pattern", "pattern"])?),
        "WebFetch" | "Fetch" => tool::fetch(input.text("url")?),
        "WebSearch" => Operation::WebSearch { query: input.any_text(&["search_term", "query"])? },
        "Task" => Operation::Spawn { kind: input.text("subagent_type").unwrap_or_else(|| "generalPurpose".into()) },
        _ => return None,
    })
}

/// From `tool_output`, which is the JSON text of the tool's result.
pub fn result(output: &str) -> ToolResult {
    let fields = JsonObject::of(output);
    let parts = ["output", "stdout", "stderr", "content"].into_iter().filter_map(|key| fields.raw(key));
    let texts: Vec<_> = parts.map(json::text_of).collect();
    let text = match texts.is_empty() {
        true => output.into(),
        false => texts.into_iter().filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n"),
    };
    let failed = fields.get::<i64>("exitCode").is_some_and(|status| status != 0) || fields.flag("isError");
    ToolResult { outcome: Some(if failed { CallOutcome::Failed } else { CallOutcome::Ok }), text }
}
