//! `hookrein undo` and its options.

use std::fs;
use std::time::{Duration, SystemTime};

use serde_json::json;

use super::{STORE, last_id, object, project, propose, run_unseen, shell, state, undo_json, unseen};
use crate::support::{Sandbox, checkout};

#[test]
fn only_that_calls_changes_are_touched_and_a_later_edit_stays_unless_it_is_named() {
    let sandbox = project();
    run_unseen(&sandbox, "echo spoiled | tee notes.md > data/survey.csv; echo made > made.txt");
    let id = last_id(&sandbox);
    sandbox.write("notes.md", "edited again\n");
    sandbox.write("src/changed.txt", "the person went on\n");
    assert!(sandbox.ok(&["undo", &id, "."]).contains("left      notes.md"));
    let now = ["data/survey.csv", "notes.md", "src/changed.txt", "made.txt"].map(|path| sandbox.read(path));
    assert_eq!(now, ["id,answer\n", "edited again\n", "the person went on\n", "made\n"]);
    sandbox.ok(&["undo", &id, "notes.md"]);
    assert_eq!(sandbox.read("notes.md"), "the only copy\n");
    sandbox.ok(&["undo", &id, "--delete"]);
    assert!(!sandbox.path("made.txt").exists());
}

#[test]
fn without_the_event_after_the_call_all_that_differs_is_restored() {
    let sandbox = project();
    let before = state(&sandbox.root);
    propose(&sandbox, &unseen(&sandbox, "rm -r data; chmod 600 notes.md; echo x > src/changed.txt")).run();
    sandbox.hookrein(&["undo"]).current_dir(sandbox.path("src")).assert().success();
    assert_eq!(state(&sandbox.root), before);
    assert!(sandbox.ok(&["undo"]).contains("Nothing to undo"));
}

#[test]
fn what_a_background_job_destroys_later_is_restored_with_force() {
    let sandbox = project();
    run_unseen(&sandbox, "true");
    fs::remove_file(sandbox.path("notes.md")).unwrap();
    assert!(sandbox.ok(&["undo", &last_id(&sandbox)]).contains("--force"));
    sandbox.ok(&["undo", "--force"]);
    assert_eq!(sandbox.read("notes.md"), "the only copy\n");
}

#[test]
fn an_undo_can_be_undone() {
    let sandbox = project();
    run_unseen(&sandbox, "echo something else entirely > notes.md");
    let undo = undo_json(&sandbox, &[]);
    assert_eq!(
        undo["files"],
        json!([{"path": sandbox.path("notes.md"), "action": "restored", "reason": null, "diff": null}])
    );
    sandbox.ok(&["undo", undo["undo_id"].as_str().unwrap()]);
    assert_eq!(sandbox.read("notes.md"), "something else entirely\n");
    sandbox.ok(&["undo"]);
    assert_eq!(sandbox.read("notes.md"), "the only copy\n");
}

#[test]
fn the_latest_loss_is_not_a_later_small_change_or_a_call_that_was_refused() {
    let sandbox = project();
    run_unseen(&sandbox, "rm notes.md");
    assert_eq!(propose(&sandbox, "git reset --hard").reply.decision, "ask");
    run_unseen(&sandbox, "echo one more line >> data/survey.csv");
    sandbox.write("src/changed.txt", "rewritten by the person\n");
    sandbox.ok(&["undo"]);
    let now = ["notes.md", "data/survey.csv", "src/changed.txt"].map(|path| sandbox.read(path));
    assert_eq!(now, ["the only copy\n", "id,answer\none more line\n", "rewritten by the person\n"]);
}

#[test]
fn a_dry_run_changes_nothing_and_shows_no_secret() {
    let sandbox = project();
    let key = ["ghp_", "q8Zr4TfLw2Xn7VbK9sHd3JmCq8Zr4TfLw2Xn"].concat();
    sandbox.write("deploy.txt", format!("plain words \u{1b}[2J\ntoken {key}\n"));
    sandbox.write(".env", "PIN=hunter2\n");
    run_unseen(&sandbox, "rm deploy.txt .env");
    let before = state(&sandbox.root);
    for shown in [sandbox.ok(&["undo", "--dry-run"]), sandbox.ok(&["undo", "--dry-run", "--json"])] {
        assert!(
            shown.contains("+plain words") && shown.contains("+token [secret]") && shown.contains(".env"),
            "{shown}"
        );
        assert!(!shown.contains(&key) && !shown.contains("hunter2") && !shown.contains('\u{1b}'), "{shown}");
    }
    assert_eq!(state(&sandbox.root), before);
}

#[test]
fn nothing_is_written_through_a_symlink_that_took_a_folders_place() {
    let sandbox = project();
    sandbox.write("~/elsewhere/survey.csv", "another file\n");
    run_unseen(&sandbox, "rm -r data; ln -s ../elsewhere data");
    sandbox.ok(&["undo"]);
    assert_eq!(
        [sandbox.read("data/survey.csv"), sandbox.read("~/elsewhere/survey.csv")],
        ["id,answer\n", "another file\n"]
    );
}

#[test]
fn a_folder_in_a_committed_files_place_is_moved_aside() {
    let sandbox = project();
    run_unseen(&sandbox, "rm clean.txt; mkdir clean.txt; echo inside > clean.txt/file");
    let aside = undo_json(&sandbox, &[&last_id(&sandbox)])["moved_aside"][0].as_str().unwrap().to_owned();
    assert_eq!([sandbox.read("clean.txt"), sandbox.read(&format!("{aside}/file"))], ["committed words\n", "inside\n"]);
}

#[test]
fn a_dropped_stash_a_deleted_branch_and_reset_commits_get_a_ref_again() {
    let sandbox = project();
    shell(&sandbox, "git stash -q; git switch -qc spike; git commit -qm Spike --allow-empty; git switch -q main");
    shell(&sandbox, "git commit -qm Latest --allow-empty");
    let subject = |revision: &str| sandbox.git(&["log", "-1", "--format=%s", revision]);
    propose(&sandbox, "git branch -D spike").run().finish();
    sandbox.ok(&["undo"]);
    assert_eq!(subject("spike"), "Spike\n");
    propose(&sandbox, "git stash drop").run().finish();
    sandbox.ok(&["undo"]);
    assert!(sandbox.git(&["stash", "show", "-p"]).contains("an afternoon of work"));
    propose(&sandbox, "git reset --hard HEAD~1").run().finish();
    sandbox.ok(&["undo"]);
    assert_eq!([subject(&format!("main-before-{}", last_id(&sandbox))), subject("main")], ["Latest\n", "Save\n"]);
}

#[test]
fn a_version_that_was_only_staged_goes_back_into_the_index_and_replaces_no_other() {
    let sandbox = project();
    let stage = "echo staged > clean.txt; echo new > added.txt; git add clean.txt added.txt; echo later > clean.txt; rm added.txt";
    for line in
        ["git reset -q --hard".to_owned(), "git checkout HEAD -- clean.txt".into(), unseen(&sandbox, "git reset -q")]
    {
        shell(&sandbox, stage);
        propose(&sandbox, &line).run().finish();
        sandbox.ok(&["undo", &last_id(&sandbox)]);
        let versions =
            [sandbox.git(&["show", ":clean.txt"]), sandbox.read("clean.txt"), sandbox.git(&["show", ":added.txt"])];
        assert_eq!(versions, ["staged\n", "later\n", "new\n"], "{line}");
    }
    shell(&sandbox, "git add clean.txt");
    sandbox.hookrein(&["undo", &last_id(&sandbox)]).assert().code(1);
    assert_eq!(sandbox.git(&["show", ":clean.txt"]), "later\n");
}

#[test]
fn an_id_with_nothing_saved_is_explained() {
    let sandbox = project();
    sandbox.bash("ls");
    for (id, why) in [
        (last_id(&sandbox).as_str(), "nothing is saved"),
        ("0000abcd", "no call has the id"),
        ("nonsense", "no saved change"),
    ] {
        let output = sandbox.hookrein(&["undo", id]).assert().code(2).get_output().clone();
        assert!(String::from_utf8_lossy(&output.stderr).contains(why), "{output:?}");
    }
}

#[test]
fn a_purge_takes_all_but_the_copies_of_frozen_files() {
    let sandbox = project();
    sandbox.ok(&["prereg", "freeze", "notes.md"]);
    sandbox.bash("./unknown");
    sandbox.hookrein(&["undo", "--purge"]).env("CLAUDECODE", "1").assert().code(2);
    assert!(object(&sandbox, "id,answer\n").exists());
    sandbox.ok(&["undo", "--purge"]);
    assert!(!object(&sandbox, "id,answer\n").exists());
    sandbox.write("notes.md", "changed\n");
    sandbox.ok(&["prereg", "restore"]);
    assert_eq!(sandbox.read("notes.md"), "the only copy\n");
}

#[test]
fn the_copies_of_release_1_0_last_while_a_lock_names_them() {
    let sandbox = Sandbox::new();
    let lock = fs::read(checkout("tests/fixtures/1.0/prereg.lock")).unwrap();
    let (sha256, folder) = (hookrein::base::disk::sha256, "~/.local/state/hookrein/prereg");
    sandbox.write(".hookrein/prereg.lock", &lock);
    sandbox.write(&format!("{folder}/locks/{}", sha256(sandbox.root.as_os_str().as_encoded_bytes())), &lock);
    let [needed, unneeded] = ["n = 300\n", "released long ago\n"]
        .map(|text| sandbox.write(&format!("{folder}/registered/{}", sha256(text.as_bytes())), text));
    let shelf = sandbox.write(&format!("{folder}/replaced/old/file"), "").parent().unwrap().to_owned();
    for path in [&needed, &unneeded, &shelf] {
        fs::File::open(path).unwrap().set_modified(SystemTime::now() - Duration::from_hours(31 * 24)).unwrap();
    }
    sandbox.write("lab.log", "day 1\nday 2\n");
    let restore = || {
        sandbox.write("plan é.md", "n = 5\n");
        sandbox.ok(&["prereg", "restore"]);
        assert_eq!(sandbox.read("plan é.md"), "n = 300\n");
    };
    restore();
    assert!(needed.exists() && !unneeded.exists() && !shelf.exists());
    sandbox.write("more.md", "more\n");
    sandbox.ok(&["prereg", "freeze", "--name", "more", "more.md"]);
    sandbox.ok(&["undo", "--purge"]);
    assert!(!needed.exists());
    restore();
}

/// The fixture is never regenerated. Its lists are named by their digests, so they are stored here with the test's paths.
#[test]
fn a_store_of_format_1_is_restored() {
    let sandbox = Sandbox::new();
    let placed = |name: &str| {
        fs::read_to_string(checkout("tests/fixtures/undo-1").join(name))
            .unwrap()
            .replace("/project", sandbox.root.to_str().unwrap())
    };
    let mut record = placed("record.json");
    for name in ["entries.json", "changes.json", "notes.md"] {
        let path = object(&sandbox, placed(name));
        record = record.replace(&format!("digest of {name}"), path.file_name().unwrap().to_str().unwrap());
        sandbox.write(path.to_str().unwrap(), placed(name));
    }
    sandbox.write(&format!("{STORE}/records/1790000000000-0badf00d"), record);
    let undo = undo_json(&sandbox, &["0badf00d"]);
    assert_eq!((&undo["summary"], &undo["skipped"][0]["reason"]), (&json!("./tidy"), &json!("too-large")));
    let state = state(&sandbox.root);
    assert_eq!(state[&sandbox.path("drafts")].0 & 0o777, 0o750);
    assert_eq!(state[&sandbox.path("drafts/notes.md")], (0o100600, b"the only copy\n".to_vec()));
    assert_eq!(state[&sandbox.path("latest")].1, b"drafts/\xff");
}
