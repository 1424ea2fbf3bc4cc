//! Copilot CLI's payloads and answers. Its own payloads name no event. To a hook that is registered under Claude Code's
//! name for an event, it sends Claude Code's keys and tool names, with its own arguments.

use std::path::{Path, PathBuf};

use anyhow::Context;
use serde_json::{Value, json};

use super::{Copilot, tools, transcript};
use crate::base::{clock, paths};
use crate::client::json::{self, JsonObject};
use crate::client::payload::{self, CommonPayload};
use crate::client::{Capabilities, HookEvent, Likeness, Session, TurnEvent, WireFormat, is_set, tool};
use crate::model::{Agent, Answer, CallOutcome, ToolResult};

pub const EVENTS: &[&str] = &["preToolUse", "postToolUse", "postToolUseFailure"];
pub const END_OF_TURN: &str = "agentStop";

/// Claude Code's names for those events.
const BORROWED_EVENTS: &[&str] = &["PreToolUse", "PostToolUse", "PostToolUseFailure", "Stop"];

impl WireFormat for Copilot {
    fn capabilities(&self) -> Capabilities {
        Capabilities {
            asks: None,
            takes_context_before: true,
            answers_after_failure: true,
            shows_notices: false,
            gives_call_ids: false,
        }
    }

    fn likeness(&self, payload: &JsonObject) -> Likeness {
        let Some(event) = payload.any_text(&["hook_event_name", "hookEventName"]) else {
            let is_call = payload.has("toolName");
            return Likeness::of(is_call || (payload.has("sessionId") && payload.has("timestamp")), true);
        };
        let lacks_id = payload.has("tool_name") && !payload.has("tool_use_id");
        let is_dated = payload.has("timestamp") && !payload.has("permission_mode");
        let is_marked = (is_dated && (lacks_id || payload.has("stop_reason"))) || payload.has("tool_result");
        match event.as_str() {
            "UserPromptSubmit" if is_dated && is_set("COPILOT_PROJECT_DIR") => Likeness::Certain,
            event => Likeness::of(BORROWED_EVENTS.contains(&event), is_marked),
        }
    }

    fn parse(&self, payload: &str) -> anyhow::Result<HookEvent> {
        let text = json::decode(payload.as_bytes());
        let payload = read(&text)?;
        let fields = &payload.fields;
        let is_hooked = payload.event.is_empty() || BORROWED_EVENTS.contains(&payload.event.as_str());
        if !is_hooked || !["toolName", "tool_name", "toolArgs", "tool_input"].iter().any(|key| fields.has(key)) {
            return Ok(HookEvent::Unused);
        }
        let name = fields.any_text(&["toolName", "tool_name"]).context("it has no `toolName`")?;
        let (input, cwd) = (tool::input_object(fields.raw("toolArgs").or(fields.raw("tool_input"))), payload.cwd()?);
        let arguments = JsonObject::of(&input);
        let name =
            if fields.has("toolName") { name } else { tools::own_name(name, &arguments, paths::has_drive(&cwd)) };
        let kind = fields.any_text(&["agentType", "agent_type"]).unwrap_or_default();
        let agent = Agent { id: agent_id(fields).unwrap_or_default(), kind };
        // Every hook of one event is given the same time, which is all that tells a call from its repetition.
        let time = fields.get("timestamp").or_else(|| fields.get("timestamp").and_then(clock::parse));
        let tool = tools::translate(name, &arguments);
        let request = tool.request(String::new(), &input, &cwd, time.unwrap_or_else(clock::now), agent);
        let session = session(&payload);
        let ending = JsonObject::of(fields.raw("toolResult").or(fields.raw("tool_result")).unwrap_or_default());
        let shown = ending.any_text(&["textResultForLlm", "text_result_for_llm"]);
        let unsuccessful = |outcome, text| ToolResult { outcome: Some(outcome), text };
        let result = match (fields.raw("error"), ending.any_text(&["resultType", "result_type"]).as_deref(), shown) {
            (Some(error), ..) => unsuccessful(CallOutcome::Failed, json::text_of(error)),
            (None, None, None) if !payload.event.starts_with("Post") => {
                return Ok(HookEvent::Before { session, request });
            }
            (None, None | Some("success"), shown) => tools::result(&shown.unwrap_or_default()),
            (None, Some("denied" | "rejected"), shown) => unsuccessful(CallOutcome::Refused, shown.unwrap_or_default()),
            (None, Some(_), shown) => unsuccessful(CallOutcome::Failed, shown.unwrap_or_default()),
        };
        Ok(HookEvent::After { session, request, result })
    }

    fn parse_turn(&self, payload: &str) -> anyhow::Result<Option<TurnEvent>> {
        let text = json::decode(payload.as_bytes());
        let payload = read(&text)?;
        let is_end = payload.event == "Stop" || (payload.event.is_empty() && payload.fields.has("stopReason"));
        // A subagent's end has the same event.
        if !is_end || agent_id(&payload.fields).is_some() {
            return Ok(None);
        }
        Ok(Some(TurnEvent::End { session: session(&payload), turn: payload.end_of_turn("last_assistant_message")? }))
    }

    fn answer_before(&self, answer: &Answer) -> String {
        let reason = payload::denial(answer).map(String::as_str);
        let decision = [("permissionDecision", reason.and(Some("deny"))), ("permissionDecisionReason", reason)];
        let mut body = remarks(answer);
        if let Some(body) = body.as_object_mut().filter(|_| reason.is_some()) {
            body.extend(decision.map(|(key, value)| (key.into(), json!(value))));
            // It is here that a hook in Claude Code's settings is documented to answer.
            let [word, reason] = decision;
            body.insert(
                "hookSpecificOutput".into(),
                payload::object_of([("hookEventName", Some("PreToolUse")), word, reason]),
            );
        }
        body.to_string()
    }

    fn answer_after_call(&self, answer: &Answer, _result: &ToolResult) -> String {
        remarks(answer).to_string()
    }

    fn answer_end_of_turn(&self, answer: &Answer) -> String {
        payload::decision_answer("block", answer)
    }

    fn shell_payload(&self, session: &str, cwd: &Path, line: &str) -> Value {
        json!({
            "sessionId": session, "timestamp": clock::now(), "cwd": cwd.to_string_lossy(),
            "toolName": tools::SHELL, "toolArgs": { "command": line },
        })
    }

    fn is_stop(&self, answer: &Value) -> bool {
        answer.get("permissionDecision").is_some_and(|decision| decision == "deny")
    }
}

/// The event's name is empty in Copilot's own form.
fn read(json: &str) -> anyhow::Result<CommonPayload<'_>> {
    let fields: JsonObject = serde_json::from_str(json).context("it is not a JSON object")?;
    Ok(CommonPayload { event: fields.text("hook_event_name").unwrap_or_default(), fields })
}

fn remarks(answer: &Answer) -> Value {
    payload::object_of([("additionalContext", answer.context.as_deref()), ("systemMessage", answer.notice.as_deref())])
}

fn agent_id(payload: &JsonObject) -> Option<String> {
    payload.any_text(&["agentId", "agent_id"]).filter(|id| !id.is_empty())
}

/// A subagent has a session id of its own, but its calls stand in the main agent's transcript.
fn session(payload: &CommonPayload) -> Session {
    let (fields, home) = (&payload.fields, std::env::home_dir().unwrap_or_default());
    let parent = fields.any_text(&["parentAgentId", "parent_agent_id"]).filter(|id| !id.is_empty());
    let id = parent.map(|parent| transcript::main_session(&home, parent));
    let id = id.or_else(|| fields.any_text(&["sessionId", "session_id"])).unwrap_or_default();
    let named = fields.any_text(&["transcriptPath", "transcript_path"]).filter(|path| !path.is_empty());
    let transcript = named.map(PathBuf::from).or_else(|| transcript::of_session(&home, &id));
    Session { id, transcript, ..payload.session(&Copilot) }
}
