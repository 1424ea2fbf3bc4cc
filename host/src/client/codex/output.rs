//! Codex's results. How a call ended is told in words, above what it printed.

use crate::client::json::{self, JsonObject};
use crate::model::{CallOutcome, Operation, ToolResult};

/// How the result of a call that never ran opens.
const REFUSALS: &[&str] = &[
    "Command blocked by PreToolUse hook",
    "Tool call blocked by PreToolUse hook",
    "exec command rejected",
    "patch rejected",
    "rejected by user",
    "user cancelled MCP tool call",
    "user rejected MCP tool call",
];

/// How a result opens when Codex could not carry the call out.
const FAILURES: &[&str] = &[
    "aborted",
    "apply_patch verification failed",
    "exec_command failed",
    "execution error",
    "failed to parse function arguments",
    "tool call error",
    "unable to locate image",
    "unsupported call",
    "unsupported custom tool call",
    "write_stdin failed",
];

/// How the lines that Codex puts above the output can open.
const HEADINGS: &[&str] = &["Chunk ID: ", "Wall time", "Exit code: ", "Script ", "Process "];

pub struct CallOutput {
    pub result: ToolResult,
    /// The number by which later calls reach the command, if it is still running.
    pub process: Option<String>,
}

/// From the text that the model received. Its heading is dropped, as it differs between equal results.
pub fn of_text(text: &str) -> CallOutput {
    let opens = |openings: &[&str]| openings.iter().any(|opening| text.starts_with(opening));
    let done = |outcome, text: &str| CallOutput { result: result(Some(outcome), text.into()), process: None };
    if opens(&["{\"output\":", "{\"metadata\":"]) {
        let fields = JsonObject::of(text);
        if let (Some(code), Some(text)) = (fields.object("metadata").raw("exit_code"), fields.text("output")) {
            return done(if code == "0" { CallOutcome::Ok } else { CallOutcome::Failed }, &text);
        }
    }
    let Some((heading, body)) = opens(HEADINGS).then(|| text.split_once("\nOutput:")).flatten() else {
        let refused = opens(REFUSALS);
        return done(
            if refused {
                CallOutcome::Refused
            } else if opens(FAILURES) {
                CallOutcome::Failed
            } else {
                CallOutcome::Ok
            },
            text,
        );
    };
    let body = body.strip_prefix('\n').unwrap_or(body);
    let after = |opening: &str| heading.lines().find_map(|line| line.strip_prefix(opening));
    if let Some(process) = after("Process running with session ID ") {
        return CallOutput { process: Some(process.into()), ..done(CallOutcome::Pending, body) };
    }
    match (after("Process exited with code ").or_else(|| after("Exit code: ")), after("Script ")) {
        (Some("0"), _) | (None, None | Some("completed")) => done(CallOutcome::Ok, body),
        (None, Some(state)) if state.starts_with("running") => done(CallOutcome::Pending, body),
        _ => done(CallOutcome::Failed, body),
    }
}

/// From the `tool_response` of a post-tool event.
pub fn of_event(operation: &Operation, response: &str) -> ToolResult {
    match operation {
        // It is the bare output: only the transcript has the exit code.
        Operation::Shell { .. } => result(None, json::text_of(response)),
        Operation::Mcp { .. } if response.starts_with('{') => of_mcp(response),
        _ => of_text(&json::text_of(response)).result,
    }
}

/// From what an MCP server returned.
pub fn of_mcp(response: &str) -> ToolResult {
    let fields = JsonObject::of(response);
    let parts = [fields.raw("content").map(json::text_of), fields.raw("structuredContent").map(String::from)];
    let outcome = if fields.flag("isError") { CallOutcome::Failed } else { CallOutcome::Ok };
    result(Some(outcome), parts.into_iter().flatten().collect::<Vec<_>>().join("\n"))
}

fn result(outcome: Option<CallOutcome>, text: String) -> ToolResult {
    ToolResult { outcome, text }
}
