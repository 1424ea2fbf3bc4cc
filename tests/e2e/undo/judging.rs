//! An agent's `hookrein undo` is judged as its writes, and a verdict that relied on a copy falls with it.

use super::{STORE, last_id, project, run_unseen};

#[test]
fn an_undo_is_no_way_round_a_lock() {
    let sandbox = project();
    run_unseen(&sandbox, "echo n = 200 > notes.md; rm data/survey.csv");
    let id = last_id(&sandbox);
    sandbox.ok(&["prereg", "freeze", "notes.md"]);
    for line in
        [format!("hookrein undo {id} data"), format!("hookrein undo {id} --dry-run"), "hookrein undo --list".into()]
    {
        sandbox.bash(&line).is_silent();
    }
    for line in
        ["hookrein undo".into(), format!("hookrein undo {id}"), format!("cd src && hookrein undo {id} ../notes.md")]
    {
        sandbox.bash(&line).is("deny", "prereg/");
    }
}

#[test]
fn an_undo_is_no_way_round_protect() {
    let sandbox = project();
    sandbox.write(".hookrein/config.toml", "# as it was\n");
    run_unseen(&sandbox, "echo '# stricter rules' > .hookrein/config.toml");
    for line in ["hookrein undo", "hookrein undo --purge"] {
        let reply = sandbox.bash(line);
        assert!(reply.reason.contains("protect/"), "{line}: {reply:?}");
    }
}

#[test]
fn an_undo_that_cannot_be_foreseen_is_stopped() {
    let sandbox = project();
    for line in ["hookrein undo $(cat id)", "XDG_STATE_HOME=/tmp/other hookrein undo", "touch new; hookrein undo"] {
        assert!(sandbox.bash(line).reason.contains("`hookrein undo`"), "{line}");
    }
}

#[test]
fn a_call_that_passed_on_a_copy_asks_if_the_copy_is_not_made() {
    let sandbox = project();
    sandbox.write(".gitignore", "data/\nbuild/\nscribble.txt\n");
    sandbox.write("scribble.txt", "ignored words\n");
    assert_eq!(sandbox.bash("rm scribble.txt").reason, "");
    std::fs::remove_dir_all(sandbox.path(STORE)).unwrap();
    sandbox.write(STORE, "a file, where the store's folder belongs");
    sandbox.bash("rm -f scribble.txt").is("ask", "was to pass because it could be undone");
    assert_eq!(sandbox.log().pop().unwrap()["decision"], "ask");
    for line in ["./unknown", "rm -r build"] {
        assert_eq!(sandbox.bash(line).reason, "", "{line}");
    }
}
