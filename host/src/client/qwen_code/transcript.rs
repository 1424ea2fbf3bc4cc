//! The rows of a Qwen Code chat.

use std::path::{Path, PathBuf};

use super::{QwenCode, registration, tools};
use crate::client::json::{self, JsonObject};
use crate::client::transcript::{in_named_folders, time_of, unmarked_prompt, with_subagents};
use crate::client::{ReaderState, Session, Transcript, TranscriptReader, answers, tool};
use crate::model::{Agent, CallOutcome, HistoryEntry};

/// Bytes at the start of a row that show whether it is only the client's bookkeeping.
const HEAD_BYTES: usize = 256;

/// What the client puts after a prompt: the files that it mentions, and what hooks added.
const APPENDED: &[&str] = &["--- Content from referenced files ---", "<qwen:user-prompt-submit-context>"];

const QUESTION_TOOL: &str = "ask_user_question";

/// The model calls some tools through this one. Hooks see only the inner call.
const WRAPPER_TOOL: &str = "tool_call";

impl TranscriptReader for QwenCode {
    fn session_files(&self, session: &Session, agent: &Agent) -> Vec<Transcript> {
        let Some(main) = &session.transcript else { return Vec::new() };
        let project = main.ancestors().nth(2).unwrap_or(main);
        with_subagents(main, &project.join("subagents").join(main.file_stem().unwrap_or_default()), "agent-", agent)
    }

    fn project_files(&self, home: &Path, root: &Path) -> Vec<PathBuf> {
        in_named_folders(self, &registration::projects_folder(home), "chats", root)
    }

    fn recognises(&self, opening: &str) -> bool {
        let is_own =
            |row: JsonObject| row.has("sessionId") && (row.object("message").has("parts") || row.has("systemPayload"));
        opening.lines().map(JsonObject::of).any(is_own)
    }

    fn read_row(&self, row: &[u8], state: &mut ReaderState, entries: &mut Vec<HistoryEntry>) {
        if memchr::memmem::find(row.get(..HEAD_BYTES).unwrap_or(row), b"\"type\":\"system\"").is_some() {
            return;
        }
        let text = json::decode(row);
        let row = JsonObject::of(&text);
        if let Some(cwd) = row.text("cwd") {
            state.cwd = cwd;
        }
        let (id, kind) = (row.text("agentId"), row.text("agentName").unwrap_or_default());
        let (agent, time) = (id.map_or_else(|| state.agent.clone(), |id| Agent { id, kind }), time_of(&row));
        let parts = row.object("message").objects("parts");
        match row.get("type").unwrap_or("") {
            "user" if agent.id.is_empty() => entries.extend(prompt(&row, &parts, time)),
            "assistant" => {
                let usage = |context_tokens| HistoryEntry::Usage { agent: agent.id.clone(), context_tokens };
                entries.extend(row.object("usageMetadata").get("promptTokenCount").map(usage));
                let calls = parts.iter().filter_map(|part| part.get("functionCall"));
                entries.extend(calls.map(|call| read_call(&call, time, &agent, state)));
            }
            "tool_result" => {
                for response in parts.iter().filter_map(|part| part.get("functionResponse")) {
                    read_result(&response, &row, &agent, state, entries);
                }
            }
            _ => {}
        }
    }
}

fn prompt(row: &JsonObject, parts: &[JsonObject], time: u64) -> Option<HistoryEntry> {
    let is_typed = (!row.has("provenance") || row.is("provenance", "real_user"))
        && (!row.has("subtype") || row.is("subtype", "mid_turn_user_message"));
    let sent = || parts.iter().filter_map(|part| part.text("text")).collect::<Vec<_>>().join("\n");
    let text = row.object("systemPayload").text("displayText").unwrap_or_else(sent);
    let end = APPENDED.iter().filter_map(|mark| text.find(mark)).min().unwrap_or(text.len());
    unmarked_prompt(text.get(..end).filter(|_| is_typed)?, time)
}

fn read_call(call: &JsonObject, time: u64, agent: &Agent, state: &mut ReaderState) -> HistoryEntry {
    let id = call.text("id").unwrap_or_default();
    let inner = call.is("name", WRAPPER_TOOL).then(|| call.object("args"));
    let (name, input) = match &inner {
        Some(inner) => (inner.text("name"), inner.raw("arguments")),
        None => (call.text("name"), call.raw("args")),
    };
    let (name, input) = (name.unwrap_or_default(), tool::input_object(input));
    if name == QUESTION_TOOL {
        state.open.insert(id.clone(), input.to_string());
    }
    let tool = tools::translate(name, &JsonObject::of(&input), &state.cwd);
    HistoryEntry::Call(tool.request(id, &input, &state.cwd, time, agent.clone()))
}

fn read_result(
    part: &JsonObject,
    row: &JsonObject,
    agent: &Agent,
    state: &mut ReaderState,
    entries: &mut Vec<HistoryEntry>,
) {
    let (id, response, ending) =
        (part.text("id").unwrap_or_default(), part.object("response"), row.object("toolCallResult"));
    let outcome = if ending.is("errorType", "execution_denied") || ending.is("status", "cancelled") {
        CallOutcome::Refused
    } else if response.has("error") {
        CallOutcome::Failed
    } else {
        CallOutcome::Ok
    };
    let text = response.raw("error").or(response.raw("output")).map(json::text_of).unwrap_or_default();
    let answer = state.open.remove(&id).filter(|_| outcome == CallOutcome::Ok).and_then(|asked| {
        let answers_to = |position: usize, question: &JsonObject| {
            let header = question.text("header").unwrap_or_else(|| format!("Question {}", position + 1));
            let lead = format!("**{header}**: ");
            text.lines().filter_map(|line| line.strip_prefix(&lead)).map(String::from).collect()
        };
        answers::prompt(&JsonObject::of(&asked), answers_to, agent, time_of(row))
    });
    entries.push(HistoryEntry::Result { id, result: tools::result(part.is("name", tools::SHELL), outcome, &text) });
    entries.extend(answer);
}
