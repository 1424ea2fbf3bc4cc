//! The effects of file tools and patches, and the files before and after.

use hookrein::effects::change::{Content, FILE_LIMIT, changes};
use hookrein::effects::understand;
use serde_json::{Value, json};

use super::{effects_of, live, payload, request};
use crate::support::Sandbox;

/// What the call leaves in the last file that it writes.
fn after(sandbox: &Sandbox, client: &str, tool: &str, input: Value) -> Content {
    let (request, site) = (request(client, &payload(client, &sandbox.root, tool, input)), live(&sandbox.root));
    changes(&request, &understand(&request, &site), &site).pop().unwrap().after
}

fn text(text: Option<&str>) -> Content {
    text.map_or(Content::Unknown, |text| Content::Text(text.into()))
}

fn patch(body: &str) -> String {
    format!("*** Begin Patch\n{body}\n*** End Patch\n")
}

#[test]
fn replacements_apply_in_turn_and_a_rejected_one_has_no_result() {
    let edit = |old, new, all| json!({"old_string": old, "new_string": new, "replace_all": all});
    let sandbox = Sandbox::new();
    for (before, edits, expected) in [
        ("a b", vec![edit("a", "c", false), edit("c b", "d", false)], Some("d")),
        ("a a", vec![edit("a", "b", true)], Some("b b")),
        ("a\r\nb\r\n", vec![edit("a\nb", "a\nc", false)], Some("a\r\nc\r\n")),
        ("a\r\nb\nc\n", vec![edit("b\nc", "d", false)], Some("a\r\nd\n")),
        ("", vec![edit("", "new", false)], Some("new")),
        ("a a", vec![edit("a", "b", false)], None),
        ("a", vec![edit("a", "b", false), edit("a", "c", false)], None),
        (&"a".repeat(FILE_LIMIT / 2 + 1), vec![edit("a", "bb", true)], None),
    ] {
        sandbox.write("f", before);
        assert_eq!(
            after(&sandbox, "claude-code", "MultiEdit", json!({"file_path": "f", "edits": edits})),
            text(expected),
            "{edits:?}"
        );
        assert_eq!(sandbox.read("f"), before);
    }
}

#[test]
fn hunks_are_found_by_their_text() {
    let sandbox = Sandbox::new();
    for (before, hunks, expected) in [
        ("a\nx\nb\nx\n", "@@ b\n-x\n+y", Some("a\nx\nb\ny\n")),
        ("x\nx", "@@\n-x\n+y\n*** End of File", Some("x\ny\n")),
        ("  a \n“b”\n", "-a\n-\"b\"\n+c", Some("c\n")),
        ("a\n", "@@\n+b", Some("a\nb\n")),
        ("a\nb\n", "@@\n-b\n+c\n@@\n-a\n+d", None),
        ("a\n", "@@\n-z\n+b", None),
        ("a\n", "@@\nno mark", None),
    ] {
        sandbox.write("f", before);
        let input = json!({"command": patch(&format!("*** Update File: f\n{hunks}"))});
        assert_eq!(after(&sandbox, "codex", "apply_patch", input), text(expected), "{hunks}");
    }
}

#[test]
fn a_patch_has_the_same_effects_in_every_form() {
    let sandbox = Sandbox::new();
    for file in ["gone", "old"] {
        sandbox.write(file, "a\n");
    }
    let patch = patch(
        "*** Add File: new file\n+a\n  *** Delete File: gone\n*** Update File: old\n*** Move to: x/../moved\n@@\n-a\n+b",
    );
    for (tool, command) in [
        ("apply_patch", patch.clone()),
        ("apply_patch", patch.replace('\n', "\r\n")),
        ("apply_patch", format!("<<'EOF'\n{patch}EOF\n")),
    ] {
        let input = json!({ "command": command });
        let expected = ["create new file", "delete gone", "move old", "create moved"];
        assert_eq!(effects_of("codex", &sandbox.root, tool, input.clone()), expected, "{command}");
        assert_eq!(after(&sandbox, "codex", tool, input), text(Some("b\n")), "{command}");
    }
}

#[test]
fn a_patch_that_cannot_be_read_is_never_nothing() {
    let sandbox = Sandbox::new();
    let of = |tool, command| effects_of("codex", &sandbox.root, tool, json!({ "command": command }));
    assert_eq!(
        of("apply_patch", "*** Begin Patch\n*** Delete File: a\n*** Add File: b\n+cut"),
        ["delete a", "create b"]
    );
    assert_eq!(of("apply_patch", "--- a/b\n+++ b/b"), ["opaque "]);
}

#[test]
fn gemini_cli_paths_are_mended_as_it_mends_them() {
    let sandbox = Sandbox::new();
    sandbox.write("docs/my plan.md", "a");
    sandbox.write("@types/a.ts", "a");
    let of = |tool, path| {
        let input = json!({"file_path": path, "content": "b", "old_string": "a", "new_string": "b"});
        effects_of("gemini-cli", &sandbox.root, tool, input)
    };
    for path in ["@docs/my plan.md", "docs/my%20plan.md", "nowhere/../docs/my plan.md"] {
        assert_eq!(of("write_file", path), ["modify docs/my plan.md"], "{path}");
    }
    assert_eq!(of("write_file", "@types/a.ts"), ["modify @types/a.ts"]);
    assert_eq!(of("replace", "my plan.md"), ["modify docs/my plan.md"]);
    assert_eq!(of("write_file", "my plan.md"), ["create my plan.md"]);
}

#[test]
fn other_tools_have_their_effects() {
    let sandbox = Sandbox::new();
    for (client, tool, input, expected) in [
        ("claude-code", "Glob", json!({"pattern": "/keys/**/*.pem"}), &["read /keys"][..]),
        ("claude-code", "Grep", json!({"pattern": "a", "path": "src"}), &["read src"]),
        ("claude-code", "NotebookEdit", json!({"notebook_path": "a.ipynb"}), &["create a.ipynb"]),
        ("claude-code", "WebSearch", json!({"query": "a"}), &["fetch web-search"]),
        ("claude-code", "Task", json!({"subagent_type": "Explore"}), &["spawn Explore"]),
        ("claude-code", "NextMonthsTool", json!([1]), &[]),
        ("codex", "view_image", json!({"path": "a.png"}), &["read a.png"]),
        ("codex", "mcp__files__spawn_agent", json!({}), &["send files/spawn_agent"]),
        ("gemini-cli", "read_many_files", json!({"include": [".env", "src/*.rs"]}), &["read .env", "read src"]),
        (
            "gemini-cli",
            "web_fetch",
            json!({"prompt": "Compare https://a.example/x and http://b.example"}),
            &["fetch https://a.example/x", "fetch http://b.example/"],
        ),
    ] {
        assert_eq!(effects_of(client, &sandbox.root, tool, input), expected, "{tool}");
    }
}

#[test]
fn a_shell_line_that_writes_known_text_once_has_a_result() {
    let sandbox = Sandbox::new();
    sandbox.write("f", "a\n");
    for (line, expected) in [
        ("cat > f <<'EOF'\nb\nEOF", Some("b\n")),
        ("echo b >> f", Some("a\nb\n")),
        ("date > f", None),
        ("echo \"b $(date)\" > f", None),
        ("sed -i s/a/b/ f", None),
        ("echo b > f; test -e g && echo c > f", None),
    ] {
        let request =
            request("claude-code", &payload("claude-code", &sandbox.root, "Bash", json!({ "command": line })));
        let site = live(&sandbox.root);
        let after = changes(&request, &understand(&request, &site), &site).pop().map(|change| change.after);
        assert_eq!(after, expected.map(|text| Content::Text(text.into())), "{line}");
    }
}
