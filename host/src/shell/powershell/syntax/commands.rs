//! Commands and their arguments.

use super::grammar::Outline;
use super::tree::{Argument, Command, Expr, Redirect};
use super::{Scanner, ends_word, is_dash, is_name_character, is_quote};

impl Scanner<'_, '_> {
    pub(super) fn command(&mut self) -> Expr {
        self.actions += 1;
        let is_sourced = self.peek() == Some('.')
            && self.second().is_some_and(|next| next.is_whitespace() || "$({".contains(next) || is_quote(next));
        if is_sourced || self.peek() == Some('&') {
            self.next();
            self.skip_blanks();
        }
        let name = self.argument_value().0;
        let (mut arguments, mut redirects) = (Vec::new(), Vec::new());
        loop {
            self.skip_blanks();
            if self.is_at_end() || !self.count() {
                break;
            }
            let before = self.rest.len();
            match self.redirect() {
                Some(redirect) => redirects.extend(redirect),
                None => arguments.push(self.argument()),
            }
            self.ensure_progress(before);
        }
        let command = Expr::Command(Box::new(Command { name, arguments, is_sourced }));
        if redirects.is_empty() { command } else { Expr::Redirected(Box::new(command), redirects) }
    }

    pub(super) fn starts_redirect(&self) -> bool {
        matches!(self.rest.as_bytes(), [b'>', ..] | [b'1'..=b'6' | b'*', b'>', ..])
    }

    /// The redirection that comes next. It holds nothing if it only merges two streams.
    pub(super) fn redirect(&mut self) -> Option<Option<Redirect>> {
        self.skip_blanks();
        if !self.starts_redirect() || !self.count() {
            return None;
        }
        let takes_output = matches!(self.take_while(|character| character != '>'), "" | "1" | "*");
        let appends = self.take_while(|character| character == '>').len() > 1;
        if self.eat("&1") || self.eat("&2") {
            return Some(None);
        }
        self.skip_blanks();
        Some(Some(Redirect { takes_output, appends, path: self.argument_value().0 }))
    }

    fn argument(&mut self) -> Argument {
        let start = self.rest;
        if self.eat("--%") {
            return Argument::Verbatim(self.take_while(|character| character != '\n' && character != '|').into());
        }
        if self.peek().is_some_and(is_dash) && self.second().is_some_and(|next| next.is_alphabetic() || next == '?') {
            self.next();
            let name = self.take_while(|character| is_name_character(character) || "-?".contains(character)).into();
            if self.eat(":") {
                self.skip_blanks();
                return Argument::Name(name, Some(self.argument_list().0));
            }
            if self.peek().is_none_or(|next| ends_word(next) && next != ',') {
                return Argument::Name(name, None);
            }
        } else if self.eat("@") {
            let name = self.take_while(is_name_character);
            if !name.is_empty() && self.peek().is_none_or(ends_word) {
                return Argument::Splat(Expr::Variable(self.named_variable(name)));
            }
        }
        self.rest = start;
        match self.argument_list() {
            (list @ Expr::List(_), true) if !self.since(start).contains(char::is_whitespace) => Argument::Tight(list),
            (word @ (Expr::Text(_) | Expr::Template(_)), true) => Argument::Bare(word),
            (value, _) => Argument::Value(value),
        }
    }

    /// Values with commas between them, and whether the first is a word without quotes.
    fn argument_list(&mut self) -> (Expr, bool) {
        if self.eat(",") {
            self.skip_blanks();
        }
        let (first, is_bare) = self.argument_value();
        let mut items = vec![first];
        loop {
            let end = self.rest;
            self.skip_blanks();
            if !(self.eat(",") && self.count()) {
                self.rest = end;
                break;
            }
            self.skip_lines();
            items.push(self.argument_value().0);
        }
        (if items.len() == 1 { items.pop().unwrap_or_default() } else { Expr::List(items) }, is_bare)
    }

    /// One value, and whether it is a word without quotes. A word that starts as an expression ends where that does.
    pub(super) fn argument_value(&mut self) -> (Expr, bool) {
        let start = self.rest;
        let is_expression = match self.peek() {
            Some('$') if self.variable().is_some() => {
                let is_alone = self.peek().is_none_or(|next| ends_word(next) || next == '[' || next == '>');
                let is_expression = is_alone || self.starts_member();
                self.rest = start;
                is_expression
            }
            Some('$' | '@') => self.second().is_some_and(|next| "({".contains(next) || is_quote(next)),
            next => next.is_some_and(|next| "({".contains(next) || is_quote(next)),
        };
        if let Some(value) = is_expression.then(|| self.value()).flatten() {
            let mut outline = Outline::default();
            outline.add(value);
            self.postfix(&mut outline);
            return (self.parsed(outline, start), false);
        }
        let word = self.word();
        (word, !self.since(start).contains(is_quote))
    }
}
