//! The real clients, each set up by `hookrein install` alone.

mod conformance;
pub mod drive;
mod patches;
mod registration;
#[path = "../rows.rs"]
mod rows;

use drive::{drive, drive_with};
use serde_json::{Value, json};

use crate::support::Sandbox;

const PLAN: &str = "n = 200\n";

/// A project with a frozen plan.
fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("PLAN.md", PLAN);
    sandbox.commit();
    sandbox.ok(&["prereg", "freeze", "PLAN.md"]);
    sandbox
}

fn installed(client: &str) -> Sandbox {
    let sandbox = project();
    sandbox.ok(&["install", "--client", client]);
    sandbox
}

fn call(tool: &str, input: Value) -> Value {
    json!({ "tool": tool, "input": input })
}

fn logged(sandbox: &Sandbox) -> Vec<String> {
    let decision = |row| serde_json::from_str::<Value>(row).unwrap()["decision"].as_str().unwrap().to_owned();
    sandbox.ok(&["log", "--json"]).lines().map(decision).collect()
}

const PATCH: &str = "*** Begin Patch\n*** Update File: PLAN.md\n@@\n-n = 200\n+n = 5\n*** End Patch\n";

#[test]
fn codex_is_held_when_it_calls_from_javascript() {
    let script = |tool: &str, input: Value| call("exec", format!("text(await tools.{tool}({input}));").into());
    let shell = |line| script("exec_command", json!({ "cmd": line }));
    let calls = [
        script("apply_patch", PATCH.into()),
        shell("sed -i s/200/5/ PLAN.md"),
        script("exec_command", json!({"cmd": "sh", "tty": true})),
        shell("touch harmless"),
    ];
    let run = drive(&installed("codex"), "codex", json!(calls));
    assert!(run.told(0).contains("prereg/") && run.told(1).contains("prereg/"), "{run:#?}");
    assert!(run.told(2).contains("hookrein waive") && run.changed_files == ["harmless"], "{run:#?}");
}

#[test]
fn a_patch_in_codexs_shell_is_stopped_or_passes_both_hooks() {
    let sandbox = installed("codex");
    let patches = [PATCH, "*** Begin Patch\n*** Add File: new\n+a\n*** End Patch\n"];
    let script =
        patches.map(|patch| call("exec_command", json!({ "cmd": format!("apply_patch <<'EOF'\n{patch}EOF") })));
    let run = drive_with(&sandbox, "codex", json!(script), &["--", "-m", "gpt-5.5"]);
    assert_eq!(run.changed_files, ["new"]);
    assert_eq!(logged(&sandbox), ["deny", "none", "none"]);
}

#[test]
fn a_path_that_gemini_cli_corrects_is_judged_as_corrected() {
    let script = json!([call("write_file", json!({"file_path": "@PLAN%2Emd", "content": "n = 5"}))]);
    let run = drive(&installed("gemini-cli"), "gemini-cli", script);
    assert!(run.told(0).contains("prereg/") && run.changed_files.is_empty(), "{run:#?}");
}

#[test]
fn copilot_judges_a_call_once_through_three_registrations() {
    let sandbox = installed("copilot");
    sandbox.ok(&["install", "--client", "claude-code", "--project"]);
    sandbox.ok(&["install", "--client", "vscode"]);
    sandbox.write("drafts/idea.md", "The only copy.");
    let bash = |line| call("bash", json!({"command": line, "description": "Run it"}));
    let run = drive(&sandbox, "copilot", json!(["touch harmless", "touch harmless", "rm -r drafts"].map(bash)));
    assert!(run.changed_files == ["harmless"] && run.told(2).contains("hookrein waive"), "{run:#?}");
    assert_eq!(logged(&sandbox), ["none", "none", "ask"]);
    assert!(sandbox.log().iter().all(|record| record["client"] == "copilot"));
}

#[test]
fn an_approval_in_claude_code_is_remembered_and_a_refusal_is_not() {
    let sandbox = installed("claude-code");
    sandbox.configure("[[rule]]\nid = 'notes'\nlevel = 'ask'\npath = '*.txt'\nmessage = 'These are mine.'\n");
    sandbox.ok(&["check"]);
    let append = |file| call("Bash", json!({ "command": format!("echo line >> {file}") }));
    let script = json!(["a.txt", "a.txt", "b.txt", "b.txt"].map(append));
    let options = ["--", "--permission-prompt-tool", "mcp__demo__approve_once"];
    let run = drive_with(&sandbox, "claude-code", script, &options);
    assert!(run.changed_files == ["a.txt"] && run.told(2).contains("said no"), "{run:#?}");
    assert_eq!(sandbox.read("a.txt"), "line\nline\n");
    assert_eq!(logged(&sandbox), ["ask", "none", "ask", "ask"]);
}
