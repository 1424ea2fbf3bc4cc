//! Tells which client sent a payload. Some run the hooks in another's files, and obey only answers in their own form.

use std::cmp::Reverse;

use anyhow::{Context, anyhow};

use super::json::{self, JsonObject};
use super::{CLIENTS, Client, HookEvent, Likeness};
use crate::model::{Operation, Request};

/// The keys under which one client or another describes a call.
const CALL_KEYS: &[&str] = &["tool_name", "tool_input", "toolName", "tool_call", "command"];

/// A payload, as the client that sent it means it.
pub struct Received {
    pub sender: &'static dyn Client,
    pub event: anyhow::Result<HookEvent>,
}

/// Reads a payload that came to the hook which is registered for `named`. It is an error if no client sends the like.
pub fn receive(named: &'static dyn Client, payload: &str) -> Received {
    let read = |sender: &'static dyn Client| Received { sender, event: sender.parse(payload) };
    let text = json::decode(payload.as_bytes());
    let fields: JsonObject = match serde_json::from_str(&text).context("it is not a JSON object") {
        Ok(fields) => fields,
        Err(error) => return Received { sender: named, event: Err(error) },
    };
    if named.likeness(&fields) == Likeness::Certain {
        return read(named);
    }
    let others = CLIENTS.iter().copied().filter(|client| client.name() != named.name());
    let mut candidates: Vec<_> = std::iter::once(named).chain(others).collect();
    candidates.retain(|client| client.likeness(&fields) != Likeness::Unlike);
    candidates.sort_by_key(|client| Reverse(client.likeness(&fields)));
    let mut readings = candidates.into_iter().map(read);
    let Some(likeliest) = readings.next() else { return Received { sender: named, event: unused(&fields) } };
    // A client may gain or lose a field in any release. Then its tool's name still tells.
    if likeliest.request().is_some_and(|request| request.operation == Operation::Other) {
        let is_known = |request: &Request| !matches!(request.operation, Operation::Other | Operation::Mcp { .. });
        return readings.find(|reading| reading.request().is_some_and(is_known)).unwrap_or(likeliest);
    }
    likeliest
}

impl Received {
    fn request(&self) -> Option<&Request> {
        match &self.event {
            Ok(HookEvent::Before { request, .. } | HookEvent::After { request, .. }) => Some(request),
            Ok(HookEvent::Unused) | Err(_) => None,
        }
    }
}

/// An event that no client is hooked on needs no answer, unless it may be the only word of a call.
fn unused(fields: &JsonObject) -> anyhow::Result<HookEvent> {
    let event = fields.text("hook_event_name").context("it has no `hook_event_name`, and is no known client's")?;
    // These come after the event that the call was judged at.
    let is_about_permission = matches!(event.as_str(), "PermissionRequest" | "PermissionDenied");
    if is_about_permission || !CALL_KEYS.iter().any(|key| fields.has(key)) {
        return Ok(HookEvent::Unused);
    }
    Err(anyhow!("it describes a call under the event {event:?}, which is no known client's"))
}
