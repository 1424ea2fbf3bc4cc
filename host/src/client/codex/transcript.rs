//! The rows of a Codex rollout.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use memchr::memmem::{self, Finder};
use serde::Deserialize;
use serde_json::json;

use super::output::{self, CallOutput};
use super::{Codex, registration, tools};
use crate::base::clock;
use crate::client::json::{self, ContentText, JsonObject};
use crate::client::tool::{self, Tool};
use crate::client::transcript::{began_in, newest_first};
use crate::client::{ReaderState, Session, Transcript, TranscriptReader, answers};
use crate::model::{Agent, CallOutcome, Edit, HistoryEntry, Operation, ToolResult};

/// Bytes at the start of a row that hold its type, and in the first row the session's folder.
const HEAD_BYTES: usize = 2048;

/// Unfinished calls that are remembered. Past this, one of them stays pending.
const OPEN_LIMIT: usize = 64;

const QUESTION_TOOL: &str = "request_user_input";

/// How the id of a call made from JavaScript opens. Its only row is the one that reports its end.
const SCRIPTED: &str = "exec-";

#[derive(Deserialize)]
struct RolloutRow<'a, P> {
    r#type: &'a str,
    timestamp: Option<&'a str>,
    payload: P,
}

/// The payload of the rows that make up most of a rollout.
#[derive(Deserialize)]
struct OutputPayload {
    call_id: String,
    output: ContentText,
}

/// The type of a row and that of its payload, which Codex writes first. The row may be cut off.
fn kinds(row: &[u8]) -> impl Iterator<Item = &[u8]> {
    static KEY: LazyLock<Finder> = LazyLock::new(|| Finder::new(b"\"type\":"));
    let head = row.get(..HEAD_BYTES).unwrap_or(row);
    KEY.find_iter(head).take(2).filter_map(|at| head.get(at..)?.split(|byte| *byte == b'"').nth(3))
}

fn opens_a_rollout(row: &str) -> bool {
    let is_ours = |kind: &[u8]| matches!(kind, b"session_meta" | b"turn_context" | b"response_item" | b"event_msg");
    row.contains("\"payload\":") && kinds(row.as_bytes()).any(is_ours)
}

/// The folder in which the session began.
pub fn first_folder(rollout: &Path) -> Option<PathBuf> {
    let mut head = [0; HEAD_BYTES];
    let length = crate::base::disk::open_regular(rollout).ok()?.0.read(&mut head).ok()?;
    let row = head.get(..length)?.split(|byte| *byte == b'\n').next()?;
    let (_, rest) = row.split_at_checked(memmem::find(row, b"\"cwd\":")? + b"\"cwd\":".len())?;
    let folder: PathBuf = serde_json::Deserializer::from_slice(rest).into_iter().next()?.ok()?;
    folder.is_absolute().then_some(folder)
}

impl TranscriptReader for Codex {
    fn session_files(&self, session: &Session, agent: &Agent) -> Vec<Transcript> {
        // Each agent's payloads name its own file, and all of them the same session.
        session.transcript.iter().map(|path| Transcript { path: path.clone(), agent: agent.clone() }).collect()
    }

    fn recognises(&self, opening: &str) -> bool {
        opening.lines().find(|row| !row.trim().is_empty()).is_some_and(opens_a_rollout)
    }

    fn read_row(&self, row: &[u8], state: &mut ReaderState, entries: &mut Vec<HistoryEntry>) {
        let mut is_output = false;
        for kind in kinds(row) {
            match kind {
                // These repeat what other rows hold, or are the model's own text.
                b"compacted" | b"world_state" | b"message" | b"reasoning" | b"agent_message" | b"agent_reasoning"
                | b"task_complete" | b"exec_command_end" | b"patch_apply_end" => return,
                _ => is_output |= kind.ends_with(b"_call_output"),
            }
        }
        let row = json::decode(row);
        if is_output
            && let Ok(RolloutRow { payload: OutputPayload { call_id, output: ContentText(text) }, timestamp, .. }) =
                serde_json::from_str(&row)
        {
            // Only the answer to a question needs its time.
            let time = timestamp.filter(|_| !state.open.is_empty()).and_then(clock::parse).unwrap_or_default();
            Rollout { time, state, entries }.output(call_id, output::of_text(&text));
        } else if let Ok(RolloutRow { r#type, timestamp, payload }) = serde_json::from_str(&row) {
            let time = timestamp.and_then(clock::parse).unwrap_or_default();
            Rollout { time, state, entries }.read(r#type, &payload);
        }
    }

    fn project_files(&self, home: &Path, root: &Path) -> Vec<PathBuf> {
        let mut sessions = newest_first([registration::user_folder(home).join("sessions")], 4);
        sessions.retain(|session| began_in(self, session, root));
        sessions
    }
}

struct Rollout<'a> {
    time: u64,
    state: &'a mut ReaderState,
    entries: &'a mut Vec<HistoryEntry>,
}

impl Rollout<'_> {
    fn read(&mut self, kind: &str, payload: &JsonObject) {
        let id = || payload.text("call_id").unwrap_or_default();
        let name = || {
            tools::full_name(&payload.text("namespace").unwrap_or_default(), &payload.text("name").unwrap_or_default())
        };
        match (kind, payload.get("type").unwrap_or("")) {
            ("session_meta", _) => self.session(payload),
            ("turn_context", _) => self.folder(payload),
            ("response_item", "function_call") => {
                self.call(id(), name(), &payload.raw("arguments").map(json::text_of).unwrap_or_default());
            }
            ("response_item", "custom_tool_call") => {
                let (name, text) = (name(), payload.raw("input").unwrap_or("\"\""));
                let key = if name == tools::PATCH { "command" } else { "input" };
                self.call(id(), name, &format!("{{\"{key}\":{text}}}"));
            }
            ("response_item", "local_shell_call") => {
                self.call(id(), tools::SHELL.into(), payload.raw("action").unwrap_or_default());
            }
            ("response_item", "function_call_output" | "custom_tool_call_output") => {
                self.output(id(), output::of_text(&payload.raw("output").map(json::text_of).unwrap_or_default()));
            }
            ("event_msg", "item_completed") => self.item(&payload.object("item")),
            ("event_msg", "user_message") => self.prompt(payload.text("message").unwrap_or_default()),
            ("event_msg", "mcp_tool_call_end") => {
                let result = payload.object("result");
                self.note_failure(id(), result.raw("Err").is_some() || result.object("Ok").flag("isError"));
            }
            ("event_msg", "token_count") => {
                let tokens = payload.object("info").object("last_token_usage").get("input_tokens");
                let usage = |context_tokens| HistoryEntry::Usage { agent: self.state.agent.id.clone(), context_tokens };
                self.entries.extend(tokens.map(usage));
            }
            _ => {}
        }
    }

    fn folder(&mut self, payload: &JsonObject) {
        if let Some(cwd) = payload.text("cwd") {
            self.state.cwd = cwd;
        }
    }

    fn session(&mut self, meta: &JsonObject) {
        self.folder(meta);
        self.state.attended = meta.is("source", "cli");
        if self.state.agent.id.is_empty() && meta.object("source").raw("subagent").is_some() {
            let (id, kind) = (meta.text("id"), meta.text("agent_role"));
            self.state.agent = Agent { id: id.unwrap_or_default(), kind: kind.unwrap_or_default() };
        }
    }

    fn prompt(&mut self, text: String) {
        // What a subagent is told comes from another agent.
        if self.state.agent.id.is_empty() && !text.is_empty() {
            let human = self.state.attended;
            self.entries.push(HistoryEntry::Prompt { agent: String::new(), time: self.time, text, human });
        }
    }

    fn call(&mut self, id: String, name: String, arguments: &str) {
        let Ok(input) = serde_json::from_str::<JsonObject>(arguments) else {
            return self.push(Tool::new(name, None), id, &json!({ "input": arguments }).to_string());
        };
        if name == "write_stdin"
            && let Some(process) = input.raw("session_id")
        {
            self.remember(format!("poll {id}"), process.into());
        }
        if name == QUESTION_TOOL {
            self.remember(format!("question {id}"), arguments.into());
        }
        self.push(tools::translate(name, &input), id, arguments);
    }

    fn push(&mut self, tool: Tool, id: String, input: &str) {
        self.entries.push(HistoryEntry::Call(tool.request(
            id,
            input,
            &self.state.cwd,
            self.time,
            self.state.agent.clone(),
        )));
    }

    /// A command that outlasts its call is polled by later ones, and the last of those tells how it ended.
    fn output(&mut self, id: String, CallOutput { mut result, process }: CallOutput) {
        let (polled, failed) = (self.recall("poll", &id), self.recall("failed", &id));
        match (polled, process) {
            (None, Some(process)) => self.remember(format!("process {process}"), id.clone()),
            (Some(process), None) => {
                let started_by = self.recall("process", &process);
                self.entries.extend(started_by.map(|id| ended(id, result.outcome)));
            }
            _ => {}
        }
        if failed.is_some() && result.outcome == Some(CallOutcome::Ok) {
            result.outcome = Some(CallOutcome::Failed);
        }
        let answered = self.recall("question", &id).and_then(|input| {
            let given = JsonObject::of(&result.text).object("answers");
            let answers_to = |question: &JsonObject| given.object(&question.text("id")?).get("answers");
            answers::prompt(
                &JsonObject::of(&input),
                |_, question| answers_to(question).unwrap_or_default(),
                &self.state.agent,
                self.time,
            )
        });
        self.entries.push(HistoryEntry::Result { id, result });
        self.entries.extend(answered);
    }

    fn item(&mut self, item: &JsonObject) {
        let (id, kind) = (item.text("id").unwrap_or_default(), item.get("type").unwrap_or(""));
        let outcome = match item.get("status") {
            Some("completed") => CallOutcome::Ok,
            Some("declined") => CallOutcome::Refused,
            _ => CallOutcome::Failed,
        };
        let printed = |key| ToolResult { outcome: Some(outcome), text: item.text(key).unwrap_or_default() };
        let result = match kind {
            "UserMessage" => return self.prompt(item.raw("content").map(json::text_of).unwrap_or_default()),
            "McpToolCall" if !id.starts_with(SCRIPTED) => return self.note_failure(id, outcome != CallOutcome::Ok),
            "CommandExecution" if !id.starts_with(SCRIPTED) => {
                let Some(id) = item.get("process_id").and_then(|process| self.recall("process", process)) else {
                    return;
                };
                return self.entries.push(ended(id, Some(outcome)));
            }
            _ if !id.starts_with(SCRIPTED) => return,
            "CommandExecution" => {
                let input = json!({ "command": item.get::<Vec<String>>("command"), "workdir": item.text("cwd") });
                self.call(id.clone(), tools::SHELL.into(), &input.to_string());
                printed("aggregated_output")
            }
            "FileChange" => {
                let operation = Operation::Change { edits: edits(&item.object("changes")) };
                self.push(
                    Tool::new(tools::PATCH.into(), Some(operation)),
                    id.clone(),
                    item.raw("changes").unwrap_or("{}"),
                );
                printed("stdout")
            }
            "McpToolCall" => {
                let [server, tool] = ["server", "tool"].map(|key| item.text(key).unwrap_or_default());
                self.call(id.clone(), format!("mcp__{server}__{tool}"), item.raw("arguments").unwrap_or("{}"));
                ToolResult { outcome: Some(outcome), ..output::of_mcp(item.raw("result").unwrap_or_default()) }
            }
            _ => return,
        };
        self.entries.push(HistoryEntry::Result { id, result });
    }

    /// The text of an MCP result, which follows, does not tell whether it is an error.
    fn note_failure(&mut self, id: String, failed: bool) {
        if failed {
            self.remember(format!("failed {id}"), String::new());
        }
    }

    fn remember(&mut self, key: String, value: String) {
        if self.state.open.len() >= OPEN_LIMIT {
            self.state.open.pop_last();
        }
        self.state.open.insert(key, value);
    }

    fn recall(&mut self, kind: &str, id: &str) -> Option<String> {
        if self.state.open.is_empty() { None } else { self.state.open.remove(&format!("{kind} {id}")) }
    }
}

/// What a command printed meanwhile is in the results of the calls that polled it.
fn ended(id: String, outcome: Option<CallOutcome>) -> HistoryEntry {
    HistoryEntry::Result { id, result: ToolResult { outcome, text: String::new() } }
}

/// From the record of an applied patch, which has a unified diff for each updated file.
fn edits(changes: &JsonObject) -> Vec<Edit> {
    let edit = |(path, change): (&str, JsonObject)| match change.get("type") {
        Some("add") => Edit::Write { path: path.into(), content: change.text("content").unwrap_or_default() },
        Some("delete") => Edit::Delete { path: path.into() },
        _ => {
            let hunks = crate::client::patch::unified(&change.text("unified_diff").unwrap_or_default());
            Edit::Patch { path: path.into(), hunks, to: change.text("move_path").map(tool::path_in) }
        }
    };
    changes.members().map(edit).collect()
}
