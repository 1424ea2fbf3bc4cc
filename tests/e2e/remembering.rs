//! An answer is remembered, and its harmful twin is still asked about.

use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{Reply, Sandbox, checkout};

fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("src/app.py", "x = 1\n");
    sandbox.commit();
    // The same call is proposed again and again.
    sandbox.configure("policy.loops.mode = 'off'");
    sandbox
}

/// The call is asked about, and then runs.
fn approve(sandbox: &Sandbox, line: &str) {
    let mut payload = sandbox.payload("Bash", json!({"command": line}));
    sandbox.send(&payload).is("ask", "");
    (payload["hook_event_name"], payload["tool_response"]) = ("PostToolUse".into(), json!({"stdout": ""}));
    sandbox.send(&payload);
}

fn in_another_session(sandbox: &Sandbox, line: &str) -> Reply {
    let mut payload = sandbox.payload("Bash", json!({"command": line}));
    payload["session_id"] = "another".into();
    sandbox.send(&payload)
}

fn last_id(sandbox: &Sandbox) -> String {
    sandbox.log().last().unwrap()["decision_id"].as_str().unwrap().into()
}

#[test]
fn an_approval_holds_for_that_rule_target_and_session_alone() {
    let sandbox = project();
    let twins = [
        ("dropdb shop", "dropdb orders"),
        ("dropdb -h a.example.net crm", "dropdb -h b.example.net crm"),
        ("terraform -chdir=envs/blue destroy", "terraform -chdir=envs/green destroy"),
        ("kubectl --context one delete ns web", "kubectl --context two delete ns web"),
    ];
    for (line, twin) in twins {
        approve(&sandbox, line);
        sandbox.bash(line).is_silent();
        assert_eq!(sandbox.log().last().unwrap()["waived"][0]["policy"], "destructive");
        sandbox.bash(twin).is("ask", "destructive/");
        sandbox.bash(&format!("{line}; {twin}")).is("ask", "destructive/");
        in_another_session(&sandbox, line).is("ask", "destructive/");
    }
}

#[test]
fn an_ask_that_was_not_approved_is_asked_again() {
    let sandbox = project();
    for _ in 0..2 {
        sandbox.bash("dropdb shop").is("ask", "destructive/");
    }
}

#[test]
fn production_shared_branches_and_the_guard_always_ask() {
    let sandbox = project();
    for line in ["dropdb -h db.prod.example.net shop", "git push --force origin main", "hookrein init --yes"] {
        approve(&sandbox, line);
        sandbox.bash(line).is("ask", "");
        let waive = |term| sandbox.at_terminal(&["waive", &last_id(&sandbox), term], "").status.success();
        assert!(!waive("--always") && waive("--for=1m"), "{line}");
    }
}

#[test]
fn a_discard_asks_again_only_if_there_is_new_work() {
    let sandbox = project();
    // A file that changed within a clock tick of the ask may have changed after it.
    let edit = |text: &str| {
        sandbox.write("src/app.py", text);
        std::thread::sleep(Duration::from_millis(30));
    };
    edit("x = 2\n");
    approve(&sandbox, "git reset --hard");
    assert_eq!(sandbox.bash("git reset --hard").decision, "none");
    edit("x = 3\n");
    sandbox.bash("git reset --hard").is("ask", "destructive/discard-work");
    assert!(!sandbox.at_terminal(&["waive", &last_id(&sandbox), "--always"], "").status.success());
}

#[test]
fn an_approval_does_not_answer_a_rule_that_has_since_been_made_to_deny() {
    let sandbox = project();
    approve(&sandbox, "dropdb shop");
    sandbox.configure("policy.destructive.levels.drop-resource = 'deny'");
    sandbox.bash("dropdb shop").is("deny", "destructive/");
}

#[test]
fn a_lasting_waiver_holds_in_its_project_until_it_is_revoked() {
    let sandbox = project();
    sandbox.bash("dropdb shop").is("ask", "");
    let id = last_id(&sandbox);
    sandbox.hookrein(&["waive", &id, "--always"]).assert().failure();
    sandbox.bash(&format!("hookrein waive {id} --always")).is("deny", "protect/");
    assert!(sandbox.at_terminal(&["waive", &id, "--always"], "").status.success());
    // It does not depend on the log, which is rotated away.
    std::fs::remove_file(sandbox.path("~/.local/state/hookrein/answers.jsonl")).unwrap();

    in_another_session(&sandbox, "dropdb shop").is_silent();
    assert!(sandbox.ok(&["run", "--bash", "dropdb shop"]).starts_with("none"));
    sandbox.bash("dropdb orders").is("ask", "");
    let mut elsewhere = sandbox.hookrein(&["hook"]);
    elsewhere.env("CLAUDE_PROJECT_DIR", sandbox.write("~/other/file", "").parent().unwrap());
    Reply::from(
        elsewhere.write_stdin(sandbox.payload("Bash", json!({"command": "dropdb shop"})).to_string()).output().unwrap(),
    )
    .is("ask", "");

    let listed: Value = serde_json::from_str(&sandbox.ok(&["waivers", "--json"])).unwrap();
    assert_eq!((&listed["decision_id"], &listed["project"]), (&json!(id), &json!(sandbox.root)));
    sandbox.ok(&["waivers", "--revoke", &id]);
    sandbox.bash("dropdb shop").is("ask", "");
    sandbox.hookrein(&["waivers", "--revoke", &id]).assert().failure();
}

#[test]
fn a_typed_waiver_of_either_kind_stays_revoked() {
    for term in ["--always", "--for 1h"] {
        let sandbox = project();
        sandbox.bash("dropdb shop").is("ask", "");
        let id = last_id(&sandbox);
        sandbox.prompt(&format!("hookrein waive {id} {term}"));
        sandbox.bash("dropdb shop").is_silent();
        assert_eq!(in_another_session(&sandbox, "dropdb shop").decision == "none", term == "--always");
        assert!(sandbox.ok(&["waivers"]).contains(&id));
        sandbox.ok(&["waivers", "--revoke", &id]);
        sandbox.bash("dropdb shop").is("ask", "");
        assert!(sandbox.ok(&["waivers"]).contains("No waiver"));
    }
}

#[test]
fn a_stored_lasting_waiver_is_read() {
    let sandbox = project();
    sandbox.configure("[[rule]]\nid = 'use-pnpm'\ncommand = 'npm'\nmessage = 'Use pnpm.'");
    let stored = std::fs::read_to_string(checkout("tests/fixtures/lasting-waiver-1/1a2b3c4d.json")).unwrap();
    sandbox.write(
        "~/.local/state/hookrein/waivers/1a2b3c4d.json",
        stored.replace("/home/you/project", sandbox.root.to_str().unwrap()),
    );
    sandbox.bash("npm audit").is_silent();
}

#[test]
fn the_narrowest_fix_is_offered_first() {
    let sandbox = project();
    for session in ["a", "b", "c"] {
        let mut payload = sandbox.payload("Bash", json!({"command": "dropdb shop"}));
        payload["session_id"] = session.into();
        sandbox.send(&payload).is("ask", "");
        (payload["hook_event_name"], payload["tool_response"]) = ("PostToolUse".into(), json!({"stdout": ""}));
        sandbox.send(&payload);
    }
    let always = format!("hookrein waive {} --always", last_id(&sandbox));
    for command in ["explain", "stats"] {
        let said = sandbox.ok(&[command]);
        assert!(said.find(&always).is_some_and(|narrow| Some(narrow) < said.find("levels.drop-resource")), "{said}");
    }
}

#[test]
fn a_replay_shows_the_stops_that_only_the_log_knows() {
    let sandbox = project();
    sandbox.write("src/app.py", "x = 2\n");
    sandbox.ran("Bash", json!({"command": "git reset --hard"}), Err("refused")).is("ask", "");
    let transcript = sandbox.transcript();
    let said = sandbox.ok(&["replay", transcript.to_str().unwrap()]);
    assert!(
        said.contains("destructive/discard-work") && said.contains("The log has 1 stop") && said.contains("no files"),
        "{said}"
    );
    let row: Value = serde_json::from_str(&sandbox.ok(&["replay", "--json", transcript.to_str().unwrap()])).unwrap();
    assert_eq!((&row["decision"], &row["logged"]["decision"]), (&json!("none"), &json!("ask")));
}
