//! The clients: what is read from them, what they are told, and how the hook is registered.

mod agent;
mod answers;
mod captures;
mod conformance;
mod differences;
mod doctor;
mod edits;
mod install;
mod operations;
mod patches;
mod plugin;
#[path = "../rows.rs"]
mod rows;
mod senders;
mod switches;
mod tools;
mod vocabulary;

use std::path::Path;

use hookrein::client::{self, HookEvent};
use hookrein::effects::understand;
use hookrein::model::{Call, Environment, Request};
use serde_json::{Value, json};

/// The clients whose captures hold every kind of session.
const CLIENTS: [&str; 3] = ["claude-code", "codex", "gemini-cli"];

fn payload(client: &str, cwd: &Path, tool: &str, input: Value) -> Value {
    let event = client::by_name(client).unwrap().setup().events[0];
    json!({"session_id": "s", "cwd": cwd, "hook_event_name": event, "tool_name": tool, "tool_input": input})
}

fn request(client: &str, payload: &Value) -> Request {
    match client::by_name(client).unwrap().parse(&payload.to_string()).unwrap() {
        HookEvent::Before { request, .. } => request,
        other => panic!("{other:?}"),
    }
}

fn live(root: &Path) -> Environment {
    Environment { root: root.to_str().unwrap().into(), live: true, ..Environment::default() }
}

/// Each effect as its action and its target, relative to the project.
fn effects(call: &Call) -> Vec<String> {
    let inside = format!("{}/", call.root);
    call.effects
        .iter()
        .map(|effect| format!("{} {}", effect.action, effect.target.resolved.replace(&inside, "")))
        .collect()
}

fn effects_of(client: &str, root: &Path, tool: &str, input: Value) -> Vec<String> {
    effects(&understand(&request(client, &payload(client, root, tool, input)), &live(root)))
}
