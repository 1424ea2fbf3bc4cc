//! Gemini CLI's payloads and answers.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{GeminiCli, tools};
use crate::client::json::JsonObject;
use crate::client::payload::{self, CommonPayload};
use crate::client::{Capabilities, HookEvent, Likeness, TurnEvent, WireFormat, json};
use crate::model::{Answer, ToolResult};

const BEFORE: &str = "BeforeTool";
const AFTER: &str = "AfterTool";
pub const END_OF_TURN: &str = "AfterAgent";
pub const EVENTS: &[&str] = &[BEFORE, AFTER];

impl WireFormat for GeminiCli {
    fn capabilities(&self) -> Capabilities {
        Capabilities {
            asks: None,
            takes_context_before: false,
            answers_after_failure: true,
            shows_notices: true,
            gives_call_ids: false,
        }
    }

    fn likeness(&self, payload: &JsonObject) -> Likeness {
        Likeness::of(payload::is_event_of(self, payload), true)
    }

    fn parse(&self, payload: &str) -> anyhow::Result<HookEvent> {
        let payload = json::decode(payload.as_bytes());
        let payload = CommonPayload::parse(&payload)?;
        if !EVENTS.contains(&payload.event.as_str()) {
            return Ok(HookEvent::Unused);
        }
        let session = payload.session(self);
        let context = payload.fields.object("mcp_context");
        let mcp = context.text("server_name").zip(context.text("tool_name"));
        let cwd = payload.fields.text("cwd").map(PathBuf::from);
        let request = payload.request(|name, input| tools::translate(name, input, mcp, cwd.as_deref()))?;
        if payload.event == BEFORE {
            return Ok(HookEvent::Before { session, request });
        }
        let response = payload.fields.object("tool_response");
        let error = response.object("error").text("message");
        let text = || response.raw("llmContent").map(json::text_of).unwrap_or_default();
        let result = tools::result(request.tool == tools::SHELL, error.is_some(), &error.unwrap_or_else(text));
        Ok(HookEvent::After { session, request, result })
    }

    fn parse_turn(&self, payload: &str) -> anyhow::Result<Option<TurnEvent>> {
        let payload = json::decode(payload.as_bytes());
        CommonPayload::parse(&payload)?.if_end_of_turn(self, "prompt_response")
    }

    fn answer_before(&self, answer: &Answer) -> String {
        payload::decision_answer("deny", answer)
    }

    fn answer_after_call(&self, answer: &Answer, _result: &ToolResult) -> String {
        payload::later_answer(AFTER, answer)
    }

    fn answer_end_of_turn(&self, answer: &Answer) -> String {
        payload::decision_answer("deny", answer)
    }

    fn shell_payload(&self, session: &str, cwd: &Path, line: &str) -> Value {
        payload::for_shell(BEFORE, tools::SHELL, session, cwd, line)
    }

    fn is_stop(&self, answer: &Value) -> bool {
        matches!(answer.get("decision").and_then(Value::as_str), Some("ask" | "deny"))
    }
}
