//! OpenCode's tools in neutral words.

use crate::client::is_set;
use crate::client::json::JsonObject;
use crate::client::tool::{self, Tool};
use crate::model::Operation;

pub const SHELL: &str = "bash";

/// `servers` are the MCP servers in its settings. Their tools are named `SERVER_TOOL`.
pub fn translate(name: String, input: &JsonObject, servers: &[String]) -> Tool {
    let operation = operation(&name, input);
    if let Some((server, tool)) = tool::split_by_servers(&name, '_', servers).filter(|_| operation.is_none()) {
        return Tool::of_server(server, tool);
    }
    let folder = input.text("workdir").filter(|_| name == SHELL).map(|folder| tool::collapsed(&folder));
    Tool { folder, uses_system_shell: !is_set("SHELL"), ..Tool::new(name, operation) }
}

fn operation(name: &str, input: &JsonObject) -> Option<Operation> {
    // Joining a relative path to the project's folder collapses it.
    let path = |key| input.text(key).map(|path| if path.starts_with('/') { path } else { tool::collapsed(&path) });
    let replace = |parts: &[JsonObject]| {
        Some(tool::change(tool::replacing(path("filePath")?, parts, ["oldString", "newString", "replaceAll"])))
    };
    Some(match name {
        SHELL => tool::shell(input.text("command")?),
        "read" | "lsp" => tool::read(path("filePath")?),
        "write" => tool::write(path("filePath")?, input),
        "edit" => replace(std::slice::from_ref(input))?,
        "multiedit" => replace(&input.objects("edits"))?,
        "apply_patch" | "patch" => tool::patch(&input.text("patchText")?),
        "grep" | "list" => tool::search(path("path")),
        "glob" => tool::glob(path("path"), &input.text("pattern")?),
        "webfetch" => tool::fetch(input.text("url")?),
        "websearch" | "codesearch" => Operation::WebSearch { query: input.text("query")? },
        "task" => Operation::Spawn { kind: input.text("subagent_type").unwrap_or_else(|| "general".into()) },
        _ => return None,
    })
}
