//! Parses one statement of cmd: a line, with the further lines that its parentheses span.
//!
//! cmd fills in `%VARIABLES%` before it parses, so a statement is parsed twice: once to find its end, and once to run it.
//! A simple command stays text, since the variables of loops are filled in later still.

use crate::shell::limits;
use crate::shell::value::among_any_case;

/// Commands, each with how it follows the one before.
pub type Sequence = Vec<(Link, Node)>;

#[derive(Clone, Copy, PartialEq)]
pub enum Link {
    Always,
    OnSuccess,
    OnFailure,
    Pipe,
}

pub enum Node {
    Simple(String),
    /// Commands in parentheses, and the redirections after them.
    Group(Sequence, String),
    If {
        condition: Vec<String>,
        then: Sequence,
        otherwise: Sequence,
    },
    For {
        options: Vec<String>,
        variable: char,
        set: String,
        body: Sequence,
    },
}

pub struct Statement<'t> {
    pub commands: Sequence,
    /// The text after it.
    pub rest: &'t str,
    pub is_cut: bool,
}

pub fn parse(text: &str) -> Statement<'_> {
    let mut parser = Parser { rest: text, groups: 0, depth: 0, is_cut: false };
    let commands = parser.line();
    Statement { commands, rest: parser.rest.strip_prefix('\n').unwrap_or(parser.rest), is_cut: parser.is_cut }
}

struct Parser<'t> {
    rest: &'t str,
    /// Open parentheses. Outside them, a `)` is only text.
    groups: usize,
    depth: usize,
    is_cut: bool,
}

impl<'t> Parser<'t> {
    fn eat(&mut self, start: &str) -> bool {
        self.rest = self.rest.trim_start_matches([' ', '\t']);
        self.rest.strip_prefix(start).map(|rest| self.rest = rest).is_some()
    }

    fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.eat("");
        let Some((word, rest)) = self.rest.split_at_checked(keyword.len()) else { return false };
        let is_there =
            word.eq_ignore_ascii_case(keyword) && (rest.is_empty() || rest.starts_with([' ', '\t', '\n', '(', '/']));
        self.rest = if is_there { rest } else { self.rest };
        is_there
    }

    /// The text up to the end of the line, or to where `ends` holds outside quotes. It gets the character before too.
    fn until(&mut self, ends: impl Fn(char, &str) -> bool) -> &'t str {
        let (mut is_quoted, mut previous, mut characters) = (false, ' ', self.rest.char_indices());
        let end = loop {
            match characters.next() {
                None => break self.rest.len(),
                Some((at, '\n')) => break at,
                Some((_, '"')) => is_quoted = !is_quoted,
                Some(_) if is_quoted => {}
                Some((_, '^')) => _ = characters.next(),
                Some((at, _)) if ends(previous, self.rest.get(at..).unwrap_or_default()) => break at,
                Some((_, character)) => previous = character,
            }
        };
        let (taken, rest) = self.rest.split_at(end);
        self.rest = rest;
        taken
    }

    fn word(&mut self) -> &'t str {
        self.eat("");
        self.until(|_, rest| rest.starts_with([' ', '\t']) || rest.starts_with("=="))
    }

    fn simple(&mut self) -> String {
        let in_group = self.groups > 0;
        let ends = |previous, rest: &str| {
            rest.starts_with('|') || (rest.starts_with('&') && previous != '>') || (in_group && rest.starts_with(')'))
        };
        self.until(ends).to_owned()
    }

    fn line(&mut self) -> Sequence {
        if self.depth >= limits::DEPTH {
            (self.rest, self.is_cut) = ("", true);
            return Sequence::new();
        }
        self.depth += 1;
        let mut commands = vec![(Link::Always, self.command())];
        let links = [("&&", Link::OnSuccess), ("||", Link::OnFailure), ("&", Link::Always), ("|", Link::Pipe)];
        while let Some((_, link)) = links.into_iter().find(|(sign, _)| self.eat(sign)) {
            commands.push((link, self.command()));
        }
        self.depth -= 1;
        commands
    }

    fn command(&mut self) -> Node {
        self.rest = self.rest.trim_start_matches([' ', '\t', '@', ',', ';']);
        if self.eat_keyword("rem") || self.eat(":") {
            self.rest = self.rest.trim_start_matches(|character| character != '\n');
            Node::Simple(String::new())
        } else if self.eat("(") {
            let commands = self.group();
            Node::Group(commands, self.simple())
        } else if self.eat_keyword("if") {
            self.condition()
        } else if self.eat_keyword("for") {
            self.loop_over_set()
        } else {
            Node::Simple(self.simple())
        }
    }

    /// The lines after a `(`, up to and with its `)`.
    fn group(&mut self) -> Sequence {
        let mut commands = Sequence::new();
        self.groups += 1;
        loop {
            self.rest = self.rest.trim_start();
            if self.eat(")") || self.rest.is_empty() {
                break;
            }
            commands.extend(self.line());
        }
        self.groups -= 1;
        commands
    }

    fn condition(&mut self) -> Node {
        let mut condition = vec![self.word().to_owned()];
        while condition.len() < 3 && condition.last().is_some_and(|word| among_any_case(word, "/i not")) {
            condition.push(self.word().into());
        }
        if !condition.last().is_some_and(|word| among_any_case(word, "exist defined errorlevel cmdextversion")) {
            condition.push(if self.eat("==") { "equ" } else { self.word() }.into());
        }
        condition.push(self.word().into());
        // Only after parentheses can an `else` follow.
        let start = self.rest;
        if self.depth < limits::DEPTH && self.eat("(") {
            self.depth += 1;
            let mut then = self.group();
            self.depth -= 1;
            if self.eat_keyword("else") {
                return Node::If { condition, then, otherwise: self.line() };
            }
            then = vec![(Link::Always, Node::Group(then, self.simple()))];
            return Node::If { condition, then, otherwise: Sequence::new() };
        }
        self.rest = start;
        Node::If { condition, then: self.line(), otherwise: Sequence::new() }
    }

    fn loop_over_set(&mut self) -> Node {
        let mut options = Vec::new();
        while !self.eat_keyword("in") {
            match self.word() {
                "" => return Node::Simple(self.simple()),
                word => options.push(word.to_owned()),
            }
        }
        let variable = options.pop().and_then(|name| name.chars().last()).unwrap_or('%');
        let mut set = String::new();
        self.eat("(");
        loop {
            set.extend([self.until(|_, rest| rest.starts_with(')')), " "]);
            if !self.eat("\n") {
                break;
            }
        }
        self.eat(")");
        self.eat_keyword("do");
        Node::For { options, variable, set, body: self.line() }
    }
}

/// A simple command, taken apart.
#[derive(Default)]
pub struct Simple {
    /// Without its redirections and carets, and with its quotes.
    pub text: String,
    /// Each operator, such as `2>>`, with its file.
    pub redirects: Vec<(String, String)>,
}

impl Simple {
    pub fn of(text: &str) -> Self {
        let (mut simple, mut is_quoted, mut characters) = (Self::default(), false, text.chars().peekable());
        while let Some(character) = characters.next() {
            match character {
                '^' if !is_quoted => simple.text.extend(characters.next().filter(|next| *next != '\n')),
                '<' | '>' if !is_quoted => {
                    // A digit is the stream's number only if it stands alone.
                    let has_stream = matches!(simple.text.as_bytes(), [b'0'..=b'9'] | [.., b' ' | b'"', b'0'..=b'9']);
                    let mut operator = String::from_iter(has_stream.then(|| simple.text.pop()).flatten());
                    operator.extend([character].into_iter().chain(characters.next_if_eq(&'>')));
                    while characters.next_if_eq(&' ').is_some() {}
                    let mut file = String::new();
                    while let Some(next) = characters.next_if(|next| is_quoted || !" \t<>".contains(*next)) {
                        is_quoted ^= next == '"';
                        file.extend((next != '"').then_some(next));
                    }
                    simple.redirects.extend((!file.starts_with('&')).then_some((operator, file)));
                }
                _ => {
                    is_quoted ^= character == '"';
                    simple.text.push(character);
                }
            }
        }
        simple
    }
}

/// The words of cmd's own commands, with their quotes. A backslash escapes nothing.
pub fn words(text: &str) -> Vec<&str> {
    let mut is_quoted = false;
    let separates = |character: char| {
        is_quoted ^= character == '"';
        !is_quoted && (character.is_whitespace() || ",;=".contains(character))
    };
    text.split(separates).filter(|word| !word.is_empty()).collect()
}
