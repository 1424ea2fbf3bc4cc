//! Calls are really run in a throwaway project, between the hook's two events, and then undone.

mod commands;
mod damage;
mod judging;
mod property;
mod saving;

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::{Reply, Sandbox};

const STORE: &str = "~/.local/state/hookrein/snapshots";

/// A repository with a committed, a changed, an untracked and an ignored file, and some output.
fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    settings(&sandbox, "");
    sandbox.write(".gitignore", "data/\nbuild/\n");
    sandbox.write("clean.txt", "committed words\n");
    sandbox.write("src/changed.txt", "first draft\n");
    sandbox.commit();
    sandbox.write("src/changed.txt", "first draft\nan afternoon of work\n");
    sandbox.write("notes.md", "the only copy\n");
    sandbox.write("data/survey.csv", "id,answer\n");
    sandbox.write("build/main.o", "output\n");
    sandbox
}

/// More keys of `[undo]`. A debug build on a busy machine must not run out of time.
fn settings(sandbox: &Sandbox, keys: &str) {
    sandbox.configure(&format!("[undo]\nmax_time_ms = 120000\n{keys}\n"));
}

/// A call that the hook has seen coming.
struct Proposed<'a> {
    sandbox: &'a Sandbox,
    payload: Value,
    reply: Reply,
}

fn propose<'a>(sandbox: &'a Sandbox, line: &str) -> Proposed<'a> {
    let payload = sandbox.payload("Bash", json!({ "command": line }));
    Proposed { sandbox, reply: sandbox.send(&payload), payload }
}

impl Proposed<'_> {
    /// Runs the line, as after a yes if the person was asked.
    fn run(self) -> Self {
        assert_ne!(self.reply.decision, "deny", "{}: {:?}", self.payload["tool_input"], self.reply);
        shell(self.sandbox, self.payload["tool_input"]["command"].as_str().unwrap());
        self
    }

    /// Sends the event after the call.
    fn finish(mut self) -> Reply {
        self.payload["hook_event_name"] = "PostToolUse".into();
        self.payload["tool_response"] = json!({"stdout": "", "stderr": ""});
        self.sandbox.send(&self.payload)
    }
}

fn shell(sandbox: &Sandbox, line: &str) {
    let mut bash = sandbox.program("bash");
    for who in ["AUTHOR", "COMMITTER"] {
        bash.env(format!("GIT_{who}_NAME"), "dev").env(format!("GIT_{who}_EMAIL"), "dev@example.com");
    }
    bash.args(["-c", line]).output().unwrap();
}

/// A line that does the same as `script`, and of which the hook can tell nothing.
fn unseen(sandbox: &Sandbox, script: &str) -> String {
    use std::os::unix::fs::PermissionsExt;
    sandbox.write("~/hidden", script);
    // Without its interpreter's usual name, the hook does not read it.
    let interpreter = sandbox.path("~/interpreter");
    let _ = std::os::unix::fs::symlink("/bin/sh", &interpreter);
    let tool =
        sandbox.write("~/tool", format!("#!{}\n. \"$HOME/hidden\"\n{}", interpreter.display(), "#\n".repeat(20_000)));
    fs::set_permissions(&tool, fs::Permissions::from_mode(0o755)).unwrap();
    "~/tool".into()
}

/// Runs a script as a program that the hook cannot see into. Returns the answer to the event after it.
fn run_unseen(sandbox: &Sandbox, script: &str) -> Reply {
    let proposed = propose(sandbox, &unseen(sandbox, script));
    assert_eq!(proposed.reply.reason, "");
    proposed.run().finish()
}

fn last_id(sandbox: &Sandbox) -> String {
    sandbox.log().pop().unwrap()["decision_id"].as_str().unwrap().to_owned()
}

fn undo_json(sandbox: &Sandbox, args: &[&str]) -> Value {
    let output = sandbox.hookrein(&["undo", "--json"]).args(args).output().unwrap();
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
}

/// The paths under a key of `--list --json`, from the project.
fn listed(sandbox: &Sandbox, id: &str, key: &str) -> Vec<String> {
    let path = |item: &Value| {
        item.as_str().or(item["path"].as_str()).unwrap().replace(&format!("{}/", sandbox.root.display()), "")
    };
    undo_json(sandbox, &["--list", id])[key].as_array().unwrap().iter().map(path).collect()
}

/// The kind, the mode and the bytes of all below a folder, but for git's own files.
fn state(folder: &Path) -> BTreeMap<PathBuf, (u32, Vec<u8>)> {
    let mut state = BTreeMap::new();
    for path in fs::read_dir(folder).unwrap().map(|child| child.unwrap().path()).filter(|path| !path.ends_with(".git"))
    {
        let found = path.symlink_metadata().unwrap();
        if found.is_dir() {
            state.extend(self::state(&path));
        }
        let link = fs::read_link(&path).map(|to| to.into_os_string().into_vec());
        let content = if found.is_file() { fs::read(&path).unwrap() } else { link.unwrap_or_default() };
        state.insert(path, (found.mode(), content));
    }
    state
}

fn stored_bytes(sandbox: &Sandbox) -> usize {
    state(&sandbox.path(STORE)).values().map(|(_, content)| content.len()).sum()
}

/// Where the store keeps this content.
fn object(sandbox: &Sandbox, content: impl AsRef<[u8]>) -> PathBuf {
    sandbox.path(STORE).join("objects").join(hookrein::base::disk::sha256(content.as_ref()))
}
