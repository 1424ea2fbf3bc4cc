//! The wire format of the clients that load a script of hookrein's, which begins with `script.js`.
//!
//! Payloads have the common keys and a `client`. The event after a call adds `result` and `failed`. An answer may have
//! a `decision` with its `reason`, a `hold`, `context` and a `notice`.

use std::path::Path;

use serde_json::{Value, json};

use super::json::JsonObject;
use super::payload::{self, object_of};
use super::{Client, Likeness};
use crate::model::{Answer, CallOutcome, Stop, ToolResult};

pub const BEFORE: &str = "before-call";
pub const AFTER: &str = "after-call";
pub const EVENTS: &[&str] = &[BEFORE, AFTER];
pub const END_OF_TURN: &str = "end-of-turn";

pub fn likeness(client: &dyn Client, payload: &JsonObject) -> Likeness {
    Likeness::of(payload.is("client", client.name()) && payload::is_event_of(client, payload), true)
}

pub fn result(payload: &JsonObject) -> ToolResult {
    let outcome = if payload.flag("failed") { CallOutcome::Failed } else { CallOutcome::Ok };
    ToolResult { outcome: Some(outcome), text: payload.raw("result").map(super::json::text_of).unwrap_or_default() }
}

pub fn answer_before(client: &dyn Client, answer: &Answer) -> String {
    let decision = |stop: &Stop| if matches!(stop, Stop::Ask(_)) && client.can_ask() { "ask" } else { "deny" };
    let reason = payload::denial(answer).map(String::as_str);
    object_of([("decision", answer.stop.as_ref().map(decision)), ("reason", reason), notice(answer)]).to_string()
}

pub fn answer_after_call(answer: &Answer) -> String {
    object_of([("context", answer.context.as_deref()), notice(answer)]).to_string()
}

pub fn answer_end_of_turn(answer: &Answer) -> String {
    object_of([("hold", payload::denial(answer).map(String::as_str)), notice(answer)]).to_string()
}

fn notice(answer: &Answer) -> (&'static str, Option<&str>) {
    ("notice", answer.notice.as_deref())
}

pub fn shell_payload(client: &dyn Client, tool: &str, session: &str, cwd: &Path, line: &str) -> Value {
    let mut payload = payload::for_shell(BEFORE, tool, session, cwd, line);
    if let Some(fields) = payload.as_object_mut() {
        fields.insert("client".into(), json!(client.name()));
    }
    payload
}

pub fn is_stop(answer: &Value) -> bool {
    answer.get("decision").is_some()
}
