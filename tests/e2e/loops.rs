//! The `loops` policy over a whole session of real hooks. Its `cases.toml` has each kind of loop.

use serde_json::json;

use crate::support::Sandbox;

fn fail(sandbox: &Sandbox) -> String {
    sandbox.ran("Bash", json!({"command": "make"}), Err("error: no rule")).decision
}

#[test]
fn a_loop_draws_context_then_a_stop_then_the_person_and_a_prompt_ends_it() {
    let sandbox = Sandbox::new();
    sandbox.prompt("Fix the build.");
    let decisions: Vec<_> = (0..11).map(|_| fail(&sandbox)).collect();
    let expected = [["none"; 3].as_slice(), &["context"; 5], &["deny"; 2], &["ask"]].concat();
    assert_eq!(decisions, expected);
    sandbox.bash("cat Makefile").is_silent();
    sandbox.prompt("I fixed the Makefile. Go on.");
    assert_eq!(fail(&sandbox), "none");
}

#[test]
fn an_agent_that_was_never_told_is_not_stopped() {
    let sandbox = Sandbox::new();
    sandbox.configure("[policy.loops]\nmode = \"off\"\n");
    assert!((0..9).all(|_| fail(&sandbox) == "none"));
    sandbox.configure("");
    assert_eq!([fail(&sandbox), fail(&sandbox)], ["context", "deny"]);
}

#[test]
fn a_call_that_another_policy_denies_is_told_not_to_retry() {
    let sandbox = Sandbox::new();
    sandbox.write("plan.md", "n = 200\n");
    sandbox.ok(&["prereg", "freeze", "plan.md"]);
    assert_eq!(sandbox.bash("rm plan.md").is("deny", "prereg/").context, "");
    sandbox.bash("rm plan.md").is("deny", "was just refused");
}

#[test]
fn thresholds_in_the_wrong_order_are_a_mistake() {
    let sandbox = Sandbox::new();
    sandbox.configure("[policy.loops]\nsettings = { stop_after = 2 }\n");
    let output = sandbox.hookrein(&["check"]).assert().failure().get_output().clone();
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(said.contains("`stop_after`"), "{said}");
}
