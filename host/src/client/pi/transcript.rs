//! The rows of a Pi session. Every branch of its tree counts, since the calls on each have run.

use std::path::{Path, PathBuf};

use super::{Pi, registration, tools};
use crate::client::json::{self, JsonObject};
use crate::client::transcript::{first_row, in_named_folders, only_file, time_of, unmarked_prompt};
use crate::client::{ReaderState, Session, Transcript, TranscriptReader, tool};
use crate::model::{Agent, CallOutcome, HistoryEntry, ToolResult};

/// The elements in which the client puts a skill's text or a file's in front of a prompt.
const ATTACHED: &[(&str, &str)] = &[("<skill ", "</skill>"), ("<file ", "</file>")];

/// How the last line of a stop's reason opens. Pi records a blocked call as one more error.
const REFUSAL: &str = "[hookrein decision ";

impl TranscriptReader for Pi {
    fn session_files(&self, session: &Session, _agent: &Agent) -> Vec<Transcript> {
        only_file(session)
    }

    fn project_files(&self, home: &Path, root: &Path) -> Vec<PathBuf> {
        in_named_folders(self, &registration::sessions_folder(home), "", root)
    }

    fn recognises(&self, opening: &str) -> bool {
        let row = first_row(opening);
        row.is("type", "session") && row.has("cwd")
    }

    fn read_row(&self, row: &[u8], state: &mut ReaderState, entries: &mut Vec<HistoryEntry>) {
        let text = json::decode(row);
        let row = JsonObject::of(&text);
        if let Some(cwd) = row.text("cwd").filter(|_| row.is("type", "session")) {
            state.cwd = cwd;
        }
        let (message, time) = (row.object("message"), time_of(&row));
        let content = || message.raw("content").map(json::text_of).unwrap_or_default();
        match message.get("role").unwrap_or("") {
            "user" => entries.extend(unmarked_prompt(typed_part(&content()), time)),
            "assistant" => read_calls(&message, time, state, entries),
            "toolResult" => {
                let result = result(message.flag("isError"), &content());
                entries.extend(message.text("toolCallId").map(|id| HistoryEntry::Result { id, result }));
            }
            _ => {}
        }
    }
}

/// What follows the last attachment, whose own text may hold a closing tag.
fn typed_part(text: &str) -> &str {
    let is_attached = ATTACHED.iter().any(|(opening, _)| text.starts_with(opening));
    let ends = ATTACHED.iter().filter_map(|(_, closing)| Some(text.rfind(closing)? + closing.len()));
    if is_attached { ends.max().and_then(|end| text.get(end..)).unwrap_or_default() } else { text }
}

fn read_calls(message: &JsonObject, time: u64, state: &ReaderState, entries: &mut Vec<HistoryEntry>) {
    let usage = message.object("usage");
    let counts = ["input", "cacheRead", "cacheWrite"].into_iter().filter_map(|key| usage.get(key));
    let context_tokens = counts.fold(0, u64::saturating_add);
    if context_tokens > 0 {
        entries.push(HistoryEntry::Usage { agent: String::new(), context_tokens });
    }
    for call in message.objects("content").iter().filter(|block| block.is("type", "toolCall")) {
        let (id, input) = (call.text("id").unwrap_or_default(), tool::input_object(call.raw("arguments")));
        let tool = tools::translate(call.text("name").unwrap_or_default(), &JsonObject::of(&input));
        entries.push(HistoryEntry::Call(tool.request(id, &input, &state.cwd, time, Agent::default())));
    }
}

fn result(is_error: bool, text: &str) -> ToolResult {
    let added = text.strip_suffix("\n</hookrein>").and_then(|text| text.rsplit_once("\n<hookrein>\n"));
    let text = added.map_or(text, |(own, _)| own);
    let is_refusal =
        text.lines().any(|line| line.starts_with(REFUSAL)) && !text.contains("\nCommand exited with code ");
    let outcome = match is_error {
        false => CallOutcome::Ok,
        true if is_refusal => CallOutcome::Refused,
        true => CallOutcome::Failed,
    };
    ToolResult { outcome: Some(outcome), text: text.into() }
}
