//! What passes between the hook and `extension.js`.

use std::path::Path;

use serde_json::Value;

use super::{Pi, tools};
use crate::client::json::{self, JsonObject};
use crate::client::payload::CommonPayload;
use crate::client::{Capabilities, HookEvent, Likeness, TurnEvent, WireFormat, script};
use crate::model::{Answer, ToolResult};

impl WireFormat for Pi {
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
        script::likeness(self, payload)
    }

    fn parse(&self, payload: &str) -> anyhow::Result<HookEvent> {
        let payload = json::decode(payload.as_bytes());
        let payload = CommonPayload::parse(&payload)?;
        if !script::EVENTS.contains(&payload.event.as_str()) {
            return Ok(HookEvent::Unused);
        }
        let (mut session, request) = (payload.session(self), payload.request(tools::translate)?);
        session.can_ask = payload.fields.flag("can_ask");
        Ok(match payload.event.as_str() {
            script::BEFORE => HookEvent::Before { session, request },
            _ => HookEvent::After { session, request, result: script::result(&payload.fields) },
        })
    }

    fn parse_turn(&self, payload: &str) -> anyhow::Result<Option<TurnEvent>> {
        let payload = json::decode(payload.as_bytes());
        CommonPayload::parse(&payload)?.if_end_of_turn(self, "last_assistant_message")
    }

    fn answer_before(&self, answer: &Answer) -> String {
        script::answer_before(self, answer)
    }

    fn answer_after_call(&self, answer: &Answer, _result: &ToolResult) -> String {
        script::answer_after_call(answer)
    }

    fn answer_end_of_turn(&self, answer: &Answer) -> String {
        script::answer_end_of_turn(answer)
    }

    fn shell_payload(&self, session: &str, cwd: &Path, line: &str) -> Value {
        script::shell_payload(self, tools::SHELL, session, cwd, line)
    }

    fn is_stop(&self, answer: &Value) -> bool {
        script::is_stop(answer)
    }
}
