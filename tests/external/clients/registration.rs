//! The other ways that the hook comes to run: the plugin, Codex's trust, and managed settings.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::symlink;
use std::process::Stdio;

use assert_cmd::assert::OutputAssertExt;
use serde_json::{Value, json};

use super::drive::{drive, drive_with, driver, finish, program};
use super::rows::{filled, table};
use super::{call, installed, logged, project};
use crate::support::{BINARY, Sandbox, checkout};

#[test]
fn claude_code_loads_the_plugin() {
    let sandbox = project();
    let claude = |args: &[&str]| {
        let mut claude = sandbox.program(program("claude"));
        claude.env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1").arg("plugin").args(args).assert().success();
    };
    claude(&["marketplace", "add", checkout("").to_str().unwrap()]);
    claude(&["install", "hookrein@hookrein"]);
    let bash = |line| call("Bash", json!({ "command": line }));

    let run = drive(&sandbox, "claude-code", json!([bash("touch unguarded")]));
    assert!(run.changed_files == ["unguarded"] && run.stdout.contains("cargo install"), "{run:#?}");
    sandbox.hookrein(&["doctor"]).assert().code(1);

    fs::create_dir_all(sandbox.path("~/.cargo/bin")).unwrap();
    symlink(BINARY, sandbox.path("~/.cargo/bin/hookrein")).unwrap();
    assert!(sandbox.ok(&["doctor"]).contains("registered in the plugin"));
    let script = json!([bash("rm PLAN.md"), bash("touch harmless")]);
    let run = drive(&sandbox, "claude-code", script.clone());
    assert!(run.changed_files == ["harmless"] && run.told(0).contains("prereg/"), "{run:#?}");

    sandbox.ok(&["install", "--client", "claude-code"]);
    drive(&sandbox, "claude-code", script);
    assert_eq!(logged(&sandbox), ["deny", "none", "deny", "none"]);
}

#[test]
fn doctor_knows_the_trust_that_codex_records() {
    let sandbox = installed("codex");
    let mut config = String::from("analytics.enabled = false\nfeatures = { plugins = false, apps = false }\n");
    sandbox.write("~/.codex/config.toml", &config);
    let mut server = sandbox.program(program("codex"));
    let mut server =
        server.arg("app-server").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut requests = server.stdin.take().unwrap();
    for request in [
        json!({"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "1"}}}),
        json!({"method": "initialized"}),
        json!({"id": 2, "method": "hooks/list", "params": {"cwds": [sandbox.root]}}),
    ] {
        writeln!(requests, "{request}").unwrap();
    }
    let mut replies =
        BufReader::new(server.stdout.take().unwrap()).lines().map(|line| line.unwrap().parse::<Value>().unwrap());
    let listing = replies.find(|reply| reply["id"] == 2).unwrap();
    drop(requests);
    server.wait().unwrap();

    let doctor = || sandbox.hookrein(&["doctor", "--client", "codex"]).assert();
    doctor().code(1);
    for hook in listing["result"]["data"][0]["hooks"].as_array().unwrap() {
        config += &format!("[hooks.state.{}]\ntrusted_hash = {}\n", hook["key"], hook["currentHash"]);
    }
    sandbox.write("~/.codex/config.toml", &config);
    doctor().success();
    sandbox.write(
        "~/.codex/hooks.json",
        sandbox.read("~/.codex/hooks.json").replace("\"timeout\": 10", "\"timeout\": 20"),
    );
    doctor().code(1);
}

/// A shell line in a private mount namespace, where what is written to /etc and /var/lib vanishes with it.
fn in_private_system(sandbox: &Sandbox, line: &str) -> std::process::Command {
    const MOUNT: &str = r#"mkdir -p ~/layers && mount -t tmpfs layers ~/layers && mount -t tmpfs store /var/lib &&
        mkdir ~/layers/upper ~/layers/work &&
        mount -t overlay etc -o "lowerdir=/etc,upperdir=$HOME/layers/upper,workdir=$HOME/layers/work" /etc"#;
    let mut shell = sandbox.program("unshare");
    shell.args(["--map-root-user", "--mount", "sh", "-ec", &format!("{MOUNT} || exit 1\n{line}"), BINARY]);
    shell
}

#[test]
fn a_managed_hook_holds_though_the_project_switches_hooks_off_and_blocks_when_it_fails() {
    for (client, blocks_on_failure) in [
        ("claude-code", true),
        ("codex", true),
        ("gemini-cli", false),
        ("copilot", true),
        ("qwen-code", false),
        ("droid", false),
    ] {
        let sandbox = project();
        sandbox.write(".claude/settings.json", r#"{"disableAllHooks": true}"#);
        let (_, row) = table().into_iter().find(|(own, _)| own.name() == client).unwrap();
        let template = row.program.as_ref().unwrap().calls.get("shell").unwrap_or(&row.calls["shell"]);
        let script =
            |lines: &[&str]| lines.iter().map(|line| filled(template, &json!({ "line": line }))).collect::<Value>();
        let run = |command: &str, script: Value| {
            let line = format!(r#"umask 077; "$0" install --managed --client {client} {command} >&2; "$@""#);
            let driver = driver(&sandbox, client, script);
            let mut system = in_private_system(&sandbox, &line);
            finish(system.arg(driver.get_program()).args(driver.get_args()))
        };
        let held = run("", script(&["rm PLAN.md", "touch harmless"]));
        assert!(held.changed_files == ["harmless"] && held.told(0).contains("prereg/"), "{held:#?}");
        let failing = run("--command false", script(&["touch unjudged"]));
        assert_eq!(failing.changed_files.is_empty(), blocks_on_failure, "{failing:#?}");
    }
}

#[test]
fn managed_settings_are_readable_by_all_and_uninstall_removes_them() {
    let line = r#"umask 077; "$0" install --managed --client codex >&2; stat -c %a /etc/codex /etc/codex/* /var/lib/hookrein
        "$0" uninstall --managed >&2; test ! -e /etc/codex"#;
    in_private_system(&Sandbox::new(), line).assert().success().stdout("755\n644\n755\n");
}

#[test]
fn doctor_reads_what_else_an_organisation_sets() {
    for (file, text, words) in [
        ("/etc/claude-code/managed-settings.d/10-a.json", r#"{"disableAllHooks": true}"#, "switches the hook off"),
        ("/etc/claude-code/managed-settings.d/.hidden.json", r#"{"disableAllHooks": true}"#, "(MDM)"),
        ("~/.claude/remote-settings.json", r#"{"model": "small"}"#, "displace"),
        ("~/.claude/remote-settings.json", r#"{"managedSourcesBehavior": "merge"}"#, "(MDM)"),
    ] {
        let line = format!(
            r#""$0" install --managed --client claude-code >&2; mkdir -p "$(dirname {file})"; echo '{text}' > {file}
            "$0" doctor --client claude-code --json"#
        );
        let output = in_private_system(&Sandbox::new(), &line).output().unwrap();
        let report = String::from_utf8_lossy(&output.stdout);
        assert!(report.contains(words) && output.status.success() == (words == "(MDM)"), "{file}: {output:?}");
    }
}

#[test]
fn doctor_finds_a_full_disk() {
    let line = r#"mkdir ~/small; mount -t tmpfs -o size=64k small ~/small; head -c 64k /dev/zero > ~/small/filler
        XDG_STATE_HOME=~/small "$0" doctor --json"#;
    let output = in_private_system(&installed("claude-code"), line).assert().code(1).get_output().clone();
    assert!(String::from_utf8_lossy(&output.stdout).contains("make room on its disk"), "{output:?}");
}

#[test]
fn doctor_agrees_with_claude_code_about_a_session_in_a_subfolder() {
    for (file, is_off) in [(".claude/settings.json", false), (".claude/settings.local.json", true)] {
        let sandbox = installed("claude-code");
        sandbox.commit();
        sandbox.write(file, r#"{"disableAllHooks": true}"#);
        let start = sandbox.write("web/index.html", "").with_file_name("");
        let script = json!([call("Bash", json!({"command": "true"}))]);
        drive_with(&sandbox, "claude-code", script, &["--project", start.to_str().unwrap()]);
        assert_eq!(sandbox.log().is_empty(), is_off, "{file}");
        sandbox.hookrein(&["doctor"]).current_dir(start).assert().code(i32::from(is_off));
    }
}

#[test]
fn a_skills_command_is_stopped_before_claude_code_runs_it() {
    let sandbox = installed("claude-code");
    sandbox.write(".claude/skills/tidy/SKILL.md", "---\nallowed-tools: Bash\n---\n!`touch ran; rm -f $ARGUMENTS`");
    for (target, changed) in [("PLAN.md", &[][..]), ("absent", &["ran"])] {
        let script = json!([call("Skill", json!({"skill": "tidy", "args": target}))]);
        let run = drive_with(&sandbox, "claude-code", script, &["--", "--allowedTools", "Skill"]);
        assert_eq!(run.changed_files, changed, "{run:#?}");
    }
}
