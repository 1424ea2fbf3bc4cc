//! The rows of a Droid session.

use std::path::{Path, PathBuf};

use super::{Droid, registration, tools};
use crate::client::json::{self, JsonObject};
use crate::client::transcript::{first_row, in_named_folders, only_file, time_of, unmarked_prompt};
use crate::client::{ReaderState, Session, Transcript, TranscriptReader, tool};
use crate::model::{Agent, CallOutcome, HistoryEntry, ToolResult};

/// How user-role text opens when the client wrote it and set no flag.
const GENERATED: &[&str] = &["<system-reminder>", "<system-notification>", "Request interrupted by user"];

/// In the reader's state: another agent started this session, and writes its prompts.
const SPAWNED: &str = "spawned";

/// In the reader's state: what hooks said when they last held the end of a turn. It comes again in the user's role.
const HELD: &str = "held";

impl TranscriptReader for Droid {
    fn session_files(&self, session: &Session, _agent: &Agent) -> Vec<Transcript> {
        only_file(session)
    }

    fn project_files(&self, home: &Path, root: &Path) -> Vec<PathBuf> {
        in_named_folders(self, &registration::user_folder(home).join("sessions"), "", root)
    }

    fn recognises(&self, opening: &str) -> bool {
        first_row(opening).is("type", "session_start")
    }

    fn read_row(&self, row: &[u8], state: &mut ReaderState, entries: &mut Vec<HistoryEntry>) {
        let text = json::decode(row);
        let row = JsonObject::of(&text);
        if row.is("type", "session_start") {
            state.cwd = row.text("cwd").unwrap_or_else(|| state.cwd.clone());
            state.open.extend(row.text("callingSessionId").map(|parent| (SPAWNED.into(), parent)));
        }
        let (message, time) = (row.object("message"), time_of(&row));
        entries.extend(refusal(&message));
        if message.is("hookEventName", "Stop") {
            state.open.insert(HELD.into(), hold_reasons(&message).join("\0"));
        }
        let blocks = message.objects("content");
        for block in &blocks {
            if block.is("type", "tool_use") {
                let (id, input) = (block.text("id").unwrap_or_default(), tool::input_object(block.raw("input")));
                let tool = tools::translate(block.text("name").unwrap_or_default(), &JsonObject::of(&input));
                entries.push(HistoryEntry::Call(tool.request(id, &input, &state.cwd, time, Agent::default())));
            } else if let Some(id) = block.text("tool_use_id") {
                let text = block.raw("content").map(json::text_of).unwrap_or_default();
                entries.push(HistoryEntry::Result { id, result: tools::result(block.flag("is_error"), &text) });
            }
        }
        let is_generated = message.has("visibility") && !message.is("visibility", "both")
            || state.open.contains_key(SPAWNED)
            || blocks.iter().any(|block| block.has("tool_use_id"));
        if message.is("role", "user") && !is_generated {
            let is_typed = |text: &String| !GENERATED.iter().any(|opening| text.trim_start().starts_with(opening));
            let texts: Vec<_> = blocks.iter().filter_map(|block| block.text("text")).filter(is_typed).collect();
            let (text, held) = (texts.join("\n"), state.open.remove(HELD).unwrap_or_default());
            let is_hold = held.split('\0').any(|reason| !reason.is_empty() && text.contains(reason));
            entries.extend(unmarked_prompt(&text, time).filter(|_| !is_hold));
        }
    }
}

fn hold_reasons(message: &JsonObject) -> Vec<String> {
    let reason = |run: &JsonObject| match run.get("exitCode") {
        Some(2) => run.text("stderr"),
        _ => JsonObject::of(&run.text("stdout")?).text("reason"),
    };
    message.objects("hookResults").iter().filter_map(reason).map(|reason| reason.trim().into()).collect()
}

/// The row of a hook that stopped a call. The call's own result looks like any other error.
fn refusal(message: &JsonObject) -> Option<HistoryEntry> {
    let id = message.text("hookToolCallId").filter(|_| message.is("hookEventName", "PreToolUse"))?;
    let stops = |run: &JsonObject| {
        let answer = run.text("stdout").unwrap_or_default();
        run.get("exitCode") == Some(2)
            || JsonObject::of(&answer).object("hookSpecificOutput").is("permissionDecision", "deny")
    };
    let result = ToolResult { outcome: Some(CallOutcome::Refused), text: String::new() };
    message.objects("hookResults").iter().any(stops).then_some(HistoryEntry::Result { id, result })
}
