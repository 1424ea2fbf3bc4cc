//! The rows of a Gemini CLI chat. A message's row is appended again, whole, each time that one of its calls changes.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::value::RawValue;

use super::{GeminiCli, registration, tools};
use crate::base::clock;
use crate::client::json::{self, ContentText, JsonObject};
use crate::client::transcript::{newest_first, with_subagents};
use crate::client::{ReaderState, Session, Transcript, TranscriptReader, answers};
use crate::model::{Agent, HistoryEntry};

/// Bytes at the start of a row that show whether it only repeats results.
const HEAD_BYTES: usize = 200;

/// How user-role text opens when the client wrote it.
const GENERATED: &[&str] =
    &["<session_context>", "<hook_context>", "<state_snapshot>", "System: ", "I ran the following shell command:"];

/// The client puts the files that a prompt mentions after it, below this line.
const ATTACHED: &str = "--- Content from referenced files ---";

const QUESTION_TOOL: &str = "ask_user";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ChatRow<'a> {
    r#type: &'a str,
    id: &'a str,
    timestamp: Option<&'a str>,
    content: Option<&'a RawValue>,
    tokens: Option<JsonObject<'a>>,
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
    result: Option<Vec<ResultPart>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ResultPart {
    text: Option<String>,
    function_response: FunctionResponse,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct FunctionResponse {
    response: ResponseBody,
}

#[derive(Default, Deserialize)]
struct ResponseBody {
    error: Option<ContentText>,
    output: Option<ContentText>,
}

fn is_header(row: &str) -> bool {
    let row = JsonObject::of(row);
    row.raw("sessionId").is_some() && row.raw("projectHash").is_some()
}

impl TranscriptReader for GeminiCli {
    fn session_files(&self, session: &Session, agent: &Agent) -> Vec<Transcript> {
        let Some(main) = &session.transcript else { return Vec::new() };
        let name = Path::new(&session.id).file_name().unwrap_or("subagents".as_ref());
        with_subagents(main, &main.with_file_name(name), "", agent)
    }

    fn recognises(&self, opening: &str) -> bool {
        opening.lines().next().is_some_and(is_header)
    }

    fn read_row(&self, row: &[u8], state: &mut ReaderState, entries: &mut Vec<HistoryEntry>) {
        // These rows change the session's own fields; results are read beside their calls, not where a user row repeats them.
        let head = row.get(..HEAD_BYTES).unwrap_or(row);
        if !row.starts_with(b"{\"$") && memchr::memmem::find(head, b"\"content\":[{\"functionResponse\"").is_none() {
            read(serde_json::from_str(&json::decode(row)).unwrap_or_default(), state, entries);
        }
    }

    fn project_files(&self, home: &Path, root: &Path) -> Vec<PathBuf> {
        newest_first(registration::chat_folders(home, root), 1)
    }
}

fn read(row: ChatRow, state: &mut ReaderState, entries: &mut Vec<HistoryEntry>) {
    let time = row.timestamp.and_then(clock::parse).unwrap_or_default();
    match row.r#type {
        "" => {
            if row.kind == Some("subagent") && state.agent.id.is_empty() {
                state.agent.id = row.session_id.unwrap_or_default();
            }
            if let Some(folder) = row.directories.into_iter().next() {
                state.cwd = folder;
            }
        }
        "user" => read_user(&row, time, state, entries),
        "gemini" => {
            let usage = |context_tokens| HistoryEntry::Usage { agent: state.agent.id.clone(), context_tokens };
            entries.extend(row.tokens.and_then(|tokens| tokens.get("input")).map(usage));
            row.tool_calls.into_iter().for_each(|call| read_call(call, time, state, entries));
        }
        _ => {}
    }
}

fn read_user(row: &ChatRow, time: u64, state: &mut ReaderState, entries: &mut Vec<HistoryEntry>) {
    let content = row.content.map_or("\"\"", RawValue::get);
    let text = json::text_of(content);
    if text.starts_with("<session_context>")
        && let Some(folder) = project_in(&text)
    {
        state.cwd = folder.into();
    }
    let is_repeat = !row.id.is_empty() && state.open.insert("prompt".into(), row.id.into()).as_deref() == Some(row.id);
    let is_result = json::objects(content).iter().any(|part| part.raw("functionResponse").is_some());
    let typed =
        text.split(ATTACHED).next().and_then(|text| text.split("\n<hook_context>").next()).unwrap_or_default().trim();
    let generated =
        is_result || !state.agent.id.is_empty() || GENERATED.iter().any(|opening| typed.starts_with(opening));
    if !generated && !is_repeat && !typed.is_empty() {
        entries.push(HistoryEntry::Prompt { agent: String::new(), time, text: typed.into(), human: false });
    }
}

/// The main transcript names its folder only in what the model is told at the start.
fn project_in(context: &str) -> Option<&str> {
    context.split_once("**Workspace Directories:**\n")?.1.lines().next()?.strip_prefix("  - ")
}

fn read_call(call: ToolCall, time: u64, state: &mut ReaderState, entries: &mut Vec<HistoryEntry>) {
    let is_question = call.name == QUESTION_TOOL;
    let mcp = call.display_name.and_then(|shown| {
        let (tool, server) = shown.strip_suffix(" MCP Server)")?.split_once(" (")?;
        Some((server.into(), tool.into()))
    });
    let (input, is_shell) = (call.args.map_or("{}", RawValue::get), call.name == tools::SHELL);
    let tool = tools::translate(call.name, &JsonObject::of(input), mcp, None);
    entries.push(HistoryEntry::Call(tool.request(call.id.clone(), input, &state.cwd, time, state.agent.clone())));
    let is_error = match call.status {
        "success" => false,
        "error" | "cancelled" => true,
        _ => return,
    };
    let text_of = |ResultPart { text, function_response: FunctionResponse { response } }| {
        response.error.or(response.output).map(|ContentText(text)| text).or(text)
    };
    let text = call.result.into_iter().flatten().filter_map(text_of).collect::<Vec<_>>().join("\n");
    entries.push(HistoryEntry::Result { id: call.id.clone(), result: tools::result(is_shell, is_error, &text) });
    // A message's row is written again whenever it gains something.
    if is_question && state.open.insert(QUESTION_TOOL.into(), call.id.clone()) != Some(call.id) {
        let given = JsonObject::of(&text).object("answers");
        let answers_to = |position: usize, _: &JsonObject| given.text(&position.to_string()).into_iter().collect();
        entries.extend(answers::prompt(&JsonObject::of(input), answers_to, &state.agent, time));
    }
}
