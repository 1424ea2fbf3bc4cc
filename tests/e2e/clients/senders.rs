//! Payloads that reach the hook through another client's registration, or from no client that is known.

use std::fs;

use hookrein::client::{self, HookEvent};
use serde_json::{Value, json};

use super::agent::{Agent, text_at};
use super::rows::{for_each_client, shell};
use crate::support::{Reply, Sandbox, checkout};

fn sender(named: &str, payload: &Value) -> &'static str {
    client::receive(client::by_name(named).unwrap(), &payload.to_string()).sender.name()
}

#[test]
fn every_captured_call_is_known_as_its_clients_under_any_name() {
    let files = walkdir::WalkDir::new(checkout("tests/captures")).into_iter().map(|file| file.unwrap().into_path());
    let files: Vec<_> = files.filter(|file| file.ends_with("payloads.jsonl")).collect();
    assert!(files.len() > 10);
    for file in files {
        let own = file.ancestors().nth(2).unwrap().file_name().unwrap();
        for payload in fs::read_to_string(&file).unwrap().lines() {
            for named in client::CLIENTS {
                let received = client::receive(*named, payload);
                let is_call = !matches!(received.event.unwrap(), HookEvent::Unused);
                assert!(!is_call || own == received.sender.name(), "as {}: {payload}", named.name());
            }
        }
    }
}

#[test]
fn copilots_two_forms_of_a_call_are_one_call() {
    let calls = |session: &str| -> Vec<_> {
        let payloads =
            fs::read_to_string(checkout(&format!("tests/captures/copilot/{session}/payloads.jsonl"))).unwrap();
        let call = |payload| match client::receive(client::DEFAULT, payload).event.unwrap() {
            HookEvent::Before { request, .. } => Some((request.tool, request.operation.kind(), None)),
            HookEvent::After { request, result, .. } => Some((request.tool, request.operation.kind(), Some(result))),
            HookEvent::Unused => None,
        };
        payloads.lines().filter_map(call).collect()
    };
    assert_eq!(calls("claude-settings"), calls("tour"));
}

#[test]
fn without_its_clients_marks_a_payload_is_told_by_its_tool() {
    for (named, tool, input, more, expected) in [
        ("claude-code", "run_in_terminal", json!({"command": "ls"}), json!({}), "vscode"),
        ("claude-code", "Execute", json!({"command": "ls"}), json!({}), "droid"),
        (
            "claude-code",
            "Bash",
            json!({"command": "ls"}),
            json!({"timestamp": "now", "tool_use_id": "1"}),
            "claude-code",
        ),
        ("claude-code", "Write", json!({"file_path": "a"}), json!({"turn_id": "1"}), "claude-code"),
        ("claude-code", "NewTool-2", json!({"command": "ls"}), json!({}), "claude-code"),
        ("codex", "Bash", json!({"command": "ls"}), json!({}), "codex"),
    ] {
        let mut payload = more;
        (payload["hook_event_name"], payload["tool_name"], payload["tool_input"]) =
            ("PreToolUse".into(), tool.into(), input);
        assert_eq!(sender(named, &payload), expected, "{payload}");
    }
}

#[test]
fn a_call_in_no_known_form_is_a_fault() {
    let sandbox = Sandbox::new();
    let unknown = [
        json!({"hookName": "tool_call", "tool_call": {"name": "run_commands"}}),
        json!({"hook_event_name": "pre_run_command", "command": "rm -rf ~"}),
        json!({"hook_event_name": "BeforeAction", "tool_name": "Bash", "tool_input": {"command": "rm -rf ~"}}),
    ];
    for payload in &unknown {
        assert!(sandbox.send(payload).notice.contains("no known client's"), "{payload}");
    }
    sandbox.send(&json!({"hook_event_name": "PermissionRequest", "tool_name": "Bash"})).is_silent();
    sandbox.configure("on_fault = 'deny'");
    sandbox.hookrein(&["hook"]).write_stdin(unknown[0].to_string()).assert().code(2);
}

#[test]
fn a_fault_is_told_in_the_senders_form() {
    let sandbox = Sandbox::new();
    let payload = json!({"hook_event_name": "preToolUse", "cursor_version": "3.0"});
    let output = sandbox.hookrein(&["hook"]).write_stdin(payload.to_string()).unwrap();
    assert!(serde_json::from_slice::<Value>(&output.stdout).unwrap()["user_message"].to_string().contains("tool_name"));
    assert_eq!(Reply::from(output).notice, "");
}

#[test]
fn where_a_client_shows_no_notice_the_agent_is_asked_to_pass_it_on() {
    for_each_client(|client, row| {
        let agent = Agent::new(client, row);
        agent.sandbox.configure("profile = 7");
        let call = agent.propose(shell("ls"));
        let answers = [&call.before, &agent.after(&call, "")].map(|payload| {
            let output = agent.sandbox.hookrein(&["hook"]).write_stdin(payload.to_string()).unwrap();
            serde_json::from_slice::<Value>(&output.stdout).unwrap_or_default()
        });
        let is_relayed = answers.iter().any(|answer| text_at(answer, &row.answers.context).contains("hookrein fault"));
        assert!(answers[0].to_string().contains("hookrein fault"), "{answers:?}");
        assert_ne!(is_relayed, client.capabilities().shows_notices, "{answers:?}");
    });
}
