//! The file after a patch, against what Codex's own `apply_patch` leaves.

use hookrein::client::{HookEvent, by_name};
use hookrein::effects::change::{Content, changes};
use hookrein::effects::understand;
use hookrein::model::Environment;
use serde_json::json;

use super::drive::program;
use crate::support::Sandbox;

const CASES: &[(&str, &str)] = &[
    ("a\r\nb\r\nc\r\n", "@@\n a\n-b\n+x"),
    ("a\nb\r\nc\r\n", "@@\n b\n+x\n c"),
    ("  a\nb", "@@\n a\n-b\n+x"),
    ("a\nb", "@@\n-a\n+x"),
    ("x\na\nx\n", "@@ a\n-x\n+y"),
    ("a\nb\nc\n", "@@ a\n@@ b\n-c\n+x"),
    ("a\nb\n\n", "@@ a\n+x"),
    ("", "@@\n+x"),
    ("a\n", "-a"),
    ("x\nx\n", "@@\n-x\n+y\n*** End of File\n"),
    ("x\nz\n", "@@\n-x\n+y\n*** End of File"),
    ("a \na\n", "-a\n+b"),
    ("a – “b”\n", "-a - \"b\"\n+c"),
    ("a\n", "\n@@\n-a\n+b\n"),
    ("a\n\na\n", "\n@@\n-a\n+b"),
    ("a\n\nb\n", " a\n\n-b\n+c"),
    ("a\nb\n", "@@\n-b\n+c\n@@\n-a\n+d"),
    ("a\nb\n", "@@\n+z\n@@\n-a\n+d"),
    ("a\n", "-a\n+b\n *** Add File: g\n+y"),
    ("a\n", "-a\n+b\n*** Update File: f\n-b\n+c"),
    ("a\n", "@@"),
];

#[test]
fn a_patch_leaves_what_codex_leaves() {
    let sandbox = Sandbox::new();
    let site = Environment { root: sandbox.root.to_str().unwrap().into(), live: true, ..Environment::default() };
    let differs = |(before, hunks): &(&str, &str)| {
        sandbox.write("f", before);
        let patch = format!("*** Begin Patch\n*** Update File: f\n{hunks}\n*** End Patch");
        let payload = json!({"hook_event_name": "PreToolUse", "cwd": site.root, "tool_name": "apply_patch", "tool_input": {"command": patch}});
        let Ok(HookEvent::Before { request, .. }) = by_name("codex").unwrap().parse(&payload.to_string()) else {
            panic!()
        };
        let ours = changes(&request, &understand(&request, &site), &site).remove(0).after;
        let applied = sandbox.program(program("codex")).args(["--codex-run-as-apply-patch", &patch]).output().unwrap();
        let theirs = if applied.status.success() { Content::Text(sandbox.read("f")) } else { Content::Unknown };
        (ours != theirs).then(|| format!("{hunks:?} on {before:?}: {ours:?}, not {theirs:?}"))
    };
    assert_eq!(CASES.iter().filter_map(differs).collect::<Vec<_>>(), [""; 0]);
}
