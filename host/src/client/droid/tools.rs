//! Droid's tools in neutral words.

use crate::client::json::JsonObject;
use crate::client::tool::{self, Tool};
use crate::model::{CallOutcome, Operation, ToolResult};

pub const SHELL: &str = "Execute";

pub fn translate(name: String, input: &JsonObject) -> Tool {
    if let Some((server, tool)) = name.split_once("___") {
        return Tool::of_server(server, tool);
    }
    let operation = operation(&name, input);
    Tool { uses_system_shell: true, ..Tool::new(name, operation) }
}

fn operation(name: &str, input: &JsonObject) -> Option<Operation> {
    let path = |key| input.text(key).map(|path| tool::collapsed(&path));
    let replace = |parts: &[JsonObject]| {
        Some(tool::change(tool::replacing(path("file_path")?, parts, ["old_str", "new_str", "change_all"])))
    };
    Some(match name {
        SHELL => tool::shell(input.text("command")?),
        "Read" => tool::read(path("file_path")?),
        "Create" => tool::write(path("file_path")?, input),
        "Edit" => replace(std::slice::from_ref(input))?,
        "MultiEdit" => replace(&input.objects("changes"))?,
        "ApplyPatch" => {
            // For some models the text is that of the whole input once more.
            let text = input.any_text(&["input", "patch"])?;
            tool::patch(JsonObject::of(&text).text("input").as_ref().unwrap_or(&text))
        }
        "Grep" => tool::search(path("path")),
        "LS" => tool::search(path("directory_path")),
        "Glob" => match input.texts("patterns").as_slice() {
            [pattern] => tool::glob(path("folder"), pattern),
            _ => tool::search(path("folder")),
        },
        "FetchUrl" => tool::fetch(input.text("url")?),
        "WebSearch" => Operation::WebSearch { query: input.any_text(&["query", "objective"])? },
        "Task" => Operation::Spawn { kind: input.text("subagent_type").unwrap_or_else(|| "worker".into()) },
        _ => return None,
    })
}

/// What a call returned, without the lines about a command's status.
pub fn result(is_error: bool, text: &str) -> ToolResult {
    let status = text.rsplit_once("\n\n[Process exited with code ").filter(|(_, rest)| !rest.contains('\n'));
    let text = match status.map(|(output, _)| output) {
        Some("Command completed successfully") => "",
        Some(output) if output.starts_with("Error: Command failed") => {
            output.split_once('\n').map_or("", |(_, own)| own)
        }
        output => output.unwrap_or(text),
    };
    let outcome = match is_error {
        true => CallOutcome::Failed,
        false if text.starts_with("Background process started (PID: ") => CallOutcome::Pending,
        false => CallOutcome::Ok,
    };
    ToolResult { outcome: Some(outcome), text: text.into() }
}
