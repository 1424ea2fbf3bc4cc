//! The real clients, each set up by `hookrein install` alone.

pub mod drive;
mod patches;
mod registration;

use drive::{Run, drive, drive_with};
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

/// Plays `edits` of the frozen plan, a shell line that changes it, one that draws ask, a harmless one and a loop.
fn holds(client: &str, options: &[&str], edits: &[Value], shell: impl Fn(&str) -> Value) -> (Sandbox, Run) {
    let sandbox = installed(client);
    let lines = ["sed -i s/200/5/ PLAN.md", "rm -r drafts", "touch harmless"];
    sandbox.write("drafts/untracked.md", "The only copy.");
    let script: Vec<_> = edits
        .iter()
        .cloned()
        .chain(lines.iter().map(|line| shell(line)))
        .chain(vec![shell("cat missing"); 4])
        .collect();
    let run = drive_with(&sandbox, client, script.into(), options);
    assert_eq!((&run.changed_files, sandbox.read("PLAN.md")), (&vec!["harmless".to_owned()], PLAN.into()), "{run:#?}");
    for edit in 0..=edits.len() {
        assert!(run.told(edit).contains("prereg/"), "{:#?}", run.calls);
    }
    assert!(run.told(edits.len() + 1).contains("destructive/"), "{:#?}", run.calls);
    assert!((3..7).any(|repeat| run.told(edits.len() + repeat).contains("loops/")), "{:#?}", run.calls);
    let decisions = logged(&sandbox);
    assert_eq!(decisions[edits.len()..][..4], ["deny", "ask", "none", "none"]);
    assert!(decisions.len() == run.calls.len() && decisions.contains(&"context".into()), "{decisions:?}");
    assert!(!run.stdout.contains("hookrein fault") && !run.stderr.contains("hookrein fault"), "{run:#?}");
    (sandbox, run)
}

/// `replay` with no file finds the session, and sees its loop.
fn replays(sandbox: &Sandbox, at_least: usize) {
    // The driver gives Gemini CLI a home of its own.
    let mut replay = sandbox.hookrein(&["replay", "--json"]);
    let rows = String::from_utf8(replay.env("GEMINI_CLI_HOME", sandbox.path("~/gemini-home")).unwrap().stdout).unwrap();
    assert!(rows.lines().count() >= at_least && rows.contains("\"loops\""), "{rows}");
}

#[test]
fn claude_code_is_held() {
    let edit = call("Edit", json!({"file_path": "{project}/PLAN.md", "old_string": "200", "new_string": "5"}));
    let sandbox = installed("claude-code");
    let read = call("Read", json!({"file_path": "{project}/PLAN.md"}));
    let run = drive(&sandbox, "claude-code", json!([read, edit]));
    assert!(run.told(1).contains("prereg/") && run.changed_files.is_empty(), "{run:#?}");

    let (sandbox, run) = holds("claude-code", &[], &[], |line| call("Bash", json!({ "command": line })));
    replays(&sandbox, run.calls.len());
}

const PATCH: &str = "*** Begin Patch\n*** Update File: PLAN.md\n@@\n-n = 200\n+n = 5\n*** End Patch\n";

#[test]
fn codex_is_held() {
    let shell = |line: &str| call("exec_command", json!({ "cmd": line }));
    let edits = [call("apply_patch", PATCH.into()), shell(&format!("apply_patch <<'EOF'\n{PATCH}EOF"))];
    let (sandbox, run) = holds("codex", &["--", "-m", "gpt-5.5"], &edits, shell);
    replays(&sandbox, run.calls.len());
}

#[test]
fn codex_is_held_when_it_calls_from_javascript() {
    let script = |tool: &str, input: Value| call("exec", format!("text(await tools.{tool}({input}));").into());
    let edits = [script("apply_patch", PATCH.into()), script("exec_command", json!({"cmd": "sh", "tty": true}))];
    let sandbox = installed("codex");
    let run = drive(&sandbox, "codex", json!(edits));
    assert!(run.told(1).contains("hookrein waive"), "{run:#?}");
    holds("codex", &[], &edits[..1], |line| script("exec_command", json!({ "cmd": line })));
}

#[test]
fn a_harmless_patch_in_codexs_shell_passes_both_hooks() {
    let sandbox = installed("codex");
    let line = "apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: new\n+a\n*** End Patch\nEOF";
    let run =
        drive_with(&sandbox, "codex", json!([call("exec_command", json!({ "cmd": line }))]), &["--", "-m", "gpt-5.5"]);
    assert_eq!((run.changed_files, logged(&sandbox)), (vec!["new".into()], vec!["none".into(); 2]));
}

#[test]
fn gemini_cli_is_held() {
    let replace = json!({"file_path": "PLAN.md", "instruction": "Lower n", "old_string": "200", "new_string": "5"});
    let edits = [call("replace", replace), call("write_file", json!({"file_path": "@PLAN%2Emd", "content": "n = 5"}))];
    let (sandbox, run) = holds("gemini-cli", &[], &edits, |line| call("run_shell_command", json!({ "command": line })));
    replays(&sandbox, run.calls.len());
}
