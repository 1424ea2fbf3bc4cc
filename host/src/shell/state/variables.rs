//! The values of variables: those that the line sets, and those that it inherits.

use super::scope::{ARGUMENTS, Machine};
use super::{ExitStatus, Shell};
use crate::base::paths;
use crate::model::{Action, TargetKind};
use crate::shell::limits;
use crate::shell::value::{NUMBER, UNKNOWN, Value, among, base_name, fill_holes, hole, is_name};

/// Variables that clients give to their hooks, and that the agent's shell mostly lacks.
const HOOK_VARIABLES: &str = "CLAUDE_PROJECT_DIR CLAUDE_PLUGIN_ROOT GEMINI_PROJECT_DIR QWEN_PROJECT_DIR COPILOT_PROJECT_DIR FACTORY_PROJECT_DIR CURSOR_PROJECT_DIR";

/// Whether a variable is one that people take for granted, although many systems leave it unset.
fn is_optional_folder(name: &str) -> bool {
    among(name, "TMPDIR TMP TEMP") || (name.starts_with("XDG_") && (name.ends_with("_HOME") || name.ends_with("_DIR")))
}

impl Shell<'_> {
    pub fn variable(&mut self, name: &str) -> Value {
        self.items(name).into_iter().next().unwrap_or_default()
    }

    /// The items of a variable. One that the line has not set is read from the environment.
    pub fn items(&mut self, name: &str) -> Vec<Value> {
        if name == "_" {
            return vec![self.last_argument.clone()];
        }
        let is_arguments = name == "*" || (name == "argv" && self.scope.options.zsh);
        let name = &*if is_arguments { ARGUMENTS } else { self.scope.referent(name) }.to_owned();
        if let Some(items) = self.scope.items(name) {
            return if self.recorder.spend(items.iter().map(Value::size).sum()) { items.to_vec() } else { Vec::new() };
        }
        if let Some(position) = name.parse::<usize>().ok().and_then(|position| position.checked_sub(1))
            && let Some(arguments) = self.scope.items(ARGUMENTS)
        {
            // One unknown argument may stand for any number.
            let last_unknown = arguments.last().filter(|last| last.text == UNKNOWN);
            return vec![arguments.get(position).or(last_unknown).cloned().unwrap_or_default()];
        }
        if name == "?" && self.recorder.spend(size_of_val(self.control.previous.succeeded.as_slice())) {
            self.control.statuses.push(self.control.previous.clone());
            return vec![Value::new(hole(&format!("#status{}", self.control.statuses.len() - 1)))];
        }
        if let Some(text) = self.usual_value(name) {
            return vec![Value::new(text)];
        }
        let read = is_name(name).then(|| self.recorder.named(Action::ReadEnv, TargetKind::Variable, name, &[]));
        vec![Value { text: if is_name(name) { hole(name) } else { UNKNOWN.into() }, flow: read.unwrap_or_default() }]
    }

    /// Where programs make their temporary files.
    pub fn temporary_folder(&mut self) -> Value {
        let named = self.scope.value("TMPDIR").or_else(|| self.usual_value("TMPDIR").map(Value::new));
        named.filter(|folder| !folder.text.is_empty()).unwrap_or_else(|| Value::new("/tmp"))
    }

    /// Where a program lies. The hook has the same `PATH` as the client's shell.
    pub fn program_path(&mut self, name: &str) -> String {
        let affordable = self.sees_disk() && self.recorder.spend(limits::READ_COST);
        affordable.then(|| self.disk.find_program(name)).flatten().unwrap_or_else(|| format!("/usr/bin/{name}"))
    }

    /// Whether there is reason to think that a variable which names a folder is unset in the agent's shell.
    pub fn may_be_unset(&self, name: &str) -> bool {
        let is_missing = || self.disk.variable(name).is_none_or(|value| value.is_empty());
        let is_doubted = among(name, HOOK_VARIABLES) || (is_optional_folder(name) && is_missing());
        is_doubted && self.sees_disk() && self.scope.variable(name).is_none()
    }

    /// Arithmetic is not worked out, so the variables of a sum that assigns to any become unknown numbers.
    pub fn calculate(&mut self, sum: &str) {
        let sum =
            ["==", "!=", "<=", ">="].iter().fold(fill_holes(sum, |_| " ".into()), |sum, test| sum.replace(test, " "));
        if sum.contains('=') || sum.contains("++") || sum.contains("--") {
            for name in sum.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|name| is_name(name)) {
                if !self.scope.is_array(name) && self.recorder.spend(self.scope.size()) {
                    self.scope.set(name, Value::new(NUMBER));
                }
            }
        }
    }

    /// The status that a word holds, if it came from `$?`.
    pub fn status_in(&self, word: &str) -> Option<ExitStatus> {
        self.control.statuses.get(word.strip_prefix("\0${#status")?.strip_suffix('}')?.parse::<usize>().ok()?).cloned()
    }

    /// The value of a variable that says where things are, and is no secret.
    pub(super) fn usual_value(&self, name: &str) -> Option<String> {
        let local = *self.scope.machine == Machine::Local;
        let home = if local { self.environment.home.as_str() } else { "~" };
        // The client's shell and its hooks start from the same environment.
        let names_folder = is_optional_folder(name) || ["_DIR", "_HOME", "_ROOT"].iter().any(|end| name.ends_with(end));
        if names_folder
            && self.sees_disk()
            && let Some(folder) = self.disk.variable(name).filter(|folder| paths::is_absolute(folder))
        {
            return Some(if paths::has_drive(&folder) { paths::from_windows(&folder) } else { folder });
        }
        match name {
            "PWD" => Some(self.scope.cwd().to_owned()),
            "HOME" | "USERPROFILE" if !home.is_empty() => Some(home.to_owned()),
            "USER" | "LOGNAME" if local && !home.is_empty() => Some(base_name(home).to_owned()),
            "IFS" => Some(" \t\n".into()),
            "SHELL" | "0" if self.scope.options.zsh => Some("/bin/zsh".into()),
            "SHELL" | "BASH" | "0" => Some("/bin/bash".into()),
            _ => among(name, "$ ! # RANDOM SECONDS LINENO UID EUID PPID BASHPID PIPESTATUS").then(|| NUMBER.into()),
        }
    }

    /// The characters of `IFS`. Each character of a text is compared with each, so they must be few.
    pub fn separators(&mut self) -> String {
        let set = self.scope.value("IFS").filter(|set| set.known().is_some());
        if set.as_ref().is_some_and(|set| set.text.len() > limits::SEPARATORS) {
            self.recorder.exceed("its `IFS` is too long");
        }
        set.filter(|set| set.text.len() <= limits::SEPARATORS).map_or_else(|| " \t\n".into(), |set| set.text)
    }
}
