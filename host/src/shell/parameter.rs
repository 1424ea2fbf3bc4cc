//! Gives variables their values, and applies the operators of `${…}`.

use super::scope::{ARGUMENTS, Machine};
use super::syntax::{Parameter, is_name};
use super::value::{NUMBER, UNKNOWN, Value, among, base_name, hole, is_known};
use super::walk::Status;
use super::{Shell, glob};
use crate::call::{Action, TargetKind};

/// Patterns are tried at each position of a value, so a longer one is left unknown.
const TRIMMED_BYTES: usize = 512;

impl Shell<'_> {
    pub fn variable(&mut self, name: &str) -> Value {
        self.items(name).into_iter().next().unwrap_or_default()
    }

    /// The items of a variable. One that the line has not set is read from the environment.
    fn items(&mut self, name: &str) -> Vec<Value> {
        if let Some(items) = self.scope.items(if name == "*" { ARGUMENTS } else { name }) {
            return if self.record.spend(items.iter().map(Value::size).sum()) { items.to_vec() } else { Vec::new() };
        }
        if let Some(position) = name.parse::<usize>().ok().and_then(|position| position.checked_sub(1))
            && let Some(arguments) = self.scope.items(ARGUMENTS)
        {
            // One unknown argument may stand for any number.
            let last_unknown = arguments.last().filter(|last| last.text == UNKNOWN);
            return vec![arguments.get(position).or(last_unknown).cloned().unwrap_or_default()];
        }
        if name == "?" && self.record.spend(size_of_val(self.control.previous.0.as_slice())) {
            self.control.statuses.push(self.control.previous.clone());
            return vec![Value::new(hole(&format!("#status{}", self.control.statuses.len() - 1)))];
        }
        if let Some(text) = self.usual_value(name) {
            return vec![Value::new(text)];
        }
        let read = is_name(name).then(|| self.record.named(Action::ReadEnv, TargetKind::Variable, name, &[]));
        vec![Value { text: if is_name(name) { hole(name) } else { UNKNOWN.into() }, flow: read.unwrap_or_default() }]
    }

    /// The status that a word holds, if it came from `$?`.
    pub fn status_in(&self, word: &str) -> Option<Status> {
        self.control.statuses.get(word.strip_prefix("\0${#status")?.strip_suffix('}')?.parse::<usize>().ok()?).cloned()
    }

    /// The value of a variable that says where things are, and is no secret.
    fn usual_value(&self, name: &str) -> Option<String> {
        let local = *self.scope.machine == Machine::Local;
        let home = if local { self.site.home.as_str() } else { "~" };
        // The client's shell and its hooks start from the same environment.
        let names_folder = name == "TMPDIR" || ["_DIR", "_HOME", "_ROOT"].iter().any(|end| name.ends_with(end));
        if names_folder
            && self.sees_disk()
            && let Some(folder) = std::env::var(name).ok().filter(|folder| folder.starts_with('/'))
        {
            return Some(folder);
        }
        let below_home = |rest: &str| (!home.is_empty()).then(|| format!("{home}{rest}"));
        match name {
            "PWD" => Some(self.scope.cwd().to_owned()),
            "HOME" | "USERPROFILE" => below_home(""),
            "USER" | "LOGNAME" if local && !home.is_empty() => Some(base_name(home).to_owned()),
            "TMPDIR" | "TMP" | "TEMP" => Some("/tmp".into()),
            "XDG_CONFIG_HOME" => below_home("/.config"),
            "XDG_CACHE_HOME" => below_home("/.cache"),
            "XDG_DATA_HOME" => below_home("/.local/share"),
            "XDG_STATE_HOME" => below_home("/.local/state"),
            "IFS" => Some(" \t\n".into()),
            "SHELL" | "BASH" | "0" => Some("/bin/bash".into()),
            _ => among(name, "$ ! # RANDOM SECONDS LINENO UID EUID PPID BASHPID PIPESTATUS").then(|| NUMBER.into()),
        }
    }

    pub fn parameter(&mut self, parameter: &Parameter) -> Vec<Value> {
        let mut items = self.items(&parameter.name);
        let index = parameter.index.as_ref().map(|index| self.text(index).text);
        let all = match index.as_deref().unwrap_or(&parameter.name) {
            "@" => true,
            "*" if parameter.quoted => {
                items = vec![Value::join(&items, " ")];
                false
            }
            "*" => true,
            _ => false,
        };
        if !all {
            let position = index.filter(|index| index != "*").map_or(Some(0), |index| index.parse().ok());
            let item = position.and_then(|position: usize| items.get(position).cloned());
            items =
                vec![item.unwrap_or_else(|| Value::join(&items, "").with(if items.is_empty() { "" } else { UNKNOWN }))];
        }
        match (parameter.prefix, items.as_slice()) {
            (Some('#'), _) => return vec![Value::new(NUMBER)],
            (Some(_), [name]) if is_name(&name.text) && !all => items = self.items(&name.text.clone()),
            (Some(_), _) => items = vec![Value::join(&items, "").with(UNKNOWN)],
            (None, _) => {}
        }
        self.operate(parameter, items)
    }

    fn operate(&mut self, parameter: &Parameter, items: Vec<Value>) -> Vec<Value> {
        let empty = items.iter().all(|item| item.text.is_empty());
        match parameter.operator {
            "" if parameter.argument.is_empty() => items,
            ":?" | "?" => {
                self.text(&parameter.argument);
                items
            }
            ":-" | "-" | ":=" | "=" => {
                let mut default = self.text(&parameter.argument);
                // A variable that is given a default is mostly unset.
                let inherited = matches!(items.as_slice(), [item] if item.text == hole(&parameter.name));
                if !(empty || (inherited && !default.text.is_empty())) {
                    return items;
                }
                default.push(&Value::join(&items, "").with(""));
                if parameter.operator.ends_with('=') {
                    self.scope.set(&parameter.name, default.clone());
                }
                vec![default]
            }
            ":+" | "+" => vec![Some(self.text(&parameter.argument)).filter(|_| !empty).unwrap_or_default()],
            ":" if among(&parameter.name, "@ *") => {
                let first = self.text(&parameter.argument).text.trim().parse::<usize>().ok();
                match first {
                    Some(first) => items.into_iter().skip(first.saturating_sub(1)).collect(),
                    None => vec![Value::join(&items, "").with(UNKNOWN)],
                }
            }
            operator => {
                let argument = self.pattern(&parameter.argument);
                let edit = |item: &Value| {
                    let cost = item.text.len().min(TRIMMED_BYTES).pow(2) * (1 + argument.len() / 8);
                    let edited = self.record.spend(cost).then(|| edit(&item.text, operator, &argument)).flatten();
                    item.with(edited.unwrap_or_else(|| UNKNOWN.into()))
                };
                items.iter().map(edit).collect()
            }
        }
    }
}

/// `${text<operator>argument}`, if that can be told.
fn edit(text: &str, operator: &str, argument: &str) -> Option<String> {
    if text.len() > TRIMMED_BYTES || !is_known(argument) {
        return None;
    }
    if !is_known(text) {
        // Dropping an ending leaves the folder as it was.
        let (folder, _) = text.split_once(super::value::HOLE)?;
        return (operator == "%" && !argument.contains('/')).then(|| format!("{folder}{UNKNOWN}"));
    }
    let cuts = || text.char_indices().map(|(at, _)| at).chain([text.len()]).map(|at| text.split_at(at));
    let starts = |(start, _): &(&str, &str)| glob::matches(argument, start);
    let ends = |(_, end): &(&str, &str)| glob::matches(argument, end);
    Some(match operator {
        "#" => cuts().find(starts).map_or(text, |(_, rest)| rest).to_owned(),
        "##" => cuts().rfind(starts).map_or(text, |(_, rest)| rest).to_owned(),
        "%" => cuts().rfind(ends).map_or(text, |(rest, _)| rest).to_owned(),
        "%%" => cuts().find(ends).map_or(text, |(rest, _)| rest).to_owned(),
        "^^" => text.to_uppercase(),
        ",," => text.to_lowercase(),
        "/" | "//" => {
            let (old, new) = argument.split_once('/').unwrap_or((argument, ""));
            if old.is_empty() || old.contains(['*', '?', '[', '\\']) || old.starts_with(['#', '%']) {
                return None;
            }
            text.replacen(old, &new.replace('\\', ""), if operator == "/" { 1 } else { usize::MAX })
        }
        ":" => {
            let (start, length) =
                argument.split_once(':').map_or((argument, None), |(start, rest)| (start, Some(rest)));
            let length = length.map_or(Ok(usize::MAX), str::parse).ok()?;
            text.chars().skip(start.parse().ok()?).take(length).collect()
        }
        _ => return None,
    })
}
