//! Turns text into syntax trees, in bounded time, memory and stack.
//!
//! brush-parser supplies the grammar of commands. It is given tokens, not text: its own tokenizer allocates without
//! bound on some heredocs and misplaces an expansion that follows one on its line, and its word parser backtracks
//! exponentially. A word that is more than bare text reaches the grammar as a reference into [`Words`].

mod lexer;
mod nesting;
mod word;

use std::rc::Rc;

use brush_parser::ast::Program;
pub use lexer::parse;

/// One complete command: a line, or as many as its groups span.
#[derive(Debug)]
pub struct Line {
    /// After a failure, the simple commands that could be made out.
    pub program: Program,
    pub failure: Option<(Failure, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Failure {
    Syntax,
    Limit,
}

pub type Word = Vec<Part>;

#[derive(Debug)]
pub enum Part {
    /// Text in which braces, tildes and globs count.
    Bare(String),
    Quoted(String),
    Parameter(Box<Parameter>),
    Command {
        lines: Rc<[Line]>,
        quoted: bool,
    },
    /// `<(…)`, or `>(…)` if it is `written` to.
    Process {
        lines: Rc<[Line]>,
        written: bool,
    },
    Arithmetic(Word),
    /// The `(…)` of an assignment.
    Array(Vec<Word>),
}

/// `${<prefix><name>[<index>]<operator><argument>}`
#[derive(Debug, Default)]
pub struct Parameter {
    pub prefix: Option<char>,
    pub name: String,
    pub index: Option<Word>,
    pub operator: &'static str,
    pub argument: Word,
    pub quoted: bool,
}

/// The words that syntax trees refer to.
#[derive(Default)]
pub struct Words {
    stored: Vec<Rc<Word>>,
    /// How many tokens have been read so far, for the limit.
    tokens: usize,
}

impl Words {
    /// Starts a reference. No bare word holds it.
    const MARK: char = '\'';

    pub fn get(&self, token: &str) -> Rc<Word> {
        let stored = token.split_once(Self::MARK).and_then(|(_, index)| self.stored.get(index.parse::<usize>().ok()?));
        stored.cloned().unwrap_or_else(|| Rc::new(vec![Part::Bare(token.to_owned())]))
    }

    fn store(&mut self, word: Word) -> String {
        self.stored.push(Rc::new(word));
        format!("{}{}", Self::MARK, self.stored.len() - 1)
    }
}

pub fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit()) && text.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_')
}

/// The variable that a word assigns to, if it starts with `NAME=`, `NAME+=` or `NAME[…]=`.
pub fn assigned_name(word: &Word) -> Option<&str> {
    let Part::Bare(start) = word.first()? else {
        return None;
    };
    let (name, rest) = start.split_at_checked(start.find(['=', '+', '['])?)?;
    let closes = |part: &Part| matches!(part, Part::Bare(text) if text.contains("]=") || text.contains("]+="));
    let assigns = rest.starts_with('=') || rest.starts_with("+=") || (rest.starts_with('[') && word.iter().any(closes));
    (assigns && is_name(name)).then_some(name)
}
