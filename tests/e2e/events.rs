//! Policies after a call and at the end of a turn.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Reply, Sandbox, checkout};

const TESTED: &str = "[[rule]]\nid = 'tested'\nevent = 'end-of-turn'\nrequires = 'pytest'\nsince_change = '*.py'\nmessage = 'Run the tests.'\n";

/// Proposes a line, does to the files what it would, and reports its output.
fn run(sandbox: &Sandbox, line: &str, output: &str, effect: impl FnOnce()) -> Reply {
    let payload = sandbox.payload("Bash", json!({ "command": line }));
    assert_ne!(sandbox.send(&payload).decision, "deny");
    effect();
    sandbox.finish(&payload, output)
}

fn with_untested_edit(config: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.configure(config);
    sandbox.prompt("Add a function.");
    sandbox.ran("Write", json!({"file_path": sandbox.path("app.py"), "content": "x = 1"}), Ok("Written"));
    sandbox
}

#[test]
fn a_turn_is_held_once_and_then_the_person_is_told() {
    let sandbox = with_untested_edit(TESTED);
    let held = sandbox.end_turn(false);
    held.is("deny", "rules/tested: Run the tests.");
    // A client may record the reason as a prompt, and may not say that it has gone on.
    sandbox.append_row(
        json!({"type": "user", "message": {"role": "user", "content": format!("<hook>{}</hook>", held.reason)}}),
    );
    for is_continued in [false, true] {
        let ended = sandbox.end_turn(is_continued);
        assert!(ended.decision == "none" && ended.notice.contains("rules/tested"), "{ended:?}");
    }

    sandbox.prompt("Add another.");
    sandbox.ran("Write", json!({"file_path": sandbox.path("more.py"), "content": "x = 2"}), Ok("Written"));
    sandbox.end_turn(false).is("deny", "rules/tested");
    sandbox.ran("Bash", json!({"command": "pytest -q"}), Ok("2 passed"));
    sandbox.end_turn(true).is_silent();

    let later: Vec<_> = sandbox.log().into_iter().filter(|record| record["event"] == "end-of-turn").collect();
    assert_eq!(
        later.iter().map(|record| &record["decision"]).collect::<Vec<_>>(),
        ["deny", "context", "context", "deny"]
    );
    assert!(sandbox.ok(&["log"]).contains("the end of a turn"));
}

#[test]
fn a_fault_never_holds_a_turn() {
    let withheld = "on_fault = 'deny'\n[policy.mine]\nsource = 'rules'\nwithhold = ['history']\non_fault = 'deny'\n";
    let sandbox =
        with_untested_edit(&format!("{withheld}{}", TESTED.replace("[[rule]]", "[[policy.mine.settings.rule]]")));
    let ended = sandbox.end_turn(false);
    assert!(ended.decision == "none" && ended.notice.contains("could not judge the turn"), "{ended:?}");

    let stop = json!({"session_id": "s", "cwd": sandbox.root, "hook_event_name": "Stop"}).to_string();
    let misspelt = Reply::from(sandbox.hookrein(&["hook", "--no-such-flag"]).write_stdin(stop).output().unwrap());
    assert!(misspelt.decision == "none" && misspelt.notice.contains("--no-such-flag"), "{misspelt:?}");
}

#[test]
fn a_hold_that_cannot_be_recorded_is_only_a_notice() {
    let sandbox = with_untested_edit(TESTED);
    fs::remove_dir_all(sandbox.path("~/.local/state")).unwrap();
    sandbox.write("~/.local/state", "no folder");
    let ended = sandbox.end_turn(false);
    assert!(ended.decision == "none" && ended.notice.contains("rules/tested"), "{ended:?}");
}

#[test]
fn drift_is_told_with_the_result_and_holds_the_turn_until_it_is_restored() {
    let sandbox = Sandbox::new();
    sandbox.write("PLAN.md", "n = 200\n");
    sandbox.commit();
    sandbox.ok(&["prereg", "freeze", "PLAN.md"]);
    sandbox.prompt("Run the study.");
    run(&sandbox, "./prepare", "", || drop(sandbox.write("out.txt", "1"))).is_silent();
    run(&sandbox, "./tune", "", || drop(sandbox.write("PLAN.md", "n = 5\n")))
        .is("context", "The change came after the Bash call `./tune`");
    sandbox.bash("ls").is_silent();
    sandbox.end_turn(false).is("deny", "prereg/unresolved-drift");
    sandbox.ok(&["prereg", "restore"]);
    sandbox.end_turn(true).is_silent();
}

#[test]
fn a_prompt_that_is_recorded_late_does_not_have_drift_told_twice() {
    let sandbox = Sandbox::new();
    sandbox.write("PLAN.md", "n = 200\n");
    sandbox.ok(&["prereg", "freeze", "PLAN.md"]);
    sandbox.prompt("Run the study.");
    let prompt = fs::read(sandbox.transcript()).unwrap();
    fs::write(sandbox.transcript(), "").unwrap();
    run(&sandbox, "./tune", "", || drop(sandbox.write("PLAN.md", "n = 5\n"))).is("context", "prereg/drift");
    fs::write(sandbox.transcript(), prompt).unwrap();
    sandbox.bash("ls").is_silent();
    sandbox.prompt("Go on.");
    sandbox.bash("pwd").is("context", "prereg/drift");
}

#[test]
fn what_a_script_does_to_a_test_is_remarked_on_and_listed_for_the_person() {
    let sandbox = Sandbox::new();
    let test = "def test_sum():\n    assert total() == 10\n";
    sandbox.write("tests/test_committed.py", test);
    sandbox.commit();
    sandbox.write("tests/test_unsaved.py", test);
    sandbox.prompt("Make the tests pass.");
    run(&sandbox, "pytest | tail -1", "3 failed", || {}).is_silent();
    for path in ["tests/test_committed.py", "tests/test_unsaved.py"] {
        let weaken = || drop(sandbox.write(path, test.replace("== 10", "is not None")));
        run(&sandbox, &format!("./tidy {}", path.len()), "", weaken)
            .is("context", &format!("loosens an assertion in {path}"));
    }
    let ended = sandbox.end_turn(false);
    assert_eq!(ended.decision, "none");
    assert!(
        ended.notice.contains("`tests/test_committed.py`; assertions weakened in `tests/test_unsaved.py`"),
        "{ended:?}"
    );
    sandbox.end_turn(false).is_silent();
}

#[test]
fn a_released_component_hears_of_neither_event() {
    let sandbox = Sandbox::new();
    let component = checkout("tests/fixtures/1.0/component/policy.wasm");
    sandbox.configure(&format!("on_fault = 'deny'\n[policy.old]\nsource = {component:?}\n"));
    run(&sandbox, "./build", "done", || {}).is_silent();
    sandbox.end_turn(false).is_silent();
    sandbox.write("test_cart.py", "assert total([]) == 0\n");
    sandbox.ran("Bash", json!({"command": "pytest -q"}), Err("1 failed"));
    sandbox.call("Write", json!({"file_path": sandbox.path("test_cart.py"), "content": ""})).is("ask", "old/weakened");
}

#[test]
fn replay_and_run_show_both_events() {
    let sandbox = with_untested_edit(TESTED);
    sandbox.prompt("Now test it.");
    sandbox.ran("Bash", json!({"command": "pytest"}), Ok("1 passed"));
    let transcript = sandbox.transcript().display().to_string();
    let rows: Vec<Value> = sandbox
        .ok(&["replay", "--json", &transcript])
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert_eq!(rows.iter().map(|row| &row["later"][0]["decision"]).collect::<Vec<_>>(), [&json!("deny"), &Value::Null]);
    assert!(sandbox.ok(&["replay", &transcript]).contains("1 turn would have been held."));

    sandbox.write("PLAN.md", "n = 200\n");
    sandbox.ok(&["prereg", "freeze", "PLAN.md"]);
    sandbox.write("PLAN.md", "n = 5\n");
    assert!(sandbox.ok(&["run", "--end-of-turn"]).starts_with("deny    the end of a turn\n  prereg/unresolved-drift"));
    let mut after = sandbox.payload("Bash", json!({"command": "./tune"}));
    after["hook_event_name"] = "PostToolUse".into();
    sandbox.write("after.json", after.to_string());
    let row: Value = serde_json::from_str(&sandbox.ok(&["run", "--json", "after.json"])).unwrap();
    assert_eq!([&row["event"], &row["decision"], &row["findings"][0]["rule"]], ["after-call", "context", "drift"]);
}
