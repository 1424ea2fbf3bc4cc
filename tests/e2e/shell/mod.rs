//! The analysis of shell lines: against a real bash, past its limits, and in the environment that the hook is given.

mod bash;
mod environment;
mod growth;

use crate::support::{Reply, Sandbox};

/// Proposes a line in a session of its own, so that no earlier proposal counts, with these variables for the hook.
fn alone(sandbox: &Sandbox, variables: &[(&str, &str)], line: &str) -> Reply {
    let mut payload = sandbox.payload("Bash", serde_json::json!({ "command": line }));
    payload["session_id"] = payload["tool_use_id"].clone();
    let mut hook = sandbox.hookrein(&["hook"]);
    Reply::from(hook.envs(variables.iter().copied()).write_stdin(payload.to_string()).output().unwrap())
}
