//! The rows of a Codex rollout.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use memchr::memmem::{self, Finder};
use serde::Deserialize;
use serde_json::json;

use super::output::{self, Output};
use super::tools;
use crate::call::{Agent, Edit, Operation};
use crate::client::Reader;
use crate::client::json::{self, Object, Text};
use crate::client::tool::{self, Tool};
use crate::clock;
use crate::history::{Entry, Outcome, ToolResult};

/// Bytes at the start of a row that hold its type, and in the first row the session's folder.
const HEAD_BYTES: usize = 2048;

/// Unfinished calls that are remembered. Past this, one of them stays pending.
const OPEN_LIMIT: usize = 64;

/// How the id of a call made from JavaScript opens. Its only row is the one that reports its end.
const SCRIPTED: &str = "exec-";

#[derive(Deserialize)]
struct Row<'a, P> {
    r#type: &'a str,
    timestamp: Option<&'a str>,
    payload: P,
}

/// The payload of the rows that make up most of a rollout.
#[derive(Deserialize)]
struct Returned {
    call_id: String,
    output: Text,
}

/// The type of a row and that of its payload, which Codex writes first. The row may be cut off.
fn kinds(row: &[u8]) -> impl Iterator<Item = &[u8]> {
    static KEY: LazyLock<Finder> = LazyLock::new(|| Finder::new(b"\"type\":"));
    let head = row.get(..HEAD_BYTES).unwrap_or(row);
    KEY.find_iter(head).take(2).filter_map(|at| head.get(at..)?.split(|byte| *byte == b'"').nth(3))
}

pub fn opens_a_rollout(row: &str) -> bool {
    let is_ours = |kind: &[u8]| matches!(kind, b"session_meta" | b"turn_context" | b"response_item" | b"event_msg");
    row.contains("\"payload\":") && kinds(row.as_bytes()).any(is_ours)
}

/// The folder in which the session began.
pub fn first_folder(rollout: &Path) -> Option<PathBuf> {
    let mut head = [0; HEAD_BYTES];
    let length = crate::disk::open_regular(rollout).ok()?.0.read(&mut head).ok()?;
    let row = head.get(..length)?.split(|byte| *byte == b'\n').next()?;
    let (_, rest) = row.split_at_checked(memmem::find(row, b"\"cwd\":")? + b"\"cwd\":".len())?;
    let folder: PathBuf = serde_json::Deserializer::from_slice(rest).into_iter().next()?.ok()?;
    folder.is_absolute().then_some(folder)
}

pub fn read_row(row: &[u8], reader: &mut Reader, entries: &mut Vec<Entry>) {
    let mut is_output = false;
    for kind in kinds(row) {
        match kind {
            // These repeat what other rows hold, or are the model's own text.
            b"compacted" | b"world_state" | b"message" | b"reasoning" | b"agent_message" | b"agent_reasoning"
            | b"task_complete" | b"exec_command_end" | b"patch_apply_end" => return,
            _ => is_output |= kind.ends_with(b"_call_output"),
        }
    }
    json::with_row(row, |row| {
        if is_output
            && let Ok(Row { payload: Returned { call_id, output: Text(text) }, .. }) = serde_json::from_str(row)
        {
            Rollout { time: 0, reader, entries }.output(call_id, output::of_text(&text));
        } else if let Ok(Row { r#type, timestamp, payload }) = serde_json::from_str(row) {
            let time = timestamp.and_then(clock::parse).unwrap_or_default();
            Rollout { time, reader, entries }.read(r#type, &payload);
        }
    });
}

struct Rollout<'a> {
    time: u64,
    reader: &'a mut Reader,
    entries: &'a mut Vec<Entry>,
}

impl Rollout<'_> {
    fn read(&mut self, kind: &str, payload: &Object) {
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
                let usage = |context_tokens| Entry::Usage { agent: self.reader.agent.id.clone(), context_tokens };
                self.entries.extend(tokens.map(usage));
            }
            _ => {}
        }
    }

    fn folder(&mut self, payload: &Object) {
        if let Some(cwd) = payload.text("cwd") {
            self.reader.cwd = cwd;
        }
    }

    fn session(&mut self, meta: &Object) {
        self.folder(meta);
        self.reader.attended = meta.is("source", "cli");
        if self.reader.agent.id.is_empty() && meta.object("source").raw("subagent").is_some() {
            let (id, kind) = (meta.text("id"), meta.text("agent_role"));
            self.reader.agent = Agent { id: id.unwrap_or_default(), kind: kind.unwrap_or_default() };
        }
    }

    fn prompt(&mut self, text: String) {
        // What a subagent is told comes from another agent.
        if self.reader.agent.id.is_empty() && !text.is_empty() {
            let human = self.reader.attended;
            self.entries.push(Entry::Prompt { agent: String::new(), time: self.time, text, human });
        }
    }

    fn call(&mut self, id: String, name: String, arguments: &str) {
        let Ok(input) = serde_json::from_str::<Object>(arguments) else {
            return self.push(Tool::new(name, None), id, &json!({ "input": arguments }).to_string());
        };
        if name == "write_stdin"
            && let Some(process) = input.raw("session_id")
        {
            self.remember(format!("poll {id}"), process.into());
        }
        self.push(tools::translate(name, &input), id, arguments);
    }

    fn push(&mut self, tool: Tool, id: String, input: &str) {
        self.entries.push(Entry::Call(tool.request(id, input, &self.reader.cwd, self.time, self.reader.agent.clone())));
    }

    /// A command that outlasts its call is polled by later ones, and the last of those tells how it ended.
    fn output(&mut self, id: String, Output { mut result, process }: Output) {
        let (polled, failed) = (self.recall("poll", &id), self.recall("failed", &id));
        match (polled, process) {
            (None, Some(process)) => self.remember(format!("process {process}"), id.clone()),
            (Some(process), None) => {
                let started_by = self.recall("process", &process);
                self.entries.extend(started_by.map(|id| ended(id, result.outcome)));
            }
            _ => {}
        }
        if failed.is_some() && result.outcome == Some(Outcome::Ok) {
            result.outcome = Some(Outcome::Failed);
        }
        self.entries.push(Entry::Result { id, result });
    }

    fn item(&mut self, item: &Object) {
        let (id, kind) = (item.text("id").unwrap_or_default(), item.get("type").unwrap_or(""));
        let outcome = match item.get("status") {
            Some("completed") => Outcome::Ok,
            Some("declined") => Outcome::Refused,
            _ => Outcome::Failed,
        };
        let printed = |key| ToolResult { outcome: Some(outcome), text: item.text(key).unwrap_or_default() };
        let result = match kind {
            "UserMessage" => return self.prompt(item.raw("content").map(json::text_of).unwrap_or_default()),
            "McpToolCall" if !id.starts_with(SCRIPTED) => return self.note_failure(id, outcome != Outcome::Ok),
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
        self.entries.push(Entry::Result { id, result });
    }

    /// The text of an MCP result, which follows, does not tell whether it is an error.
    fn note_failure(&mut self, id: String, failed: bool) {
        if failed {
            self.remember(format!("failed {id}"), String::new());
        }
    }

    fn remember(&mut self, key: String, value: String) {
        if self.reader.open.len() >= OPEN_LIMIT {
            self.reader.open.pop_last();
        }
        self.reader.open.insert(key, value);
    }

    fn recall(&mut self, kind: &str, id: &str) -> Option<String> {
        if self.reader.open.is_empty() { None } else { self.reader.open.remove(&format!("{kind} {id}")) }
    }
}

/// What a command printed meanwhile is in the results of the calls that polled it.
fn ended(id: String, outcome: Option<Outcome>) -> Entry {
    Entry::Result { id, result: ToolResult { outcome, text: String::new() } }
}

/// From the record of an applied patch, which has a unified diff for each updated file.
fn edits(changes: &Object) -> Vec<Edit> {
    let edit = |(path, change): (&str, Object)| match change.get("type") {
        Some("add") => Edit::Write { path: path.into(), content: change.text("content").unwrap_or_default() },
        Some("delete") => Edit::Delete { path: path.into() },
        _ => {
            let hunks = super::patch::unified(&change.text("unified_diff").unwrap_or_default());
            Edit::Patch { path: path.into(), hunks, to: change.text("move_path").map(tool::path_in) }
        }
    };
    changes.members().map(edit).collect()
}
