//! The keys of the index, and the digests by which calls and results are compared.

use serde_json::Value;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::journal::encode;
use crate::model::{Call, Kind, Operation, Request, TargetKind};

/// What a key says about an event.
#[derive(Clone, Copy, PartialEq)]
pub enum Field {
    Id,
    Kind,
    Agent,
    Outcome,
    Action,
    Program,
    Changed,
    Rule,
    Human,
    Prompt,
    Token,
}

impl Field {
    pub fn key(self, value: &str) -> u64 {
        xxh3_64_with_seed(value.as_bytes(), self as u64)
    }
}

/// A token has a key for each kind of event, so that asking for one kind never wades through the others. They differ
/// only in their last bits, and so lie in the same node of the index.
pub fn token(value: &str, kind: Option<Kind>) -> u64 {
    Field::Token.key(value) << 4 | kind.map_or(0, |kind| kind as u64 + 1)
}

/// The keys of a call's commands and effects.
pub fn of_call(call: &Call) -> impl Iterator<Item = u64> {
    let changes = call.effects.iter().filter(|effect| effect.action.changes_target());
    let paths = changes.map(|effect| &effect.target).filter(|target| target.kind == TargetKind::Path);
    (call.effects.iter().map(|effect| Field::Action.key(effect.action.as_str())))
        .chain(call.commands.iter().map(|command| Field::Program.key(command.program())))
        .chain(paths.map(|target| Field::Changed.key(&target.resolved)))
}

pub fn digest(text: &str) -> u64 {
    xxh3_64(text.as_bytes())
}

/// A digest of what a call asks for, wherever it is made. A hook's payload and a transcript's row agree on it.
pub fn request_digest(request: &Request) -> u64 {
    let asked = match &request.operation {
        Operation::Shell { script, .. } => digest(script.trim()),
        Operation::Change { edits } if request.operation.kind() == Kind::Write => xxh3_64(&encode(edits)),
        // Any argument of a service may be the point of the call.
        Operation::Mcp { .. } => json_digest(&request.input, |_| true),
        _ => json_digest(&request.input, |name| name != "description" && !is_timeout(name)),
    };
    xxh3_64_with_seed(request.tool.as_bytes(), asked)
}

/// The `input-digest` of the contract: the same command in another folder asks for something else.
pub fn input_digest(request: &Request, request_digest: u64) -> u64 {
    match request.operation {
        Operation::Shell { .. } => xxh3_64_with_seed(request.cwd.as_bytes(), request_digest),
        _ => request_digest,
    }
}

fn is_timeout(name: &str) -> bool {
    name.starts_with("timeout") || name.ends_with("_ms")
}

/// The same whatever the spacing, the escapes and the order of the names.
fn json_digest(json: &str, counts: impl Fn(&str) -> bool) -> u64 {
    let Ok(mut value) = serde_json::from_str::<Value>(json) else { return digest(json) };
    if let Value::Object(fields) = &mut value {
        fields.retain(|name, _| counts(name));
    }
    value.sort_all_objects();
    digest(&value.to_string())
}
