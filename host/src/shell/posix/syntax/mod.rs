//! Turns text into syntax trees, in bounded time, memory and stack.
//!
//! brush-parser supplies the grammar of commands. It is given tokens, not text: its own tokenizer allocates without
//! bound on some heredocs and misplaces an expansion that follows one on its line, and its word parser backtracks
//! exponentially. A word that is more than bare text reaches the grammar as a reference into [`Words`].

mod lexer;
mod nesting;
mod word;
mod zsh;

use std::rc::Rc;

use brush_parser::ast::Program;
pub use lexer::parse;

use crate::shell::value::is_name;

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
    /// The `(…)` that ends a glob in zsh.
    Qualifiers(Word),
}

/// `${<flags><prefix><name>[<index>]<operator><argument>}`
#[derive(Debug, Default)]
pub struct Parameter {
    pub prefix: Option<char>,
    /// zsh's flags: what is in the parentheses, then any `=`, `~` and `^`.
    pub flags: String,
    pub name: String,
    /// In zsh, an expansion may stand in the name's place.
    pub inner: Option<Word>,
    pub index: Option<Word>,
    pub operator: &'static str,
    pub argument: Word,
    /// What follows the pattern of `/` and `//`.
    pub replacement: Word,
    pub quoted: bool,
}

impl Parameter {
    /// It is only `$name`.
    pub fn is_plain(&self) -> bool {
        let is_bare = self.prefix.is_none() && self.flags.is_empty() && self.inner.is_none() && self.index.is_none();
        is_bare && self.operator.is_empty() && self.argument.is_empty()
    }

    /// Each flag with its argument, as in `s:,:`.
    pub fn each_flag(&self) -> impl Iterator<Item = (char, &str)> {
        let mut rest = self.flags.chars();
        std::iter::from_fn(move || {
            let flag = rest.next()?;
            if !matches!(flag, 's' | 'j') {
                return Some((flag, ""));
            }
            let delimiter = rest.next()?;
            let (argument, after) = rest.as_str().split_once(delimiter).unwrap_or((rest.as_str(), ""));
            rest = after.chars();
            Some((flag, argument))
        })
    }

    pub fn has_flag(&self, wanted: char) -> bool {
        self.each_flag().any(|(flag, _)| flag == wanted)
    }
}

/// The words that syntax trees refer to.
#[derive(Default)]
pub struct Words {
    stored: Vec<Rc<Word>>,
    /// How many tokens have been read so far, for the limit.
    tokens: usize,
    /// The text that is being parsed is for zsh.
    pub zsh: bool,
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
