//! Plays any client by its row: sends its payloads to the real hook, and reads the answers as it would.

use std::cell::Cell;
use std::fs;
use std::io::Write;
use std::path::PathBuf;

use hookrein::base::clock;
use hookrein::client::Client;
use serde_json::{Value, json};

use super::rows::{Row, Step, filled};
use crate::support::Sandbox;

pub struct Agent<'a> {
    pub client: &'static dyn Client,
    pub row: &'a Row,
    pub sandbox: Sandbox,
    events: Cell<u32>,
}

/// A call's payloads, but for the result.
pub struct Proposed {
    pub before: Value,
    values: Value,
}

impl<'a> Agent<'a> {
    /// In a repository with a frozen `PLAN.md`, and `drafts` that are not committed.
    pub fn new(client: &'static dyn Client, row: &'a Row) -> Self {
        let sandbox = Sandbox::new();
        for file in ["PLAN.md", "NOTES.md", "src/app.py"] {
            sandbox.write(file, "n = 200\n");
        }
        sandbox.write(".env", "KEY=1\n");
        sandbox.commit();
        sandbox.ok(&["prereg", "freeze", "PLAN.md"]);
        sandbox.write("drafts/idea.md", "The only copy.");
        Self { client, row, sandbox, events: Cell::new(0) }
    }

    fn transcript(&self) -> Option<PathBuf> {
        Some(self.sandbox.home.join(self.row.transcript.as_ref()?.path.replace("{session}", "session")))
    }

    /// What the templates of a new event are filled with.
    fn values(&self, more: Value) -> Value {
        let (number, now) = (self.events.replace(self.events.get() + 1), clock::now());
        let usual = json!({
            "session": "session", "project": self.sandbox.root, "transcript": self.transcript(),
            "id": format!("call_{number}"), "now": now, "date": clock::format(now),
        });
        joined([&usual, &more])
    }

    fn append(&self, row: &Value, values: &Value) {
        let path = self.transcript().unwrap();
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let mut file = fs::OpenOptions::new().create(true).append(true).open(path).unwrap();
        writeln!(file, "{}", filled(row, values)).unwrap();
    }

    /// Through the hook that is registered for `named`.
    pub fn send_as(&self, named: &str, payload: &Value) -> Value {
        let mut hook = self.sandbox.hookrein(&["hook", "--client", named]);
        let output = hook.write_stdin(payload.to_string()).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
        let answer = serde_json::from_slice(if output.stdout.is_empty() { b"null" } else { &output.stdout }).unwrap();
        assert!(!String::from_utf8_lossy(&output.stdout).contains("hookrein fault"), "{answer}");
        answer
    }

    pub fn send(&self, payload: &Value) -> Value {
        self.send_as(self.client.name(), payload)
    }

    pub fn prompt(&self, text: &str) {
        let (payloads, values) = (&self.row.payloads, self.values(json!({ "text": text })));
        match &self.row.transcript {
            Some(transcript) => self.append(&transcript.prompt, &values),
            None => {
                let payload = joined([&payloads.common, payloads.prompt.as_ref().unwrap()]);
                assert_eq!(self.send(&filled(&payload, &values)), Value::Null);
            }
        }
    }

    pub fn propose(&self, Step(kind, values): Step) -> Proposed {
        let values = self.values(values);
        let values = joined([&values, &filled(&self.row.calls[kind], &values)]);
        if let Some(row) = self.row.transcript.as_ref().and_then(|transcript| transcript.call.as_ref()) {
            self.append(row, &values);
        }
        let payloads = &self.row.payloads;
        Proposed { before: filled(&joined([&payloads.common, &payloads.call, &payloads.before]), &values), values }
    }

    /// The payload after a call that gave this output.
    pub fn after(&self, call: &Proposed, output: &str) -> Value {
        let (payloads, values) = (&self.row.payloads, joined([&call.values, &json!({ "output": output })]));
        filled(&joined([&payloads.common, &payloads.call, &payloads.after]), &values)
    }

    /// The payload at the end of a turn that has been held this often.
    pub fn end(&self, holds: u32) -> Value {
        let values = self.values(json!({"continued": holds > 0, "holds": holds}));
        filled(&joined([&self.row.payloads.common, &self.row.payloads.end]), &values)
    }

    /// The reason with which a call is stopped, or nothing.
    pub fn stop(&self, step: Step) -> String {
        text_at(&self.send(&self.propose(step).before), &self.row.answers.reason)
    }
}

pub fn text_at(answer: &Value, pointer: &str) -> String {
    answer.pointer(pointer).and_then(Value::as_str).unwrap_or_default().into()
}

fn joined<const N: usize>(objects: [&Value; N]) -> Value {
    objects.into_iter().flat_map(|object| object.as_object().unwrap().clone()).collect()
}
