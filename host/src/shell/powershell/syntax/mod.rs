//! Parses PowerShell into a small tree.
//!
//! tree-sitter's grammar fails on everyday arguments such as `@types/node` and `.\a/b.ps1`, and ends some strings and
//! lines in the wrong place. So a scanner finds the statements, commands, words and strings. The grammar gets each
//! expression and control statement as an *outline*, in which those parts are numbered: `if($0){$1}else{$2}`.

mod commands;
mod expressions;
mod grammar;
mod statements;
mod strings;
pub mod tree;

pub use self::grammar::{Grammar, NULL_OPERATOR};
use self::tree::{Block, Expr, Variable};
use crate::shell::limits;

pub struct Parsed {
    pub block: Block,
    /// A quote or a bracket has no partner.
    pub is_broken: bool,
    /// Part of it is missing, since it is too deep or too long.
    pub is_cut: bool,
}

/// `depth` is how many levels the walk has already used.
pub fn parse(text: &str, grammar: &mut Grammar, depth: usize) -> Parsed {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let mut scanner =
        Scanner { rest: &text, grammar, depth, variables: Vec::new(), actions: 0, is_broken: false, is_cut: false };
    let block = scanner.block(None);
    Parsed { block, is_broken: scanner.is_broken, is_cut: scanner.is_cut }
}

struct Scanner<'t, 'g> {
    rest: &'t str,
    grammar: &'g mut Grammar,
    depth: usize,
    /// The variables of the statements that are open.
    variables: Vec<Variable>,
    /// Counts commands and calls of methods.
    actions: usize,
    is_broken: bool,
    is_cut: bool,
}

impl<'t> Scanner<'t, '_> {
    fn peek(&self) -> Option<char> {
        self.rest.chars().next()
    }

    fn second(&self) -> Option<char> {
        self.rest.chars().nth(1)
    }

    fn next(&mut self) -> Option<char> {
        self.peek().inspect(|character| _ = self.take(character.len_utf8()))
    }

    fn take(&mut self, bytes: usize) -> &'t str {
        let (taken, rest) = self.rest.split_at_checked(bytes).unwrap_or((self.rest, ""));
        self.rest = rest;
        taken
    }

    fn take_while(&mut self, belongs: impl Fn(char) -> bool) -> &'t str {
        self.take(self.rest.find(|character| !belongs(character)).unwrap_or(self.rest.len()))
    }

    fn eat(&mut self, start: &str) -> bool {
        self.rest.strip_prefix(start).map(|rest| self.rest = rest).is_some()
    }

    /// Takes a closing bracket that must come next.
    fn close(&mut self, bracket: &str) {
        self.skip_lines();
        self.is_broken |= !self.eat(bracket);
    }

    /// The text that has been taken since `start` was the rest.
    fn since(&self, start: &'t str) -> &'t str {
        start.get(..start.len().saturating_sub(self.rest.len())).unwrap_or_default()
    }

    /// Skips white space and comments, up to the end of the line.
    fn skip_blanks(&mut self) {
        loop {
            self.take_while(|character| character.is_whitespace() && character != '\n');
            if self.eat("<#") {
                self.rest = self.rest.split_once("#>").map_or("", |(_, rest)| rest);
            } else if self.peek() == Some('#') {
                self.take_while(|character| character != '\n');
            } else if !(self.eat("`\n") || self.eat("` ")) {
                return;
            }
        }
    }

    fn skip_lines(&mut self) {
        self.skip_blanks();
        while self.eat("\n") {
            self.skip_blanks();
        }
    }

    /// Whether the pipeline's stage ends here.
    fn is_at_end(&self) -> bool {
        self.peek().is_none_or(|character| "\n;|&)}".contains(character))
    }

    /// Counts a token. False, with nothing left to scan, once there are too many.
    fn count(&mut self) -> bool {
        self.grammar.tokens += 1;
        if self.grammar.tokens > limits::TOKENS {
            (self.rest, self.is_cut) = ("", true);
        }
        !self.rest.is_empty()
    }

    fn deeper<T: Default>(&mut self, scan: impl FnOnce(&mut Self) -> T) -> T {
        // A level of the script is two here: its block, and the statement or the word in that.
        if self.depth >= 2 * limits::DEPTH {
            (self.rest, self.is_cut) = ("", true);
            return T::default();
        }
        self.depth += 1;
        let scanned = scan(self);
        self.depth -= 1;
        scanned
    }

    /// Has the grammar parse the outline of what was taken since `start`.
    fn parsed(&mut self, outline: grammar::Outline, start: &'t str) -> Expr {
        let text = self.since(start);
        self.grammar.parse(outline, text, &mut self.is_cut)
    }
}

/// PowerShell takes typographic dashes and quotes for plain ones.
fn is_dash(character: char) -> bool {
    matches!(character, '-' | '\u{2013}'..='\u{2015}')
}

fn is_single_quote(character: char) -> bool {
    matches!(character, '\'' | '\u{2018}'..='\u{201b}')
}

fn is_double_quote(character: char) -> bool {
    matches!(character, '"' | '\u{201c}'..='\u{201e}')
}

fn is_quote(character: char) -> bool {
    is_single_quote(character) || is_double_quote(character)
}

fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn ends_word(character: char) -> bool {
    character.is_whitespace() || ";|&(){},".contains(character)
}
