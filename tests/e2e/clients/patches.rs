//! Patches and bare shells in Codex's shell lines.

use serde_json::{Value, json};

use super::{effects_of, payload};
use crate::support::Sandbox;

fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    for file in ["PLAN.md", "NOTES.md", "src/app.py"] {
        sandbox.write(file, "n = 200\n");
    }
    sandbox.commit();
    sandbox.ok(&["prereg", "freeze", "PLAN.md"]);
    sandbox
}

fn send(sandbox: &Sandbox, client: &str, payload: &Value) -> Value {
    let output = sandbox.hookrein(&["hook", "--client", client]).write_stdin(payload.to_string()).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    if output.stdout.is_empty() { Value::Null } else { serde_json::from_slice(&output.stdout).unwrap() }
}

#[test]
fn a_patch_in_a_shell_line_is_judged_where_it_runs() {
    let sandbox = project();
    let patch = "*** Begin Patch\n*** Delete File: ../PLAN.md\n*** End Patch";
    for line in [format!("cd src && apply_patch <<'EOF'\n{patch}\nEOF"), format!("cd src; applypatch '{patch}'")] {
        let input = json!({ "command": line });
        assert_eq!(effects_of("codex", &sandbox.root, "Bash", input.clone()), ["delete PLAN.md"], "{line}");
        let answer = send(&sandbox, "codex", &payload("codex", &sandbox.root, "Bash", input));
        assert_eq!(answer["hookSpecificOutput"]["permissionDecision"], "deny");
    }
    let unknown = effects_of("codex", &sandbox.root, "Bash", json!({"command": "git diff | apply_patch"}));
    assert!(unknown.contains(&"opaque ".into()), "{unknown:?}");
}

#[test]
fn a_bare_shell_is_stopped_since_what_is_typed_into_it_reaches_no_hook() {
    let sandbox = project();
    let answer = send(&sandbox, "codex", &payload("codex", &sandbox.root, "Bash", json!({"command": "sh"})));
    assert_eq!(answer["hookSpecificOutput"]["permissionDecision"], "deny");
}
