//! The rows of a Copilot CLI session's `events.jsonl`, which also holds its subagents'.

use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use serde_json::json;

use super::{Copilot, registration, tools};
use crate::base::disk;
use crate::client::json::{self, JsonObject};
use crate::client::transcript::{began_in, first_row, newest_first, only_file, time_of, unmarked_prompt};
use crate::client::{ReaderState, Session, Transcript, TranscriptReader, answers, tool};
use crate::model::{Agent, CallOutcome, HistoryEntry, ToolResult};

const FILE_NAME: &str = "events.jsonl";

/// The newest transcripts, and the bytes at the end of each, in which a subagent that has spawned another is sought.
const SOUGHT_FILES: usize = 8;
const SOUGHT_BYTES: u64 = 1 << 20;

/// How the rows open that are of no use. They are most of a transcript.
const SKIPPED: &[&[u8]] = &[b"hook.", b"tool.execution_start", b"system.", b"assistant.turn_", b"permission."];

const QUESTION_TOOL: &str = "ask_user";

pub fn of_session(home: &Path, id: &str) -> Option<PathBuf> {
    Some(registration::sessions_folder(home).join(Path::new(id).file_name()?).join(FILE_NAME))
}

/// The id of the session in which this agent works. The main agent's id is that already.
pub fn main_session(home: &Path, agent: String) -> String {
    if of_session(home, &agent).is_some_and(|file| file.exists()) {
        return agent;
    }
    let mark = format!("\"agentId\":{}", json!(agent));
    let session_if_there = |path: &PathBuf| {
        let ((mut file, metadata), mut end) = (disk::open_regular(path).ok()?, Vec::new());
        file.seek(SeekFrom::Start(metadata.len().saturating_sub(SOUGHT_BYTES))).ok()?;
        file.take(SOUGHT_BYTES).read_to_end(&mut end).ok()?;
        memchr::memmem::find(&end, mark.as_bytes())?;
        Some(path.parent()?.file_name()?.to_string_lossy().into_owned())
    };
    all_files(home).iter().take(SOUGHT_FILES).find_map(session_if_there).unwrap_or(agent)
}

fn all_files(home: &Path) -> Vec<PathBuf> {
    let mut files = newest_first([registration::sessions_folder(home)], 2);
    files.retain(|file| file.ends_with(FILE_NAME));
    files
}

impl TranscriptReader for Copilot {
    fn session_files(&self, session: &Session, _agent: &Agent) -> Vec<Transcript> {
        only_file(session)
    }

    fn project_files(&self, home: &Path, root: &Path) -> Vec<PathBuf> {
        all_files(home).into_iter().filter(|file| began_in(self, file, root)).collect()
    }

    fn recognises(&self, opening: &str) -> bool {
        first_row(opening).is("type", "session.start")
    }

    fn read_row(&self, row: &[u8], state: &mut ReaderState, entries: &mut Vec<HistoryEntry>) {
        if row.strip_prefix(b"{\"type\":\"").is_some_and(|rest| SKIPPED.iter().any(|kind| rest.starts_with(kind))) {
            return;
        }
        let text = json::decode(row);
        let row = JsonObject::of(&text);
        let (data, time) = (row.object("data"), time_of(&row));
        let agent = Agent { id: row.text("agentId").unwrap_or_default(), kind: String::new() };
        match row.get("type").unwrap_or("") {
            "session.start" | "session.resume" | "session.context_changed" => {
                if let Some(cwd) = data.object("context").text("cwd").or_else(|| data.text("cwd")) {
                    state.cwd = cwd;
                }
            }
            "user.message" => {
                let is_generated =
                    data.text("source").is_some_and(|source| source != "user") || data.flag("isAutopilotContinuation");
                let text = data.text("content").filter(|_| agent.id.is_empty() && !is_generated);
                entries.extend(text.and_then(|text| unmarked_prompt(&text, time)));
            }
            "session.usage_record" => {
                let usage = |context_tokens| HistoryEntry::Usage { agent: agent.id, context_tokens };
                entries.extend(data.object("usage").get("inputTokens").map(usage));
            }
            "assistant.message" => {
                entries.extend(data.objects("toolRequests").iter().map(|call| read_call(call, time, &agent, state)));
            }
            "tool.execution_complete" => read_result(&data, time, &agent, state, entries),
            _ => {}
        }
    }
}

fn read_call(call: &JsonObject, time: u64, agent: &Agent, state: &mut ReaderState) -> HistoryEntry {
    let (id, name) = (call.text("toolCallId").unwrap_or_default(), call.text("name").unwrap_or_default());
    let input = tool::input_object(call.raw("arguments"));
    let arguments = JsonObject::of(&input);
    if name == QUESTION_TOOL {
        let question = arguments.any_text(&["question", "message"]);
        state.open.insert(id.clone(), json!({"questions": [{ "question": question }]}).to_string());
    }
    HistoryEntry::Call(tools::translate(name, &arguments).request(id, &input, &state.cwd, time, agent.clone()))
}

fn read_result(data: &JsonObject, time: u64, agent: &Agent, state: &mut ReaderState, entries: &mut Vec<HistoryEntry>) {
    let id = data.text("toolCallId").unwrap_or_default();
    let result = if data.flag("success") {
        tools::result(&data.object("result").text("content").unwrap_or_default())
    } else {
        let error = data.object("error");
        let is_refusal = error.is("code", "denied") || error.is("code", "rejected");
        let outcome = if is_refusal { CallOutcome::Refused } else { CallOutcome::Failed };
        ToolResult { outcome: Some(outcome), text: error.text("message").unwrap_or_default() }
    };
    let answer = state.open.remove(&id).and_then(|asked| {
        let given = ["User selected: ", "User responded: "].iter().find_map(|lead| result.text.strip_prefix(lead))?;
        answers::prompt(&JsonObject::of(&asked), |_, _| vec![given.into()], agent, time)
    });
    entries.push(HistoryEntry::Result { id, result });
    entries.extend(answer);
}
