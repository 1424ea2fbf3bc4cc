//! Qwen Code's payloads and answers.

use std::path::Path;

use serde_json::Value;

use super::{QwenCode, tools};
use crate::client::json::{self, JsonObject};
use crate::client::payload::{self, CommonPayload};
use crate::client::{Capabilities, HookEvent, Likeness, TurnEvent, WireFormat};
use crate::model::{Answer, CallOutcome, Kind, ToolResult};

const BEFORE: &str = "PreToolUse";
const AFTER: &str = "PostToolUse";
const FAILED: &str = "PostToolUseFailure";
pub const EVENTS: &[&str] = &[BEFORE, AFTER, FAILED];
pub const END_OF_TURN: &str = "Stop";

impl WireFormat for QwenCode {
    fn capabilities(&self) -> Capabilities {
        Capabilities {
            asks: Some("in the terminal interface"),
            takes_context_before: false,
            answers_after_failure: true,
            shows_notices: true,
            gives_call_ids: true,
        }
    }

    fn likeness(&self, payload: &JsonObject) -> Likeness {
        let is_marked = payload.has("tool_call_id") || (payload.has("timestamp") && payload.has("permission_mode"));
        Likeness::of(payload::is_event_of(self, payload), is_marked)
    }

    fn parse(&self, payload: &str) -> anyhow::Result<HookEvent> {
        let payload = json::decode(payload.as_bytes());
        let payload = CommonPayload::parse(&payload)?;
        if !EVENTS.contains(&payload.event.as_str()) {
            return Ok(HookEvent::Unused);
        }
        let (session, cwd) = (payload.session(self), payload.cwd()?);
        let mut request = payload.request(|name, input| tools::translate(name, input, &cwd))?;
        // This is the id that the transcript has.
        request.id = payload.fields.text("tool_call_id").unwrap_or(request.id);
        let (outcome, text) = match payload.event.as_str() {
            BEFORE => return Ok(HookEvent::Before { session, request }),
            AFTER => (CallOutcome::Ok, payload.fields.object("tool_response").raw("llmContent").map(json::text_of)),
            _ => (CallOutcome::Failed, payload.fields.text("error")),
        };
        let result = tools::result(request.operation.kind() == Kind::Shell, outcome, &text.unwrap_or_default());
        Ok(HookEvent::After { session, request, result })
    }

    fn parse_turn(&self, payload: &str) -> anyhow::Result<Option<TurnEvent>> {
        let payload = json::decode(payload.as_bytes());
        CommonPayload::parse(&payload)?.if_end_of_turn(self, "last_assistant_message")
    }

    fn answer_before(&self, answer: &Answer) -> String {
        payload::specific_answer(BEFORE, answer)
    }

    fn answer_after_call(&self, answer: &Answer, result: &ToolResult) -> String {
        payload::later_answer(if result.outcome == Some(CallOutcome::Failed) { FAILED } else { AFTER }, answer)
    }

    fn answer_end_of_turn(&self, answer: &Answer) -> String {
        payload::decision_answer("block", answer)
    }

    fn shell_payload(&self, session: &str, cwd: &Path, line: &str) -> Value {
        payload::for_shell(BEFORE, tools::SHELL, session, cwd, line)
    }

    fn is_stop(&self, answer: &Value) -> bool {
        matches!(payload::specific_decision(answer), Some("ask" | "deny"))
    }
}
