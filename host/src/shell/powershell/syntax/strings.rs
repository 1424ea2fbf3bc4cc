//! Strings, bare words and variables.

use std::rc::Rc;

use super::tree::{Expr, Variable};
use super::{Scanner, ends_word, is_double_quote, is_name_character, is_quote, is_single_quote};

/// The parts of a text that is being read.
#[derive(Default)]
struct Parts(Vec<Expr>);

impl Parts {
    fn push(&mut self, text: &str) {
        match self.0.last_mut() {
            Some(Expr::Text(last)) => last.push_str(text),
            _ => self.0.push(Expr::Text(text.into())),
        }
    }

    fn finish(mut self) -> Expr {
        match self.0.as_slice() {
            [] => Expr::Text(String::new()),
            [Expr::Text(_)] => self.0.pop().unwrap_or_default(),
            _ => Expr::Template(self.0),
        }
    }
}

impl Scanner<'_, '_> {
    /// The string or here-string that starts here.
    pub(super) fn string(&mut self) -> Option<Expr> {
        let mut parts = Parts::default();
        if self.peek().is_some_and(is_quote) {
            self.quoted(&mut parts);
        } else if self.peek() == Some('@') && self.second().is_some_and(is_quote) {
            self.here_string(&mut parts);
        } else {
            return None;
        }
        Some(parts.finish())
    }

    fn quoted(&mut self, parts: &mut Parts) {
        let expands = self.next().is_some_and(is_double_quote);
        let closes = if expands { is_double_quote } else { is_single_quote };
        while let Some(next) = self.peek() {
            if closes(next) {
                self.next();
                if !self.peek().is_some_and(closes) {
                    return;
                }
                self.literal(parts);
            } else if expands {
                self.expanded(parts);
            } else {
                parts.push(self.take_while(|next| !closes(next)));
            }
        }
        self.is_broken = true;
    }

    fn here_string(&mut self, parts: &mut Parts) {
        self.next();
        let expands = self.next().is_some_and(is_double_quote);
        let closes = if expands { is_double_quote } else { is_single_quote };
        let is_end = |rest: &str| {
            rest.strip_prefix('\n').and_then(|rest| rest.strip_prefix(closes)).is_some_and(|rest| rest.starts_with('@'))
        };
        self.is_broken |= !self.take_while(|next| next != '\n').trim().is_empty();
        if !is_end(self.rest) {
            self.next();
        }
        while !self.rest.is_empty() && !is_end(self.rest) {
            if expands { self.expanded(parts) } else { self.literal(parts) }
        }
        self.is_broken |= self.rest.is_empty();
        (0..3).for_each(|_| _ = self.next());
    }

    /// A word of a command, in which quotes and variables may stand.
    pub(super) fn word(&mut self) -> Expr {
        let mut parts = Parts::default();
        while let Some(next) = self.peek().filter(|next| !ends_word(*next) && !self.rest.starts_with("`\n")) {
            if is_quote(next) {
                self.quoted(&mut parts);
            } else if self.rest.starts_with("@{") && self.rest.chars().nth(2).is_some_and(char::is_alphanumeric) {
                // PowerShell would tear git's `stash@{1}` apart. It is read as it was meant.
                parts.push(self.take(2));
                parts.push(self.take_while(|next| !ends_word(next)));
                parts.push(if self.eat("}") { "}" } else { "" });
            } else {
                self.expanded(&mut parts);
            }
        }
        parts.finish()
    }

    fn literal(&mut self, parts: &mut Parts) {
        parts.push(self.take(self.peek().map_or(0, char::len_utf8)));
    }

    /// One character, escape, variable or subexpression.
    fn expanded(&mut self, parts: &mut Parts) {
        if self.peek() == Some('\0') {
            parts.push(self.hole());
        } else if self.eat("`") {
            self.escape(parts);
        } else if self.eat("$(") {
            parts.0.push(Expr::Group(Rc::new(self.block(Some(')')))));
        } else if let Some(variable) = self.variable() {
            parts.0.push(Expr::Variable(variable));
        } else {
            self.literal(parts);
        }
    }

    fn escape(&mut self, parts: &mut Parts) {
        let code = self
            .rest
            .strip_prefix("u{")
            .and_then(|rest| rest.get(..rest.bytes().take(7).position(|byte| byte == b'}')?));
        if let Some(digits) = code {
            self.take(digits.len() + 3);
            let character = u32::from_str_radix(digits, 16).ok().and_then(char::from_u32);
            return parts.push(&String::from_iter(character.filter(|character| *character != '\0')));
        }
        let text = match self.peek() {
            // As elsewhere in the analysis, a NUL is written as a line break.
            Some('n' | '0') => "\n",
            Some('r') => "\r",
            Some('t') => "\t",
            Some('a') => "\u{7}",
            Some('b') => "\u{8}",
            Some('f') => "\u{c}",
            Some('v') => "\u{b}",
            Some('\0') => return,
            _ => return self.literal(parts),
        };
        self.next();
        parts.push(text);
    }

    /// The variable that starts here.
    pub(super) fn variable(&mut self) -> Option<Variable> {
        let after = self.rest.strip_prefix('$')?;
        let length = |text: &str| text.find(|next| !is_name_character(next)).unwrap_or(text.len());
        let (name, rest) = match after.split_at(length(after)) {
            ("", _) if after.starts_with(['?', '$', '^']) => after.split_at(1),
            ("", _) => {
                let braced = after.strip_prefix('{')?;
                let (name, rest) = braced.split_at(braced.find(['}', '$', '\0'])?);
                (name, rest.strip_prefix('}')?)
            }
            (scope, rest) => match rest.strip_prefix(':').map(length).filter(|length| *length > 0) {
                Some(length) => after.split_at(scope.len() + 1 + length),
                None => (scope, rest),
            },
        };
        self.rest = rest;
        Some(self.named_variable(name))
    }

    pub(super) fn named_variable(&mut self, name: &str) -> Variable {
        let lower = name.to_lowercase();
        let variable = match lower.split_once(':') {
            Some(("env", _)) => Variable::Environment(name.split_once(':').unwrap_or_default().1.into()),
            Some(("script" | "global", name)) => Variable::Outer(format!("${name}")),
            Some(("local" | "private" | "using" | "variable", name)) => Variable::Local(format!("${name}")),
            _ if lower == "psitem" => Variable::Local("$_".into()),
            _ => Variable::Local(format!("${lower}")),
        };
        self.count();
        self.variables.push(variable.clone());
        variable
    }
}
