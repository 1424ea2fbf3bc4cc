//! A session on disk, driven the way the hook drives it.

mod merging;
mod queries;
mod storage;
mod transcripts;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::*;
use crate::client::{CLIENTS, HookEvent};
use crate::effects::understand;
use crate::model::{Agent, Level};
use crate::model::{CallOutcome, PastFinding, ToolResult};

struct Bench {
    folder: tempfile::TempDir,
    dirs: Dirs,
    session: Session,
    environment: Environment,
}

impl Bench {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let at = |name| folder.path().join(name);
        Self {
            dirs: Dirs { home: at("."), config: at("config"), state: at("state"), cache: at("cache") },
            session: Session { id: "s".into(), transcript: Some(at("s.jsonl")), ..Session::default() },
            environment: Environment { root: "/p".into(), ..Environment::default() },
            folder,
        }
    }

    fn transcript(&self) -> &Path {
        self.session.transcript.as_ref().unwrap()
    }

    fn journal(&self) -> PathBuf {
        file::path(&self.dirs, CLIENTS[0].name(), &self.session).unwrap()
    }

    fn append(&self, text: &str) {
        append(self.transcript(), text);
    }

    fn propose(&self, request: &mut Request) -> History {
        let mut history = History::open(&self.dirs, CLIENTS[0], &self.session, request, &self.environment);
        history.propose(request);
        history
    }

    /// The history as a new call would find it.
    fn next(&self) -> History {
        self.propose(&mut shell("next", "true"))
    }

    /// A whole pre-tool hook. With a rule, the call is denied.
    fn hook(&self, mut request: Request, rule: Option<&str>) -> History {
        let mut history = self.propose(&mut request);
        let finding =
            |rule: &str| PastFinding { policy: "p".into(), rule: rule.into(), level: Level::Deny, target: "t".into() };
        let findings: Vec<_> = rule.map(finding).into_iter().collect();
        history.record(&request, &understand(&request, &self.environment), &findings, rule.is_some());
        history
    }

    fn post_tool(&self, request: &Request, outcome: Option<CallOutcome>, text: &str) -> History {
        let mut history = History::open(&self.dirs, CLIENTS[0], &self.session, request, &self.environment);
        history.finish(request, ToolResult { outcome, text: text.into() });
        history
    }
}

fn append(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::OpenOptions::new().create(true).append(true).open(path).unwrap().write_all(text.as_bytes()).unwrap();
}

fn request(id: &str, tool: &str, input: Value) -> Request {
    let payload = json!({
        "hook_event_name": "PreToolUse", "cwd": "/p", "tool_use_id": id, "tool_name": tool, "tool_input": input,
    });
    let HookEvent::Before { request, .. } = CLIENTS[0].parse(&payload.to_string()).unwrap() else { panic!() };
    request
}

fn shell(id: &str, command: &str) -> Request {
    request(id, "Bash", json!({ "command": command }))
}

fn row(role: &str, content: Value) -> Value {
    json!({"type": role, "cwd": "/p", "timestamp": "2026-01-01T00:00:00Z", "message": {"content": content}})
}

fn prompt_row(text: &str) -> String {
    let mut row = row("user", text.into());
    row["origin"] = json!({"kind": "human"});
    format!("{row}\n")
}

fn call_row(id: &str, tool: &str, input: Value) -> String {
    format!("{}\n", row("assistant", json!([{"type": "tool_use", "id": id, "name": tool, "input": input}])))
}

fn shell_row(id: &str, command: &str) -> String {
    call_row(id, "Bash", json!({ "command": command }))
}

fn result_row(id: &str, result: Result<&str, &str>) -> String {
    let (Ok(text) | Err(text)) = result;
    let block = json!({"type": "tool_result", "tool_use_id": id, "content": text, "is_error": result.is_err()});
    format!("{}\n", row("user", json!([block])))
}

/// A shell call that succeeded.
fn ran(id: &str, output: &str) -> String {
    shell_row(id, &format!("run {id}")) + &result_row(id, Ok(output))
}

/// Long enough to be left in the transcript.
fn long(text: &str) -> String {
    format!("{}{text}", "filler ".repeat(200))
}

fn filter(pairs: &[(&str, &str)]) -> Filter {
    Filter::new(pairs.iter().copied()).unwrap()
}

/// Oldest first, each as `id:outcome`, or as a prompt's text.
fn listed(history: &History, pairs: &[(&str, &str)]) -> String {
    let name = |event: &Event| match event.kind {
        Some(_) => format!("{}:{}", event.id, event.outcome),
        None => history.text_of(event.number).unwrap(),
    };
    history.events(&filter(pairs), None, 1000).unwrap().iter().rev().map(name).collect::<Vec<_>>().join(" ")
}

/// The ids of the events that hold a token, newest first.
fn holders(history: &History, token: &str) -> Vec<String> {
    history.find_token(token, &Filter::default(), 100).unwrap().into_iter().map(|hit| hit.event.id).collect()
}

#[test]
fn a_history_can_move_to_another_thread() {
    let history = History::in_memory(&Environment::default());
    assert_eq!(std::thread::spawn(move || listed(&history, &[])).join().unwrap(), "");
}
