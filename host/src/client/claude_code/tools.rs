//! Claude Code's tools in neutral words.

use crate::call::{Dialect, Edit, Operation};
use crate::client::json::{self, Object};
use crate::client::tool::{self, Tool};
use crate::history::Outcome;

pub fn translate(name: String, input: &Object) -> Tool {
    let operation = operation(&name, input);
    Tool::new(name, operation)
}

fn operation(name: &str, input: &Object) -> Option<Operation> {
    Some(match name {
        "Bash" | "Monitor" => tool::shell(input.text("command")?),
        "PowerShell" => Operation::Shell { script: input.text("command")?, dialect: Dialect::PowerShell },
        "Read" => tool::read(input.text("file_path")?),
        "NotebookRead" => tool::read(input.text("notebook_path")?),
        "LSP" => tool::read(input.text("filePath")?),
        "Write" => tool::write(input.text("file_path")?, input),
        "Edit" => tool::replace(input.text("file_path")?, std::slice::from_ref(input), "replace_all"),
        "MultiEdit" => tool::replace(input.text("file_path")?, &input.objects("edits"), "replace_all"),
        "NotebookEdit" => tool::change(Edit::Unknown { path: input.text("notebook_path")? }),
        "Grep" | "LS" => tool::search(input.text("path")),
        "Glob" => tool::glob(input.text("path"), &input.text("pattern")?),
        "WebFetch" => Operation::Fetch { urls: vec![input.text("url")?] },
        "WebSearch" => Operation::WebSearch { query: input.text("query")? },
        "Agent" | "Task" => {
            Operation::Spawn { kind: input.text("subagent_type").unwrap_or_else(|| "general-purpose".into()) }
        }
        "ReadMcpResourceTool" => Operation::Mcp { server: input.text("server")?, tool: "read_resource".into() },
        _ => tool::mcp(name)?,
    })
}

/// From a post-tool event's response: how the call ended, and the part that the agent is shown.
pub fn shown(operation: &Operation, response: Option<&str>) -> (Outcome, String) {
    let response = response.unwrap_or_default();
    if !response.starts_with('{') {
        return (Outcome::Ok, json::text_of(response));
    }
    let fields = Object::of(response);
    let content = || fields.raw("content").map(json::text_of);
    let text = match operation {
        Operation::Shell { .. } => fields.text("stdout").map(|stdout| match fields.text("stderr") {
            Some(stderr) if !stderr.is_empty() => format!("{stdout}\n{stderr}").trim_start_matches('\n').into(),
            _ => stdout,
        }),
        Operation::Read { .. } if fields.is("type", "image") || fields.is("type", "pdf") => Some(String::new()),
        Operation::Read { .. } => fields.object("file").text("content"),
        // The response holds the whole file, but the agent is only told that it was written.
        Operation::Change { .. } => Some(String::new()),
        Operation::Search { .. } => content().or_else(|| Some(fields.get::<Vec<String>>("filenames")?.join("\n"))),
        Operation::Fetch { .. } => fields.text("result"),
        _ => content(),
    };
    let outcome = if fields.raw("backgroundTaskId").is_some() { Outcome::Pending } else { Outcome::Ok };
    (outcome, text.unwrap_or_else(|| response.into()))
}
