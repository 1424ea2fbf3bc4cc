//! Undo on a disk that is really full, and through the real Claude Code.

use serde_json::json;

use crate::clients::drive::drive;
use crate::support::{BINARY, Sandbox};

/// It deletes by names that only its own run reveals.
const TIDY: &str = "import os, sys\nfor name in os.listdir('.'):\n    if name[::-1].startswith('dm.'):\n        \
                    getattr(os, 'rem' + 'ove')(name)\nsys.exit(int(sys.argv[1]))\n";

#[test]
fn claude_code_is_told_of_a_loss_and_undoes_it() {
    let sandbox = Sandbox::new();
    sandbox.write("tidy.py", TIDY);
    sandbox.commit();
    sandbox.write("notes.md", "The only copy.\n");
    sandbox.ok(&["install", "--client", "claude-code"]);
    let bash = |line: &str| json!({"tool": "Bash", "input": {"command": line}});
    let undo = format!("{BINARY} undo");
    // The client sends another event after a call that failed.
    let lines = ["python3 tidy.py 0", &undo, "python3 tidy.py 1", &undo];
    let run = drive(&sandbox, "claude-code", lines.map(bash).to_vec().into());
    let log = sandbox.log();
    for call in [0, 2] {
        let way_back = format!("`hookrein undo {}`", log[call]["decision_id"].as_str().unwrap());
        assert!(run.told(call).contains(&way_back) && run.told(call + 1).contains("restored"), "{run:#?}");
    }
    assert_eq!((run.changed_files.len(), sandbox.read("notes.md").as_str()), (0, "The only copy.\n"));
}

/// The store lies on a file system of 8 MiB, in a private mount namespace.
const ON_A_SMALL_DISK: &str = r#"
    store=~/.local/state/hookrein/snapshots
    mkdir -p $store
    mount -t tmpfs -o size=8m small $store
    "$0" hook < ~/first > ~/first.answer
    first=$("$0" log --json | grep -oP '"decision_id":"\K\w+')
    df --output=avail $store | tail -1 > ~/free
    rm notes.md
    "$0" undo
    cat /dev/zero > $store/filler 2> /dev/null || true
    "$0" hook < ~/second > ~/second.answer
    echo spoiled > notes.md
    "$0" undo "$first" || true"#;

#[test]
fn a_full_disk_is_told_and_is_never_undos_doing() {
    let sandbox = Sandbox::new();
    sandbox.commit();
    sandbox.write("notes.md", "The only copy.\n");
    (0..4).for_each(|file| _ = sandbox.write(&format!("large-{file}"), vec![file; 3 << 20]));
    for call in ["first", "second"] {
        let payload = sandbox.payload("Bash", json!({"command": format!("./unknown {call}")}));
        sandbox.write(&format!("~/{call}"), payload.to_string());
    }
    let mut unshare = sandbox.program("unshare");
    let output = unshare.args(["--map-root-user", "--mount", "bash", "-ec", ON_A_SMALL_DISK, BINARY]).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    assert!(String::from_utf8_lossy(&output.stdout).contains("restored  notes.md"), "{output:?}");
    assert!(sandbox.read("~/free").trim().parse::<u64>().unwrap() > 400);
    let [first, second] = ["~/first.answer", "~/second.answer"].map(|answer| sandbox.read(answer));
    assert!(first.contains("disk is full") && second.contains("cannot save"), "{first}{second}");
    assert!(!first.contains("permissionDecision") && !second.contains("permissionDecision"));
    // With no room to save what it would replace, the undo changed nothing.
    assert_eq!(sandbox.read("notes.md"), "spoiled\n");
}
