//! The expressions of a justfile. They are evaluated as they are read, since most are used once.

use super::Just;
use crate::shell::tasks::{DEPTH, OS, quoted};
use crate::shell::value::{UNKNOWN, Value, base_name, folder_name, unescape};

pub type Bindings = [(String, Value)];

/// A place in the text of a justfile.
#[derive(Clone, Copy)]
pub struct Cursor<'s>(pub &'s str);

impl<'s> Cursor<'s> {
    pub fn skip_blanks(&mut self) {
        while let Some(rest) = self.0.trim_start_matches([' ', '\t']).strip_prefix("\\\n") {
            self.0 = rest;
        }
        self.0 = self.0.trim_start_matches([' ', '\t']);
    }

    pub fn eat(&mut self, text: &str) -> bool {
        self.skip_blanks();
        self.0.strip_prefix(text).map(|rest| self.0 = rest).is_some()
    }

    /// Like [`Self::eat`], where the text may be on a later line.
    pub fn eat_later(&mut self, text: &str) -> bool {
        self.0.trim_start().strip_prefix(text).map(|rest| self.0 = rest).is_some()
    }

    pub fn name(&mut self) -> Option<&'s str> {
        self.skip_blanks();
        let (name, rest) = self
            .0
            .split_at(self.0.find(|c: char| !c.is_ascii_alphanumeric() && !"_-".contains(c)).unwrap_or(self.0.len()));
        name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_').then(|| self.0 = rest).map(|()| name)
    }

    pub fn line(&mut self) -> &'s str {
        let line;
        (line, self.0) = self.0.split_once('\n').unwrap_or((self.0, ""));
        line
    }

    /// A string or a command in backticks, with its quote.
    pub fn string(&mut self) -> Option<(char, String)> {
        let quotes = ["'''", "\"\"\"", "```", "'", "\"", "`"].into_iter().find(|quotes| self.eat(quotes))?;
        let (quote, mut escaped) = (quotes.chars().next()?, false);
        let end = self.0.char_indices().find(|(at, c)| {
            let closes = !escaped && self.0.get(*at..).is_some_and(|rest| rest.starts_with(quotes));
            escaped = quote == '"' && *c == '\\' && !escaped;
            closes
        });
        let (text, rest) = self.0.split_at(end?.0);
        self.0 = rest.get(quotes.len()..)?;
        let text = if quotes.len() > 1 { textwrap::dedent(text.trim_start_matches('\n')) } else { text.into() };
        Some((quote, if quote == '"' { unescape(&text) } else { text }))
    }
}

impl Just<'_, '_, '_> {
    /// Reads an expression. Without `bindings` it is only skipped, and nothing is run.
    pub(super) fn expression(&mut self, text: &mut Cursor, bindings: Option<&Bindings>) -> Option<Value> {
        let mut value =
            if text.0.trim_start().starts_with('/') { Value::default() } else { self.value(text, bindings)? };
        loop {
            if text.eat("+") {
                value.push(&self.value(text, bindings)?);
            } else if text.eat("/") {
                value = Value::join([&value, &self.value(text, bindings)?], "/");
            } else if text.eat("||") {
                let other = self.value(text, bindings.filter(|_| value.text.is_empty()))?;
                value = if value.text.is_empty() { other } else { value };
            } else {
                return Some(value);
            }
        }
    }

    pub(super) fn value(&mut self, text: &mut Cursor, bindings: Option<&Bindings>) -> Option<Value> {
        if self.depth >= 2 * DEPTH {
            return None;
        }
        self.depth += 1;
        let value = self.operand(text, bindings);
        self.depth -= 1;
        value.filter(|value| self.runner.has_room(value.size()))
    }

    fn operand(&mut self, text: &mut Cursor, bindings: Option<&Bindings>) -> Option<Value> {
        text.0 = text.0.trim_start();
        if let Some((quote, inside)) = text.string() {
            let runs = quote == '`' && bindings.is_some();
            return Some(if runs {
                self.runner.capture(&self.setting(), &Value::new(inside))
            } else {
                Value::new(inside)
            });
        }
        if text.eat("(") {
            let value = self.expression(text, bindings)?;
            return text.eat_later(")").then_some(value);
        }
        let name = text.name()?;
        if name == "if" {
            return self.conditional(text, bindings);
        }
        if name == "x" && text.0.starts_with(['\'', '"']) {
            return text.string().map(|(_, path)| {
                Value::new(if path.contains('$') { UNKNOWN.into() } else { self.runner.run.shell.with_home(&path) })
            });
        }
        if text.0.starts_with('(') && text.eat("(") {
            let mut arguments = Vec::new();
            while !text.eat_later(")") {
                arguments.push(self.expression(text, bindings)?);
                text.eat_later(",");
            }
            return Some(if bindings.is_some() { self.function(name, &arguments) } else { Value::default() });
        }
        let Some(bindings) = bindings else {
            return Some(Value::default());
        };
        Some(
            bindings
                .iter()
                .rfind(|(bound, _)| bound == name)
                .map_or_else(|| self.variable(name), |(_, value)| value.clone()),
        )
    }

    fn conditional(&mut self, text: &mut Cursor, bindings: Option<&Bindings>) -> Option<Value> {
        let left = self.expression(text, bindings)?;
        let operator = ["==", "!=", "=~", "!~"].into_iter().find(|operator| text.eat_later(operator))?;
        let right = self.expression(text, bindings)?;
        let holds = left
            .known()
            .zip(right.known())
            .filter(|_| operator.ends_with('='))
            .map(|(a, b)| (a == b) == (operator == "=="));
        let mut branch = |text: &mut Cursor, is_ruled_out: bool| {
            let is_braced = text.eat_later("{");
            let value = self.expression(text, bindings.filter(|_| !is_ruled_out))?;
            (!is_braced || text.eat_later("}")).then_some(value)
        };
        let then = branch(text, holds == Some(false))?;
        let otherwise = text.eat_later("else").then(|| branch(text, holds == Some(true)))??;
        Some(match holds {
            Some(true) => then,
            Some(false) => otherwise,
            None => Value::join([&then, &otherwise], "").with(if then == otherwise { &then.text } else { UNKNOWN }),
        })
    }

    fn function(&mut self, name: &str, arguments: &[Value]) -> Value {
        let (all, cwd) = (Value::join(arguments, ""), self.runner.run.shell.scope.cwd().to_owned());
        let texts: Vec<_> = arguments.iter().map(|argument| argument.text.as_str()).collect();
        let text = match (name.replace("_directory", "_dir").as_str(), texts.as_slice()) {
            ("env" | "env_var" | "env_var_or_default", [variable, ..]) => {
                let loads = self.settings.keys().any(|setting| setting.starts_with("dotenv"));
                let set =
                    if loads { self.runner.inherited_or_loaded(variable) } else { self.runner.inherited(variable) };
                return set.or(arguments.get(1).cloned()).unwrap_or_else(|| self.runner.run.shell.variable(variable));
            }
            ("shell", [_]) => return self.runner.capture(&self.setting(), &all),
            ("quote", _) => return quoted(arguments),
            ("justfile_dir" | "source_dir", _) => self.runner.folder(),
            ("justfile", _) => self.runner.file.clone(),
            ("invocation_dir" | "invocation_dir_native", _) => cwd,
            ("home_dir", _) => self.runner.run.shell.variable("HOME").text,
            ("just_executable", _) => "just".into(),
            ("os", _) => OS.into(),
            ("os_family", _) => if cfg!(windows) { "windows" } else { "unix" }.into(),
            ("join", parts) => parts.iter().fold(Value::default(), |path, part| path.child(part)).text,
            ("absolute_path" | "canonicalize", [path]) => {
                self.runner.run.shell.logical(&Value::new(self.setting().folder).child(path).text)
            }
            ("parent_dir", [path]) => folder_name(path).into(),
            ("file_name", [path]) => base_name(path).into(),
            ("trim" | "clean", [text]) => text.trim().into(),
            ("uppercase", [text]) if all.known().is_some() => text.to_uppercase(),
            ("lowercase", [text]) if all.known().is_some() => text.to_lowercase(),
            ("replace", [text, old, new]) if all.known().is_some() && self.runner.has_room(text.len() * new.len()) => {
                text.replace(old, new)
            }
            _ => UNKNOWN.into(),
        };
        all.with(text)
    }
}
