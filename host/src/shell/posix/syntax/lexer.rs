//! Splits text into the tokens of one complete command at a time, and hands them to the grammar.

use std::rc::Rc;
use std::sync::Arc;

use brush_parser::ast::Program;
use brush_parser::{ParserOptions, SourcePosition, SourceSpan, Token};

use super::nesting::{Nesting, RESERVED};
use super::word::Context;
use super::zsh::Loops;
use super::{Failure, Line, Part, Word, Words, assigned_name};
use crate::shell::limits;
use crate::shell::value::among;

/// Longer operators come before their prefixes.
const OPERATORS: &[&str] = &[
    "&&", "||", "|&", "|", ";;&", ";;", ";&", ";", "&>>", "&>", "&", "(", ")", "<<<", "<<-", "<<", "<&", "<>", "<",
    ">>", ">&", ">|", ">", "\n",
];

/// Parses `text`, which is already `depth` levels deep.
pub fn parse(text: &str, words: &mut Words, depth: usize) -> Vec<Line> {
    Lexer::new(text, words, depth).lines(false).0
}

/// A heredoc whose body starts after the next newline.
struct Heredoc {
    slot: usize,
    end: String,
    strips_tabs: bool,
    expands: bool,
}

pub(super) struct Lexer<'t, 'w> {
    pub rest: &'t str,
    pub words: &'w mut Words,
    pub depth: usize,
    heredocs: Vec<Heredoc>,
    /// The grammar looks at positions only to see whether a number touches a redirection.
    apart: SourceSpan,
}

#[derive(Default)]
pub(super) struct Tokens {
    list: Vec<Token>,
    pub nesting: Nesting,
    pub loops: Loops,
}

impl Tokens {
    pub fn back(&self, steps: usize) -> &str {
        self.list.iter().rev().nth(steps).map_or("", Token::to_str)
    }

    /// Whether a newline here leaves the command unfinished.
    fn continues(&self) -> bool {
        self.nesting.depth() > 0
            || among(self.back(0), "&& || | |&")
            || (self.back(1), self.back(0)) == ("(", ")")
            || (self.back(1) == "function" && self.nesting.at_command())
    }
}

impl<'t, 'w> Lexer<'t, 'w> {
    pub fn new(text: &'t str, words: &'w mut Words, depth: usize) -> Self {
        let end = Arc::new(SourcePosition { index: 1, ..SourcePosition::default() });
        Self { rest: text, words, depth, heredocs: Vec::new(), apart: SourceSpan { start: Arc::default(), end } }
    }

    pub fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    /// Takes the text before the first character that `stops`.
    pub fn take_until(&mut self, stops: impl Fn(char) -> bool) -> &'t str {
        let (taken, rest) = self.rest.split_at(self.rest.find(stops).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    /// The next word as it is written, if it is short enough to be a reserved one.
    pub fn next_word(&self) -> &'t str {
        let end = self.rest.bytes().take(8).position(|byte| Context::Word.ends_at(byte.into()));
        self.rest.get(..end.unwrap_or(self.rest.len().min(8))).unwrap_or_default()
    }

    pub fn count_token(&mut self) -> Result<(), Failure> {
        self.words.tokens += 1;
        if self.words.tokens > limits::TOKENS { Err(Failure::Limit) } else { Ok(()) }
    }

    /// Reads to the end of the text or, in a substitution, to its `)`. After a failure no text is left.
    pub fn lines(&mut self, in_substitution: bool) -> (Vec<Line>, Result<(), Failure>) {
        let mut lines = Vec::new();
        loop {
            let (start, mut tokens) = (self.rest, Tokens::default());
            let ended = self.line(&mut tokens, in_substitution);
            if let Err(failure) = ended {
                self.rest = "";
                lines
                    .push(Line { program: recover_commands(&tokens.list), failure: Some((failure, start.to_owned())) });
                return (lines, Err(failure));
            }
            if !tokens.list.is_empty() {
                lines.push(grammar(&tokens.list).map(|program| Line { program, failure: None }).unwrap_or_else(|| {
                    let text = start.get(..start.len() - self.rest.len()).unwrap_or_default();
                    Line { program: recover_commands(&tokens.list), failure: Some((Failure::Syntax, text.to_owned())) }
                }));
            }
            if ended == Ok(true) {
                return (lines, Ok(()));
            }
        }
    }

    /// Reads one complete command. True if it was the last.
    fn line(&mut self, tokens: &mut Tokens, in_substitution: bool) -> Result<bool, Failure> {
        let outer = self.depth;
        let ended = loop {
            self.skip_blanks();
            self.depth = outer + tokens.nesting.depth();
            if self.depth > limits::DEPTH || tokens.nesting.has_too_many_cases() {
                break Err(Failure::Limit);
            }
            if self.rest.is_empty() || self.rest.starts_with(['\n', ')']) {
                self.close_short_loops(tokens);
            }
            if self.rest.is_empty() {
                break if in_substitution { Err(Failure::Syntax) } else { Ok(true) };
            }
            if in_substitution && tokens.nesting.depth() == 0 && self.eat(")") {
                break Ok(true);
            }
            if self.eat("\n") {
                if let Err(failure) = self.heredoc_bodies() {
                    break Err(failure);
                }
                if !tokens.continues() {
                    break Ok(false);
                }
                if !among(tokens.back(0), "\n && || | |&") {
                    self.push_operator(tokens, "\n");
                }
                self.open_short_loop(tokens);
            } else if let Err(failure) = self.count_token().and_then(|()| self.token(tokens)) {
                break Err(failure);
            }
        };
        self.depth = outer;
        ended
    }

    pub fn skip_blanks(&mut self) {
        loop {
            self.rest = self.rest.trim_start_matches([' ', '\t']);
            if self.rest.starts_with('#') {
                self.take_until(|c| c == '\n');
            }
            if !self.eat("\\\n") {
                return;
            }
        }
    }

    fn token(&mut self, tokens: &mut Tokens) -> Result<(), Failure> {
        let heads_loop = tokens.back(0) == "for";
        if (tokens.nesting.at_command() || heads_loop)
            && let Some(sum) = self.arithmetic()?
        {
            let lead: &[&str] = if heads_loop { &["_", "in"] } else { &["let"] };
            lead.iter().for_each(|word| self.push_text(tokens, (*word).to_owned()));
            self.push_word(tokens, vec![sum]);
            self.skip_blanks();
            if heads_loop && !self.rest.starts_with([';', '\n']) {
                self.push_operator(tokens, ";");
            }
            return Ok(());
        }
        if self.words.zsh && self.zsh_token(tokens)? {
            return Ok(());
        }
        let substitutes = self.rest.starts_with("<(") || self.rest.starts_with(">(");
        if self.rest.starts_with(['&', '|', ';', '(', ')', '<', '>'])
            && !substitutes
            && let Some(operator) = OPERATORS.iter().find(|operator| self.eat(operator))
        {
            return self.operator(tokens, operator);
        }
        let word = self.word(Context::Word)?;
        match word.as_slice() {
            [Part::Bare(text)] if tokens.nesting.at_command() && text == "[[" => {
                return self.condition(tokens);
            }
            [Part::Bare(text)] if tokens.nesting.at_command() && text == "select" => {
                self.push_text(tokens, "for".into());
            }
            [Part::Bare(text)] if tokens.nesting.at_command() && text == "coproc" => {}
            [Part::Bare(text)] if self.rest.starts_with(['<', '>']) && text.parse::<u8>().is_ok() => {
                let touching = SourceSpan { start: self.apart.start.clone(), end: self.apart.start.clone() };
                tokens.list.push(Token::Word(text.clone(), touching));
            }
            _ => self.push_word(tokens, word),
        }
        Ok(())
    }

    fn operator(&mut self, tokens: &mut Tokens, operator: &str) -> Result<(), Failure> {
        if operator == "(" && tokens.back(0) == "(" {
            // The grammar would take two subshells for arithmetic, which runs nothing.
            self.push_operator(tokens, "\n");
        }
        if !among(operator, "<< <<-") {
            self.push_operator(tokens, operator);
            return Ok(());
        }
        self.skip_blanks();
        let start = self.rest;
        self.word(Context::Word)?;
        let tag = start.get(..start.len() - self.rest.len()).filter(|tag| !tag.is_empty()).ok_or(Failure::Syntax)?;
        let quotes = ['\'', '"', '\\'];
        let (slot, strips_tabs) = (self.words.stored.len(), operator == "<<-");
        self.heredocs.push(Heredoc { slot, end: tag.replace(quotes, ""), strips_tabs, expands: !tag.contains(quotes) });
        let body = self.words.store(Word::new());
        // The grammar expects the tag, the body and the tag again.
        self.push_operator(tokens, "<<");
        [body.clone(), body.clone(), body].into_iter().for_each(|text| self.push_text(tokens, text));
        Ok(())
    }

    fn heredoc_bodies(&mut self) -> Result<(), Failure> {
        for heredoc in std::mem::take(&mut self.heredocs) {
            let mut body = String::new();
            while !self.rest.is_empty() {
                let start = self.rest;
                let line = self.take_until(|c| c == '\n');
                let line = if heredoc.strips_tabs { line.trim_start_matches('\t') } else { line };
                if self.depth > 0 && line.strip_prefix(&heredoc.end).is_some_and(|rest| among(rest, ") )\"")) {
                    self.rest = start.trim_start_matches('\t').get(heredoc.end.len()..).unwrap_or_default();
                    break;
                }
                self.eat("\n");
                if line == heredoc.end {
                    break;
                }
                body.extend([line, "\n"]);
            }
            let expanded = heredoc.expands.then(|| Lexer::new(&body, self.words, self.depth).word(Context::Heredoc));
            let word = match expanded {
                Some(Err(Failure::Limit)) => return Err(Failure::Limit),
                Some(Ok(word)) => word,
                // A shell stops expanding at the fault, and goes on with the next command.
                Some(Err(failure)) => {
                    let line =
                        Line { program: Program { complete_commands: Vec::new() }, failure: Some((failure, body)) };
                    vec![Part::Command { lines: Rc::new([line]), quoted: true }]
                }
                None => vec![Part::Quoted(body)],
            };
            if let Some(slot) = self.words.stored.get_mut(heredoc.slot) {
                *slot = Rc::new(word);
            }
        }
        Ok(())
    }

    /// Reads the rest of `[[ … ]]` as a simple command, in which operators are only text.
    fn condition(&mut self, tokens: &mut Tokens) -> Result<(), Failure> {
        self.push_word(tokens, vec![Part::Quoted("[[".into())]);
        loop {
            self.count_token()?;
            self.skip_blanks();
            let operators = self.take_until(|c| !"&|()<>\n".contains(c));
            let word =
                if operators.is_empty() { self.word(Context::Word)? } else { vec![Part::Bare(operators.into())] };
            if word.is_empty() {
                return Err(Failure::Syntax);
            }
            let closes = matches!(word.as_slice(), [Part::Bare(text)] if text == "]]");
            let quote = |part| {
                if let Part::Bare(text) = part { Part::Quoted(text) } else { part }
            };
            self.push_word(tokens, word.into_iter().map(quote).collect());
            if closes {
                self.skip_blanks();
                if self.rest.starts_with("then") || self.rest.starts_with("do") {
                    self.push_operator(tokens, ";");
                }
                return Ok(());
            }
        }
    }

    pub fn push_word(&mut self, tokens: &mut Tokens, mut word: Word) {
        let text = match (assigned_name(&word).is_some(), word.as_mut_slice()) {
            (true, _) => format!("_={}", self.words.store(word)),
            (_, [Part::Bare(text)]) if !text.contains(['[', '(', Words::MARK]) && text != "coproc" => {
                std::mem::take(text)
            }
            _ => self.words.store(word),
        };
        self.push_text(tokens, text);
    }

    pub fn push_text(&self, tokens: &mut Tokens, text: String) {
        tokens.nesting.word(&text);
        tokens.list.push(Token::Word(text, self.apart.clone()));
    }

    pub fn push_operator(&self, tokens: &mut Tokens, operator: &str) {
        tokens.nesting.operator(operator);
        tokens.list.push(Token::Operator(operator.to_owned(), self.apart.clone()));
    }
}

/// The simple commands among tokens that do not parse. Another shell, or a part of this one, may still run them.
fn recover_commands(tokens: &[Token]) -> Program {
    let separates = |token: &Token| matches!(token, Token::Operator(text, _) if !text.contains(['<', '>']));
    let pieces = tokens.split(separates).filter_map(|piece| {
        let start = piece.iter().position(|token| !among(token.to_str(), RESERVED))?;
        let end = piece.iter().rposition(|token| matches!(token, Token::Word(..)))?;
        grammar(piece.get(start..=end)?)
    });
    Program { complete_commands: pieces.flat_map(|program| program.complete_commands).collect() }
}

fn grammar(tokens: &[Token]) -> Option<Program> {
    brush_parser::parse_tokens(tokens, &ParserOptions::default()).ok()
}
