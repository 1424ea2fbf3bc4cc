//! Claude Code's payloads and answers.

use std::path::Path;

use serde_json::Value;

use super::skill::SkillSearch;
use super::{ClaudeCode, tools, worktree};
use crate::client::json::JsonObject;
use crate::client::payload::{self, CommonPayload};
use crate::client::{Capabilities, HookEvent, Likeness, Session, TurnEvent, WireFormat, is_set, json};
use crate::model::{Answer, CallOutcome, Operation, Request, ToolResult};

const BEFORE: &str = "PreToolUse";
const AFTER: &str = "PostToolUse";
const FAILED: &str = "PostToolUseFailure";
pub const END_OF_TURN: &str = "Stop";
pub const EVENTS: &[&str] = &[BEFORE, AFTER, FAILED];

impl WireFormat for ClaudeCode {
    fn capabilities(&self) -> Capabilities {
        Capabilities {
            asks: Some("except in `dontAsk` mode"),
            takes_context_before: true,
            answers_after_failure: true,
            shows_notices: true,
            gives_call_ids: true,
        }
    }

    fn likeness(&self, payload: &JsonObject) -> Likeness {
        Likeness::of(payload::is_event_of(self, payload), payload.has("context_window") || payload.has("effort"))
    }

    fn can_ask(&self) -> bool {
        // Copilot CLI runs the hooks in a project's Claude Code settings, and lets an ask override its own deny rules.
        !is_set("COPILOT_CLI")
    }

    fn parse(&self, payload: &str) -> anyhow::Result<HookEvent> {
        let payload = json::decode(payload.as_bytes());
        let payload = CommonPayload::parse(&payload)?;
        if !EVENTS.contains(&payload.event.as_str()) {
            return Ok(HookEvent::Unused);
        }
        let mut session = payload.session(self);
        // In this mode an ask would put to the person a call that the client was going to refuse.
        session.can_ask &= session.permission_mode.as_deref() != Some("dontAsk");
        let mut request = payload.request(tools::translate)?;
        let (outcome, text) = match payload.event.as_str() {
            BEFORE => {
                request.operation = unreported_commands(&request, &session).unwrap_or(request.operation);
                return Ok(HookEvent::Before { session, request });
            }
            // The skill's text, which is what the agent is shown, is only in the transcript.
            AFTER if request.tool == tools::SKILL => (CallOutcome::Ok, String::new()),
            AFTER => tools::shown(&request.operation, payload.fields.raw("tool_response")),
            _ => (CallOutcome::Failed, payload.fields.text("error").unwrap_or_default()),
        };
        Ok(HookEvent::After { session, request, result: ToolResult { outcome: Some(outcome), text } })
    }

    fn parse_turn(&self, payload: &str) -> anyhow::Result<Option<TurnEvent>> {
        let payload = json::decode(payload.as_bytes());
        CommonPayload::parse(&payload)?.if_end_of_turn(self, "last_assistant_message")
    }

    fn runs_in_login_shell(&self, request: &Request) -> bool {
        matches!(request.tool.as_str(), tools::SHELL | "Monitor" | tools::SKILL)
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

/// The shell commands that a tool runs with no event of their own. Only the disk can tell them, so a recording has none.
fn unreported_commands(request: &Request, session: &Session) -> Option<Operation> {
    let input = || JsonObject::of(&request.input);
    let cwd = Path::new(&request.cwd);
    let project = session.project.as_deref().unwrap_or(cwd);
    match request.tool.as_str() {
        tools::SKILL => {
            let search = SkillSearch { home: &std::env::home_dir().unwrap_or_default(), project, cwd };
            search.operation(&input().text("skill")?, &input().text("args").unwrap_or_default())
        }
        // Without the flag, Claude Code refuses to remove a worktree that holds work.
        "ExitWorktree" if input().is("action", "remove") && input().flag("discard_changes") => {
            worktree::forced_removal(cwd, project)
        }
        _ => None,
    }
}
