//! The part of the hook protocol that the clients have in common.

use std::path::{Path, PathBuf};

use anyhow::Context;
use serde_json::{Map, Value, json};

use super::json::JsonObject;
use super::tool::{self, Tool};
use super::{Client, Session, TurnEvent};
use crate::base::clock;
use crate::model::{Agent, Answer, EndOfTurn, HistoryEntry, Request, Stop};

pub struct CommonPayload<'a> {
    pub event: String,
    pub fields: JsonObject<'a>,
}

impl<'a> CommonPayload<'a> {
    /// From text that [`super::json::decode`] gave.
    pub fn parse(json: &'a str) -> anyhow::Result<Self> {
        let fields: JsonObject = serde_json::from_str(json).context("it is not a JSON object")?;
        Ok(Self { event: event_name(&fields).context("it has no `hook_event_name`")?, fields })
    }

    /// The session, in a mode in which the client can do all that it ever can.
    pub fn session(&self, client: &dyn Client) -> Session {
        let cwd = || self.fields.text("cwd").filter(|cwd| !cwd.is_empty()).map(PathBuf::from);
        Session {
            id: self.fields.text("session_id").unwrap_or_default(),
            transcript: self.fields.text("transcript_path").filter(|path| !path.is_empty()).map(PathBuf::from),
            project: client.registration().project_variable.and_then(super::folder_from_env).or_else(cwd),
            permission_mode: self.fields.text("permission_mode"),
            can_ask: client.can_ask(),
            takes_context_before: client.capabilities().takes_context_before,
        }
    }

    /// The call, as `translate` understands its tool's name and input.
    pub fn request(&self, translate: impl FnOnce(String, &JsonObject) -> Tool) -> anyhow::Result<Request> {
        let text = |key| self.fields.text(key).unwrap_or_default();
        let name = self.fields.text("tool_name").context("it has no `tool_name`")?;
        let input = &tool::input_object(self.fields.raw("tool_input"));
        let cwd = self.cwd()?;
        let agent = Agent { id: text("agent_id"), kind: text("agent_type") };
        let request =
            translate(name, &JsonObject::of(input)).request(text("tool_use_id"), input, &cwd, clock::now(), agent);
        Ok(Request { parent: self.fields.text("parent_tool_use_id"), ..request })
    }

    /// [`Self::end_of_turn`] in its [`Self::session`], if the event is that.
    pub fn if_end_of_turn(&self, client: &dyn Client, message_key: &str) -> anyhow::Result<Option<TurnEvent>> {
        if client.registration().turn_events.first() != Some(&self.event.as_str()) {
            return Ok(None);
        }
        Ok(Some(TurnEvent::End { session: self.session(client), turn: self.end_of_turn(message_key)? }))
    }

    /// The end of a turn, whose last message stands under `message_key`.
    pub fn end_of_turn(&self, message_key: &str) -> anyhow::Result<EndOfTurn> {
        Ok(EndOfTurn {
            cwd: self.cwd()?,
            time: clock::now(),
            message: self.fields.text(message_key).unwrap_or_default(),
            continued: self.fields.flag("stop_hook_active"),
        })
    }

    /// A `prompt`, which a program may have sent as well as a person.
    pub fn prompt(&self, session: Session) -> anyhow::Result<TurnEvent> {
        let prompt = |text| HistoryEntry::Prompt { agent: String::new(), time: clock::now(), text, human: false };
        let entries = self.fields.text("prompt").filter(|text| !text.trim().is_empty()).map(prompt);
        Ok(TurnEvent::Record { session, cwd: self.cwd()?, entries: entries.into_iter().collect() })
    }

    pub fn cwd(&self) -> anyhow::Result<String> {
        match self.fields.text("cwd").filter(|cwd| !cwd.is_empty()) {
            Some(cwd) => Ok(cwd),
            None => Ok(std::env::current_dir().context("it has no `cwd`")?.to_string_lossy().into_owned()),
        }
    }
}

/// Early releases of some clients spell the key in camel case.
fn event_name(payload: &JsonObject) -> Option<String> {
    payload.text("hook_event_name").or_else(|| payload.text("hookEventName"))
}

/// Whether a payload is of an event that the client is hooked on.
pub fn is_event_of(client: &dyn Client, payload: &JsonObject) -> bool {
    event_name(payload).is_some_and(|name| client.registration().all_events().any(|event| event == name))
}

/// The payload before a call of a tool that takes a `command`.
pub fn for_shell(event: &str, tool: &str, session: &str, cwd: &Path, line: &str) -> Value {
    json!({
        "session_id": session, "cwd": cwd.to_string_lossy(), "hook_event_name": event,
        "tool_name": tool, "tool_input": { "command": line },
    })
}

/// The decision in an answer of the form that [`specific_answer`] writes.
pub fn specific_decision(answer: &Value) -> Option<&str> {
    answer.pointer("/hookSpecificOutput/permissionDecision")?.as_str()
}

/// What a client that cannot ask is told. An ask there would let the call run, so it denies.
pub fn denial(answer: &Answer) -> Option<&String> {
    answer.stop.as_ref().map(|(Stop::Ask(reason) | Stop::Deny(reason))| reason)
}

/// [`specific_answer`], for a client that cannot ask.
pub fn specific_denial(event: &str, answer: &Answer) -> String {
    specific_answer(event, &Answer { stop: denial(answer).cloned().map(Stop::Deny), ..answer.clone() })
}

/// An object of those fields that have a value.
pub fn object_of<const N: usize>(fields: [(&str, Option<&str>); N]) -> Value {
    fields.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()
}

/// An answer with everything for the agent under `hookSpecificOutput`.
pub fn specific_answer(event: &str, answer: &Answer) -> String {
    let mut specific = Map::new();
    if let Some(stop) = &answer.stop {
        let (decision, reason) = match stop {
            Stop::Ask(reason) => ("ask", reason),
            Stop::Deny(reason) => ("deny", reason),
        };
        specific.insert("permissionDecision".into(), json!(decision));
        specific.insert("permissionDecisionReason".into(), json!(reason));
    }
    specific.extend(answer.context.iter().map(|context| ("additionalContext".into(), json!(context))));
    let mut body = Map::new();
    if !specific.is_empty() {
        specific.insert("hookEventName".into(), json!(event));
        body.insert("hookSpecificOutput".into(), specific.into());
    }
    body.extend(answer.notice.iter().map(|notice| ("systemMessage".into(), json!(notice))));
    Value::from(body).to_string()
}

/// An answer after a call, which it is too late to stop.
pub fn later_answer(event: &str, answer: &Answer) -> String {
    specific_answer(event, &Answer { stop: None, ..answer.clone() })
}

/// An answer whose stop is the top-level `decision`, which is `word`.
pub fn decision_answer(word: &str, answer: &Answer) -> String {
    let reason = denial(answer).map(String::as_str);
    object_of([("decision", reason.and(Some(word))), ("reason", reason), ("systemMessage", answer.notice.as_deref())])
        .to_string()
}
