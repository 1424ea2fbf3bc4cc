//! Where and how a client is told to run the hook. Every client lists hooks as `hooks.EVENT[].hooks[]`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Value, json};

use crate::vocabulary;

vocabulary! {
    pub enum Scope {
        User = "user",
        Project = "project",
        Managed = "managed",
    }
}

/// What `install` and `doctor` need to know of a client.
pub struct Setup {
    /// Its name in a sentence.
    pub title: &'static str,
    /// Its command.
    pub program: &'static str,
    /// The events that the hook is registered for, the one before a call first.
    pub events: &'static [&'static str],
    pub timeout_unit: Duration,
    /// It honours `"onFailure": "block"`.
    pub can_block_on_failure: bool,
    /// It reads a JSON file that has comments.
    pub reads_comments: bool,
    /// Its tool for shell lines, which takes a `command`.
    pub shell_tool: &'static str,
    /// A variable that it sets for the commands which that tool runs.
    pub shell_variable: &'static str,
    /// The variable in which it gives hooks the project's folder.
    pub project_variable: Option<&'static str>,
    /// What the person must still do after registering the hook, unless it is managed.
    pub next_step: &'static str,
    /// The files that can register hooks, given the home and the project. `install` writes the first of each scope.
    pub files: fn(&Path, &Path) -> Vec<(Scope, PathBuf)>,
    /// The hooks of hookrein's plugin, where it is switched on, given the home and the files that exist.
    pub plugins: fn(&Path, &[Settings]) -> Vec<Settings>,
    /// Why the client would not run this entry, given the project and the files that exist.
    pub obstacles: fn(&Registered, &Path, &[Settings]) -> Vec<Obstacle>,
}

/// One of a client's files, as read.
pub struct Settings {
    pub scope: Scope,
    pub path: PathBuf,
    pub value: Value,
}

/// One hook in a settings file.
#[derive(Clone, Copy)]
pub struct Registered<'a> {
    pub file: &'a Settings,
    pub event: &'a str,
    /// Its group's place in the event's list, and its own place in the group.
    pub place: (usize, usize),
    pub matcher: Option<&'a str>,
    pub entry: &'a Value,
}

#[derive(PartialEq)]
pub struct Obstacle {
    pub problem: String,
    pub fix: String,
}

impl Setup {
    pub fn file(&self, scope: Scope, home: &Path, root: &Path) -> Option<PathBuf> {
        (self.files)(home, root).into_iter().find(|(its, _)| *its == scope).map(|(_, path)| path)
    }

    /// The fields of the entry that runs `command` on `event`. A managed hook that fails stops the call.
    pub fn entry(&self, event: &str, command: &str, timeout: Duration, scope: Scope) -> Vec<(&'static str, Value)> {
        let timeout = timeout.div_duration_f64(self.timeout_unit).ceil() as u64;
        let mut fields = vec![("type", json!("command")), ("command", json!(command)), ("timeout", json!(timeout))];
        if scope == Scope::Managed && self.can_block_on_failure && self.events.first() == Some(&event) {
            fields.push(("onFailure", json!("block")));
        }
        fields
    }

    /// What the client would send before running a shell line.
    pub fn shell_payload(&self, session: &str, cwd: &Path, line: &str) -> Value {
        json!({
            "session_id": session, "cwd": cwd.to_string_lossy(), "hook_event_name": self.events.first(),
            "tool_name": self.shell_tool, "tool_input": { "command": line },
        })
    }
}

/// Whether a hook's output stops the call, in any client's words.
pub fn stops(answer: &Value) -> bool {
    let mut decisions = ["/decision", "/hookSpecificOutput/permissionDecision"].into_iter();
    decisions.any(|key| matches!(answer.pointer(key).and_then(Value::as_str), Some("ask" | "deny")))
}

impl Settings {
    pub fn hooks(&self) -> impl Iterator<Item = Registered<'_>> {
        fn items(list: Option<&Value>) -> impl Iterator<Item = (usize, &Value)> {
            list.and_then(Value::as_array).into_iter().flatten().enumerate()
        }
        self.value.get("hooks").and_then(Value::as_object).into_iter().flatten().flat_map(move |(event, groups)| {
            items(Some(groups)).flat_map(move |(outer, group)| {
                let matcher = group.get("matcher").and_then(Value::as_str);
                let hook =
                    move |(inner, entry)| Registered { file: self, event, place: (outer, inner), matcher, entry };
                items(group.get("hooks")).map(hook)
            })
        })
    }
}

/// The file that decides a setting, named by a JSON pointer, and its value there. Later files override earlier ones.
pub(super) fn deciding<'a>(files: &'a [Settings], pointer: &str) -> Option<(&'a Settings, &'a Value)> {
    files.iter().filter_map(|file| Some((file, file.value.pointer(pointer)?))).max_by_key(|(file, _)| file.scope)
}

impl Obstacle {
    pub(super) fn switched_off(key: &str, file: &Settings) -> Self {
        let problem = format!("`{key}` in {} switches the hook off", file.path.display());
        Self { problem, fix: "remove that setting".into() }
    }
}

impl Registered<'_> {
    /// The shell line that it runs.
    pub fn command(&self) -> String {
        let command = self.entry.get("command").and_then(Value::as_str).unwrap_or_default();
        let Some(args) = self.entry.get("args").and_then(Value::as_array) else { return command.into() };
        shlex::try_join(std::iter::once(command).chain(args.iter().filter_map(Value::as_str))).unwrap_or_default()
    }

    /// Whether every tool waits for it.
    pub fn covers_every_call(&self) -> bool {
        matches!(self.matcher, None | Some("" | "*" | ".*")) && self.entry.get("async") != Some(&Value::Bool(true))
    }
}
