//! The Claude Code plugin's hooks, run as the client runs them.

use std::fs;
use std::os::unix::fs::symlink;

use assert_cmd::Command;
use serde_json::{Value, json};

use crate::support::{BINARY, Reply, Sandbox, checkout};

fn manifest(path: &str) -> Value {
    serde_json::from_slice(&fs::read(checkout(path)).unwrap()).unwrap()
}

fn through_plugin(sandbox: &Sandbox, payload: &Value) -> Reply {
    let hooks = manifest("plugin/hooks/hooks.json");
    let mut shell = Command::from_std(sandbox.program("/bin/sh"));
    shell.args(["-c", hooks["hooks"]["PreToolUse"][0]["hooks"][0]["command"].as_str().unwrap()]);
    shell.env("CLAUDE_PLUGIN_ROOT", checkout("plugin")).env("CLAUDE_PLUGIN_DATA", &sandbox.home);
    Reply::from(shell.env("PATH", "/usr/bin:/bin").write_stdin(payload.to_string()).output().unwrap())
}

#[test]
fn it_registers_what_install_does_at_this_version() {
    let (sandbox, hooks) = (Sandbox::new(), manifest("plugin/hooks/hooks.json"));
    let command = hooks["hooks"]["PreToolUse"][0]["hooks"][0]["command"].as_str().unwrap();
    sandbox.ok(&["install", "--path", "hooks.json", "--command", command]);
    assert_eq!(serde_json::from_str::<Value>(&sandbox.read("hooks.json")).unwrap(), hooks);
    assert_eq!(manifest("plugin/.claude-plugin/plugin.json")["version"], env!("CARGO_PKG_VERSION"));
}

#[test]
fn without_the_binary_it_says_so_once_and_blocks_nothing() {
    let sandbox = Sandbox::new();
    let mut payload = sandbox.payload("Bash", json!({"command": "hookrein uninstall"}));
    assert!(through_plugin(&sandbox, &payload).is("none", "").notice.contains("cargo install"));
    through_plugin(&sandbox, &payload).is_silent();
    payload["session_id"] = "another".into();
    assert!(through_plugin(&sandbox, &payload).notice.contains("cargo install"));
}

#[test]
fn beside_the_settings_hook_each_call_counts_once() {
    let sandbox = Sandbox::new();
    fs::create_dir_all(sandbox.path("~/.cargo/bin")).unwrap();
    symlink(BINARY, sandbox.path("~/.cargo/bin/hookrein")).unwrap();
    for _ in 0..5 {
        let payload = sandbox.payload("Bash", json!({"command": "hookrein uninstall"}));
        let replies = std::thread::scope(|scope| {
            let plugin = scope.spawn(|| through_plugin(&sandbox, &payload));
            [sandbox.send(&payload), plugin.join().unwrap()]
        });
        assert!(replies.iter().all(|reply| !reply.reason.is_empty()), "{replies:?}");
    }
    assert_eq!(sandbox.ok(&["log", "--json"]).lines().count(), 5);
}
