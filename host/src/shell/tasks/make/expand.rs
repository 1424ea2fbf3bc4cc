//! make's variables and functions.

use super::{Make, Variable, syntax};
use crate::shell::state::glob;
use crate::shell::tasks::{DEPTH, Setting, quoted};
use crate::shell::value::{UNKNOWN, Value, base_name, folder_name, is_known, is_name, merge};

/// The part of `word` that the `%` of a pattern stands for, if the word fits.
pub fn stem<'w>(pattern: &str, word: &'w str) -> Option<&'w str> {
    match pattern.split_once('%') {
        Some((start, end)) => word.strip_prefix(start)?.strip_suffix(end),
        None => (pattern == word).then_some(""),
    }
}

/// The text up to the bracket that closes the one before it, and what follows that.
fn bracketed(text: &str, opener: char) -> (&str, &str) {
    let (closer, mut open) = (if opener == '(' { ')' } else { '}' }, 1);
    let closes = |c| {
        open += i32::from(c == opener) - i32::from(c == closer);
        open == 0
    };
    text.split_once(closes).unwrap_or((text, ""))
}

/// At most `count` arguments, split at the commas that no bracket holds.
fn arguments(text: &str, count: usize) -> Vec<&str> {
    let mut open = 0;
    let divides = |c| {
        open += i32::from(matches!(c, '(' | '{')) - i32::from(matches!(c, ')' | '}'));
        c == ',' && open == 0
    };
    text.splitn(count, divides).collect()
}

fn each_word(text: &str, change: impl FnMut(&str) -> Option<String>) -> String {
    text.split_whitespace().filter_map(change).collect::<Vec<_>>().join(" ")
}

fn substitute(pattern: &str, new: &str, text: &str) -> String {
    each_word(text, |word| Some(stem(pattern, word).map_or_else(|| word.to_owned(), |stem| new.replacen('%', stem, 1))))
}

/// A function of nothing but its arguments' text.
fn text_function(name: &str, arguments: &[&str]) -> Option<String> {
    let suffix = |word: &str| word.rfind('.').filter(|at| word.get(*at..).is_some_and(|end| !end.contains('/')));
    let is_counted =
        matches!(name, "findstring" | "filter" | "filter-out" | "words" | "word" | "wordlist" | "subst" | "patsubst");
    if is_counted && !arguments.iter().all(|argument| is_known(argument)) {
        return Some(UNKNOWN.into());
    }
    Some(match (name, arguments) {
        ("subst", [old, new, text]) => {
            if old.is_empty() {
                format!("{text}{new}")
            } else {
                text.replace(old, new)
            }
        }
        ("patsubst", [pattern, new, text]) => substitute(pattern.trim(), new.trim(), text),
        ("strip", [text]) => each_word(text, |word| Some(word.into())),
        ("findstring", [part, text]) => if text.contains(part) { part } else { "" }.to_owned(),
        ("filter" | "filter-out", [patterns, text]) => each_word(text, |word| {
            (patterns.split_whitespace().any(|pattern| stem(pattern, word).is_some()) == (name == "filter"))
                .then(|| word.into())
        }),
        ("sort", [text]) => {
            Vec::from_iter(text.split_whitespace().collect::<std::collections::BTreeSet<_>>()).join(" ")
        }
        ("word", [number, text]) => {
            text.split_whitespace().nth(number.trim().parse::<usize>().ok()?.checked_sub(1)?).unwrap_or_default().into()
        }
        ("wordlist", [first, last, text]) => {
            let words = text
                .split_whitespace()
                .take(last.trim().parse().ok()?)
                .skip(first.trim().parse::<usize>().ok()?.checked_sub(1)?);
            words.collect::<Vec<_>>().join(" ")
        }
        ("words", [text]) => text.split_whitespace().count().to_string(),
        ("firstword", [text]) => text.split_whitespace().next().unwrap_or_default().into(),
        ("lastword", [text]) => text.split_whitespace().next_back().unwrap_or_default().into(),
        ("dir", [text]) => {
            each_word(text, |word| Some(word.rsplit_once('/').map_or("./".into(), |(folder, _)| format!("{folder}/"))))
        }
        ("notdir", [text]) => each_word(text, |word| word.rsplit('/').next().map(Into::into)),
        ("suffix", [text]) => each_word(text, |word| Some(word.get(suffix(word)?..)?.into())),
        ("basename", [text]) => each_word(text, |word| Some(word.get(..suffix(word).unwrap_or(word.len()))?.into())),
        ("addprefix", [prefix, text]) => each_word(text, |word| Some(format!("{prefix}{word}"))),
        ("addsuffix", [end, text]) => each_word(text, |word| Some(format!("{word}{end}"))),
        ("info" | "warning", _) => String::new(),
        _ => return None,
    })
}

impl Make<'_, '_, '_> {
    pub(super) fn words(&mut self, text: &str) -> Vec<String> {
        self.expand(text).text.split_whitespace().map(str::to_owned).collect()
    }

    pub(super) fn expand(&mut self, text: &str) -> Value {
        let (mut expanded, mut rest) = (Value::default(), text);
        while let Some((before, after)) = rest.split_once('$') {
            expanded.text.push_str(before);
            let (first, after) = after.split_at(after.chars().next().map_or(0, char::len_utf8));
            let (reference, after) = match first {
                // The `$` of a hole.
                _ if before.ends_with('\0') => {
                    expanded.text.extend(["$", first]);
                    rest = after;
                    continue;
                }
                "(" => bracketed(after, '('),
                "{" => bracketed(after, '{'),
                _ => (first, after),
            };
            rest = after;
            if first == "$" {
                expanded.text.push('$');
            } else if self.depth < 2 * DEPTH && self.runner.has_room(reference.len()) {
                self.depth += 1;
                let value = self.reference(reference);
                self.depth -= 1;
                expanded.push(&if self.runner.has_room(value.size()) { value } else { Value::unknown(Vec::new()) });
            } else {
                self.runner.is_partial = true;
                expanded.text.push_str(UNKNOWN);
            }
        }
        expanded.text.push_str(rest);
        expanded
    }

    fn reference(&mut self, reference: &str) -> Value {
        let is_function =
            |name: &str| !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-');
        if let Some((name, rest)) = reference.split_once([' ', '\t']).filter(|(name, _)| is_function(name)) {
            return self.function(name, rest.trim_start());
        }
        let name = self.expand(reference).text;
        // `$(SOURCES:.c=.o)`
        let Some((name, (old, new))) =
            name.split_once(':').and_then(|(name, rest)| Some((name, rest.split_once('=')?)))
        else {
            return self.value(&name);
        };
        let (value, lead) = (self.value(name), if old.contains('%') { "" } else { "%" });
        let affordable = self.runner.has_room(value.text.len() * (1 + new.len() / 8));
        value.with(if affordable {
            substitute(&format!("{lead}{old}"), &format!("{lead}{new}"), &value.text)
        } else {
            UNKNOWN.into()
        })
    }

    fn value(&mut self, name: &str) -> Value {
        match self.variable(name) {
            // A variable that refers to itself is an error.
            Some(Variable { is_lazy: true, .. }) if self.expanding.iter().any(|outer| outer == name) => {
                Value::unknown(Vec::new())
            }
            Some(Variable { value, is_lazy: true }) => {
                self.expanding.push(name.into());
                let value = self.expand(&value.text);
                self.expanding.pop();
                value
            }
            variable => variable.map(|variable| variable.value).unwrap_or_default(),
        }
    }

    pub(super) fn variable(&mut self, name: &str) -> Option<Variable> {
        let local = |name: &str| self.locals.iter().rfind(|(local, _)| local == name).map(|(_, value)| value.clone());
        if let Some(own) =
            local(name).map(Variable::simple).or_else(|| self.overrides.get(name).or(self.variables.get(name)).cloned())
        {
            return Some(own);
        }
        let text = match name {
            _ if !is_known(name) => UNKNOWN.into(),
            // `$(@D)` and `$(<F)`
            _ if let Some(paths) = name.strip_suffix(['D', 'F']).filter(|rest| rest.len() == 1).and_then(local) => {
                each_word(&paths.text, |path| {
                    Some(if name.ends_with('D') { folder_name(path) } else { base_name(path) }.into())
                })
            }
            "MAKE" => {
                let passed = self
                    .overrides
                    .iter()
                    .map(|(name, variable)| variable.value.with(format!("{name}={}", variable.value.text)));
                format!("make {}", quoted(&passed.collect::<Vec<_>>()).text).trim_end().into()
            }
            "CURDIR" => self.runner.run.shell.scope.cwd().into(),
            "MAKECMDGOALS" => self.goals.join(" "),
            "MAKEFILE_LIST" => self.files.join(" "),
            "SHELL" => "/bin/sh".into(),
            _ if let Some(value) = self.runner.inherited(name) => return Some(Variable::simple(value)),
            "RM" => "rm -f".into(),
            "CC" => "cc".into(),
            "CXX" => "g++".into(),
            "AR" => "ar".into(),
            _ if self.has_unread_file && is_name(name) => {
                return Some(Variable::simple(self.runner.run.shell.variable(name)));
            }
            _ => return None,
        };
        Some(Variable::simple(Value::new(text)))
    }

    pub(super) fn shell_output(&mut self, script: &Value) -> Value {
        let output = self.runner.capture(&Setting { folder: ".".into(), ..Setting::default() }, script);
        output.with(output.text.replace('\n', " "))
    }

    /// The paths that a word stands for. One without wildcards stands for itself.
    pub(super) fn wildcard(&mut self, pattern: &str) -> Vec<String> {
        let shell = &mut *self.runner.run.shell;
        let pattern = shell.with_home(pattern);
        if !glob::is_pattern(&pattern) {
            return vec![pattern];
        }
        let mut paths = shell.glob(Value::new(&pattern), &pattern);
        paths.retain(|path| path.text != pattern);
        paths.into_iter().map(|path| path.text).collect()
    }

    fn with_locals(&mut self, locals: impl IntoIterator<Item = (String, Value)>, text: &str) -> Value {
        let outer = self.locals.len();
        self.locals.extend(locals);
        let value = self.expand(text);
        self.locals.truncate(outer);
        value
    }

    /// The functions that do not expand all their arguments first.
    fn function(&mut self, name: &str, text: &str) -> Value {
        match (name, arguments(text, 3).as_slice()) {
            ("if", [condition, then, otherwise @ ..]) => {
                let (condition, otherwise) = (self.expand(condition), otherwise.first().copied().unwrap_or_default());
                // What is unknown is taken for not empty.
                self.expand(if condition.text.trim().is_empty() { otherwise } else { then })
            }
            ("or" | "and", _) => {
                let mut last = Value::default();
                for argument in arguments(text, usize::MAX) {
                    last = self.expand(argument.trim());
                    if last.text.is_empty() == (name == "and") {
                        break;
                    }
                }
                last
            }
            ("foreach", [variable, list, body]) => {
                let (variable, list) = (self.expand(variable).text, self.expand(list));
                let words = list.text.split_whitespace();
                let turns: Vec<_> = words
                    .map(|word| match self.runner.has_room(body.len()) {
                        true => self.with_locals([(variable.trim().to_owned(), list.with(word))], body),
                        false => Value::default(),
                    })
                    .collect();
                Value::join(&turns, " ")
            }
            ("call", _) => {
                let given: Vec<_> =
                    arguments(text, usize::MAX).into_iter().map(|argument| self.expand(argument)).collect();
                let body =
                    given.first().and_then(|name| self.variable(name.text.trim())).map(|variable| variable.value.text);
                // An argument that is left out is empty, and not that of an outer call.
                let given = given.into_iter().chain(std::iter::repeat_n(Value::default(), 9));
                self.with_locals(
                    (0..).map(|position: usize| position.to_string()).zip(given),
                    &body.unwrap_or_default(),
                )
            }
            _ => self.eager_function(name, text),
        }
    }

    fn eager_function(&mut self, name: &str, text: &str) -> Value {
        let count = match name {
            "subst" | "patsubst" | "wordlist" => 3,
            "findstring" | "filter" | "filter-out" | "word" | "addprefix" | "addsuffix" => 2,
            _ => 1,
        };
        let given: Vec<_> = arguments(text, count).into_iter().map(|argument| self.expand(argument)).collect();
        let (first, mut flow) = (given.first().cloned().unwrap_or_default(), Vec::new());
        given.iter().for_each(|argument| merge(&mut flow, &argument.flow));
        let texts: Vec<_> = given.iter().map(|argument| argument.text.as_str()).collect();
        let cost = texts
            .split_last()
            .map_or(0, |(last, others)| last.len() * (1 + others.iter().map(|text| text.len()).sum::<usize>() / 8));
        let text = match name {
            _ if !self.runner.has_room(cost) => None,
            "shell" => return self.shell_output(&first),
            "wildcard" => {
                let mut paths: Vec<_> =
                    first.text.split_whitespace().flat_map(|pattern| self.wildcard(pattern)).collect();
                paths.retain(|path| !is_known(path) || self.exists(path));
                Some(paths.join(" "))
            }
            "abspath" | "realpath" => Some(each_word(&first.text, |path| Some(self.runner.run.shell.logical(path)))),
            "value" => Some(self.variable(&first.text).map(|variable| variable.value.text).unwrap_or_default()),
            "origin" if self.overrides.contains_key(&first.text) => Some("command line".into()),
            "origin" if self.variables.contains_key(&first.text) => Some("file".into()),
            "origin" => Some(if self.variable(&first.text).is_some() { "environment" } else { "undefined" }.into()),
            "eval" if self.runner.has_room(first.text.len() * 16) => {
                self.read(&syntax::parse(&format!("{}\n", first.text)), true);
                Some(String::new())
            }
            // make stops here, but only if the conditions on the way were read rightly.
            "error" => Some(UNKNOWN.into()),
            _ => text_function(name, &texts),
        };
        self.runner.is_partial |= text.is_none();
        Value { text: text.unwrap_or_else(|| UNKNOWN.into()), flow }
    }
}
