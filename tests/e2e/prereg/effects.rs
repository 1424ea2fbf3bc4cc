//! What needs a repository, symlinks or a second project. `policies/prereg/cases.toml` has the other spellings.

use serde_json::json;

use super::*;

#[test]
fn locks_hold_in_a_worktree_and_from_another_project() {
    let sandbox = frozen();
    sandbox.git(&["worktree", "add", "-q", "../second"]);
    sandbox
        .call("Write", json!({"file_path": sandbox.path("~/second/PLAN.md"), "content": ""}))
        .is("deny", "PLAN.md is frozen");
    sandbox.bash("cd ../second/tests && rm *.py").is("deny", "prereg/frozen");
    sandbox.bash("rm -rf ../second").is("deny", "prereg/frozen");
    sandbox.bash("echo x > ../second/src/app.py").is_silent();
    sandbox.bash("git worktree remove ../second").is_silent();
    sandbox.write("~/second/PLAN.md", "");
    sandbox.bash("cd ../second && python analyze.py").is("deny", "prereg/gate");
    sandbox.bash("python analyze.py").is_silent();
}

#[test]
fn a_symlink_is_no_way_in() {
    let sandbox = frozen();
    script(&sandbox, "ln -s tests alias");
    sandbox.bash("echo x > alias/test_total.py").is("deny", "tests/test_total.py is frozen");
    sandbox.bash("rm alias").is_silent();
}

#[test]
fn git_may_tidy_the_tree_unless_that_changes_a_frozen_file() {
    let sandbox = frozen();
    script(
        &sandbox,
        "echo __pycache__ > .gitignore; mkdir tests/__pycache__; touch tests/__pycache__/a; echo x > src/app.py",
    );
    for line in ["git reset --hard", "git reset --hard HEAD~1", "git checkout -- .", "git clean -fdx", "git stash -u"] {
        sandbox.bash(line).is_silent();
    }
    sandbox.bash("git checkout HEAD~1 -- .").is("ask", "prereg/unclear");

    script(&sandbox, "echo x >> PLAN.md; touch tests/test_new.py");
    sandbox.bash("git checkout -- .").is("context", "prereg/drift");
    sandbox.ok(&["prereg", "amend", "--reason", "Not committed yet"]);
    sandbox.bash("git checkout -- .").is("deny", "PLAN.md is frozen");
    sandbox.bash("git clean -fd").is("deny", "tests/test_new.py is frozen");
}

#[test]
fn a_recording_has_no_locks_and_that_is_no_fault() {
    let sandbox = frozen();
    sandbox.ran("Bash", json!({"command": "rm PLAN.md; python analyze.py"}), Ok("")).is("deny", "prereg/frozen");
    let row = sandbox.ok(&["replay", "--json", sandbox.transcript().to_str().unwrap()]);
    assert!(
        row.contains(r#""decision":"none""#) && !row.contains("hookrein fault") && !row.contains("prereg"),
        "{row}"
    );
}

#[test]
fn a_log_is_only_added_to() {
    let sandbox = project("");
    let log = sandbox.write("lab/log.md", "one\ntwo\n");
    sandbox.ok(&["prereg", "freeze", "--append-only", "lab"]);
    let edit =
        |old: &str, new: &str| sandbox.call("Edit", json!({"file_path": log, "old_string": old, "new_string": new}));
    edit("two\n", "two\nthree\n").is_silent();
    edit("one\n", "one\nmore\n").is("deny", "prereg/append-only");
    for line in ["echo three >> lab/log.md", "date | tee -a lab/log.md", "echo new > lab/day2.md"] {
        sandbox.bash(line).is_silent();
    }
    for line in
        ["echo three > lab/log.md", "sed -i 1d lab/log.md", "rm -r lab", "mv lab/log.md old", "cp PLAN.md lab/log.md"]
    {
        sandbox.bash(line).is("deny", "prereg/append-only");
    }
}

#[test]
fn more_files_weaken_no_lock() {
    let sandbox = project("");
    script(&sandbox, "mkdir notes data; touch notes/n{1..3000}.md data/n{1..300}.csv; echo '*.bin' > .gitignore");
    sandbox.write("data/z.bin", "");
    sandbox.ok(&["prereg", "freeze", "--no-ignore", "notes/n2999.md", "data"]);
    sandbox.commit();
    sandbox.bash("sed -i s/a/b/ notes/*.md").is("deny", "n2999.md is frozen");
    sandbox.bash("sed -i s/a/b/ notes/*[!9].md").is_silent();
    sandbox.bash("git clean -fdX").is("deny", "z.bin is frozen");
    sandbox.bash("git clean -fd").is_silent();
}
