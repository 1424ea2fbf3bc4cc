//! The rows of a Gemini CLI chat. A message's row is appended again, whole, each time that one of its calls changes.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::tools;
use crate::client::Reader;
use crate::client::json::{self, Object, Text};
use crate::clock;
use crate::history::Entry;

/// How user-role text opens when the client wrote it.
const GENERATED: &[&str] =
    &["<session_context>", "<hook_context>", "<state_snapshot>", "System: ", "I ran the following shell command:"];

/// The client puts the files that a prompt mentions after it, below this line.
const ATTACHED: &str = "--- Content from referenced files ---";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Row<'a> {
    r#type: &'a str,
    id: &'a str,
    timestamp: Option<&'a str>,
    content: Option<&'a RawValue>,
    tokens: Option<Object<'a>>,
    tool_calls: Vec<ToolCall<'a>>,
    kind: Option<&'a str>,
    session_id: Option<String>,
    directories: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ToolCall<'a> {
    id: String,
    name: String,
    display_name: Option<String>,
    #[serde(borrow)]
    args: Option<&'a RawValue>,
    status: &'a str,
    result: Option<Vec<Part>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Part {
    text: Option<String>,
    function_response: FunctionResponse,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct FunctionResponse {
    response: Response,
}

#[derive(Default, Deserialize)]
struct Response {
    error: Option<Text>,
    output: Option<Text>,
}

pub fn is_header(row: &str) -> bool {
    let row = Object::of(crate::text::without_bom(row));
    row.raw("sessionId").is_some() && row.raw("projectHash").is_some()
}

pub fn read_row(row: &[u8], reader: &mut Reader, entries: &mut Vec<Entry>) {
    // These rows change the session's own fields; results are read beside their calls, not where a user row repeats them.
    let head = row.get(..200).unwrap_or(row);
    if !row.starts_with(b"{\"$") && memchr::memmem::find(head, b"\"content\":[{\"functionResponse\"").is_none() {
        json::with_row(row, |row| read(serde_json::from_str(row).unwrap_or_default(), reader, entries));
    }
}

fn read(row: Row, reader: &mut Reader, entries: &mut Vec<Entry>) {
    let time = row.timestamp.and_then(clock::parse).unwrap_or_default();
    match row.r#type {
        "" => {
            if row.kind == Some("subagent") && reader.agent.id.is_empty() {
                reader.agent.id = row.session_id.unwrap_or_default();
            }
            if let Some(folder) = row.directories.into_iter().next() {
                reader.cwd = folder;
            }
        }
        "user" => read_user(&row, time, reader, entries),
        "gemini" => {
            let usage = |context_tokens| Entry::Usage { agent: reader.agent.id.clone(), context_tokens };
            entries.extend(row.tokens.and_then(|tokens| tokens.get("input")).map(usage));
            row.tool_calls.into_iter().for_each(|call| read_call(call, time, reader, entries));
        }
        _ => {}
    }
}

fn read_user(row: &Row, time: u64, reader: &mut Reader, entries: &mut Vec<Entry>) {
    let content = row.content.map_or("\"\"", RawValue::get);
    let text = json::text_of(content);
    if text.starts_with("<session_context>")
        && let Some(folder) = project_in(&text)
    {
        reader.cwd = folder.into();
    }
    let is_repeat = !row.id.is_empty() && reader.open.insert("prompt".into(), row.id.into()).as_deref() == Some(row.id);
    let is_result = json::objects(content).iter().any(|part| part.raw("functionResponse").is_some());
    let typed =
        text.split(ATTACHED).next().and_then(|text| text.split("\n<hook_context>").next()).unwrap_or_default().trim();
    let generated =
        is_result || !reader.agent.id.is_empty() || GENERATED.iter().any(|opening| typed.starts_with(opening));
    if !generated && !is_repeat && !typed.is_empty() {
        entries.push(Entry::Prompt { agent: String::new(), time, text: typed.into(), human: false });
    }
}

/// The main transcript names its folder only in what the model is told at the start.
fn project_in(context: &str) -> Option<&str> {
    context.split_once("**Workspace Directories:**\n")?.1.lines().next()?.strip_prefix("  - ")
}

fn read_call(call: ToolCall, time: u64, reader: &Reader, entries: &mut Vec<Entry>) {
    let mcp = call.display_name.and_then(|shown| {
        let (tool, server) = shown.strip_suffix(" MCP Server)")?.split_once(" (")?;
        Some((server.into(), tool.into()))
    });
    let (input, is_shell) = (call.args.map_or("{}", RawValue::get), call.name == tools::SHELL);
    let tool = tools::translate(call.name, &Object::of(input), mcp, None);
    entries.push(Entry::Call(tool.request(call.id.clone(), input, &reader.cwd, time, reader.agent.clone())));
    let is_error = match call.status {
        "success" => false,
        "error" | "cancelled" => true,
        _ => return,
    };
    let text_of = |Part { text, function_response: FunctionResponse { response } }| {
        response.error.or(response.output).map(|Text(text)| text).or(text)
    };
    let text = call.result.into_iter().flatten().filter_map(text_of).collect::<Vec<_>>().join("\n");
    entries.push(Entry::Result { id: call.id, result: tools::result(is_shell, is_error, &text) });
}
