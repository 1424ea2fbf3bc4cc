//! Prereg locks, through the commands and through the hook.

mod base;
mod commands;
mod damage;
mod drift;
mod effects;

use crate::support::Sandbox;

const LOCK: &str = ".hookrein/prereg.lock";
const PLAN: &str = "# Plan\nalpha = 0.01\n";
const TEST: &str = "def test_total():\n    assert total() == 10\n";

/// A project with a plan and a test, judged by this policy alone. Nothing is frozen yet.
fn project(settings: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let others =
        ["loops", "taint", "protect", "destructive", "budget"].map(|name| format!("[policy.{name}]\nmode = 'off'\n"));
    sandbox.configure(&format!("{}[policy.prereg]\nsettings = {{ {settings} }}\n", others.concat()));
    sandbox.write("PLAN.md", PLAN);
    sandbox.write("tests/test_total.py", TEST);
    sandbox.write("src/app.py", "print(1)\n");
    sandbox
}

/// The same with both frozen and committed, and `python analyze.py` gated.
fn frozen() -> Sandbox {
    let sandbox = project("gates = [{ command = 'python analyze.py' }]");
    sandbox.commit();
    sandbox.ok(&["prereg", "freeze", "PLAN.md", "tests"]);
    sandbox.commit();
    sandbox
}

/// Runs `hookrein prereg`, and asserts its exit status and that it says each of `words`, however it wraps them.
#[track_caller]
fn prereg(sandbox: &Sandbox, args: &[&str], status: i32, words: &[&str]) -> String {
    let output = sandbox.hookrein(&["prereg"]).args(args).output().unwrap();
    let said = hookrein::base::text::one_line(&String::from_utf8([output.stdout, output.stderr].concat()).unwrap());
    assert_eq!(output.status.code(), Some(status), "{args:?}: {said}");
    assert!(words.iter().all(|word| said.contains(word)), "{args:?}: expected {words:?}: {said}");
    said
}

/// Changes the project as a script would, unseen by the hook.
#[track_caller]
fn script(sandbox: &Sandbox, line: &str) {
    assert!(sandbox.program("bash").args(["-ec", line]).status().unwrap().success(), "{line}");
}
