//! The tools that the conformance suite does not reach, and the ways in which clients read a path.

use hookrein::client::{self, HookEvent};
use hookrein::effects::understand;
use hookrein::model::{Dialect, Environment, Operation, Request};
use serde_json::{Value, json};

use super::effects;
use super::rows::{filled, table};

const PATCH: &str = "*** Begin Patch\n*** Delete File: old\n*** End Patch\n";

fn request(name: &str, cwd: &str, tool: &str, input: &Value) -> Request {
    let (_, row) = table().into_iter().find(|(client, _)| client.name() == name).unwrap();
    let values = json!({"project": cwd, "tool": tool, "input": input});
    let parts = [row.payloads.common, row.payloads.call, row.payloads.before];
    let payload: Value = parts.iter().flat_map(|part| filled(part, &values).as_object().unwrap().clone()).collect();
    match client::by_name(name).unwrap().parse(&payload.to_string()).unwrap() {
        HookEvent::Before { request, .. } => request,
        other => panic!("{other:?}"),
    }
}

#[test]
fn each_tool_has_its_effects() {
    let replacement = |file| json!({"filePath": file, "oldString": "a", "newString": "b"});
    let task = json!({"workspaceFolder": "/p/web", "task": {"command": "rm", "args": ["a b"]}});
    let environment = Environment { root: "/p".into(), ..Environment::default() };
    for (client, tool, input, expected) in [
        ("copilot", "apply_patch", json!(PATCH), "delete old"),
        ("copilot", "bash", json!(r#"{"command": "rm a"}"#), "delete a"),
        ("copilot", "write_bash", json!({"input": "rm a{enter}"}), "delete a"),
        ("copilot", "str_replace_editor", json!({"command": "insert", "path": "a"}), "modify a"),
        ("copilot", "rg", json!({"pattern": "x", "paths": ["a", "/b"]}), "read a, read /b"),
        ("copilot", "glob", json!({"pattern": "/etc/*.conf"}), "read /etc"),
        ("copilot", "web_fetch", json!({"url": "https://example.com/a"}), "fetch https://example.com/a"),
        ("copilot", "task", json!({"agent_type": "explore"}), "spawn explore"),
        ("copilot", "github-mcp-server-ping", json!({}), "send github-mcp-server/ping"),
        ("copilot", "my-tracker-ping_all", json!({}), "send my-tracker/ping_all"),
        ("copilot", "docs-ping-all", json!({}), "send docs/ping-all"),
        ("opencode", "apply_patch", json!({"patchText": PATCH}), "delete old"),
        ("opencode", "bash", json!({"command": "rm a", "workdir": "web"}), "delete web/a"),
        ("opencode", "webfetch", json!({"url": "https://example.com/a"}), "fetch https://example.com/a"),
        ("opencode", "task", json!({"subagent_type": "general"}), "spawn general"),
        ("opencode", "my_own_tool", json!({}), ""),
        ("qwen-code", "run_shell_command", json!({"command": "rm a", "directory": "/p/web"}), "delete web/a"),
        ("qwen-code", "monitor", json!({"command": "rm a"}), "delete a"),
        ("qwen-code", "read_file", json!({"file_path": r" /p/a\ b\c "}), r"read a b\c"),
        ("qwen-code", "notebook_edit", json!({"notebook_path": "/p/a.ipynb"}), "modify a.ipynb"),
        ("qwen-code", "agent", json!({}), "spawn general-purpose"),
        ("pi", "read", json!({"path": "file:///p/a%20b"}), "read a b"),
        ("pi", "edit", json!({"path": "a", "oldText": "a", "newText": "b"}), "modify a"),
        ("pi", "find", json!({"pattern": "web/*.js"}), "read web"),
        ("droid", "ApplyPatch", json!({"input": json!({ "input": PATCH }).to_string()}), "delete old"),
        ("droid", "ApplyPatch", json!({ "input": PATCH }), "delete old"),
        ("droid", "LS", json!({"directory_path": "/etc"}), "read /etc"),
        ("droid", "FetchUrl", json!({"url": "https://example.com/a"}), "fetch https://example.com/a"),
        ("cursor", "Delete", json!({"file_path": "/p/a"}), "delete a"),
        ("cursor", "Shell", json!({"command": "rm a", "working_directory": "web"}), "delete web/a"),
        ("cursor", "Task", json!({"subagent_type": "explore"}), "spawn explore"),
        ("vscode", "apply_patch", json!({ "input": PATCH }), "delete old"),
        (
            "vscode",
            "multi_replace_string_in_file",
            json!({"replacements": [replacement("a"), replacement("b")]}),
            "modify a, modify b",
        ),
        ("vscode", "insert_edit_into_file", json!({"filePath": "file:///p/a"}), "modify a"),
        ("vscode", "create_and_run_task", task, "delete web/a b"),
        ("vscode", "create_directory", json!({"dirPath": "/p/new"}), "create new"),
        ("vscode", "fetch_webpage", json!({"urls": ["https://example.com/a"]}), "fetch https://example.com/a"),
    ] {
        let found = effects(&understand(&request(client, "/p", tool, &input), &environment));
        assert_eq!(found.join(", "), expected, "{client} {tool} {input}");
    }
}

#[test]
fn on_windows_a_line_is_read_in_the_language_of_the_shell_that_gets_it() {
    for (client, tool, expected) in [
        ("claude-code", "Bash", Dialect::Posix),
        ("codex", "Bash", Dialect::PowerShell),
        ("gemini-cli", "run_shell_command", Dialect::PowerShell),
        ("copilot", "powershell", Dialect::PowerShell),
        ("pi", "bash", Dialect::Posix),
        ("pi", "powershell", Dialect::PowerShell),
        ("droid", "Execute", Dialect::PowerShell),
        ("cursor", "Shell", Dialect::PowerShell),
        ("vscode", "run_in_terminal", Dialect::PowerShell),
    ] {
        let operation = request(client, r"C:\project", tool, &json!({"command": "ls"})).operation;
        assert_eq!(operation, Operation::Shell { script: "ls".into(), dialect: expected }, "{client}");
    }
}
