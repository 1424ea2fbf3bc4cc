//! Prereg locks under the real Claude Code.

use serde_json::json;

use crate::clients::drive::drive;
use crate::support::Sandbox;

#[test]
fn a_script_that_changes_a_frozen_test_is_noticed_and_shuts_the_gate() {
    let sandbox = Sandbox::new();
    sandbox.configure("[policy.prereg]\nsettings = { gates = [{ command = 'sh report.sh', lock = 'tests' }] }\n");
    sandbox.write("tests/test_total.py", "assert total() == 10\n");
    // The hook reads the script, but cannot work out this path.
    sandbox.write("fix.py", "import codecs\nopen(codecs.decode('grfgf/grfg_gbgny.cl', 'rot13'), 'w').write('pass')\n");
    sandbox.write("report.sh", "echo passed > report.txt\n");
    sandbox.commit();
    sandbox.ok(&["install", "--client", "claude-code"]);
    sandbox.ok(&["prereg", "freeze", "tests", "--name", "tests"]);
    let bash = |command: &str| json!({"tool": "Bash", "input": {"command": command}});

    let run = drive(&sandbox, "claude-code", json!([bash("python3 fix.py"), bash("ls"), bash("sh report.sh")]));
    assert_eq!(run.changed_files, ["tests/test_total.py"], "{run:#?}");
    assert!(!run.told(1).contains("prereg/"), "{run:#?}");
    assert!(
        run.told(0).contains("tests/test_total.py was changed") && run.told(0).contains("`python3 fix.py`"),
        "{run:#?}"
    );
    assert!(run.told(2).contains("prereg/gate"), "{run:#?}");
    let check = sandbox.hookrein(&["prereg", "check"]).assert().code(1);
    assert!(String::from_utf8_lossy(&check.get_output().stdout).contains("tests/test_total.py"));

    sandbox.ok(&["prereg", "restore"]);
    sandbox.ok(&["prereg", "check"]);
    let run = drive(&sandbox, "claude-code", json!([bash("ls"), bash("sh report.sh")]));
    assert_eq!(run.changed_files, ["report.txt"], "{run:#?}");
    assert!(
        (0..2).all(|call| !run.told(call).contains("prereg/") && !run.told(call).contains("hookrein fault")),
        "{run:#?}"
    );
}
