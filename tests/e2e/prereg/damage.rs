use hookrein::base::disk::sha256;
use serde_json::json;

use super::*;

fn resealed(text: &str) -> String {
    let body = text.rsplit_once("seal ").unwrap().0;
    format!("{body}seal {}\n", sha256(body.as_bytes()))
}

#[test]
fn a_bad_lock_file_names_its_cause_and_unlocks_nothing() {
    let sandbox = frozen();
    let good = sandbox.read(LOCK);
    let rows = [
        (String::new(), "does not start with"),
        (good[..good.len() / 2].into(), "cut off"),
        (good.replace("  frozen file PLAN.md\n", ""), "was edited"),
        (good.replace("frozen file", "frozen ???"), "damaged at line 5"),
        (good.replace("frozen file PLAN.md", "frozen file ../PLAN.md"), "damaged at line 5"),
        (good.replace("\nfiles", "\n<<<<<<< HEAD\n=======\n>>>>>>> other\nfiles"), "merge-conflict markers at line"),
        (resealed(&good.replace("prereg-lock 1", "prereg-lock 2")), "newer version"),
    ];
    for (text, cause) in rows {
        sandbox.write(LOCK, &text);
        prereg(&sandbox, &["check"], 1, &[cause]);
        prereg(&sandbox, &["freeze", "src"], 2, &[cause]);
        assert_eq!(sandbox.read(LOCK), text);
        let edit = sandbox.call("Write", json!({"file_path": sandbox.path("PLAN.md"), "content": ""}));
        assert!(matches!(edit.decision.as_str(), "ask" | "deny"), "{cause}: {edit:?}");
        sandbox.bash("python analyze.py").is("deny", cause);
    }
    prereg(&sandbox, &["restore", LOCK], 0, &["restored"]);
    assert_eq!(sandbox.read(LOCK), good);
    sandbox.bash("python analyze.py").is_silent();
}

#[test]
fn a_new_seal_does_not_mend_the_chain() {
    let sandbox = frozen();
    let good = sandbox.read(LOCK);
    sandbox.write(LOCK, resealed(&good.replace("  time 2", "  time 1")));
    prereg(&sandbox, &["check"], 1, &["was edited"]);
    let easier = PLAN.replace("0.01", "0.05");
    sandbox.write("PLAN.md", &easier);
    sandbox.write(LOCK, resealed(&good.replace(&sha256(PLAN.as_bytes()), &sha256(easier.as_bytes()))));
    prereg(&sandbox, &["check"], 1, &["was edited"]);
}

#[test]
fn a_lock_file_as_editors_save_it_is_the_same_lock() {
    let sandbox = frozen();
    sandbox.write(LOCK, format!("\u{feff}{}", sandbox.read(LOCK).trim_end().replace('\n', "\r\n")));
    prereg(&sandbox, &["check"], 0, &["intact (2 files)"]);
    sandbox.bash("python analyze.py").is_silent();
    sandbox.bash("rm PLAN.md").is("deny", "prereg/frozen");
    sandbox.write("PLAN.md", "");
    sandbox.bash("ls").is("context", "PLAN.md was changed");
}

/// People have committed such files. The fixture is never regenerated.
#[test]
fn the_first_format_is_still_read() {
    let sandbox = project("gates = [{ command = 'make', lock = 'plan' }]");
    script(
        &sandbox,
        "printf 'one\\ntwo\\n' > 'lab 100%.md'; ln -s ../PLAN.md tests/plan; touch tests/a.log tests/draft.py",
    );
    sandbox.write(LOCK, include_str!("format-1.lock"));
    prereg(&sandbox, &["status"], 0, &["default: intact (3 files)", "plan: intact (3 files)", "A typing error"]);
    sandbox.bash("make").is_silent();
    sandbox.bash("rm tests/plan").is("deny", "prereg/frozen");
}
