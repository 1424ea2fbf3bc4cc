//! Crashes, a disk that takes no more, damaged copies and many hooks at once.

use std::io::Write;
use std::process::{Child, Stdio};
use std::{fs, thread};

use serde_json::{Value, json};

use super::{STORE, last_id, listed, object, project, run_unseen, settings, state, undo_json};
use crate::support::{BINARY, Reply, Sandbox};

fn start_hook(sandbox: &Sandbox, payload: &Value) -> Child {
    let mut hook = sandbox.program(BINARY);
    let mut hook =
        hook.arg("hook").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    hook.stdin.take().unwrap().write_all(payload.to_string().as_bytes()).unwrap();
    hook
}

fn objects(sandbox: &Sandbox) -> usize {
    fs::read_dir(sandbox.path(STORE).join("objects")).map_or(0, Iterator::count)
}

/// Kills the process once `is_due`. False if it ended first.
fn kill_when(mut process: Child, is_due: impl Fn() -> bool) -> bool {
    while process.try_wait().unwrap().is_none() {
        if is_due() {
            process.kill().unwrap();
            return !process.wait().unwrap().success();
        }
    }
    false
}

#[test]
fn a_hook_that_is_killed_while_saving_leaves_no_lock_and_no_half_written_copy() {
    let sandbox = project();
    sandbox.bash("./unknown");
    let was_caught = (0..20).any(|round| {
        (0..8).for_each(|file| _ = sandbox.write(&format!("large/{file}"), vec![round * 8 + file; 2 << 20]));
        let held = objects(&sandbox);
        let hook = start_hook(&sandbox, &sandbox.payload("Bash", json!({"command": format!("./unknown {round}")})));
        kill_when(hook, || objects(&sandbox) > held)
    });
    assert!(was_caught);
    for (path, (_, content)) in state(&sandbox.path(STORE).join("objects")) {
        assert_eq!(path, object(&sandbox, content));
    }
    let before = state(&sandbox.root);
    run_unseen(&sandbox, "rm -r large notes.md");
    sandbox.ok(&["undo"]);
    assert!(state(&sandbox.root) == before);
}

#[test]
fn an_undo_that_is_killed_leaves_whole_files_and_can_be_repeated() {
    let sandbox = project();
    (0..8).for_each(|file| _ = sandbox.write(&format!("large/{file}"), vec![file; 2 << 20]));
    let before = state(&sandbox.root);
    let was_caught = (0..20).any(|_| {
        run_unseen(&sandbox, "for file in large/*; do echo spoiled > $file; done");
        let undo = sandbox.program(BINARY).arg("undo").stdout(Stdio::null()).spawn().unwrap();
        let was_killed = kill_when(undo, || fs::metadata(sandbox.path("large/1")).unwrap().len() > 100);
        for file in 0..8 {
            let content = fs::read(sandbox.path(&format!("large/{file}"))).unwrap();
            assert!(content == b"spoiled\n" || content == vec![file; 2 << 20]);
        }
        sandbox.ok(&["undo"]);
        assert!(state(&sandbox.root) == before);
        was_killed
    });
    assert!(was_caught);
}

/// The command, where no file can grow past 512 KiB.
fn with_little_room(sandbox: &Sandbox, args: &[&str]) -> assert_cmd::Command {
    let mut command = assert_cmd::Command::from_std(sandbox.program("bash"));
    command.args(["-c", r#"ulimit -f 512; exec "$@""#, "-", BINARY]).args(args);
    command
}

#[test]
fn a_write_that_fails_costs_only_its_own_file_and_stops_an_undo_before_it_starts() {
    let sandbox = project();
    // Under a limit on files, each policy would be compiled anew.
    let off = hookrein::config::DEFAULT_POLICIES.iter().map(|name| format!("[policy.{name}]\nmode = 'off'\n"));
    settings(&sandbox, &off.collect::<String>());
    sandbox.write("large.bin", vec![1; 1 << 20]);
    let payload = sandbox.payload("Bash", json!({"command": "./unknown"}));
    let reply = Reply::from(with_little_room(&sandbox, &["hook"]).write_stdin(payload.to_string()).output().unwrap());
    assert!(reply.decision == "none" && reply.notice.contains("no copy of large.bin"), "{reply:?}");
    assert_eq!(listed(&sandbox, &last_id(&sandbox), "skipped"), ["large.bin"]);

    sandbox.write("notes.md", vec![2; 1 << 20]);
    fs::remove_file(sandbox.path("data/survey.csv")).unwrap();
    let before = state(&sandbox.root);
    with_little_room(&sandbox, &["undo"]).assert().code(2);
    assert!(state(&sandbox.root) == before);
    sandbox.ok(&["undo"]);
    assert_eq!(sandbox.read("notes.md"), "the only copy\n");
}

#[test]
fn a_damaged_copy_is_never_restored_and_the_others_are() {
    let sandbox = project();
    run_unseen(&sandbox, "echo spoiled | tee notes.md > data/survey.csv");
    fs::write(object(&sandbox, "the only copy\n"), "the 0nly copy\n").unwrap();
    let output = sandbox.hookrein(&["undo"]).assert().code(1).get_output().clone();
    assert!(String::from_utf8_lossy(&output.stdout).contains("notes.md (its copy is damaged)"), "{output:?}");
    assert_eq!([sandbox.read("notes.md"), sandbox.read("data/survey.csv")], ["spoiled\n", "id,answer\n"]);

    sandbox.write("notes.md", "the only copy\n");
    run_unseen(&sandbox, "rm notes.md");
    sandbox.ok(&["undo"]);
    assert_eq!(sandbox.read("notes.md"), "the only copy\n");
}

#[test]
fn a_copy_that_was_damaged_is_made_again_though_its_file_is_unchanged() {
    let sandbox = project();
    (0..2).for_each(|round| _ = sandbox.bash(&format!("./unknown {round}")));
    sandbox.log();
    fs::write(object(&sandbox, "the only copy\n"), "the 0nly copy\n").unwrap();
    run_unseen(&sandbox, "rm notes.md");
    sandbox.ok(&["undo"]);
    assert_eq!(sandbox.read("notes.md"), "the only copy\n");
}

#[test]
fn a_store_whose_objects_and_records_are_ruined_starts_afresh() {
    let sandbox = project();
    sandbox.bash("./unknown");
    for path in state(&sandbox.path(STORE)).into_keys().filter(|path| path.is_file()) {
        fs::write(path, "{").unwrap();
    }
    sandbox.hookrein(&["undo", &last_id(&sandbox)]).assert().code(2);
    run_unseen(&sandbox, "rm notes.md");
    sandbox.ok(&["undo"]);
    assert_eq!(sandbox.read("notes.md"), "the only copy\n");
}

#[test]
fn thirty_two_hooks_at_once_each_save_all_while_the_store_is_pruned() {
    let sandbox = project();
    sandbox.ok(&["check"]);
    (0..32).for_each(|file| _ = sandbox.write(&format!("many/{file}"), format!("file {file}\n")));
    let before = state(&sandbox.root);
    thread::scope(|scope| {
        scope.spawn(|| (0..4).for_each(|_| _ = sandbox.ok(&["undo", "--prune"])));
        let payloads = (0..32).map(|number| sandbox.payload("Bash", json!({"command": format!("./unknown {number}")})));
        let hooks: Vec<_> = payloads.map(|payload| start_hook(&sandbox, &payload)).collect();
        for hook in hooks {
            let reply = Reply::from(hook.wait_with_output().unwrap());
            assert!(!reply.notice.contains("save") && !reply.notice.contains("copy"), "{reply:?}");
        }
    });
    let calls = sandbox.ok(&["undo", "--list", "--json"]);
    assert_eq!(calls.lines().count(), 32);
    for call in calls.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        fs::remove_dir_all(sandbox.path("many")).unwrap();
        undo_json(&sandbox, &[call["decision_id"].as_str().unwrap()]);
        assert!(state(&sandbox.root) == before);
    }
}
