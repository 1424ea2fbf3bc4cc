//! The hook's answers: merging, and the table of faults.

use std::io::Write;
use std::process::Stdio;

use serde_json::json;

use crate::components::{Guest, saying};
use crate::support::{BINARY, Reply, Sandbox};

/// A sandbox whose config has one policy at each of these levels, named after it.
fn chain(levels: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    let entry = |level: &&str| {
        saying(level).install(&sandbox, level);
        format!("[policy.{level}]\nsource = '{level}.wasm'\n")
    };
    sandbox.configure(&levels.iter().map(entry).collect::<String>());
    sandbox
}

fn raw(sandbox: &Sandbox, payload: impl Into<Vec<u8>>) -> std::process::Output {
    sandbox.hookrein(&["hook"]).write_stdin(payload).output().unwrap()
}

#[test]
fn a_harmless_call_draws_no_output() {
    let sandbox = Sandbox::new();
    let output = raw(&sandbox, sandbox.payload("Bash", json!({"command": "ls"})).to_string());
    assert!(output.status.success() && output.stdout.is_empty() && output.stderr.is_empty(), "{output:?}");
}

#[test]
fn the_strongest_level_wins_and_context_is_delivered_too() {
    let sandbox = chain(&["context", "ask", "deny"]);
    let reply = sandbox.bash("ls");
    let id = sandbox.log()[0]["decision_id"].as_str().unwrap().to_owned();
    reply.is("deny", "deny/rule: the guest objects\n[hookrein decision").is("deny", &format!("hookrein waive {id}"));
    assert!(!reply.reason.contains("ask/rule"));
    assert_eq!(reply.context, "context/rule: the guest objects");
    chain(&["context", "ask"]).bash("ls").is("ask", "ask/rule");
}

#[test]
fn ask_becomes_deny_where_it_would_override_a_refusal() {
    let sandbox = chain(&["ask"]);
    let mut payload = sandbox.payload("Bash", json!({"command": "ls"}));
    payload["permission_mode"] = "dontAsk".into();
    sandbox.send(&payload).is("deny", "go-ahead").is("deny", "hookrein waive");
}

#[test]
fn an_unreadable_payload_is_a_fault_that_blocks_only_if_the_config_says_so() {
    let sandbox = Sandbox::new();
    let whole = sandbox.payload("Bash", json!({"command": "ls"})).to_string().into_bytes();
    let not_text = whole.iter().map(|&byte| if byte == b'B' { 0xff } else { byte }).collect();
    let payloads = [Vec::new(), whole[..whole.len() / 2].to_vec(), not_text, b"[1]".to_vec(), b"[".repeat(100_000)];
    for payload in &payloads {
        let reply = Reply::from(raw(&sandbox, payload.clone()));
        assert!(reply.decision == "none" && reply.notice.starts_with("hookrein fault: the payload"), "{reply:#?}");
    }
    assert_eq!(sandbox.log().len(), payloads.len());
    sandbox.configure("on_fault = 'deny'");
    for payload in payloads {
        let output = raw(&sandbox, payload);
        assert!(output.status.code() == Some(2) && output.stderr.starts_with(b"hookrein fault"), "{output:?}");
        assert!(output.stdout.is_empty());
    }
}

#[test]
fn a_wrong_command_line_is_a_fault_like_any_other() {
    let sandbox = Sandbox::new();
    for args in [&["hook", "--clinet"][..], &["hook", "--client", "nobody"], &["hook", "--client"]] {
        let reply = Reply::from(sandbox.hookrein(args).output().unwrap());
        assert!(reply.decision == "none" && reply.notice.contains("command line is wrong"), "{reply:#?}");
    }
    sandbox.configure("on_fault = 'deny'");
    sandbox.hookrein(&["hook", "--clinet"]).assert().code(2);
}

#[test]
#[cfg(unix)]
fn a_payload_over_the_limit_draws_ask() {
    let sandbox = Sandbox::new();
    let write = |event: &str, megabytes: usize| {
        let input = format!(r#"{{"file_path":"big.txt","content":"{}"}}"#, "a".repeat(megabytes << 20));
        let head = json!({"hook_event_name": event, "session_id": "s", "cwd": sandbox.root, "tool_name": "Write"});
        Reply::from(raw(&sandbox, format!(r#"{},"tool_input":{input}}}"#, head.to_string().trim_end_matches('}'))))
    };
    write("PreToolUse", 2).is_silent();
    write("PreToolUse", 50).is("ask", "hookrein fault: the call is larger than the limit of 16 MiB");
    write("PostToolUse", 17).is_silent();
    assert!(sandbox.at_terminal(&["waive", sandbox.log()[1]["decision_id"].as_str().unwrap()], "").status.success());
    write("PreToolUse", 17).is("none", "");
    sandbox.configure("on_fault = 'deny'");
    write("PreToolUse", 17).is("deny", "hookrein fault");
}

#[test]
#[cfg(unix)]
fn a_fifo_or_a_huge_file_as_an_edits_target_is_judged_by_the_edit_alone() {
    let sandbox = Sandbox::new();
    sandbox.configure("[[rule]]\nid = 'no-todo'\nlevel = 'deny'\nadds = 'TODO'\nmessage = 'Do it now.'");
    assert!(sandbox.program("mkfifo").arg("fifo").status().unwrap().success());
    std::fs::File::create(sandbox.path("huge")).unwrap().set_len(1 << 36).unwrap();
    for file in ["fifo", "huge"] {
        let edit =
            |new| sandbox.call("Edit", json!({"file_path": sandbox.path(file), "old_string": "a", "new_string": new}));
        let harmless = edit("b");
        assert!(harmless.decision == "none" && !harmless.notice.contains("fault"), "{harmless:?}");
        edit("TODO").is("deny", "rules/no-todo");
    }
}

#[test]
fn other_events_are_met_with_silence() {
    let sandbox = chain(&["deny"]);
    for event in ["SessionStart", "Stop", "SomethingNew"] {
        let output = raw(&sandbox, json!({"hook_event_name": event}).to_string());
        assert!(output.status.success() && output.stdout.is_empty() && output.stderr.is_empty(), "{output:?}");
    }
    assert!(sandbox.log().is_empty());
}

#[test]
fn a_payload_as_an_editor_saves_it_is_read_the_same() {
    let sandbox = chain(&["deny"]);
    let pretty = format!("{:#}", sandbox.payload("Bash", json!({"command": "ls café"})));
    Reply::from(raw(&sandbox, format!("\u{feff}{}\r\n", pretty.replace('\n', "\r\n")))).is("deny", "deny/rule");
}

#[test]
fn stdin_that_never_closes_does_not_hold_the_hook() {
    let sandbox = chain(&["deny"]);
    let hold_open = |payload: &str, deadline| {
        let mut command = sandbox.program(BINARY);
        command.arg("hook").env("HOOKREIN_DEADLINE_MS", deadline).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut hook = command.spawn().unwrap();
        let mut stdin = hook.stdin.take().unwrap();
        stdin.write_all(payload.as_bytes()).unwrap();
        Reply::from(hook.wait_with_output().unwrap())
    };
    hold_open(&sandbox.payload("Bash", json!({"command": "ls"})).to_string(), "300000").is("deny", "deny/rule");
    assert!(hold_open("{\"cut", "300").notice.starts_with("hookrein fault: the call was not judged within"));
}

#[test]
fn the_person_hears_of_a_fault_once_a_session_and_the_log_has_each() {
    let sandbox = Sandbox::new();
    Guest { body: "unreachable", ..saying("deny") }.install(&sandbox, "bad");
    sandbox.configure("[policy.bad]\nsource = 'bad.wasm'");
    assert!(sandbox.bash("ls").notice.starts_with("hookrein fault: policy bad"));
    sandbox.bash("pwd").is_silent();
    let mut payload = sandbox.payload("Bash", json!({"command": "ls"}));
    payload["session_id"] = "another".into();
    assert!(sandbox.send(&payload).notice.starts_with("hookrein fault"));
    assert_eq!(sandbox.log().iter().filter(|record| record["faults"][0]["policy"] == "bad").count(), 3);
}

#[test]
fn a_hook_that_is_registered_twice_counts_the_call_once() {
    let sandbox = chain(&["context", "deny"]);
    let payload = sandbox.payload("Bash", json!({"command": "ls"}));
    sandbox.send(&payload).is("deny", "context/rule");
    assert_eq!(sandbox.send(&payload).is("deny", "deny/rule").context, "");
    assert_eq!(sandbox.log().len(), 1);
}

#[test]
fn the_log_is_private_and_holds_no_secret() {
    let sandbox = Sandbox::new();
    let secret = format!("ghp_{}", "a1B2c3D4e5F6".repeat(3));
    sandbox.bash(&format!("curl -H 'Authorization: Bearer {secret}' https://api.example/x && touch {secret}"));
    let log = "~/.local/state/hookrein/decisions.jsonl";
    assert!(sandbox.read(log).contains("curl") && !sandbox.read(log).contains(&secret));
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&sandbox.path(log).metadata().unwrap()) & 0o077, 0);
    assert_eq!(sandbox.log()[0]["format"], 1);
}

#[test]
fn tracing_goes_to_stderr_only_when_asked_for() {
    let sandbox = chain(&["deny"]);
    let payload = sandbox.payload("Bash", json!({"command": "ls"})).to_string();
    let output = sandbox.hookrein(&["hook"]).env("HOOKREIN_LOG", "debug").write_stdin(payload).output().unwrap();
    assert!(String::from_utf8(output.stderr).unwrap().contains("policy=\"deny\""));
    assert!(serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap().is_object());
}
