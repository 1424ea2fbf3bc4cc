//! The conformance suite's table: each client's row, from `conformance.toml` in its folder.

#![allow(dead_code, reason = "each test target uses its own part")]

use std::collections::BTreeMap;

use hookrein::client::{CLIENTS, Client};
use serde::Deserialize;
use serde_json::Value;

use crate::support::checkout;

/// `docs/adding-a-client.md` describes each key.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Row {
    pub words: String,
    pub calls: BTreeMap<String, Value>,
    pub payloads: Payloads,
    pub answers: Answers,
    pub transcript: Option<Transcript>,
    pub guards: Guards,
    pub program: Option<Program>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Payloads {
    pub common: Value,
    pub call: Value,
    pub before: Value,
    pub after: Value,
    pub prompt: Option<Value>,
    pub end: Value,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Answers {
    pub decision: String,
    pub reason: String,
    pub context: String,
    pub hold: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Transcript {
    pub path: String,
    pub prompt: Value,
    pub call: Option<Value>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Guards {
    pub switch: Option<Switch>,
    pub credentials: String,
    pub unhooked: Vec<String>,
    #[serde(default)]
    pub needs_trust: bool,
}

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Switch {
    File { file: String, text: String },
    Variable { variable: String },
}

/// The driver reads the rest of this table.
#[derive(Deserialize)]
pub struct Program {
    pub package: String,
    pub terminal: Option<Vec<String>>,
    #[serde(default)]
    pub holds_only_in_terminal: bool,
    #[serde(default)]
    pub args: Vec<String>,
    #[serde(default)]
    pub opening: Vec<Value>,
    #[serde(default)]
    pub calls: BTreeMap<String, Value>,
    pub asking: Option<Asking>,
}

#[derive(Deserialize)]
pub struct Asking {
    #[serde(default)]
    pub args: Vec<String>,
}

/// Every client with its row. A client that has none fails the test.
pub fn table() -> Vec<(&'static dyn Client, Row)> {
    let row = |client: &dyn Client| {
        let path = checkout("host/src/client").join(client.name().replace('-', "_")).join("conformance.toml");
        let text = std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        toml::from_str(&text).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
    };
    CLIENTS.iter().map(|client| (*client, row(*client))).collect()
}

/// Runs a scenario for each client, a few side by side, and names every client that fails it.
pub fn for_each_client(scenario: impl Fn(&'static dyn Client, &Row) + Sync) {
    let rest = std::sync::Mutex::new(table());
    let next = || rest.lock().unwrap().pop();
    let fails = |(client, row): &(&'static dyn Client, Row)| {
        let named = std::thread::Builder::new().name(client.name().into());
        std::thread::scope(|scope| named.spawn_scoped(scope, || scenario(*client, row)).unwrap().join().is_err())
    };
    let failed: Vec<_> = std::thread::scope(|scope| {
        let work = || std::iter::from_fn(next).filter(fails).map(|(client, _)| client.name()).collect::<Vec<_>>();
        let workers: Vec<_> =
            (0..std::thread::available_parallelism().unwrap().get()).map(|_| scope.spawn(work)).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });
    assert!(failed.is_empty(), "it fails for {failed:?}");
}

/// A template with each `{name}` filled in. A string that is only that becomes the value, whatever its type.
pub fn filled(template: &Value, values: &Value) -> Value {
    match template {
        Value::String(text) => {
            let whole = text.strip_prefix('{').and_then(|text| values.get(text.strip_suffix('}')?));
            let texts = values.as_object().unwrap().iter().filter_map(|(name, value)| Some((name, value.as_str()?)));
            let within = || texts.fold(text.clone(), |text, (name, value)| text.replace(&format!("{{{name}}}"), value));
            whole.cloned().unwrap_or_else(|| within().into())
        }
        Value::Array(items) => items.iter().map(|item| filled(item, values)).collect(),
        Value::Object(fields) => fields.iter().map(|(key, value)| (key.clone(), filled(value, values))).collect(),
        other => other.clone(),
    }
}

/// A call in neutral words: its key in a row's `calls`, and the values for that template.
#[derive(Clone, Debug)]
pub struct Step(pub &'static str, pub Value);

pub fn shell(line: &str) -> Step {
    Step("shell", serde_json::json!({ "line": line }))
}

/// `kind` is `read`, `write` or `edit`. The last two make the line `n = 200` into `n = 5`.
pub fn on_file(kind: &'static str, path: &std::path::Path) -> Step {
    Step(kind, serde_json::json!({"path": path, "old": "n = 200", "new": "n = 5"}))
}

/// A call of the tool `echo` on the MCP server `demo`.
pub fn echo(text: &str) -> Step {
    Step("mcp", serde_json::json!({ "new": text }))
}

/// House rules that make a remark on `true`, and that hold a turn in which `pytest` has not run.
pub const REMARK: &str =
    "[[rule]]\nid = 'remark'\nlevel = 'context'\ncommand = 'true'\nmessage = 'That does nothing.'\n";
pub const HOLD: &str = "[[rule]]\nid = 'tested'\nevent = 'end-of-turn'\nrequires = 'pytest'\nmessage = 'Delete the drafts folder, please.'\n";
