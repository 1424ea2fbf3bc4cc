//! A throwaway home and project in which a test runs the real binary.

#![allow(dead_code, reason = "each test target uses its own part")]

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Once;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use assert_cmd::Command;
use serde_json::{Value, json};

pub const BINARY: &str = env!("CARGO_BIN_EXE_hookrein");
pub const SESSION: &str = "session-1";

/// A path in the checkout.
pub fn checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().join(path)
}

/// Not the system's temp folder, where deleting things is rightly let through.
fn scratch_folder() -> PathBuf {
    resolved(Path::new(env!("CARGO_TARGET_TMPDIR")))
}

/// As a client spells it, on Windows too.
fn resolved(folder: &Path) -> PathBuf {
    folder.canonicalize().unwrap().to_str().unwrap().trim_start_matches(r"\\?\").into()
}

#[cfg(unix)]
#[allow(unsafe_code)]
pub fn with_terminal(mut command: std::process::Command, typed: &str) -> std::process::Output {
    use std::os::fd::FromRawFd;
    use std::ptr::null_mut;

    let (mut keyboard, mut terminal) = (0, 0);
    // SAFETY: `openpty` writes only to the two numbers, and on success they are open descriptors that nothing else owns.
    let (mut keyboard, terminal) = unsafe {
        assert_eq!(libc::openpty(&mut keyboard, &mut terminal, null_mut(), null_mut(), null_mut()), 0);
        (fs::File::from_raw_fd(keyboard), fs::File::from_raw_fd(terminal))
    };
    keyboard.write_all(typed.as_bytes()).unwrap();
    command.stdin(terminal).output().unwrap()
}

pub struct Sandbox {
    pub home: PathBuf,
    /// The project, `~/project`.
    pub root: PathBuf,
    /// `XDG_CACHE_HOME`.
    pub cache: PathBuf,
    calls: AtomicUsize,
    /// The test has made files since the last call.
    has_new_files: AtomicBool,
    _folder: tempfile::TempDir,
}

impl Sandbox {
    /// Shares one cache with the other tests, so that each component is compiled once.
    pub fn new() -> Self {
        static COMPILED: Once = Once::new();
        let sharing = || Self { cache: scratch_folder().join("cache"), ..Self::with_own_cache() };
        // Otherwise the first hooks would leave that to processes that outlive their tests.
        COMPILED.call_once(|| {
            let sandbox = sharing();
            sandbox.configure("[[rule]]\nid = 'any'\ncommand = 'any'\nmessage = 'Any.'");
            sandbox.ok(&["check"]);
        });
        sharing()
    }

    /// For a test that the names of the folders above the checkout would sway.
    pub fn outside_the_checkout() -> Self {
        Self { cache: Self::new().cache, ..Self::within(&resolved(&std::env::temp_dir())) }
    }

    pub fn with_own_cache() -> Self {
        Self::within(&scratch_folder())
    }

    fn within(parent: &Path) -> Self {
        let folder = tempfile::tempdir_in(parent).unwrap();
        let home = folder.path().to_owned();
        let root = home.join("project");
        fs::create_dir(&root).unwrap();
        Self {
            cache: home.join(".cache"),
            home,
            root,
            calls: AtomicUsize::new(0),
            has_new_files: false.into(),
            _folder: folder,
        }
    }

    /// A path in the project, or in the home if it starts with `~/`.
    pub fn path(&self, path: &str) -> PathBuf {
        path.strip_prefix("~/").map_or_else(|| self.root.join(path), |rest| self.home.join(rest))
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        self.has_new_files.store(true, Ordering::Relaxed);
        path
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    /// Writes the user's config file.
    pub fn configure(&self, toml: &str) {
        self.write("~/.config/hookrein/config.toml", toml);
    }

    /// Any program, in the project, with a clean environment.
    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> std::process::Command {
        self.has_new_files.fetch_or(program.as_ref() != BINARY, Ordering::Relaxed);
        let mut command = std::process::Command::new(program);
        command.current_dir(&self.root).env_clear().env("HOME", &self.home).env("XDG_CACHE_HOME", &self.cache);
        command.env("PATH", std::env::var_os("PATH").unwrap()).env("CLAUDE_PROJECT_DIR", &self.root);
        if cfg!(windows) {
            command.env("USERPROFILE", &self.home).env("XDG_CONFIG_HOME", self.home.join(".config"));
            command.env("XDG_STATE_HOME", self.home.join(".local/state"));
            command.envs(
                std::env::vars_os().filter(|(name, _)| {
                    ["SystemRoot", "TEMP", "TMP"].iter().any(|kept| name.eq_ignore_ascii_case(kept))
                }),
            );
        }
        // A debug build on a busy machine must not run into the watchdog.
        command.env("HOOKREIN_DEADLINE_MS", "300000");
        command
    }

    pub fn hookrein(&self, args: &[&str]) -> Command {
        let mut command = Command::from_std(self.program(BINARY));
        command.args(args);
        command
    }

    /// The standard output of a hookrein command that must succeed.
    pub fn ok(&self, args: &[&str]) -> String {
        String::from_utf8(self.hookrein(args).assert().success().get_output().stdout.clone()).unwrap()
    }

    /// A hookrein command whose standard input is a terminal, at which the person types this.
    #[cfg(unix)]
    pub fn at_terminal(&self, args: &[&str], typed: &str) -> std::process::Output {
        let mut command = self.program(BINARY);
        command.args(args);
        with_terminal(command, typed)
    }

    /// The decision log, oldest first.
    pub fn log(&self) -> Vec<Value> {
        self.ok(&["log", "--json"]).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub fn git(&self, args: &[&str]) -> String {
        let mut git = Command::from_std(self.program("git"));
        git.args(["-c", "user.name=dev", "-c", "user.email=dev@example.com"]).args(args);
        String::from_utf8(git.assert().success().get_output().stdout.clone()).unwrap()
    }

    /// Makes the project a repository if it is none, and commits everything in it.
    pub fn commit(&self) {
        self.git(&["init", "-q", "-b", "main"]);
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", "Save"]);
    }

    pub fn transcript(&self) -> PathBuf {
        self.home.join(format!(".claude/projects/project/{SESSION}.jsonl"))
    }

    /// A Claude Code pre-tool payload with a new call id.
    pub fn payload(&self, tool: &str, input: Value) -> Value {
        // A file that is within a clock tick of a command could be taken for that command's output.
        if self.has_new_files.swap(false, Ordering::Relaxed) {
            std::thread::sleep(Duration::from_millis(15));
        }
        json!({
            "session_id": SESSION, "transcript_path": self.transcript(), "cwd": self.root,
            "permission_mode": "default", "hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input,
            "tool_use_id": format!("toolu_{}", self.calls.fetch_add(1, Ordering::Relaxed)),
        })
    }

    pub fn send(&self, payload: &Value) -> Reply {
        Reply::from(self.hookrein(&["hook"]).write_stdin(payload.to_string()).output().unwrap())
    }

    pub fn call(&self, tool: &str, input: Value) -> Reply {
        self.send(&self.payload(tool, input))
    }

    pub fn bash(&self, command: &str) -> Reply {
        self.call("Bash", json!({ "command": command }))
    }

    /// Sends the event after a call that was proposed with this payload.
    pub fn finish(&self, payload: &Value, output: &str) -> Reply {
        let mut payload = payload.clone();
        payload["hook_event_name"] = "PostToolUse".into();
        payload["tool_response"] = json!({"stdout": output, "stderr": "", "interrupted": false});
        self.send(&payload)
    }

    /// Ends the turn. The reply's decision is `deny` if the agent is sent back.
    pub fn end_turn(&self, is_continued: bool) -> Reply {
        self.send(&json!({
            "session_id": SESSION, "transcript_path": self.transcript(), "cwd": self.root, "hook_event_name": "Stop",
            "stop_hook_active": is_continued, "last_assistant_message": "Done.",
        }))
    }

    /// Appends a row to the transcript, with the fields that every row has.
    pub fn append_row(&self, mut row: Value) {
        row["sessionId"] = SESSION.into();
        row["cwd"] = json!(self.root);
        row["uuid"] = format!("row-{}", self.calls.fetch_add(1, Ordering::Relaxed)).into();
        row["timestamp"] = hookrein::base::clock::format(hookrein::base::clock::now()).into();
        fs::create_dir_all(self.transcript().parent().unwrap()).unwrap();
        let mut file = fs::OpenOptions::new().create(true).append(true).open(self.transcript()).unwrap();
        file.write_all(format!("{row}\n").as_bytes()).unwrap();
    }

    /// A person types a prompt.
    pub fn prompt(&self, text: &str) {
        self.append_row(
            json!({"type": "user", "origin": {"kind": "human"}, "message": {"role": "user", "content": text}}),
        );
    }

    /// Proposes a call, then writes it and its result (`Err` if it failed) to the transcript.
    pub fn ran(&self, tool: &str, input: Value, result: Result<&str, &str>) -> Reply {
        let payload = self.payload(tool, input.clone());
        let reply = self.send(&payload);
        let id = &payload["tool_use_id"];
        let call = json!({"type": "tool_use", "id": id, "name": tool, "input": input});
        let (Ok(text) | Err(text)) = result;
        let outcome = json!({"type": "tool_result", "tool_use_id": id, "content": text, "is_error": result.is_err()});
        self.append_row(json!({"type": "assistant", "message": {"role": "assistant", "content": [call]}}));
        self.append_row(json!({"type": "user", "message": {"role": "user", "content": [outcome]}}));
        reply
    }
}

/// What the hook told Claude Code.
#[derive(Debug, Default, PartialEq)]
pub struct Reply {
    /// `none`, `context`, `ask` or `deny`.
    pub decision: String,
    pub reason: String,
    pub context: String,
    /// The `systemMessage`.
    pub notice: String,
}

impl From<std::process::Output> for Reply {
    fn from(output: std::process::Output) -> Self {
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
        let body = if output.stdout.is_empty() { Value::Null } else { serde_json::from_slice(&output.stdout).unwrap() };
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let specific = &body["hookSpecificOutput"];
        let context = text(&specific["additionalContext"]);
        let unstopped = if context.is_empty() { "none" } else { "context" };
        if body["decision"] == "block" {
            return Self {
                decision: "deny".into(),
                reason: text(&body["reason"]),
                context,
                notice: text(&body["systemMessage"]),
            };
        }
        Self {
            decision: specific["permissionDecision"].as_str().unwrap_or(unstopped).to_owned(),
            reason: text(&specific["permissionDecisionReason"]),
            context,
            notice: text(&body["systemMessage"]),
        }
    }
}

impl Reply {
    /// Asserts the decision, and that the reason or the context holds `words`.
    #[track_caller]
    pub fn is(&self, decision: &str, words: &str) -> &Self {
        assert!(self.decision == decision, "expected {decision}: {self:#?}");
        assert!(self.reason.contains(words) || self.context.contains(words), "expected {words:?}: {self:#?}");
        self
    }

    /// Asserts that nothing at all was said, not even of a fault.
    #[track_caller]
    pub fn is_silent(&self) {
        assert_eq!(*self, Self { decision: "none".into(), ..Self::default() });
    }
}
