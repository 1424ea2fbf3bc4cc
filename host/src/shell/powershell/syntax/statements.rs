//! Blocks, statements and pipelines.

use std::rc::Rc;

use super::grammar::Outline;
use super::tree::{Block, Expr, Leave, Parameter, Statement, Variable};
use super::{Scanner, ends_word, is_name_character, is_quote};
use crate::shell::value::among;

impl Scanner<'_, '_> {
    /// The statements up to and with the bracket `close`.
    pub(super) fn block(&mut self, close: Option<char>) -> Block {
        self.deeper(|scanner| {
            let (mut block, actions) = (Block::default(), scanner.actions);
            scanner.parameter_block(&mut block);
            while scanner.has_entry(close) {
                let (before, mark) = (scanner.rest.len(), scanner.variables.len());
                let expr = scanner.statement();
                scanner.ensure_progress(before);
                let variables = scanner.variables.get(mark..).unwrap_or_default().to_vec();
                block.statements.push(Statement { expr, variables });
            }
            Block { acts: scanner.actions > actions, ..block }
        })
    }

    /// Goes on to the next entry of a block or a table. False at its end.
    pub(super) fn has_entry(&mut self, close: Option<char>) -> bool {
        loop {
            self.skip_lines();
            match self.peek().filter(|_| self.count()) {
                None => {
                    self.is_broken |= close.is_some();
                    return false;
                }
                next if next == close => return self.next().is_none(),
                Some(';') => {}
                Some(')' | '}') => self.is_broken = true,
                Some(_) => return true,
            }
            self.next();
        }
    }

    pub(super) fn ensure_progress(&mut self, before: usize) {
        if self.rest.len() == before {
            self.is_broken = true;
            self.next();
        }
    }

    /// A block in braces, which start here.
    pub(super) fn script(&mut self) -> Block {
        self.next();
        let (start, mark) = (self.rest, self.variables.len());
        let block = self.block(Some('}'));
        self.variables.truncate(mark);
        let text = self.since(start);
        Block { text: text.strip_suffix('}').unwrap_or(text).to_owned(), ..block }
    }

    /// The word that comes next in lower case, if it is all letters.
    fn keyword(&self) -> String {
        let length = self.rest.bytes().take(16).take_while(u8::is_ascii_alphabetic).count();
        let (word, rest) = self.rest.split_at(length);
        if rest.chars().next().is_none_or(ends_word) { word.to_ascii_lowercase() } else { String::new() }
    }

    /// The first character after this keyword.
    fn after(&mut self, keyword: &str) -> Option<char> {
        let start = self.rest;
        self.take(keyword.len());
        self.skip_lines();
        let next = self.peek();
        self.rest = start;
        next
    }

    pub(super) fn statement(&mut self) -> Expr {
        self.deeper(|scanner| {
            if scanner.peek() == Some(':') && scanner.second().is_some_and(char::is_alphabetic) {
                scanner.take_while(|character| !character.is_whitespace());
                scanner.skip_lines();
            }
            let keyword = scanner.keyword();
            let next = if keyword.is_empty() { None } else { scanner.after(&keyword) };
            match (keyword.as_str(), next) {
                ("if" | "for" | "foreach" | "while", Some('(')) | ("do" | "try", Some('{')) => scanner.control(),
                ("switch", Some('(' | '-')) => scanner.switch(),
                ("function" | "filter", _) => scanner.function(&keyword),
                ("begin" | "process" | "end" | "clean" | "dynamicparam" | "trap", Some('{' | '[')) => {
                    scanner.take_while(|character| character != '{');
                    let body = Expr::Group(Rc::new(scanner.script()));
                    match keyword.as_str() {
                        "process" => Expr::Process(Box::new(body)),
                        "trap" => Expr::Trap(Box::new(body)),
                        _ => body,
                    }
                }
                ("class" | "enum", Some('A'..='Z' | 'a'..='z')) => {
                    let name = scanner.take_while(|character| character != '{');
                    let body = scanner.script().text;
                    if keyword == "class" {
                        Expr::Unparsed(format!("{name}{{{body}}}"), Vec::new())
                    } else {
                        Expr::Null
                    }
                }
                ("using", _) => {
                    scanner.take_while(|character| character != '\n' && character != ';');
                    Expr::Null
                }
                ("return", _) => scanner.leave(&keyword, Leave::Return),
                ("exit", _) => scanner.leave(&keyword, Leave::Exit),
                ("throw", _) => scanner.leave(&keyword, Leave::Throw),
                ("break" | "continue", _) => {
                    scanner.take_while(|character| is_name_character(character) || character == ' ');
                    Expr::Leave(Leave::Turn, Box::default())
                }
                _ => scanner.chain(),
            }
        })
    }

    fn leave(&mut self, keyword: &str, how: Leave) -> Expr {
        self.take(keyword.len());
        self.skip_blanks();
        Expr::Leave(how, Box::new(if self.is_at_end() { Expr::Null } else { self.chain() }))
    }

    /// A statement of keywords, conditions and bodies.
    fn control(&mut self) -> Expr {
        let (start, mark, mut outline) = (self.rest, self.variables.len(), Outline::default());
        let first = self.keyword();
        let followers = match first.as_str() {
            "if" => "elseif else",
            "try" => "catch finally",
            "do" => "while until",
            _ => "-",
        };
        loop {
            let keyword = self.keyword();
            self.take(keyword.len());
            // The three parts of a `for` are walked as one condition.
            outline.push(if keyword == "for" { "while" } else { &keyword });
            self.skip_lines();
            while keyword == "catch" && (self.eat(",") || self.bracketed().is_some()) {
                self.skip_lines();
            }
            if self.eat("(") {
                outline.push("(");
                if keyword == "foreach" {
                    self.skip_lines();
                    outline.add(self.value().unwrap_or_default());
                    self.skip_lines();
                    outline.push(&format!(" {} ", self.take_while(char::is_alphabetic).to_ascii_lowercase()));
                }
                outline.add(Expr::Group(Rc::new(self.block(Some(')')))));
                outline.push(")");
                if first == "do" {
                    break;
                }
                self.skip_lines();
            }
            if self.peek() != Some('{') {
                break;
            }
            outline.push("{");
            outline.add(Expr::Group(Rc::new(self.script())));
            outline.push("}");
            let end = self.rest;
            self.skip_lines();
            if !among(&self.keyword(), followers) {
                self.rest = end;
                break;
            }
        }
        self.variables.truncate(mark);
        self.parsed(outline, start)
    }

    /// The labels of a `switch` are written as arguments are, which the grammar does not know.
    fn switch(&mut self) -> Expr {
        let (mark, mut value, mut clauses) = (self.variables.len(), Expr::Null, Vec::new());
        while self.peek().is_some_and(|next| next != '{') && self.count() {
            let before = self.rest.len();
            value = self.argument_value().0;
            self.ensure_progress(before);
            self.skip_lines();
        }
        self.next();
        while self.has_entry(Some('}')) {
            let before = self.rest.len();
            let label = self.argument_value().0;
            self.skip_lines();
            if self.peek() == Some('{') {
                clauses.push((label, Expr::Group(Rc::new(self.script()))));
            }
            self.ensure_progress(before);
        }
        let variables = self.variables.split_off(mark.min(self.variables.len()));
        Expr::Switch(Box::new(Expr::group(value, variables)), clauses)
    }

    fn function(&mut self, keyword: &str) -> Expr {
        self.take(keyword.len());
        self.skip_lines();
        let name = self.take_while(|character| !ends_word(character)).to_lowercase();
        self.skip_lines();
        let parameters = self.parameters();
        self.skip_lines();
        self.is_broken |= self.peek() != Some('{');
        let mut block = self.script();
        block.parameters.extend(parameters);
        if keyword == "filter" {
            let statements = std::mem::take(&mut block.statements);
            let body = Expr::Group(Rc::new(Block { statements, ..Block::default() }));
            block.statements = vec![Statement { expr: Expr::Process(Box::new(body)), variables: Vec::new() }];
        }
        Expr::Function(name.rsplit(':').next().unwrap_or_default().to_owned(), Rc::new(block))
    }

    /// `param(…)` with the attributes before it, if the block starts so.
    fn parameter_block(&mut self, block: &mut Block) {
        self.skip_lines();
        while self.keyword() == "using" {
            self.statement();
            self.skip_lines();
        }
        let (start, is_broken) = (self.rest, self.is_broken);
        let attributes = self.attributes();
        if self.keyword() == "param" && self.after("param") == Some('(') {
            self.take("param".len());
            self.skip_lines();
            block.parameters = self.parameters();
            block.takes_what_if = attributes.contains("supportsshouldprocess");
        } else {
            (self.rest, self.is_broken) = (start, is_broken);
        }
    }

    fn attributes(&mut self) -> String {
        let mut attributes = String::new();
        while let Some(attribute) = self.bracketed() {
            attributes.extend(["[", &attribute, "]"]);
            self.skip_lines();
        }
        attributes
    }

    /// The parameters in the parentheses that start here, if any do.
    fn parameters(&mut self) -> Vec<Parameter> {
        let (mut parameters, mark) = (Vec::new(), self.variables.len());
        if !self.eat("(") {
            return parameters;
        }
        while self.has_entry(Some(')')) {
            let before = self.rest.len();
            let attributes = self.attributes();
            if let Some(Variable::Local(name)) = self.variable() {
                self.skip_lines();
                let default = self.eat("=").then(|| self.expression(false));
                parameters.push(Parameter { name: name.replace('$', ""), attributes, default });
            }
            self.skip_lines();
            self.eat(",");
            self.ensure_progress(before);
        }
        self.variables.truncate(mark);
        parameters
    }

    /// Pipelines joined by `&&` and `||`.
    fn chain(&mut self) -> Expr {
        let (first, mut links) = (self.pipeline(), Vec::new());
        while let Some(operator) = ["&&", "||"].into_iter().find(|operator| self.eat(operator)) {
            self.skip_lines();
            // `throw` and `exit` are no pipelines, but are often written here.
            let is_leaving = among(&self.keyword(), "exit throw return");
            links.push((operator == "&&", if is_leaving { self.statement() } else { self.pipeline() }));
        }
        self.eat("&");
        if links.is_empty() { first } else { Expr::Chain(Box::new(first), links) }
    }

    fn pipeline(&mut self) -> Expr {
        let mut stages = vec![if self.starts_command() { self.command() } else { self.assignment() }];
        loop {
            self.skip_blanks();
            let end = self.rest;
            self.skip_lines();
            if self.rest.starts_with("||") || !self.eat("|") {
                self.rest = end;
                break;
            }
            self.skip_lines();
            stages.push(self.command());
        }
        if stages.len() == 1 { stages.pop().unwrap_or_default() } else { Expr::Pipeline(stages) }
    }

    fn starts_command(&self) -> bool {
        match self.peek() {
            None => false,
            Some('0'..='9') => self.number().is_none(),
            Some(first) => !("$([{@,+!".contains(first) || super::is_dash(first) || is_quote(first)),
        }
    }

    /// An expression, with whatever is assigned to it or where its value is sent.
    fn assignment(&mut self) -> Expr {
        let mark = self.variables.len();
        let left = self.expression(true);
        let Some(operator) = self.assignment_operator() else {
            let redirects: Vec<_> = std::iter::from_fn(|| self.redirect()).flatten().collect();
            return if redirects.is_empty() { left } else { Expr::Redirected(Box::new(left), redirects) };
        };
        self.take(operator.len() + 1);
        if operator.is_empty() && matches!(left, Expr::Variable(_)) {
            self.variables.truncate(mark);
        }
        self.skip_lines();
        Expr::Assign { target: Box::new(left), operator: operator.into(), value: Box::new(self.statement()) }
    }

    /// What stands before the `=`, if an assignment's operator comes next.
    pub(super) fn assignment_operator(&self) -> Option<&'static str> {
        let comes = |operator: &&str| self.rest.strip_prefix(operator).is_some_and(|rest| rest.starts_with('='));
        ["", "+", "-", "*", "/", "%", "??"].into_iter().find(comes)
    }
}
