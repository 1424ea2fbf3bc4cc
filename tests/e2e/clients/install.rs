//! `install` and `uninstall`.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::{Value, json};

use super::CLIENTS;
use crate::support::{BINARY, Sandbox};

const FILES: [&str; 3] = [".claude/settings.json", ".codex/hooks.json", ".gemini/settings.json"];
const CLAUDE: &str = "~/.claude/settings.json";
const INSTALL: &[&str] = &["install", "--client", "claude-code"];

const COMMENTED: &str = r#"// mine
{
    "theme": "caf\u00e9", /* why */
    "hooks": {
        // the linter
        "PreToolUse": [
            { "matcher": "Bash", "hooks": [{ "type": "command", "command": "lint hook" }] } // first
        ],
        "Notification": []
    },
    "size": 1.50
}
"#;

fn settings(sandbox: &Sandbox, path: &str) -> Value {
    serde_json::from_str(&sandbox.read(path)).unwrap()
}

fn refusal(sandbox: &Sandbox, args: &[&str]) -> String {
    let mut command = sandbox.hookrein(args);
    String::from_utf8(command.env("PATH", "").assert().code(2).get_output().stderr.clone()).unwrap()
}

#[test]
fn each_client_gets_its_events_and_its_unit_of_time_at_either_scope() {
    let events = [
        &["PostToolUse", "PostToolUseFailure", "PreToolUse"][..],
        &["PostToolUse", "PreToolUse"],
        &["AfterTool", "BeforeTool"],
    ];
    let ends = [("Stop", 10), ("Stop", 10), ("AfterAgent", 10_000)];
    for (((client, file), events), (end, timeout)) in CLIENTS.into_iter().zip(FILES).zip(events).zip(ends) {
        for (flags, path) in [(&[][..], format!("~/{file}")), (&["--project"], file.into())] {
            let sandbox = Sandbox::new();
            sandbox.commit();
            sandbox.ok(&[&["install", "--client", client], flags].concat());
            let binary = fs::canonicalize(BINARY).unwrap();
            let command = format!("{} hook --client {client}", shlex::try_quote(binary.to_str().unwrap()).unwrap());
            let groups =
                json!([{"matcher": "*", "hooks": [{"type": "command", "command": command, "timeout": timeout}]}]);
            let mut hooks: Value = events.iter().map(|event| (*event, groups.clone())).collect();
            hooks[end] = json!([{"hooks": groups[0]["hooks"]}]);
            assert_eq!(settings(&sandbox, &path), json!({ "hooks": hooks }));
            sandbox.ok(&[&["uninstall"], flags].concat());
            assert!(!sandbox.path(&path).parent().unwrap().exists());
        }
    }
}

#[test]
fn installing_twice_and_uninstalling_leaves_every_byte() {
    let crlf = format!("\u{feff}{}", COMMENTED.replace('\n', "\r\n").replace("    ", "\t"));
    for original in [COMMENTED, &crlf, "", "{}", "{ }\n", r#"{"a":[1,2],"hooks":{"PreToolUse":[]}}"#, "// only this"] {
        let sandbox = Sandbox::new();
        let paths = FILES.map(|file| format!("~/{file}"));
        paths.iter().for_each(|path| drop(sandbox.write(path, original)));
        // Whatever else is on the PATH is a client that is present.
        let install =
            |args: &[&str]| String::from_utf8(sandbox.hookrein(args).env("PATH", "").unwrap().stdout).unwrap();
        install(&["install", "--command", "an older line"]);
        install(&["install"]);
        let installed = paths.each_ref().map(|path| sandbox.read(path));
        assert_eq!(install(&["install"]).matches("already registered").count(), 3);
        assert_eq!(paths.each_ref().map(|path| sandbox.read(path)), installed);
        assert_eq!(installed[1].matches("hook --client codex").count(), 3, "{}", installed[1]);
        assert!(!installed[1].contains("an older line"));
        sandbox.ok(&["uninstall"]);
        assert_eq!(paths.map(|path| sandbox.read(&path)), [original; 3]);
    }
}

#[test]
fn what_the_person_changed_since_survives_uninstall() {
    let sandbox = Sandbox::new();
    sandbox.write(CLAUDE, COMMENTED);
    sandbox.ok(INSTALL);
    sandbox.write(CLAUDE, sandbox.read(CLAUDE).replace("1.50", "2"));
    sandbox.ok(&["uninstall"]);
    assert_eq!(sandbox.read(CLAUDE), COMMENTED.replace("1.50", "2"));
}

#[test]
fn an_entry_that_is_stale_narrowed_or_doubled_is_put_right() {
    let sandbox = Sandbox::new();
    let (ours, theirs) =
        (json!({"type": "command", "command": "'/old place/hookrein' hook"}), json!({"command": "echo hookrein"}));
    let groups = json!([{"matcher": "Bash", "hooks": [ours, theirs]}, {"hooks": [ours]}, {"hooks": [ours]}]);
    sandbox.write(CLAUDE, json!({"hooks": {"PreToolUse": groups}}).to_string());
    sandbox.ok(&["install", "--client", "claude-code", "--command", "hookrein hook"]);
    let entry = json!({"type": "command", "command": "hookrein hook", "timeout": 10});
    assert_eq!(
        settings(&sandbox, CLAUDE)["hooks"]["PreToolUse"],
        json!([{"matcher": "Bash", "hooks": [theirs]}, {"hooks": [entry]}])
    );
    sandbox.ok(&["uninstall"]);
    assert_eq!(settings(&sandbox, CLAUDE), json!({"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [theirs]}]}}));
}

#[test]
fn a_given_command_answers_in_the_clients_words() {
    for given in ["hookrein", "hookrein hook", "hookrein hook --client codex"] {
        let sandbox = Sandbox::new();
        let said = sandbox.ok(&["install", "--path", ".codex/hooks.json", "--command", given]);
        assert!(said.contains("trust"), "{said}");
        let hooks = settings(&sandbox, ".codex/hooks.json");
        assert_eq!(hooks["hooks"]["PreToolUse"][0]["hooks"][0]["command"], "hookrein hook --client codex");
    }
}

#[test]
fn a_symlink_and_the_mode_stay() {
    let sandbox = Sandbox::new();
    let real = sandbox.write("~/dotfiles/claude.json", "{}");
    fs::create_dir(sandbox.path("~/.claude")).unwrap();
    symlink("../dotfiles/claude.json", sandbox.path(CLAUDE)).unwrap();
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    sandbox.ok(INSTALL);
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    fs::remove_file(&real).unwrap();
    sandbox.ok(INSTALL);
    assert!(sandbox.path(CLAUDE).is_symlink() && sandbox.read("~/dotfiles/claude.json").contains("PreToolUse"));
}

#[test]
fn one_bad_file_is_named_and_none_is_written() {
    for (bad, cause) in [
        ("{\n  \"a\": 1\n  \"b\": 2\n}", "line 2"),
        ("{\n\n  \"a\": [1,],\n}", "line 3"),
        ("[]", "not a JSON object"),
        (r#"{"hooks": []}"#, "`hooks` must be an object"),
        (r#"{"hooks": {}, "hooks": {}}"#, "`hooks` twice"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(CLAUDE, "{}");
        sandbox.write("~/.gemini/settings.json", bad);
        let error = refusal(&sandbox, &["install"]);
        assert!(error.contains(".gemini/settings.json") && error.contains(cause), "{error}");
        assert_eq!([sandbox.read(CLAUDE), sandbox.read("~/.gemini/settings.json")], ["{}", bad]);
    }
}

#[test]
fn a_dry_run_shows_the_change_and_writes_nothing() {
    let sandbox = Sandbox::with_own_cache();
    assert!(sandbox.ok(&[INSTALL, &["--dry-run"]].concat()).contains("+    \"PreToolUse\": ["));
    assert_eq!(fs::read_dir(&sandbox.home).unwrap().count(), 1);
}

#[test]
fn with_no_client_named_only_those_present_are_set_up() {
    let sandbox = Sandbox::new();
    assert!(refusal(&sandbox, &["install"]).contains("--client"));
    sandbox.write("~/.codex/config.toml", "");
    sandbox.write("~/bin/gemini", "");
    sandbox.hookrein(&["install"]).env("PATH", sandbox.path("~/bin")).assert().success();
    assert_eq!(FILES.map(|file| sandbox.home.join(file).exists()), [false, true, true]);
}

#[test]
fn toml_settings_keep_their_comments_and_other_hooks() {
    let original = "# ours\r\nmodel = \"a\" # why\r\n\r\n[[hooks.PreToolUse]]\r\nhooks = [{ type = \"command\", command = \"lint\" }]\r\n";
    let sandbox = Sandbox::new();
    sandbox.write("config.toml", original);
    sandbox.ok(&["install", "--client", "codex", "--path", "config.toml"]);
    let installed: Value = toml::from_str(&sandbox.read("config.toml")).unwrap();
    assert_eq!(installed["hooks"]["PreToolUse"][1]["hooks"][0]["timeout"], 10);
    sandbox.write("config.toml", sandbox.read("config.toml").replace("why", "how"));
    sandbox.ok(&["uninstall", "--client", "codex", "--path", "config.toml"]);
    assert_eq!(sandbox.read("config.toml"), original.replace("why", "how"));
}

#[test]
fn a_registration_from_before_the_end_of_a_turn_is_reported_and_upgraded() {
    for ((client, file), end) in CLIENTS.into_iter().zip(FILES).zip(["Stop", "Stop", "AfterAgent"]) {
        let (sandbox, path) = (Sandbox::new(), format!("~/{file}"));
        sandbox.ok(&["install", "--client", client]);
        let (current, mut older) = (settings(&sandbox, &path), settings(&sandbox, &path));
        older["hooks"].as_object_mut().unwrap().remove(end).unwrap();
        sandbox.write(&path, older.to_string());
        let report = sandbox.hookrein(&["doctor", "--json"]).assert().code(1).get_output().stdout.clone();
        let problem = format!("at the end of a turn ({end})\",\"fix\":\"run `hookrein install --client {client}`");
        assert!(String::from_utf8_lossy(&report).contains(&problem), "{}", String::from_utf8_lossy(&report));
        assert!(sandbox.ok(&["install", "--client", client]).contains(": registered in"));
        assert_eq!(settings(&sandbox, &path), current);
    }
}

#[test]
fn a_script_that_was_changed_is_reported_and_written_anew() {
    let (sandbox, file) = (Sandbox::new(), "~/.pi/agent/extensions/hookrein.js");
    sandbox.ok(&["install", "--client", "pi"]);
    let written = sandbox.read(file);
    sandbox.write(file, format!("\u{feff}{}", written.replace('\n', "\r\n")));
    sandbox.ok(&["doctor", "--client", "pi"]);
    sandbox.write(file, written.replace("block: true", "block: false"));
    sandbox.hookrein(&["doctor", "--client", "pi"]).assert().code(1);
    sandbox.ok(&["install", "--client", "pi"]);
    assert_eq!(sandbox.read(file), written);
}

#[test]
fn droids_own_hooks_are_not_hidden() {
    let theirs = json!({"PreToolUse": [{"hooks": [{"type": "command", "command": "lint"}]}]});
    for (file, text, pointer) in [
        ("~/.factory/settings.json", json!({ "hooks": theirs }), "/hooks/PreToolUse"),
        ("~/.factory/hooks/hooks.json", theirs.clone(), "/PreToolUse"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(file, text.to_string());
        sandbox.ok(&["install", "--client", "droid"]);
        assert_eq!(settings(&sandbox, file).pointer(pointer).unwrap().as_array().unwrap().len(), 2);
        sandbox.ok(&["doctor", "--client", "droid"]);
        sandbox.write("~/.factory/hooks.json", theirs.to_string());
        sandbox.hookrein(&["doctor", "--client", "droid"]).assert().code(1);
    }
    let sandbox = Sandbox::new();
    sandbox.write("~/.factory/settings.json", json!({ "hooks": theirs }).to_string());
    sandbox.write("~/.factory/hooks.json", "{}");
    assert!(refusal(&sandbox, &["install"]).contains("would switch off yours"));
}

#[test]
fn a_client_with_no_managed_settings_is_named() {
    let sandbox = Sandbox::new();
    assert!(refusal(&sandbox, &["install", "--managed", "--client", "pi"]).contains("pi has no managed settings"));
    sandbox.write("~/.pi/agent/settings.json", "{}");
    sandbox.write(CLAUDE, "{}");
    let output = sandbox.hookrein(&["install", "--managed", "--dry-run"]).env("PATH", "").unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("Pi has no managed settings"), "{output:?}");
}
