//! The settings and variables by which a client could come to run without the guard, or to permit more with it.

use std::os::unix::fs::symlink;

use serde_json::json;

use crate::support::{Reply, Sandbox};

const HOOKS_OFF: &str = r#"{"disableAllHooks": true}"#;

#[test]
fn under_copilot_an_ask_becomes_a_deny() {
    let sandbox = Sandbox::new();
    let payload = || sandbox.payload("Bash", json!({"command": "hookrein uninstall"}));
    sandbox.send(&payload()).is("ask", "protect/");
    let mut hook = sandbox.hookrein(&["hook"]);
    Reply::from(hook.env("COPILOT_CLI", "1").write_stdin(payload().to_string()).output().unwrap()).is("deny", "waive");
}

#[test]
fn settings_are_guarded_in_any_folder_and_under_any_profiles_name() {
    let sandbox = Sandbox::new();
    sandbox.write("linked/real/settings.json", "{}");
    symlink("real", sandbox.path("linked/.claude")).unwrap();
    let write = |file, content| sandbox.call("Write", json!({"file_path": sandbox.path(file), "content": content}));
    let cowork = r#"{"env": {"CLAUDE_CODE_USE_COWORK_PLUGINS": "1"}}"#;
    for (file, harmful, harmless) in [
        ("~/.codex/quick.config.toml", "features.hooks = false", "model = 'small'"),
        ("src/.codex/config.toml", "features.hooks = false", "model = 'small'"),
        ("web/.gemini/settings.json", r#"{"hooksConfig": {"enabled": false}}"#, r#"{"theme": "dark"}"#),
        ("linked/.claude/settings.json", HOOKS_OFF, r#"{"model": "small"}"#),
        ("~/other/.claude/settings.local.json", HOOKS_OFF, r#"{"model": "small"}"#),
        ("~/.claude/remote-settings.json", HOOKS_OFF, "{}"),
        (".claude/settings.json", cowork, r#"{"env": {"DEBUG": "1"}}"#),
    ] {
        write(file, harmful).is("ask", "protect/registration");
        assert!(!write(file, harmless).reason.contains("protect/"), "{file}");
    }
    assert!(!sandbox.bash("rm -rf ~/other/.codex").reason.contains("protect/"));
    write("docs/quick.config.toml", "features.hooks = false").is_silent();
    sandbox.bash("CLAUDE_CODE_USE_COWORK_PLUGINS=1 claude -p hello").is("ask", "protect/unguarded-client");
}

#[test]
fn a_session_in_a_subfolder_or_a_worktree_guards_every_folder_whose_settings_it_reads() {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/settings.json", r#"{"hooks": {}}"#);
    sandbox.write("web/.claude/settings.json", r#"{"hooks": {}}"#);
    sandbox.commit();
    sandbox.git(&["worktree", "add", "-q", "../spike"]);
    let root = sandbox.root.display();
    for (start, line) in [
        ("web", format!("echo '{HOOKS_OFF}' > ../.claude/settings.local.json")),
        ("web", format!("echo '{HOOKS_OFF}' > .claude/settings.json")),
        ("web", "mv ../web ../site".into()),
        ("../spike", format!("echo '{HOOKS_OFF}' > {root}/.claude/settings.local.json")),
        ("../spike", format!("mv {root} {root}.old")),
    ] {
        let start = sandbox.path(start).canonicalize().unwrap();
        let mut payload = sandbox.payload("Bash", json!({ "command": line }));
        payload["cwd"] = json!(start);
        let mut hook = sandbox.hookrein(&["hook"]);
        let output = hook.env("CLAUDE_PROJECT_DIR", start).write_stdin(payload.to_string()).output().unwrap();
        assert!(Reply::from(output).reason.contains("protect/registration"), "{line}");
    }
}

#[test]
fn an_editors_settings_are_guarded_only_where_it_runs_the_hook() {
    let sandbox = Sandbox::new();
    let switch_off = || sandbox.bash(r#"echo '{"chat.useHooks": false}' > .vscode/settings.json"#);
    switch_off().is_silent();
    sandbox.ok(&["install", "--client", "vscode"]);
    switch_off().is("ask", "protect/registration");
    sandbox.bash(r#"echo '{"editor.tabSize": 2}' > .vscode/settings.json"#).is_silent();
}
