//! What is saved before a call, and what is said after it.

use std::fs;
use std::os::unix::fs::MetadataExt;

use serde_json::json;

use super::{
    STORE, last_id, listed, object, project, propose, run_unseen, settings, shell, state, stored_bytes, unseen,
};
use crate::support::Sandbox;

#[test]
fn harmless_and_denied_calls_save_nothing() {
    let sandbox = project();
    sandbox.call("Read", json!({"file_path": sandbox.path("notes.md")})).is_silent();
    for line in ["grep -r draft src | head", "git status", "echo more >> notes.md", "mkdir new && touch new/file"] {
        propose(&sandbox, line).run().finish().is_silent();
    }
    sandbox.bash("./unknown && rm -rf ~").is("deny", "");
    assert!(!sandbox.path(STORE).exists());
}

#[test]
fn a_checkpoint_has_unsaved_work_and_no_output_and_writes_only_to_a_private_store() {
    let sandbox = project();
    sandbox.write("staged.txt", "staged\n");
    sandbox.write("lib/node_modules/left-pad/index.js", "fetched\n");
    shell(
        &sandbox,
        "git add staged.txt; mkfifo pipe; git init -q inner; cd inner; echo a > old; git add .; git commit -qm a; echo b > new",
    );
    let before = (state(&sandbox.root), state(&sandbox.path(".git")));
    sandbox.bash("./unknown").is_silent();
    let id = last_id(&sandbox);
    assert_eq!(
        listed(&sandbox, &id, "saved"),
        ["data/survey.csv", "inner/new", "notes.md", "src/changed.txt", "staged.txt"]
    );
    assert_eq!(listed(&sandbox, &id, "skipped"), ["pipe"]);
    assert!(before == (state(&sandbox.root), state(&sandbox.path(".git"))));
    for (path, (mode, _)) in state(&sandbox.path(STORE)).into_iter().filter(|(path, _)| !path.is_symlink()) {
        assert_eq!(mode & 0o077, 0, "{}", path.display());
    }
}

#[test]
fn what_git_would_not_touch_is_not_saved_and_what_a_clean_could_reach_is() {
    let sandbox = project();
    sandbox.bash("git reset --hard");
    assert_eq!(listed(&sandbox, &last_id(&sandbox), "saved"), ["src/changed.txt"]);
    propose(&sandbox, "rm .gitignore && git clean -qfd").run().finish();
    sandbox.ok(&["undo"]);
    assert_eq!(sandbox.read("data/survey.csv"), "id,answer\n");
}

#[test]
fn a_file_outside_the_project_and_one_that_a_tool_overwrites_come_back() {
    let sandbox = project();
    sandbox.write("~/Documents/thesis.txt", "chapter one\n");
    propose(&sandbox, "mv notes.md ~/Documents/thesis.txt").run().finish().is_silent();
    sandbox.ok(&["undo"]);
    assert_eq!(
        [sandbox.read("~/Documents/thesis.txt"), sandbox.read("notes.md")],
        ["chapter one\n", "the only copy\n"]
    );

    sandbox.call("Write", json!({"file_path": sandbox.path("notes.md"), "content": "gone"}));
    sandbox.write("notes.md", "gone");
    sandbox.ok(&["undo"]);
    assert_eq!(sandbox.read("notes.md"), "the only copy\n");
}

#[test]
fn a_repository_that_is_deleted_comes_back_with_its_history() {
    let sandbox = project();
    shell(&sandbox, "git init -q inner; cd inner; echo a > old; git add .; git commit -qm Only; echo b > new");
    propose(&sandbox, "rm -rf inner").run().finish();
    sandbox.ok(&["undo"]);
    assert_eq!(sandbox.git(&["-C", "inner", "log", "--format=%s"]), "Only\n");
    assert_eq!(sandbox.git(&["-C", "inner", "status", "--porcelain"]), "?? new\n");
}

#[test]
fn an_edit_that_keeps_the_size_and_the_time_is_saved_anew() {
    let sandbox = project();
    let written = fs::metadata(sandbox.path("notes.md")).unwrap().modified().unwrap();
    sandbox.bash("./unknown first");
    let first = fs::metadata(object(&sandbox, "id,answer\n")).unwrap().ino();
    fs::File::options()
        .write(true)
        .open(sandbox.write("notes.md", "the last copy\n"))
        .unwrap()
        .set_modified(written)
        .unwrap();
    run_unseen(&sandbox, "rm notes.md");
    sandbox.ok(&["undo"]);
    assert_eq!(sandbox.read("notes.md"), "the last copy\n");
    assert_eq!(fs::metadata(object(&sandbox, "id,answer\n")).unwrap().ino(), first);
}

#[test]
fn unannounced_losses_are_told_to_both_at_once() {
    for (script, lost) in [
        ("rm notes.md", "notes.md"),
        (": > data/survey.csv", "data/survey.csv"),
        ("git checkout -q .", "src/changed.txt"),
    ] {
        let sandbox = project();
        let reply = run_unseen(&sandbox, script);
        let way_back = format!("`hookrein undo {}`", last_id(&sandbox));
        for told in [&reply.context, &reply.notice] {
            assert!(told.contains(lost) && told.contains(&way_back), "{script}: {reply:?}");
        }
    }
}

#[test]
fn ordinary_changes_and_named_losses_cause_no_warning() {
    let sandbox = project();
    sandbox.write("data/app-1f3a.js", "bundle\n");
    sandbox.write("run.log", "line\n");
    for script in [
        "sed -i 's/ /  /' src/changed.txt clean.txt",
        "rm -r build; : > run.log; rm data/app-1f3a.js; echo new > data/app-9c2e.js",
        "mv notes.md moved.md",
        "git add -A; git commit -qm All",
    ] {
        run_unseen(&sandbox, script).is_silent();
    }
    sandbox.write("draft.md", "words\n");
    let tool = unseen(&sandbox, "true");
    propose(&sandbox, &format!("git stash -u && {tool}")).run().finish().is_silent();
    propose(&sandbox, &format!("rm data/survey.csv && {tool}")).run().finish().is_silent();
}

#[test]
fn what_a_checkpoint_skips_is_told_once_and_never_asks() {
    let sandbox = project();
    settings(&sandbox, "max_file_mb = 1");
    sandbox.write("data/fits.bin", vec![1; 1 << 20]);
    sandbox.write("data/large.bin", vec![2; (1 << 20) + 1]);
    let first = sandbox.bash("./unknown");
    assert!(first.decision == "none" && first.notice.contains("data/large.bin (larger than"), "{first:?}");
    assert_eq!(listed(&sandbox, &last_id(&sandbox), "skipped"), ["data/large.bin"]);
    assert!(sandbox.ok(&["undo", "--list"]).contains("not saved data/large.bin"));
    sandbox.bash("./unknown again").is_silent();
    assert!(run_unseen(&sandbox, "rm data/large.bin").notice.contains("there is no copy: data/large.bin"));
    sandbox.hookrein(&["undo", &last_id(&sandbox)]).assert().code(1);
}

#[test]
fn a_sweep_of_scratch_causes_no_notice() {
    let sandbox = project();
    for line in ["find /tmp -name 'scratch-*' -delete", "find ~ -name .DS_Store -delete"] {
        assert_eq!(sandbox.bash(line).notice, "", "{line}");
    }
    assert!(sandbox.bash("find ~ -name '*.md' -mtime +9 -delete").notice.contains("never saved whole"));
}

#[test]
fn a_call_that_runs_out_of_time_says_so() {
    let sandbox = project();
    sandbox.configure("undo.max_time_ms = 0");
    assert!(sandbox.bash("./unknown").notice.contains("undo.max_time_ms"));
    assert_eq!(listed(&sandbox, &last_id(&sandbox), "saved"), [] as [&str; 0]);
}

#[test]
fn the_home_is_never_checkpointed_but_its_named_files_are_saved() {
    let mut sandbox = Sandbox::new();
    sandbox.root = sandbox.home.clone();
    settings(&sandbox, "");
    sandbox.write("diary.txt", "private\n");
    sandbox.bash("./unknown");
    assert!(!object(&sandbox, "private\n").exists());
    assert!(sandbox.ok(&["undo", "--list"]).contains("never saved"));
    propose(&sandbox, "rm diary.txt").run();
    sandbox.ok(&["undo"]);
    assert_eq!(sandbox.read("diary.txt"), "private\n");
}

#[test]
fn the_store_stays_within_its_size_and_the_oldest_goes_first() {
    let sandbox = project();
    settings(&sandbox, "max_store_mb = 2");
    for round in 0..6 {
        sandbox.write("large.bin", vec![round; 600 << 10]);
        sandbox.bash(&format!("./unknown {round}"));
        assert!(stored_bytes(&sandbox) <= 2 << 20, "{round}");
    }
    assert!(object(&sandbox, vec![5; 600 << 10]).exists() && !object(&sandbox, vec![0; 600 << 10]).exists());
}

#[test]
fn the_person_can_switch_it_off_and_an_untrusted_project_cannot() {
    let sandbox = project();
    settings(&sandbox, "enabled = false");
    sandbox.bash("./unknown").is_silent();
    assert!(!sandbox.path(STORE).exists());
    assert!(sandbox.ok(&["undo", "--list"]).contains("switched off"));

    settings(&sandbox, "");
    sandbox.write(".hookrein/config.toml", "undo.enabled = false\n");
    assert!(sandbox.bash("./unknown again").notice.contains("hookrein trust"));
    assert!(object(&sandbox, "the only copy\n").exists());
}
