//! Claude Code's tools in neutral words.

use crate::client::json::{self, JsonObject};
use crate::client::tool::{self, Tool};
use crate::model::{CallOutcome, Edit, Operation};

pub const SHELL: &str = "Bash";
pub const SKILL: &str = "Skill";

pub fn translate(name: String, input: &JsonObject) -> Tool {
    let operation = operation(&name, input);
    Tool::new(name, operation)
}

fn operation(name: &str, input: &JsonObject) -> Option<Operation> {
    let folder = || input.text("path").map(|path| path.trim().into());
    let service = |server: &str, tool| Operation::Mcp { server: server.into(), tool };
    Some(match name {
        "Monitor" if input.raw("command").is_none() => tool::fetch(input.object("ws").text("url")?),
        SHELL | "Monitor" => tool::shell(input.text("command")?),
        "PowerShell" => tool::powershell(input.text("command")?),
        "Read" => tool::read(input.text("file_path")?),
        "NotebookRead" => tool::read(input.text("notebook_path")?),
        "LSP" => tool::read(input.text("filePath")?),
        "Write" => tool::write(input.text("file_path")?, input),
        "Edit" => tool::replace(input.text("file_path")?, std::slice::from_ref(input), "replace_all"),
        "MultiEdit" => tool::replace(input.text("file_path")?, &input.objects("edits"), "replace_all"),
        "NotebookEdit" => tool::change(Edit::Unknown { path: input.text("notebook_path")? }),
        "Grep" | "LS" => tool::search(folder()),
        "Glob" => tool::glob(folder(), &input.text("pattern")?),
        "WebFetch" => tool::fetch(input.text("url")?),
        "WebSearch" => Operation::WebSearch { query: input.text("query")? },
        "Agent" | "Task" => {
            Operation::Spawn { kind: input.text("subagent_type").unwrap_or_else(|| "general-purpose".into()) }
        }
        "Workflow" => Operation::Spawn { kind: "workflow".into() },
        "ReadMcpResourceTool" | "ReadMcpResourceDirTool" => service(&input.text("server")?, "read_resource".into()),
        // These reach services of the client's maker, much as an MCP tool reaches its server.
        "Artifact" => service("artifact", input.text("action").unwrap_or_else(|| "publish".into())),
        "RemoteTrigger" => service("remote-trigger", input.text("action")?),
        "Projects" => service("projects", input.text("method")?),
        _ => tool::mcp(name)?,
    })
}

/// From a post-tool event's response: how the call ended, and the part that the agent is shown.
pub fn shown(operation: &Operation, response: Option<&str>) -> (CallOutcome, String) {
    let response = response.unwrap_or_default();
    if !response.starts_with('{') {
        return (CallOutcome::Ok, json::text_of(response));
    }
    let fields = JsonObject::of(response);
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
    let outcome = if fields.raw("backgroundTaskId").is_some() { CallOutcome::Pending } else { CallOutcome::Ok };
    (outcome, text.unwrap_or_else(|| response.into()))
}
