//! What passes between the hook and `plugin.js`.

use std::path::Path;

use serde_json::Value;

use super::{OpenCode, tools};
use crate::base::clock;
use crate::client::json::{self, JsonObject};
use crate::client::payload::CommonPayload;
use crate::client::{Capabilities, Client, HookEvent, Likeness, TurnEvent, WireFormat, answers, script};
use crate::model::{Agent, Answer, CallOutcome, HistoryEntry, Request, ToolResult};

const PROMPT: &str = "prompt";
const ANSWERS: &str = "answers";
const USAGE: &str = "usage";

/// A call threw, or never ran. It is too late then to add to its result.
const FAILURE: &str = "failure";

pub const TURN_EVENTS: &[&str] = &[script::END_OF_TURN, PROMPT, ANSWERS, USAGE, FAILURE];

/// How the error of a call opens that OpenCode or the person refused.
const REFUSALS: &[&str] = &["The user rejected permission", "The user has specified a rule"];

impl WireFormat for OpenCode {
    fn capabilities(&self) -> Capabilities {
        Capabilities {
            asks: None,
            takes_context_before: false,
            answers_after_failure: false,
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
        let session = payload.session(self);
        Ok(match payload.event.as_str() {
            script::BEFORE => HookEvent::Before { session, request: request(&payload)? },
            script::AFTER => {
                HookEvent::After { session, request: request(&payload)?, result: script::result(&payload.fields) }
            }
            _ => HookEvent::Unused,
        })
    }

    fn parse_turn(&self, payload: &str) -> anyhow::Result<Option<TurnEvent>> {
        let payload = json::decode(payload.as_bytes());
        let payload = CommonPayload::parse(&payload)?;
        let (fields, session) = (&payload.fields, payload.session(self));
        let agent = Agent { id: fields.text("agent_id").unwrap_or_default(), kind: String::new() };
        let entries = match payload.event.as_str() {
            FAILURE => failure(&payload)?,
            USAGE => {
                let usage = |context_tokens| HistoryEntry::Usage { agent: agent.id, context_tokens };
                fields.get("context_tokens").map(usage).into_iter().collect()
            }
            // A subagent is prompted by another agent, and hands back to that.
            _ if !agent.id.is_empty() => return Ok(None),
            PROMPT => return payload.prompt(session).map(Some),
            ANSWERS => {
                let given: Vec<Vec<String>> = fields.get("answers").unwrap_or_default();
                let answers_to = |position: usize, _: &JsonObject| given.get(position).cloned().unwrap_or_default();
                answers::prompt(&fields.object("tool_input"), answers_to, &agent, clock::now()).into_iter().collect()
            }
            _ => return payload.if_end_of_turn(self, "last_assistant_message"),
        };
        Ok(Some(TurnEvent::Record { session, cwd: payload.cwd()?, entries }))
    }

    fn runs_in_login_shell(&self, request: &Request) -> bool {
        // Other clients have a tool of this name, which does run bash.
        request.tool == tools::SHELL && self.started_this_process()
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

fn request(payload: &CommonPayload) -> anyhow::Result<Request> {
    payload.request(|name, input| tools::translate(name, input, &payload.fields.texts("mcp_servers")))
}

/// The call too, since one with invalid input reaches no hook.
fn failure(payload: &CommonPayload) -> anyhow::Result<Vec<HistoryEntry>> {
    let (request, text) = (request(payload)?, script::result(&payload.fields).text);
    let is_refusal = REFUSALS.iter().any(|opening| text.starts_with(opening));
    let outcome = Some(if is_refusal { CallOutcome::Refused } else { CallOutcome::Failed });
    let result = HistoryEntry::Result { id: request.id.clone(), result: ToolResult { outcome, text } };
    Ok(vec![HistoryEntry::Call(request), result])
}
