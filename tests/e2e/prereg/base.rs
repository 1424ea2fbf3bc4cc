use super::*;

const AGAINST_MAIN: &[&str] = &["check", "--base", "main"];

fn on_branch() -> Sandbox {
    let sandbox = frozen();
    sandbox.git(&["checkout", "-q", "-b", "work"]);
    sandbox
}

#[test]
fn rewriting_a_file_and_its_lock_is_caught() {
    let sandbox = on_branch();
    script(&sandbox, "rm -r .hookrein; echo pass > tests/test_total.py");
    prereg(&sandbox, &["check"], 1, &["has been deleted"]);
    sandbox.commit();
    prereg(&sandbox, AGAINST_MAIN, 1, &["unlocked PLAN.md"]);
    sandbox.ok(&["prereg", "freeze", "PLAN.md", "tests"]);
    prereg(&sandbox, &["check"], 0, &[]);
    prereg(
        &sandbox,
        &[AGAINST_MAIN, &["--allow-amendments"]].concat(),
        1,
        &["no longer has the history", "changed tests/test_total.py"],
    );
}

#[test]
fn an_amendment_is_shown_and_must_be_accepted() {
    let sandbox = on_branch();
    sandbox.write("PLAN.md", "alpha = 0.05\n");
    sandbox.ok(&["prereg", "amend", "--reason", "A typing error"]);
    sandbox.ok(&["prereg", "release", "tests/test_total.py", "--reason", "Replaced"]);
    script(&sandbox, "rm tests/test_total.py");
    prereg(&sandbox, AGAINST_MAIN, 1, &["A typing error changed PLAN.md", "released tests/test_total.py"]);
    prereg(&sandbox, &[AGAINST_MAIN, &["--allow-amendments"]].concat(), 0, &["A typing error"]);
}

#[test]
fn new_freezes_on_either_side_pass() {
    let sandbox = frozen();
    sandbox.git(&["branch", "work"]);
    sandbox.ok(&["prereg", "freeze", "src"]);
    sandbox.commit();
    sandbox.git(&["checkout", "-q", "work"]);
    script(&sandbox, "echo x | tee NOTES.md > src/app.py");
    sandbox.ok(&["prereg", "freeze", "NOTES.md"]);
    prereg(&sandbox, AGAINST_MAIN, 0, &[]);
    prereg(&sandbox, &["check", "--base", "nowhere"], 2, &["no commit `nowhere`"]);
}

#[test]
fn a_log_is_held_to_all_that_the_base_committed() {
    let sandbox = frozen();
    sandbox.write("LOG.md", "one\n");
    sandbox.ok(&["prereg", "freeze", "--append-only", "LOG.md"]);
    sandbox.write("LOG.md", "one\ntwo\n");
    sandbox.commit();
    sandbox.write("LOG.md", "one\ntwo\nthree\n");
    prereg(&sandbox, AGAINST_MAIN, 0, &[]);
    sandbox.write("LOG.md", "one\nthree\n");
    prereg(&sandbox, AGAINST_MAIN, 1, &["changed LOG.md"]);
}

#[test]
fn an_amendment_from_an_agents_shell_says_so() {
    let sandbox = on_branch();
    sandbox.write("PLAN.md", "");
    sandbox.hookrein(&["prereg", "amend", "--reason", "Tidy"]).env("CLAUDECODE", "1").assert().success();
    prereg(&sandbox, AGAINST_MAIN, 1, &["run from an agent's shell (claude-code)"]);
}
