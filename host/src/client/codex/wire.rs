//! Codex's payloads and answers.

use std::path::Path;

use serde_json::Value;

use super::{Codex, output, tools, transcript};
use crate::client::json::JsonObject;
use crate::client::payload::{self, CommonPayload};
use crate::client::{Capabilities, HookEvent, Likeness, Session, TurnEvent, WireFormat, json};
use crate::model::{Answer, Request, ToolResult};

const BEFORE: &str = "PreToolUse";
const AFTER: &str = "PostToolUse";
pub const END_OF_TURN: &str = "Stop";
pub const EVENTS: &[&str] = &[BEFORE, AFTER];

impl WireFormat for Codex {
    fn capabilities(&self) -> Capabilities {
        Capabilities {
            asks: None,
            takes_context_before: true,
            answers_after_failure: true,
            shows_notices: true,
            gives_call_ids: true,
        }
    }

    fn likeness(&self, payload: &JsonObject) -> Likeness {
        Likeness::of(payload::is_event_of(self, payload), payload.has("turn_id"))
    }

    fn parse(&self, payload: &str) -> anyhow::Result<HookEvent> {
        let payload = json::decode(payload.as_bytes());
        let payload = CommonPayload::parse(&payload)?;
        if !EVENTS.contains(&payload.event.as_str()) {
            return Ok(HookEvent::Unused);
        }
        let session = session(&payload);
        let request = payload.request(tools::translate)?;
        if payload.event == BEFORE {
            return Ok(HookEvent::Before { session, request });
        }
        let result = output::of_event(&request.operation, payload.fields.raw("tool_response").unwrap_or_default());
        Ok(HookEvent::After { session, request, result })
    }

    fn parse_turn(&self, payload: &str) -> anyhow::Result<Option<TurnEvent>> {
        let payload = json::decode(payload.as_bytes());
        let payload = CommonPayload::parse(&payload)?;
        if payload.event != END_OF_TURN {
            return Ok(None);
        }
        Ok(Some(TurnEvent::End { session: session(&payload), turn: payload.end_of_turn("last_assistant_message")? }))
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
        payload::decision_answer("block", answer)
    }

    fn shell_payload(&self, session: &str, cwd: &Path, line: &str) -> Value {
        payload::for_shell(BEFORE, tools::SHELL, session, cwd, line)
    }

    fn is_stop(&self, answer: &Value) -> bool {
        payload::specific_decision(answer) == Some("deny")
    }
}

fn session(payload: &CommonPayload) -> Session {
    let session = payload.session(&Codex);
    // The payload's folder is the call's own, which the model chooses. The transcript has the session's.
    let began = session.transcript.as_deref().and_then(transcript::first_folder);
    let project = began.map(|folder| crate::base::project::root(&folder).to_owned());
    Session { project, ..session }
}
