use serde_json::{Value, json};

use super::*;
use crate::support::BINARY;

#[test]
fn check_names_each_kind_of_drift_and_restore_undoes_it_keeping_copies() {
    let sandbox = project("");
    script(&sandbox, "echo true > tests/run.sh; chmod +x tests/run.sh");
    prereg(&sandbox, &["freeze", "PLAN.md", "tests"], 0, &["Froze 3 files"]);
    prereg(&sandbox, &["check"], 0, &["default: intact"]);
    script(&sandbox, "sed s/0.01/0.05/ PLAN.md > x; mv x PLAN.md; rm tests/run.sh; echo skip > tests/conftest.py");
    prereg(&sandbox, &["check"], 1, &["changed PLAN.md", "removed tests/run.sh", "added tests/conftest.py"]);
    prereg(&sandbox, &["diff", "PLAN.md"], 0, &["-alpha = 0.01 +alpha = 0.05"]);
    let status: Value = serde_json::from_str(&sandbox.ok(&["prereg", "status", "--json"])).unwrap();
    assert_eq!(status["drift"][0], json!({"path": "PLAN.md", "change": "changed"}));

    let said = sandbox.ok(&["prereg", "restore"]);
    let shelf = said.lines().last().unwrap().trim();
    assert_eq!(sandbox.read(&format!("{shelf}/PLAN.md")), PLAN.replace("0.01", "0.05"));
    assert_eq!(sandbox.read(&format!("{shelf}/tests/conftest.py")), "skip\n");
    assert_eq!(sandbox.read("PLAN.md"), PLAN);
    script(&sandbox, "test -x tests/run.sh");
    prereg(&sandbox, &["check"], 0, &[]);
}

#[test]
fn restore_falls_back_on_git_and_says_what_is_lost() {
    let sandbox = frozen();
    sandbox.write("draft.md", "never committed\n");
    sandbox.ok(&["prereg", "freeze", "draft.md"]);
    script(&sandbox, "rm -r ~/.local/state; echo x | tee PLAN.md > draft.md");
    sandbox.commit();
    prereg(&sandbox, &["restore"], 1, &["restored PLAN.md", "not found draft.md"]);
    assert_eq!((sandbox.read("PLAN.md").as_str(), sandbox.read("draft.md").as_str()), (PLAN, "x\n"));
}

#[test]
fn restore_writes_through_no_symlink() {
    let sandbox = frozen();
    script(
        &sandbox,
        "mkdir ~/outside; echo mine > ~/outside/test_total.py; rm -r tests PLAN.md; ln -s ~/outside tests",
    );
    script(&sandbox, "ln -s src/app.py PLAN.md");
    prereg(&sandbox, &["check"], 1, &["changed PLAN.md", "tests/test_total.py"]);
    prereg(&sandbox, &["restore"], 0, &[]);
    assert_eq!(
        (sandbox.read("~/outside/test_total.py"), sandbox.read("src/app.py")),
        ("mine\n".into(), "print(1)\n".into())
    );
    prereg(&sandbox, &["check"], 0, &[]);
}

#[test]
fn odd_names_are_frozen_checked_guarded_and_restored() {
    let sandbox = project("");
    let names = ["my plan.md", "análisis/é.txt", "-rf", "a[1]{x}*.md", "100%", "line\nbreak", "space "];
    names.iter().for_each(|name| _ = sandbox.write(name, name));
    prereg(&sandbox, &[&["freeze", "--"], names.as_slice()].concat(), 0, &["Froze 7 files"]);
    for name in names {
        sandbox.call("Write", json!({"file_path": sandbox.path(name), "content": ""})).is("deny", "prereg/frozen");
        sandbox.write(name, "other");
    }
    prereg(&sandbox, &["check"], 1, &["my plan.md", "análisis/é.txt", "-rf", "line\\nbreak"]);
    prereg(&sandbox, &["restore"], 0, &[]);
    names.iter().for_each(|name| assert_eq!(sandbox.read(name), *name));
}

#[test]
fn freezes_at_once_lose_nothing() {
    let sandbox = project("");
    let start = |number| {
        let path = sandbox.write(&format!("part-{number}"), "x");
        sandbox
            .program(BINARY)
            .args(["prereg", "freeze"])
            .arg(path)
            .stdout(std::process::Stdio::null())
            .spawn()
            .unwrap()
    };
    let running: Vec<_> = (0..8).map(start).collect();
    running.into_iter().for_each(|mut freeze| assert!(freeze.wait().unwrap().success()));
    prereg(&sandbox, &["check"], 0, &["intact (8 files)"]);
}

#[test]
fn ignore_patterns_are_those_in_force_at_the_freeze() {
    let sandbox = project("");
    script(
        &sandbox,
        "printf '\\xef\\xbb\\xbf*.log\\r\\n!keep.log\\r\\n' > .gitignore; mkdir tests/deep; echo /out/ > tests/deep/.gitignore",
    );
    script(&sandbox, "git init -q; cd tests; touch run.log keep.log golden.log; git add -f golden.log");
    prereg(&sandbox, &["freeze", "tests"], 0, &["Froze 4 files", "ignored: tests/run.log."]);
    script(&sandbox, "cd tests; mkdir __pycache__ deep/out; touch __pycache__/a.pyc deep/out/a new.log; rm run.log");
    prereg(&sandbox, &["check"], 0, &[]);
    script(&sandbox, "echo conftest.py >> .gitignore; touch tests/conftest.py; echo x > tests/golden.log");
    prereg(&sandbox, &["check"], 1, &["added tests/conftest.py", "changed tests/golden.log"]);

    sandbox.write("logs/a.log", "x");
    prereg(&sandbox, &["freeze", "logs"], 2, &["every file of logs/ is ignored"]);
    prereg(&sandbox, &["freeze", "logs", "--no-ignore"], 0, &["Froze 1 file"]);
}

#[test]
fn paths_and_globs_are_relative_to_the_current_folder() {
    let sandbox = project("");
    sandbox.write("src/lib/a.test.js", "x");
    sandbox.commit();
    sandbox
        .hookrein(&["prereg", "freeze", "**/*.test.js", "../PLAN.md"])
        .current_dir(sandbox.path("src"))
        .assert()
        .success();
    script(&sandbox, "touch src/b.js b.test.js");
    prereg(&sandbox, &["status"], 0, &["intact (2 files)", "frozen src/**/*.test.js"]);
    sandbox.write("src/b.test.js", "x");
    prereg(&sandbox, &["check"], 1, &["added src/b.test.js"]);
}

#[test]
fn a_symlink_is_frozen_with_its_target() {
    let sandbox = project("");
    script(&sandbox, "ln -s ../PLAN.md tests/plan; ln -s . tests/loop; ln -s /nowhere tests/away");
    prereg(&sandbox, &["freeze", "tests"], 0, &["Froze 5 files", "not in the project: tests/away"]);
    script(&sandbox, "echo x >> tests/plan; ln -sfn .. tests/loop");
    prereg(&sandbox, &["check"], 1, &["changed PLAN.md", "changed tests/loop"]);
    prereg(&sandbox, &["restore"], 0, &[]);
    prereg(&sandbox, &["check"], 0, &[]);
}

#[test]
fn bad_requests_name_their_cause_and_write_nothing() {
    let sandbox = project("");
    sandbox.commit();
    sandbox.write("~/outside", "x");
    for (args, cause) in [
        (&["freeze", "PLAN.md", "missing"][..], "missing does not exist"),
        (&["freeze", "../outside"], "outside the project"),
        (&["freeze", "*.rs"], "matches no file"),
        (&["freeze", "[a"], "is not a glob"),
        (&["freeze", ".git"], "belongs to git"),
        (&["freeze", "PLAN.md", "--name", "a b"], "cannot name a lock"),
        (&["amend", "--reason", " "], "cannot be blank"),
        (&["release", "--reason", "why"], "nothing is frozen"),
        (&["restore", "PLAN.md"], "PLAN.md is not frozen"),
    ] {
        prereg(&sandbox, args, 2, &[cause]);
    }
    prereg(&sandbox, &["check", "--name", "plan"], 1, &["no lock named `plan`"]);
    assert!(!sandbox.path(".hookrein").exists());
}

#[test]
fn freezing_again_registers_no_drift_and_loosens_nothing() {
    let sandbox = frozen();
    let before = sandbox.read(LOCK);
    prereg(&sandbox, &["freeze", "tests"], 0, &["Already frozen"]);
    prereg(&sandbox, &["freeze", "--append-only", "tests/test_total.py"], 2, &["already frozen"]);
    script(&sandbox, "echo x >> PLAN.md; touch tests/conftest.py");
    prereg(&sandbox, &["freeze", "PLAN.md"], 2, &["PLAN.md has been changed"]);
    prereg(&sandbox, &["freeze", "tests/conftest.py"], 2, &["has been added"]);
    assert_eq!(sandbox.read(LOCK), before);
}

#[test]
fn freezing_tests_points_out_the_runners_config() {
    let sandbox = project("");
    script(&sandbox, "touch conftest.py pyproject.toml package.json tests/conftest.py");
    assert!(!prereg(&sandbox, &["freeze", "PLAN.md"], 0, &[]).contains("switch"));
    prereg(&sandbox, &["freeze", "tests"], 0, &["freezing them: conftest.py pyproject.toml Commit"]);
}

#[test]
fn a_log_may_only_grow() {
    let sandbox = project("");
    sandbox.write("lab/day1.md", "one\n");
    prereg(&sandbox, &["freeze", "--append-only", "lab"], 0, &["as append-only"]);
    script(&sandbox, "echo two >> lab/day1.md; echo new > lab/day2.md");
    prereg(&sandbox, &["check"], 0, &[]);
    sandbox.commit();
    sandbox.write("lab/day1.md", "One\ntwo\n");
    prereg(&sandbox, &["check"], 1, &["changed lab/day1.md"]);
    prereg(&sandbox, &["restore"], 0, &[]);
    assert_eq!(sandbox.read("lab/day1.md"), "one\ntwo\n");
}

#[test]
fn amend_and_release_only_append_to_the_history() {
    let sandbox = frozen();
    let history =
        || sandbox.read(LOCK).split_once("\nhistory\n").unwrap().1.split_once("\nseal ").unwrap().0.to_owned();
    let first = history();
    assert!(first.contains(sandbox.git(&["rev-parse", "HEAD~"]).trim()), "{first}");
    script(&sandbox, "echo x >> PLAN.md; touch tests/test_new.py");
    prereg(&sandbox, &["amend", "PLAN.md", "--reason", "Too few\nsubjects"], 0, &["changed PLAN.md"]);
    prereg(&sandbox, &["check"], 1, &["added tests/test_new.py"]);
    prereg(&sandbox, &["release", "tests/test_new.py", "--reason", "A draft"], 0, &["Released 0 files"]);
    prereg(&sandbox, &["status"], 0, &["intact (2 files)", "Too few subjects", "A draft"]);
    let second = history();
    prereg(&sandbox, &["release", "--reason", "Published"], 0, &["Released 2 files"]);
    assert!(second.starts_with(&first) && history().starts_with(&second) && history().contains("Published"));
    sandbox.bash("rm -r PLAN.md tests").is_silent();
    prereg(&sandbox, &["status"], 0, &["Nothing is frozen", "Published"]);
}

#[test]
fn the_whole_project_can_be_frozen() {
    let sandbox = project("");
    sandbox.commit();
    prereg(&sandbox, &["freeze", "."], 0, &["Froze 3 files"]);
    sandbox.commit();
    prereg(&sandbox, &["check", "--base", "main"], 0, &[]);
    sandbox.bash("git reset --hard && cat PLAN.md > /tmp/plan").is_silent();
    sandbox.bash("touch new").is("deny", "prereg/frozen");
}

#[test]
fn a_folder_that_is_frozen_as_it_exists_may_gain_files() {
    let sandbox = project("");
    prereg(&sandbox, &["freeze", "--existing", "tests"], 0, &["Froze 1 file"]);
    sandbox.bash("echo pass > tests/test_new.py").is_silent();
    sandbox.write("tests/test_new.py", "pass\n");
    prereg(&sandbox, &["check"], 0, &["intact (1 file)"]);
    sandbox.bash("rm tests/test_new.py").is_silent();
    for line in ["echo pass > tests/test_total.py", "rm -r tests", "mv tests old"] {
        sandbox.bash(line).is("deny", "prereg/frozen");
    }
    script(&sandbox, "mkdir empty");
    prereg(&sandbox, &["freeze", "--existing", "empty"], 2, &["no file to freeze"]);
}
