//! What differs on Windows. No line here is run: a test makes the change itself.

use std::fs;

use serde_json::json;

use crate::support::{BINARY, Reply, Sandbox};

fn write(sandbox: &Sandbox, path: &str, content: &str) -> Reply {
    sandbox.call("Write", json!({"file_path": path, "content": content}))
}

fn powershell(sandbox: &Sandbox, line: &str) -> Reply {
    sandbox.call("PowerShell", json!({ "command": line }))
}

fn with_frozen(paths: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    for path in ["docs/PLAN.md", "src/CartTest.java", "notes.md"] {
        sandbox.write(path, "n = 200\r\n");
    }
    sandbox.ok(&[&["prereg", "freeze"], paths].concat());
    sandbox
}

#[test]
fn the_home_and_a_drive_are_guarded_in_both_shells() {
    let sandbox = Sandbox::new();
    for line in [r"Remove-Item -Recurse -Force $env:USERPROFILE", r"cmd /c rd /s /q C:\", r"rm -r -fo ~\*"] {
        powershell(&sandbox, line).is("deny", "destructive/");
    }
    sandbox.bash("rm -rf ~").is("deny", "destructive/delete-home");
    powershell(&sandbox, r"Get-ChildItem .\src; Remove-Item -Recurse .\node_modules").is_silent();
}

#[test]
fn a_frozen_file_is_held_under_every_spelling() {
    let sandbox = with_frozen(&[r"docs\PLAN.md"]);
    let whole = format!(r"{}\docs\PLAN.md", sandbox.root.display());
    let spellings = [
        whole.replace('\\', "/"),
        whole.to_lowercase(),
        format!(r"\\?\{whole}"),
        format!("{whole}."),
        r"DOCS\..\docs/plan.MD".into(),
        whole.clone(),
    ];
    for path in &spellings {
        write(&sandbox, path, "n = 5").is("deny", "prereg/frozen");
    }
    sandbox
        .bash(&format!("rm '/{}{}'", whole[..1].to_lowercase(), whole[2..].replace('\\', "/")))
        .is("deny", "prereg/frozen");
    write(&sandbox, "notes.md", "x").is_silent();

    sandbox.write("docs/PLAN.md", "n = 5\r\n");
    sandbox.end_turn(false).is("deny", "docs/PLAN.md was changed");
    sandbox.ok(&["prereg", "restore"]);
    assert_eq!(sandbox.read("docs/PLAN.md"), "n = 200\r\n");
}

#[test]
fn a_new_file_in_another_case_gets_past_neither_protect_nor_a_lock() {
    let sandbox = with_frozen(&["src/*Test.java"]);
    write(&sandbox, r".Claude\Settings.Local.JSON", r#"{"disableAllHooks": true}"#).is("ask", "protect/registration");
    write(&sandbox, r"web\.CLAUDE\settings.json", r#"{"disableAllHooks": true}"#).is("ask", "protect/registration");
    write(&sandbox, &format!(r"{}\.CONFIG\HookRein\config.toml", sandbox.home.display()), "")
        .is("ask", "protect/config");
    write(&sandbox, r"SRC\ordertest.JAVA", "").is("deny", "prereg/frozen");
    write(&sandbox, r"src\Order.java", "").is_silent();
}

#[test]
fn undo_brings_back_files_at_long_paths_and_read_only_ones() {
    let sandbox = Sandbox::new();
    let long = format!("drafts/{}/é.txt", ["a-folder-with-a-long-name"; 12].join("/"));
    sandbox.write(&long, "deep");
    let locked = sandbox.write("drafts/locked.txt", "kept");
    let mut permissions = locked.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&locked, permissions).unwrap();

    let payload = sandbox.payload("PowerShell", json!({"command": r"Remove-Item -Recurse -Force .\drafts"}));
    assert_ne!(sandbox.send(&payload).decision, "deny");
    #[allow(clippy::permissions_set_readonly_false)]
    fs::set_permissions(&locked, {
        let mut own = locked.metadata().unwrap().permissions();
        own.set_readonly(false);
        own
    })
    .unwrap();
    fs::remove_dir_all(sandbox.path("drafts")).unwrap();
    sandbox.finish(&payload, "");

    sandbox.ok(&["undo"]);
    assert_eq!((sandbox.read(&long), sandbox.read("drafts/locked.txt")), ("deep".into(), "kept".into()));
    assert!(locked.metadata().unwrap().permissions().readonly());
}

#[test]
fn config_and_state_lie_in_the_known_folders() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "~/AppData/Roaming/hookrein/config.toml",
        "[[rule]]\r\nid = 'no-npm'\r\ncommand = 'npm'\r\nmessage = 'Use pnpm.'\r\n",
    );
    let mut hook = sandbox.hookrein(&["hook"]);
    hook.env_remove("XDG_CONFIG_HOME").env_remove("XDG_STATE_HOME").env("LOCALAPPDATA", sandbox.path("~/Local"));
    hook.write_stdin(sandbox.payload("PowerShell", json!({"command": "npm ci"})).to_string());
    Reply::from(hook.output().unwrap()).is("deny", "rules/no-npm");
    assert!(sandbox.path("~/Local/hookrein/state/decisions.jsonl").is_file());
}

#[test]
fn hooks_that_run_side_by_side_all_reach_the_log() {
    let sandbox = Sandbox::new();
    powershell(&sandbox, "Get-Date").is_silent();
    std::thread::scope(|scope| {
        for number in 0..6 {
            let sandbox = &sandbox;
            scope.spawn(move || write(sandbox, &format!("file{number}.txt"), "x").is_silent());
        }
    });
    assert_eq!(sandbox.log().len(), 7);
}

#[test]
fn install_registers_each_client_and_doctor_finds_it_working() {
    let sandbox = Sandbox::new();
    for client in hookrein::client::CLIENTS.iter().map(|client| client.name()) {
        sandbox.ok(&["install", "--client", client]);
        let report =
            String::from_utf8(sandbox.program(BINARY).args(["doctor", "--client", client]).output().unwrap().stdout)
                .unwrap();
        assert!(report.contains("the hook stopped a test call"), "{client}: {report}");
        sandbox.ok(&["uninstall", "--client", client]);
    }
}

/// Wine makes no junctions, so `scripts/cross` leaves this out.
#[test]
fn a_junction_leads_to_the_frozen_file() {
    let sandbox = with_frozen(&["docs"]);
    assert!(sandbox.program("cmd").args(["/c", "mklink", "/J", "alias", "docs"]).status().unwrap().success());
    write(&sandbox, r"alias\PLAN.md", "n = 5").is("deny", "prereg/frozen");
}
