//! VS Code's payloads and answers. It sends the same to the hooks in Copilot CLI's files and Claude Code's.

use std::path::Path;

use serde_json::{Value, json};

use super::{VsCode, tools};
use crate::client::json::{self, JsonObject};
use crate::client::payload::{self, CommonPayload};
use crate::client::{Capabilities, HookEvent, Likeness, Session, TurnEvent, WireFormat, is_set};
use crate::model::{Answer, Request, ToolResult};

const BEFORE: &str = "PreToolUse";
const AFTER: &str = "PostToolUse";
pub const EVENTS: &[&str] = &[BEFORE, AFTER];
pub const END_OF_TURN: &str = "Stop";
pub const PROMPT: &str = "UserPromptSubmit";

impl WireFormat for VsCode {
    fn capabilities(&self) -> Capabilities {
        Capabilities {
            asks: None,
            takes_context_before: true,
            answers_after_failure: false,
            shows_notices: true,
            gives_call_ids: true,
        }
    }

    fn likeness(&self, payload: &JsonObject) -> Likeness {
        // Copilot CLI sends the like to these hooks, but with no call's id and with a reason for stopping.
        let is_copilots = (payload.has("tool_name") && !payload.has("tool_use_id"))
            || payload.has("stop_reason")
            || (payload.has("prompt") && is_set("COPILOT_PROJECT_DIR"));
        let is_marked = payload.has("timestamp") && !payload.has("permission_mode") && !is_copilots;
        Likeness::of(payload::is_event_of(self, payload), is_marked)
    }

    fn parse(&self, payload: &str) -> anyhow::Result<HookEvent> {
        let payload = json::decode(payload.as_bytes());
        let payload = CommonPayload::parse(&payload)?;
        if !EVENTS.contains(&payload.event.as_str()) {
            return Ok(HookEvent::Unused);
        }
        let (session, request) = (session(&payload), payload.request(tools::translate)?);
        if payload.event == BEFORE {
            return Ok(HookEvent::Before { session, request });
        }
        let text = payload.fields.raw("tool_response").map(json::text_of).unwrap_or_default();
        Ok(HookEvent::After { session, result: tools::result(&request, text), request })
    }

    fn parse_turn(&self, payload: &str) -> anyhow::Result<Option<TurnEvent>> {
        let payload = json::decode(payload.as_bytes());
        let payload = CommonPayload::parse(&payload)?;
        let session = session(&payload);
        Ok(match payload.event.as_str() {
            PROMPT => Some(payload.prompt(session)?),
            END_OF_TURN => Some(TurnEvent::End { session, turn: payload.end_of_turn("last_assistant_message")? }),
            _ => None,
        })
    }

    fn runs_in_login_shell(&self, request: &Request) -> bool {
        request.tool == tools::SHELL
    }

    fn answer_before(&self, answer: &Answer) -> String {
        payload::specific_denial(BEFORE, answer)
    }

    fn answer_after_call(&self, answer: &Answer, _result: &ToolResult) -> String {
        payload::later_answer(AFTER, answer)
    }

    fn answer_end_of_turn(&self, answer: &Answer) -> String {
        let mut body = payload::object_of([("systemMessage", answer.notice.as_deref())]);
        let hold = |reason| json!({"hookEventName": END_OF_TURN, "decision": "block", "reason": reason});
        if let Some(body) = body.as_object_mut() {
            body.extend(payload::denial(answer).map(|reason| ("hookSpecificOutput".into(), hold(reason))));
        }
        body.to_string()
    }

    fn shell_payload(&self, session: &str, cwd: &Path, line: &str) -> Value {
        payload::for_shell(BEFORE, tools::SHELL, session, cwd, line)
    }

    fn is_stop(&self, answer: &Value) -> bool {
        payload::specific_decision(answer) == Some("deny")
    }
}

fn session(payload: &CommonPayload) -> Session {
    let session = payload.session(&VsCode);
    Session { id: payload.fields.text("sessionId").unwrap_or(session.id), ..session }
}
