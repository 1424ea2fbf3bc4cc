//! Payloads and transcripts as the real clients wrote them.

use std::fs;

use hookrein::client::{self, HookEvent, Reader};
use hookrein::model::{CallOutcome, HistoryEntry, Kind, Operation, Request, ToolResult};
use serde_json::{Value, json};

use super::CLIENTS;
use crate::support::{Sandbox, checkout};

fn capture(path: &str) -> String {
    fs::read_to_string(checkout(&format!("tests/captures/{path}"))).unwrap()
}

fn entries(client: &str, transcript: &str) -> Vec<HistoryEntry> {
    let (mut reader, mut entries) = (Reader { cwd: "/home/dev/project".into(), ..Reader::default() }, Vec::new());
    for row in transcript.lines() {
        client::by_name(client).unwrap().read_row(row.as_bytes(), &mut reader, &mut entries);
    }
    entries
}

/// Each call once, with its last result.
fn calls(entries: &[HistoryEntry]) -> Vec<(Request, Option<ToolResult>)> {
    let mut calls: Vec<(Request, _)> = Vec::new();
    for entry in entries {
        match entry {
            HistoryEntry::Call(request) if calls.iter().all(|(known, _)| known.id != request.id) => {
                calls.push((request.clone(), None))
            }
            HistoryEntry::Result { id, result } => {
                calls.iter_mut().find(|(call, _)| call.id == *id).unwrap().1 = Some(result.clone())
            }
            _ => {}
        }
    }
    calls
}

fn recorded(client: &str, session: &str) -> Vec<HistoryEntry> {
    entries(client, &capture(&format!("{client}/{session}/transcript.jsonl")))
}

fn prompts(entries: Vec<HistoryEntry>) -> Vec<(String, bool)> {
    entries
        .into_iter()
        .filter_map(
            |entry| if let HistoryEntry::Prompt { text, human, .. } = entry { Some((text, human)) } else { None },
        )
        .collect()
}

fn rollout(rows: &[(&str, Value)]) -> Vec<HistoryEntry> {
    let rows: Vec<_> =
        rows.iter().map(|(kind, payload)| json!({"type": kind, "payload": payload}).to_string()).collect();
    entries("codex", &rows.join("\n"))
}

#[test]
fn every_payload_agrees_with_its_row_in_the_transcript() {
    let tours = CLIENTS.into_iter().chain(["copilot", "qwen-code", "droid"]).map(|client| (client, "tour"));
    let sessions = tours.chain([("claude-code", "parallel"), ("codex", "code-mode")]);
    for (name, session) in sessions {
        let child = fs::read_to_string(checkout(&format!("tests/captures/{name}/{session}/subagents/agent.jsonl")));
        let calls = calls(&[recorded(name, session), entries(name, &child.unwrap_or_default())].concat());
        for payload in capture(&format!("{name}/{session}/payloads.jsonl")).lines() {
            let (request, result) = match client::by_name(name).unwrap().parse(payload).unwrap() {
                HookEvent::Before { request, .. } => (request, None),
                HookEvent::After { request, result, .. } => (request, Some(result)),
                HookEvent::Unused if payload.contains("tool_name") || payload.contains("toolName") => {
                    panic!("{payload}")
                }
                HookEvent::Unused => continue,
            };
            let asked = |call: &Request| (call.tool.clone(), call.input.parse::<Value>().ok());
            let is_it = |call: &Request| {
                if request.id.is_empty() { asked(call) == asked(&request) } else { call.id == request.id }
            };
            let Some((call, recorded)) = calls.iter().find(|(call, _)| is_it(call)) else {
                // Codex writes no row for a patch found in a shell call, nor for a denied call from JavaScript.
                assert!(name == "codex" && (request.parent.is_some() || payload.contains("forbidden")), "{payload}");
                continue;
            };
            assert_eq!((&call.tool, call.operation.kind()), (&request.tool, request.operation.kind()));
            // After a call, Claude Code names the folder that the call left it in.
            assert!(call.cwd == request.cwd || result.is_some(), "{payload}");
            if call.operation.kind() == Kind::Shell {
                assert_eq!(call.operation, request.operation);
            }
            if let Some(outcome) = result.and_then(|result| result.outcome) {
                assert_eq!(recorded.as_ref().unwrap().outcome, Some(outcome), "{payload}");
            }
        }
    }
}

#[test]
fn a_call_that_a_hook_denied_was_refused() {
    for client in CLIENTS {
        let calls = calls(&recorded(client, "tour"));
        let (_, result) = calls.iter().find(|(call, _)| call.input.contains("touch forbidden")).unwrap();
        assert_eq!(result.as_ref().unwrap().outcome, Some(CallOutcome::Refused), "{client}");
    }
}

#[test]
fn a_tour_has_its_prompt_outcomes_and_output_in_every_format() {
    for client in client::CLIENTS.iter().filter(|client| checkout("tests/captures").join(client.name()).exists()) {
        let (name, entries) = (client.name(), recorded(client.name(), "tour"));
        let transcript = capture(&format!("{name}/tour/transcript.jsonl"));
        let claiming = client::CLIENTS.iter().filter(|client| client.recognises(&transcript));
        assert_eq!(claiming.map(|client| client.name()).collect::<Vec<_>>(), [name]);
        let calls = calls(&entries);
        let result_of = |wanted: &str| {
            let is_it = |call: &Request| {
                call.tool == wanted || matches!(&call.operation, Operation::Shell { script, .. } if script == wanted)
            };
            let result = calls.iter().find(|(call, _)| is_it(call)).unwrap().1.clone().unwrap();
            (result.outcome.unwrap(), result.text.trim().to_owned())
        };
        assert_eq!(result_of("echo hello"), (CallOutcome::Ok, "hello".into()), "{name}");
        assert_eq!(result_of("mcp__demo__echo"), (CallOutcome::Ok, "ping".into()), "{name}");
        assert_eq!(result_of("echo oops >&2; exit 3").0, CallOutcome::Failed, "{name}");
        // Droid's transcript counts no tokens.
        let has_usage = entries.contains(&HistoryEntry::Usage { agent: String::new(), context_tokens: 3300 });
        assert_eq!(has_usage, name != "droid", "{name}");
        assert_eq!(prompts(entries), [("Carry out the task. [script:main]".into(), false)], "{name}");
    }
}

#[test]
fn only_what_was_typed_is_a_prompt_and_human_only_where_the_client_says_so() {
    let task = "Carry out the task. [script:main]".to_owned();
    for (client, marks_humans) in [("claude-code", true), ("codex", true), ("gemini-cli", false)] {
        assert_eq!(prompts(recorded(client, "interactive"))[0], (task.clone(), marks_humans), "{client}");
    }
    assert_eq!(prompts(recorded("claude-code", "interactive"))[1..], [("Thanks, that is all.".into(), true)]);
    assert_eq!(prompts(recorded("claude-code", "notification")), [(task, true)]);
}

#[test]
fn a_command_in_the_background_has_not_succeeded() {
    let started = calls(&recorded("claude-code", "notification")).remove(0).1.unwrap();
    let event = client::CLIENTS[0].parse(capture("claude-code/notification/payloads.jsonl").lines().nth(1).unwrap());
    let Ok(HookEvent::After { result, .. }) = event else { panic!("{event:?}") };
    assert_eq!([started.outcome, result.outcome], [Some(CallOutcome::Pending); 2]);
}

#[test]
fn a_subagents_file_has_its_calls_and_no_prompt() {
    for client in CLIENTS {
        assert_eq!(calls(&recorded(client, "subagent"))[0].0.operation.kind(), Kind::Spawn, "{client}");
        let files = fs::read_dir(checkout(&format!("tests/captures/{client}/subagent/subagents"))).unwrap();
        for file in files.map(|file| file.unwrap().path()).filter(|path| path.extension().unwrap() == "jsonl") {
            let entries = entries(client, &fs::read_to_string(&file).unwrap());
            let agent = calls(&entries)[0].0.agent.id.clone();
            assert!(!agent.is_empty() && file.to_str().unwrap().contains(&agent), "{file:?}");
            assert_eq!(prompts(entries), [], "{file:?}");
        }
    }
}

#[test]
fn odd_rows_cost_only_themselves() {
    for client in CLIENTS.into_iter().chain(["copilot", "qwen-code", "pi", "droid"]) {
        let clean = capture(&format!("{client}/tour/transcript.jsonl"));
        let noise = "\r\n{\"type\":\"new\",\"payload\":7}\r\n[1]\r\n{\"type\":\"user\",\"mess\r\n";
        let odd = format!("\u{feff}{}", clean.replace("hello", "hello\\ud83d").replace('\n', noise));
        assert_eq!(calls(&entries(client, &odd)).len(), calls(&entries(client, &clean)).len(), "{client}");
    }
}

#[test]
fn a_command_that_outlasts_its_call_ends_with_the_last_poll() {
    let call = |id, name, arguments: Value| {
        (
            "response_item",
            json!({"type": "function_call", "call_id": id, "name": name, "arguments": arguments.to_string()}),
        )
    };
    let output = |id, state| {
        let text =
            format!("Chunk ID: {id}\nWall time: 1.0 seconds\nProcess {state}\nOutput:\nProcess exited with code 0\n");
        ("response_item", json!({"type": "function_call_output", "call_id": id, "output": text}))
    };
    let rows = [
        call("a", "exec_command", json!({"cmd": "make test"})),
        output("a", "running with session ID 7"),
        call("b", "write_stdin", json!({"session_id": 7, "chars": ""})),
        output("b", "exited with code 2"),
    ];
    let outcome = |rows| calls(&rollout(rows))[0].1.clone().unwrap().outcome.unwrap();
    assert_eq!((outcome(&rows[..2]), outcome(&rows)), (CallOutcome::Pending, CallOutcome::Failed));
}

#[test]
fn earlier_forms_of_codexs_shell_are_read() {
    let argv = json!({"command": ["bash", "-lc", "ls | wc"], "workdir": "sub"});
    let output = json!({"output": "no", "metadata": {"exit_code": 1}});
    let calls = calls(&rollout(&[
        (
            "response_item",
            json!({"type": "function_call", "call_id": "a", "name": "shell", "arguments": argv.to_string()}),
        ),
        ("response_item", json!({"type": "function_call_output", "call_id": "a", "output": output.to_string()})),
        ("response_item", json!({"type": "local_shell_call", "call_id": "b", "action": {"command": ["rm", "a b"]}})),
        ("response_item", json!({"type": "function_call", "call_id": "c", "name": "shell", "arguments": "{\"cut"})),
    ]));
    assert!(matches!(&calls[0].0.operation, Operation::Shell { script, .. } if script == "ls | wc"));
    assert_eq!(
        (&*calls[0].0.cwd, calls[0].1.as_ref().unwrap().outcome),
        ("/home/dev/project/sub", Some(CallOutcome::Failed))
    );
    assert!(matches!(&calls[1].0.operation, Operation::Shell { script, .. } if script == "rm 'a b'"));
    assert_eq!(calls[2].0.operation, Operation::Other);
}

#[test]
fn codexs_project_is_where_the_session_began_not_where_the_call_runs() {
    let sandbox = Sandbox::new();
    let meta = json!({"type": "session_meta", "payload": {"cwd": sandbox.root, "z": "x".repeat(9000)}});
    let mut payload = super::payload("codex", &sandbox.home, "Bash", json!({"command": "ls"}));
    payload["transcript_path"] = json!(sandbox.write("~/rollout.jsonl", meta.to_string()));
    sandbox.commit();
    let HookEvent::Before { session, .. } = client::by_name("codex").unwrap().parse(&payload.to_string()).unwrap()
    else {
        panic!()
    };
    assert_eq!(session.project, Some(sandbox.root));
}

#[test]
fn what_a_subagent_is_told_is_no_prompt_whatever_its_origin() {
    let row = json!({"type": "user", "isSidechain": true, "origin": {"kind": "human"}, "message": {"content": "Go"}});
    assert_eq!(entries("claude-code", &row.to_string()), []);
}
