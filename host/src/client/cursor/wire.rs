//! Cursor's payloads and answers. It sends the same to the hooks in Claude Code's settings.

use std::path::{Path, PathBuf};

use anyhow::Context;
use serde_json::{Value, json};

use super::{Cursor, tools};
use crate::base::{clock, paths};
use crate::client::json::{self, JsonObject};
use crate::client::payload::{self, CommonPayload, object_of};
use crate::client::{Capabilities, HookEvent, Likeness, Session, TurnEvent, WireFormat, tool};
use crate::model::{Agent, Answer, CallOutcome, EndOfTurn, HistoryEntry, Request, ToolResult};

const BEFORE: &str = "preToolUse";
const AFTER: &str = "postToolUse";
const FAILED: &str = "postToolUseFailure";
pub const EVENTS: &[&str] = &[BEFORE, AFTER, FAILED];
pub const END_OF_TURN: &str = "stop";
pub const PROMPT: &str = "beforeSubmitPrompt";

/// The events for one kind of call each, which `install` has no need of.
const BEFORE_SHELL: &str = "beforeShellExecution";
const BEFORE_READ: &str = "beforeReadFile";
const BEFORE_MCP: &str = "beforeMCPExecution";

impl WireFormat for Cursor {
    fn capabilities(&self) -> Capabilities {
        Capabilities {
            asks: None,
            takes_context_before: false,
            answers_after_failure: true,
            shows_notices: false,
            gives_call_ids: true,
        }
    }

    fn likeness(&self, payload: &JsonObject) -> Likeness {
        let is_marked =
            payload.has("cursor_version") || (payload.has("conversation_id") && payload.has("generation_id"));
        let is_own_event = payload::is_event_of(self, payload)
            || [BEFORE_SHELL, BEFORE_READ, BEFORE_MCP].iter().any(|event| payload.is("hook_event_name", event));
        Likeness::of(is_marked || is_own_event, is_marked)
    }

    fn parse(&self, payload: &str) -> anyhow::Result<HookEvent> {
        let text = json::decode(payload.as_bytes());
        let payload = read(&text)?;
        let fields = &payload.fields;
        let named = || fields.text("tool_name").context("it has no `tool_name`");
        let (name, input) = match payload.event.as_str() {
            // The call did not run, so this is only something to record.
            FAILED if fields.is("failure_type", "permission_denied") => return Ok(HookEvent::Unused),
            BEFORE | AFTER | FAILED | BEFORE_MCP => (named()?, tool::input_object(fields.raw("tool_input"))),
            BEFORE_SHELL => (tools::SHELL.into(), json!({"command": fields.text("command")}).to_string().into()),
            BEFORE_READ => ("Read".into(), json!({"file_path": fields.text("file_path")}).to_string().into()),
            _ => return Ok(HookEvent::Unused),
        };
        let server = fields.text("mcp_server_name").or((payload.event == BEFORE_MCP).then(|| tools::UNNAMED.into()));
        let (session, cwd) = place(&payload)?;
        let id = fields.text("tool_use_id").unwrap_or_default();
        let tool = tools::translate(name, &JsonObject::of(&input), server);
        let request = tool.request(id, &input, &cwd, clock::now(), Agent::default());
        let result = match payload.event.as_str() {
            AFTER => tools::result(&fields.raw("tool_output").map(json::text_of).unwrap_or_default()),
            FAILED => ToolResult {
                outcome: Some(CallOutcome::Failed),
                text: fields.text("error_message").unwrap_or_default(),
            },
            _ => return Ok(HookEvent::Before { session, request }),
        };
        Ok(HookEvent::After { session, request, result })
    }

    fn parse_turn(&self, payload: &str) -> anyhow::Result<Option<TurnEvent>> {
        let text = json::decode(payload.as_bytes());
        let payload = read(&text)?;
        let (fields, (session, cwd)) = (&payload.fields, place(&payload)?);
        Ok(match payload.event.as_str() {
            PROMPT => Some(payload.prompt(session)?),
            FAILED => {
                let text = fields.text("error_message").unwrap_or_default();
                let result = ToolResult { outcome: Some(CallOutcome::Refused), text };
                let refusal = fields.text("tool_use_id").map(|id| HistoryEntry::Result { id, result });
                Some(TurnEvent::Record { session, cwd, entries: refusal.into_iter().collect() })
            }
            // A turn that the person interrupted stays ended.
            END_OF_TURN if !fields.is("status", "aborted") && !fields.is("status", "error") => {
                let continued = fields.get::<u64>("loop_count").is_some_and(|follow_ups| follow_ups > 0);
                Some(TurnEvent::End {
                    session,
                    turn: EndOfTurn { cwd, time: clock::now(), message: String::new(), continued },
                })
            }
            _ => None,
        })
    }

    fn runs_in_login_shell(&self, request: &Request) -> bool {
        request.tool == tools::SHELL
    }

    fn answer_before(&self, answer: &Answer) -> String {
        let reason = payload::denial(answer).map(String::as_str);
        let shown = [reason, answer.notice.as_deref()].into_iter().flatten().collect::<Vec<_>>().join("\n");
        let shown = Some(shown.as_str()).filter(|shown| !shown.is_empty());
        object_of([("permission", reason.and(Some("deny"))), ("user_message", shown), ("agent_message", reason)])
            .to_string()
    }

    fn answer_after_call(&self, answer: &Answer, _result: &ToolResult) -> String {
        object_of([("additional_context", answer.context.as_deref())]).to_string()
    }

    fn answer_end_of_turn(&self, answer: &Answer) -> String {
        object_of([("followup_message", payload::denial(answer).map(String::as_str))]).to_string()
    }

    fn shell_payload(&self, session: &str, cwd: &Path, line: &str) -> Value {
        json!({
            "conversation_id": session, "generation_id": session, "cwd": cwd.to_string_lossy(),
            "hook_event_name": BEFORE, "tool_name": tools::SHELL, "tool_input": { "command": line },
        })
    }

    fn is_stop(&self, answer: &Value) -> bool {
        answer.get("permission").is_some_and(|permission| permission == "deny")
    }
}

/// The event has Cursor's name, even if it came under Claude Code's.
fn read(json: &str) -> anyhow::Result<CommonPayload<'_>> {
    let mut payload = CommonPayload::parse(json)?;
    let own = [BEFORE, AFTER, FAILED, END_OF_TURN].into_iter().find(|own| own.eq_ignore_ascii_case(&payload.event));
    if let Some(own) = own.or((payload.event == "UserPromptSubmit").then_some(PROMPT)) {
        payload.event = own.into();
    }
    Ok(payload)
}

/// The session and the working folder. The hook itself may run in `~/.cursor`, and a workspace may have several roots.
fn place(payload: &CommonPayload) -> anyhow::Result<(Session, String)> {
    // On Windows a root is written `/c:/…`.
    let as_path =
        |root: String| root.strip_prefix('/').filter(|rest| paths::has_drive(rest)).map(String::from).unwrap_or(root);
    let roots: Vec<_> = payload.fields.texts("workspace_roots").into_iter().map(as_path).collect();
    let cwd = payload.fields.text("cwd").filter(|cwd| !cwd.is_empty()).map(as_path);
    let around = roots.iter().filter(|root| cwd.as_ref().is_some_and(|cwd| Path::new(cwd).starts_with(root)));
    let root = around.max_by_key(|root| root.len()).or(roots.first());
    let session = payload.session(&Cursor);
    let id = payload.fields.text("conversation_id").unwrap_or(session.id);
    let session = Session { id, project: root.map(PathBuf::from).or(session.project), ..session };
    Ok((session, cwd.or(root.cloned()).map_or_else(|| payload.cwd(), Ok)?))
}
