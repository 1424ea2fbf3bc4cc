//! Makes the outline of an expression.

use std::rc::Rc;

use super::grammar::{NULL_OPERATOR, Outline};
use super::tree::Expr;
use super::{Scanner, ends_word, is_dash, is_name_character, is_quote};
use crate::shell::value::among_any_case;

impl<'t> Scanner<'t, '_> {
    /// Without `takes_commas`, it ends at one, as an argument of a method does.
    pub(super) fn expression(&mut self, takes_commas: bool) -> Expr {
        self.deeper(|scanner| {
            let expr = scanner.operations(takes_commas);
            // The grammar lacks `a ? b : c`.
            if scanner.rest.starts_with("??") || !scanner.eat("?") {
                return expr;
            }
            let then = scanner.expression(false);
            scanner.close(":");
            Expr::If(vec![(expr, then)], Box::new(scanner.expression(takes_commas)))
        })
    }

    fn operations(&mut self, takes_commas: bool) -> Expr {
        let (start, mut outline) = (self.rest, Outline::default());
        loop {
            self.skip_lines();
            let is_operand = self.count() && self.operand(&mut outline);
            if is_operand {
                self.skip_blanks();
                let is_over = self.starts_redirect() || self.assignment_operator().is_some();
                if is_over || (!takes_commas && self.peek() == Some(',')) {
                    break;
                }
            } else if outline.ends_in_cast() {
                continue;
            }
            if !self.operator(&mut outline) {
                break;
            }
        }
        // Two values in a row are a mistake, and what follows must not pass for a statement of its own.
        if !self.is_at_end()
            && !self.peek().is_some_and(|next| "],?:=>".contains(next))
            && !self.starts_redirect()
            && self.assignment_operator().is_none()
        {
            outline.push(" ! ");
            outline.add(self.command());
        }
        self.parsed(outline, start)
    }

    /// Adds a value with its members, or else a cast. False unless that completes an operand.
    fn operand(&mut self, outline: &mut Outline) -> bool {
        if let Some(name) = self.bracketed() {
            let name = name.strip_prefix("system.").unwrap_or(&name).to_owned();
            let end = self.rest;
            self.skip_blanks();
            let starts_value = |next: char| "$([@{".contains(next) || next.is_ascii_digit() || is_quote(next);
            if self.peek().is_some_and(starts_value) && !self.starts_redirect() {
                outline.cast(name);
                return false;
            }
            self.rest = end;
            outline.add(Expr::Type(name));
        } else if let Some(number) = self.number() {
            outline.add(Expr::Text(self.take(number).into()));
        } else if let Some(value) = self.value() {
            outline.add(value);
        } else {
            outline.push("");
            return false;
        }
        self.postfix(outline);
        ["++", "--"].into_iter().filter(|step| self.eat(step)).for_each(|step| outline.push(step));
        true
    }

    fn operator(&mut self, outline: &mut Outline) -> bool {
        let operator =
            if self.peek().is_some_and(is_dash) && self.second().is_some_and(|next| next.is_ascii_alphabetic()) {
                self.next();
                format!("-{}", self.take_while(|letter| letter.is_ascii_alphabetic()).to_ascii_lowercase())
            } else if self.eat("??") {
                NULL_OPERATOR.into()
            } else {
                let signs = ["..", "++", "--", "+", "-", "*", "/", "%", "!", ","];
                let Some(sign) = signs.into_iter().find(|sign| self.eat(sign)) else { return false };
                sign.into()
            };
        outline.push(&format!(" {operator} "));
        true
    }

    /// The length of the number that comes next.
    pub(super) fn number(&self) -> Option<usize> {
        let token = self.rest.split(|next: char| !next.is_ascii_alphanumeric() && next != '.').next()?;
        let token = token.split("..").next().filter(|token| token.starts_with(|first: char| first.is_ascii_digit()))?;
        let unit = token.trim_start_matches(|next: char| next.is_ascii_digit() || next == '.');
        let is_number = among_any_case(unit, " l d kb mb gb tb pb") || token.starts_with("0x") || unit.starts_with('e');
        is_number.then_some(token.len())
    }

    /// A variable, a string, or something in brackets.
    pub(super) fn value(&mut self) -> Option<Expr> {
        if let Some(string) = self.string() {
            return Some(string);
        }
        Some(if self.eat("(") || self.eat("$(") {
            Expr::Group(Rc::new(self.block(Some(')'))))
        } else if self.eat("@(") {
            Expr::List(vec![Expr::Group(Rc::new(self.block(Some(')'))))])
        } else if self.eat("@{") {
            self.deeper(Self::table)
        } else if self.peek() == Some('{') {
            Expr::Script(Rc::new(self.script()))
        } else if self.peek() == Some('\0') {
            Expr::Text(self.hole().into())
        } else {
            Expr::Variable(self.variable()?)
        })
    }

    fn table(&mut self) -> Expr {
        let mut entries = Vec::new();
        while self.has_entry(Some('}')) {
            let before = self.rest.len();
            let key = self
                .value()
                .unwrap_or_else(|| Expr::Text(self.take_while(|next| !ends_word(next) && next != '=').into()));
            self.close("=");
            self.skip_lines();
            entries.push((key, self.statement()));
            self.ensure_progress(before);
        }
        Expr::Table(entries)
    }

    pub(super) fn starts_member(&self) -> bool {
        let name = ["?.", ".", "::"].into_iter().find_map(|sign| self.rest.strip_prefix(sign));
        name.is_some_and(|name| {
            name.starts_with(|first: char| first.is_alphabetic() || "_$(".contains(first) || is_quote(first))
        })
    }

    /// Adds the members, calls and indexes that follow a value.
    pub(super) fn postfix(&mut self, outline: &mut Outline) {
        loop {
            // A chain of calls may go on in the next line, after the dot.
            let goes_on = self.rest.starts_with(".\n");
            if (goes_on || self.starts_member()) && self.count() {
                self.take_while(|sign| "?.:".contains(sign));
                self.skip_lines();
                outline.push(".");
                outline.add(self.value().unwrap_or_else(|| Expr::Text(self.take_while(is_name_character).into())));
                if let Some(arguments) = self.method_arguments() {
                    self.actions += 1;
                    outline.push("(");
                    outline.add(Expr::List(arguments));
                    outline.push(")");
                }
            } else if self.eat("[") {
                outline.push("[");
                outline.add(self.expression(true));
                outline.push("]");
                self.close("]");
            } else {
                return;
            }
        }
    }

    fn method_arguments(&mut self) -> Option<Vec<Expr>> {
        if self.peek() == Some('{') {
            return Some(vec![Expr::Script(Rc::new(self.script()))]);
        }
        let mut arguments = self.eat("(").then(Vec::new)?;
        while self.has_entry(Some(')')) {
            let before = self.rest.len();
            arguments.push(self.expression(false));
            self.skip_lines();
            self.eat(",");
            self.ensure_progress(before);
        }
        Some(arguments)
    }

    /// The type or the attribute in the square brackets that start here, in lower case.
    pub(super) fn bracketed(&mut self) -> Option<String> {
        let (start, mut open) = (self.eat("[").then_some(self.rest)?, 1);
        while let Some(next) = self.peek() {
            if is_quote(next) {
                self.next();
                self.take_while(|other| other != next);
            }
            open += i32::from(next == '[') - i32::from(next == ']');
            if open == 0 {
                break;
            }
            self.next();
        }
        let name = self.since(start).trim().to_ascii_lowercase();
        self.close("]");
        Some(name)
    }

    /// The part that is not known, which starts here.
    pub(super) fn hole(&mut self) -> &'t str {
        self.take(self.rest.find('}').map_or(self.rest.len(), |end| end + 1))
    }
}
