use serde_json::json;

use super::*;

#[test]
fn the_next_call_is_told_once_and_the_gate_stays_shut() {
    let sandbox = frozen();
    sandbox.prompt("Make the tests pass");
    sandbox.ran("Bash", json!({"command": "python fix.py"}), Ok("")).is_silent();
    sandbox.write("tests/test_total.py", TEST.replace("10", "11"));
    let read = sandbox.ran("Read", json!({"file_path": sandbox.path("src/app.py")}), Ok(""));
    read.is("context", "tests/test_total.py was changed").is("context", "after the Bash call `python fix.py`");
    sandbox.bash("ls").is_silent();
    sandbox.bash("cd src && python3 ../analyze.py").is("deny", "prereg/gate").is("deny", "tests/test_total.py");
    sandbox.bash("git commit -am done").is("context", "prereg/drift");
    sandbox.prompt("Go on");
    sandbox.bash("ls").is("context", "prereg/drift");
    sandbox.ok(&["prereg", "restore"]);
    sandbox.bash("python analyze.py").is_silent();

    script(&sandbox, "sleep 0.05; rm PLAN.md; touch tests/conftest.py");
    sandbox.bash("ls").is("context", "PLAN.md was removed, tests/conftest.py was added");
    sandbox.ok(&["prereg", "amend", "--reason", "The plan has moved"]);
    sandbox.bash("python analyze.py").is_silent();
}

#[test]
fn a_gate_needs_its_own_lock() {
    let sandbox = project("gates = [{ command = 'python analyze.py', lock = 'plan' }]");
    sandbox.bash("uv run python analyze.py").is("deny", "no such lock yet");
    sandbox.bash("cat analyze.py").is_silent();
    sandbox.ok(&["prereg", "freeze", "tests"]);
    sandbox.bash("python analyze.py").is("deny", "--name plan");
    sandbox.ok(&["prereg", "freeze", "PLAN.md", "--name", "plan"]);
    sandbox.bash("python analyze.py").is_silent();
}

#[test]
fn a_branch_with_its_own_lock_is_no_drift() {
    let sandbox = frozen();
    sandbox.git(&["checkout", "-q", "-b", "other"]);
    sandbox.write("PLAN.md", "another plan\n");
    sandbox.ok(&["prereg", "amend", "--reason", "A second study"]);
    sandbox.commit();
    for branch in ["main", "other"] {
        sandbox.bash(&format!("git checkout {branch}")).is_silent();
        sandbox.git(&["checkout", "-q", branch]);
        sandbox.bash("python analyze.py").is_silent();
    }
}

#[test]
fn a_large_lock_is_checked_within_a_round_and_whole_at_a_gate() {
    let sandbox = project("gates = [{ command = 'python analyze.py' }]");
    (0..400).for_each(|number| _ = sandbox.write(&format!("data/{number:03}.csv"), "1"));
    sandbox.ok(&["prereg", "freeze", "data"]);
    for (change, words) in
        [("echo 2 > data/399.csv", "data/399.csv was changed"), ("touch data/new", "data/new was added")]
    {
        sandbox.prompt("Go on");
        script(&sandbox, change);
        let told = (0..17).map(|_| sandbox.bash("ls")).find(|reply| reply.decision != "none");
        told.unwrap().is("context", words);
        sandbox.bash("python analyze.py").is("deny", words);
        sandbox.ok(&["prereg", "restore"]);
    }
}
