//! `doctor`.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::support::{BINARY, Sandbox};

const CLAUDE: &str = "~/.claude/settings.json";

fn installed(client: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.commit();
    sandbox.ok(&["install", "--client", client]);
    sandbox
}

/// Each problem's message and fix. The exit status must agree.
fn problems(sandbox: &Sandbox) -> String {
    problems_of(&mut sandbox.hookrein(&["doctor", "--json"]))
}

fn problems_of(doctor: &mut assert_cmd::Command) -> String {
    let output = doctor.output().unwrap();
    let checks = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>().map(Result::unwrap);
    let line = |check: Value| format!("{}: {}\n", check["message"].as_str().unwrap(), check["fix"].as_str().unwrap());
    let problems: String = checks.filter(|check| check["status"] == "problem").map(line).collect();
    assert_eq!(output.status.code(), Some(i32::from(!problems.is_empty())), "{output:?}");
    problems
}

#[track_caller]
fn finds(sandbox: &Sandbox, words: &str) {
    let problems = problems(sandbox);
    assert!(problems.contains(words), "expected {words:?} in {problems:?}");
}

#[test]
fn a_fresh_install_is_healthy_and_the_self_test_is_not_logged() {
    let sandbox = installed("claude-code");
    sandbox.ok(&["install", "--client", "gemini-cli"]);
    let report = sandbox.ok(&["doctor"]);
    assert_eq!(
        (report.matches("stopped a test call").count(), report.matches("no call seen").count()),
        (2, 2),
        "{report}"
    );
    sandbox.bash("ls");
    assert_eq!(sandbox.ok(&["doctor"]).matches("last call seen").count(), 1);
    assert_eq!(sandbox.ok(&["log", "--json"]).lines().count(), 1);
}

#[test]
fn no_registration_is_a_problem() {
    let sandbox = Sandbox::new();
    finds(&sandbox, "run `hookrein install`");
    sandbox.write(CLAUDE, "{}");
    finds(&sandbox, "not registered: run `hookrein install --client claude-code`");
}

#[test]
fn a_setting_that_switches_the_hook_off_is_named() {
    let command = format!("{} hook --client gemini-cli", fs::canonicalize(BINARY).unwrap().display());
    for (client, file, text, words) in [
        ("claude-code", ".claude/settings.local.json", r#"{"disableAllHooks": true}"#, "`disableAllHooks` in "),
        ("codex", ".codex/config.toml", "features.hooks = false", "`features.hooks` in "),
        ("codex", "~/.codex/config.toml", "", "not trusted"),
        ("gemini-cli", ".gemini/settings.json", r#"{"hooksConfig": {"enabled": false}}"#, "`hooksConfig.enabled`"),
        (
            "gemini-cli",
            ".gemini/settings.json",
            &json!({"hooksConfig": {"disabled": [command]}}).to_string(),
            "disabled`",
        ),
        ("gemini-cli", "~/.gemini/trustedFolders.json", r#"{"/": "DO_NOT_TRUST"}"#, "not trusted"),
    ] {
        let sandbox = installed(client);
        sandbox.write(file, text);
        finds(&sandbox, words);
    }
}

#[test]
fn a_damaged_entry_is_found() {
    let sandbox = installed("claude-code");
    let (healthy, binary) = (sandbox.read(CLAUDE), fs::canonicalize(BINARY).unwrap().display().to_string());
    let other = sandbox.write("~/old/hookrein", "").display().to_string();
    for (from, to, words) in [
        (&*binary, "/gone/hookrein", "/gone/hookrein, which is not there"),
        (&binary, &other, "not this binary"),
        ("claude-code", "codex", "runs the hook for codex"),
        ("claude-code", "claude-code >/dev/null", "answer is lost"),
        ("claude-code", "claude-code ; echo hello", "no answer"),
        ("claude-code", "claude-code ; exit 3", "exit status: 3"),
        ("\"*\"", "\"Bash\"", "for every tool"),
        ("\"timeout\": 10", "\"timeout\": 1", "timeout"),
        ("\"hooks\": {", "\"hooks\": { // mine", "has comments"),
        ("\"hooks\": {", "\"hooks\": {,", "line 2"),
    ] {
        sandbox.write(CLAUDE, healthy.replace(from, to));
        finds(&sandbox, words);
    }
}

#[test]
fn the_fix_names_a_file_that_install_would_not_choose() {
    let sandbox = installed("claude-code");
    sandbox.write(".claude/settings.local.json", sandbox.read(CLAUDE).replace("\"*\"", "\"Bash\""));
    finds(&sandbox, "--client claude-code --path ");
}

#[test]
fn a_command_that_judges_nothing_is_a_problem_and_shadow_mode_is_none() {
    let sandbox = installed("claude-code");
    sandbox.configure("[policy.protect]\nmode = \"shadow\"");
    assert_eq!(problems(&sandbox), "");
    sandbox.ok(&["install", "--client", "claude-code", "--command", "true"]);
    finds(&sandbox, "judged no call");
}

#[test]
fn a_repositorys_own_command_is_not_run() {
    let sandbox = installed("claude-code");
    sandbox.write(".claude/settings.json", sandbox.read(CLAUDE).replace("claude-code", "claude-code ; touch ran"));
    assert!(sandbox.ok(&["doctor"]).contains("not tested"));
    assert!(!sandbox.path("ran").exists());
    sandbox.write(".claude/settings.json", sandbox.read(CLAUDE));
    assert!(!sandbox.ok(&["doctor"]).contains("not tested"));
}

#[test]
fn config_locks_state_and_cache_are_checked() {
    let mut sandbox = installed("claude-code");
    sandbox.write("PLAN.md", "a");
    sandbox.ok(&["prereg", "freeze", "PLAN.md"]);
    assert_eq!(problems(&sandbox), "");
    sandbox.write("PLAN.md", "b");
    sandbox.configure("profile = 7");
    fs::remove_dir_all(sandbox.path("~/.local")).unwrap();
    sandbox.write("~/.local", "");
    let found = problems(&sandbox);
    for words in ["drifted: PLAN.md", "config.toml", "XDG_STATE_HOME"] {
        assert!(found.contains(words), "expected {words:?} in {found:?}");
    }
    sandbox.ok(&["uninstall"]);
    // With no cache to take them from, the built-ins would all be compiled.
    sandbox.configure("defaults = false");
    sandbox.cache = sandbox.path("~/cache");
    let code = sandbox.write("~/cache/hookrein/code/file", "").with_file_name("");
    fs::set_permissions(code, fs::Permissions::from_mode(0o777)).unwrap();
    finds(&sandbox, "XDG_CACHE_HOME");
}

#[test]
fn a_subfolder_is_checked_as_a_session_that_starts_there_would_find_it() {
    let from_subfolder =
        |sandbox: &Sandbox| problems_of(sandbox.hookrein(&["doctor", "--json"]).current_dir(sandbox.path("web/src")));
    for (client, file, text, is_off) in [
        ("claude-code", "web/src/.claude/settings.json", r#"{"disableAllHooks": true}"#, true),
        ("claude-code", ".claude/settings.local.json", r#"{"disableAllHooks": true}"#, true),
        ("claude-code", ".claude/settings.json", r#"{"disableAllHooks": true}"#, false),
        ("codex", "web/.codex/config.toml", "features.hooks = false", true),
    ] {
        let sandbox = installed(client);
        sandbox.write("web/src/main.js", "");
        sandbox.write(file, text);
        assert_eq!(from_subfolder(&sandbox).contains("switches the hook off"), is_off, "{file}");
    }
    let sandbox = Sandbox::new();
    sandbox.write("web/src/main.js", "");
    sandbox.commit();
    sandbox.ok(&["install", "--client", "claude-code", "--project"]);
    assert!(sandbox.ok(&["doctor"]).contains("starts in a subfolder is not guarded"));
    assert!(from_subfolder(&sandbox).contains("when it starts here, so the hook is off"));
}

#[test]
fn a_variable_that_switches_the_hook_off_is_named() {
    let sandbox = installed("claude-code");
    for (name, value, is_off) in [("CLAUDE_CODE_USE_COWORK_PLUGINS", "1", true), ("CLAUDE_CODE_SIMPLE", "0", false)] {
        assert_eq!(problems_of(sandbox.hookrein(&["doctor", "--json"]).env(name, value)).contains(name), is_off);
    }
}

#[test]
fn another_hook_before_calls_is_a_blind_spot() {
    let sandbox = installed("claude-code");
    for (event, is_noted) in [("PreToolUse", true), ("Stop", false)] {
        let settings = json!({"hooks": {event: [{"hooks": [{"type": "command", "command": "rewrite"}]}]}});
        sandbox.write(".claude/settings.json", settings.to_string());
        assert_eq!(sandbox.ok(&["doctor"]).contains("updatedInput"), is_noted);
    }
}
