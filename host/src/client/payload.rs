//! The part of the hook protocol that the clients have in common.

use std::path::PathBuf;

use anyhow::Context;
use serde_json::{Map, Value, json};

use super::json::Object;
use super::{Session, Tool};
use crate::call::{Agent, Request};
use crate::clock;
use crate::verdict::{Answer, Stop};

pub struct Payload<'a> {
    pub event: String,
    pub fields: Object<'a>,
}

impl<'a> Payload<'a> {
    pub fn parse(json: &'a str) -> anyhow::Result<Self> {
        let fields: Object = serde_json::from_str(crate::text::without_bom(json)).context("it is not a JSON object")?;
        Ok(Self { event: fields.text("hook_event_name").context("it has no `hook_event_name`")?, fields })
    }

    /// A session whose client can neither ask nor take context, until the client says otherwise.
    pub fn session(&self, project_variable: Option<&str>) -> Session {
        Session {
            id: self.fields.text("session_id").unwrap_or_default(),
            transcript: self.fields.text("transcript_path").filter(|path| !path.is_empty()).map(PathBuf::from),
            project: project_variable.and_then(super::folder_from_env),
            permission_mode: self.fields.text("permission_mode"),
            ..Session::default()
        }
    }

    /// The call, as `translate` understands its tool's name and input.
    pub fn request(&self, translate: impl FnOnce(String, &Object) -> Tool) -> anyhow::Result<Request> {
        let text = |key| self.fields.text(key).unwrap_or_default();
        let name = self.fields.text("tool_name").context("it has no `tool_name`")?;
        let input = self.fields.raw("tool_input").unwrap_or("{}");
        let cwd = match self.fields.text("cwd").filter(|cwd| !cwd.is_empty()) {
            Some(cwd) => cwd,
            None => std::env::current_dir().context("it has no `cwd`")?.to_string_lossy().into_owned(),
        };
        let agent = Agent { id: text("agent_id"), kind: text("agent_type") };
        let request =
            translate(name, &Object::of(input)).request(text("tool_use_id"), input, &cwd, clock::now(), agent);
        Ok(Request { parent: self.fields.text("parent_tool_use_id"), ..request })
    }
}

/// What a client that cannot ask is told. An ask there would let the call run, so it denies.
pub fn denial(answer: &Answer) -> Option<&String> {
    answer.stop.as_ref().map(|(Stop::Ask(reason) | Stop::Deny(reason))| reason)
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

pub fn context_answer(event: &str, context: &str) -> String {
    specific_answer(event, &Answer { context: Some(context.into()), ..Answer::default() })
}
