//! Droid's payloads and answers.

use std::path::Path;

use serde_json::Value;

use super::{Droid, tools};
use crate::client::json::{self, JsonObject};
use crate::client::payload::{self, CommonPayload};
use crate::client::{Capabilities, HookEvent, Likeness, TurnEvent, WireFormat};
use crate::model::{Answer, Kind, ToolResult};

const BEFORE: &str = "PreToolUse";
const AFTER: &str = "PostToolUse";
pub const EVENTS: &[&str] = &[BEFORE, AFTER];
pub const END_OF_TURN: &str = "Stop";

const MODES: &[&str] = &["off", "spec", "auto-low", "auto-medium", "auto-high"];

impl WireFormat for Droid {
    fn capabilities(&self) -> Capabilities {
        Capabilities {
            asks: None,
            takes_context_before: false,
            answers_after_failure: false,
            shows_notices: true,
            gives_call_ids: false,
        }
    }

    fn likeness(&self, payload: &JsonObject) -> Likeness {
        let is_marked = payload.get("permission_mode").is_some_and(|mode| MODES.contains(&mode))
            || payload
                .text("transcript_path")
                .is_some_and(|path| path.replace('\\', "/").contains("/.factory/sessions/"));
        Likeness::of(payload::is_event_of(self, payload), is_marked)
    }

    fn parse(&self, payload: &str) -> anyhow::Result<HookEvent> {
        let payload = json::decode(payload.as_bytes());
        let payload = CommonPayload::parse(&payload)?;
        if !EVENTS.contains(&payload.event.as_str()) {
            return Ok(HookEvent::Unused);
        }
        let (session, request) = (payload.session(self), payload.request(tools::translate)?);
        if payload.event == BEFORE {
            return Ok(HookEvent::Before { session, request });
        }
        // The response to a change holds the file's lines, but the agent is only told that it was made.
        let is_shown = !matches!(request.operation.kind(), Kind::Write | Kind::Edit);
        let text = payload.fields.raw("tool_response").filter(|_| is_shown).map(json::text_of).unwrap_or_default();
        Ok(HookEvent::After { session, request, result: tools::result(false, &text) })
    }

    fn parse_turn(&self, payload: &str) -> anyhow::Result<Option<TurnEvent>> {
        let payload = json::decode(payload.as_bytes());
        CommonPayload::parse(&payload)?.if_end_of_turn(self, "last_assistant_message")
    }

    fn answer_before(&self, answer: &Answer) -> String {
        payload::specific_denial(BEFORE, answer)
    }

    fn answer_after_call(&self, answer: &Answer, _result: &ToolResult) -> String {
        payload::later_answer(AFTER, answer)
    }

    fn answer_end_of_turn(&self, answer: &Answer) -> String {
        payload::decision_answer("block", answer)
    }

    fn shell_payload(&self, session: &str, cwd: &Path, line: &str) -> Value {
        payload::for_shell(BEFORE, tools::SHELL, session, cwd, line)
    }

    fn is_stop(&self, answer: &Value) -> bool {
        payload::specific_decision(answer) == Some("deny")
    }
}
