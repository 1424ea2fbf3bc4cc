//! The syntax that only zsh has. Its short loops and its other operators reach the grammar in bash's spelling.

use super::lexer::{Lexer, Tokens};
use super::word::Context;
use super::{Failure, Parameter, Part, Word};
use crate::shell::value::among;

/// How far a `(` or a `[` inside a word is followed.
const GROUP_BYTES: usize = 256;

/// The `for` and `repeat` loops that a line has open.
#[derive(Default)]
pub struct Loops {
    /// The next separator ends the head of a loop.
    in_head: bool,
    /// The head's words are in parentheses.
    in_list: bool,
    /// The depth of each loop that has no `do`, and so ends with its first command.
    short: Vec<usize>,
}

impl Lexer<'_, '_> {
    /// Reads a token that bash would read otherwise. False if the next one is not of that kind.
    pub(super) fn zsh_token(&mut self, tokens: &mut Tokens) -> Result<bool, Failure> {
        let next = self.next_word();
        if tokens.loops.in_head && tokens.back(1) == "for" && self.eat("(") {
            tokens.loops.in_list = true;
            self.push_text(tokens, "in".into());
        } else if tokens.loops.in_list && self.eat(")") {
            tokens.loops.in_list = false;
            self.end_command(tokens, ";");
        } else if next == "repeat" && tokens.nesting.at_command() && self.eat(next) {
            self.skip_blanks();
            let count = self.word(Context::Word)?;
            ["for", "_", "in"].into_iter().for_each(|word| self.push_text(tokens, word.into()));
            self.push_word(tokens, vec![Part::Arithmetic(count)]);
            tokens.loops.in_head = true;
            self.end_command(tokens, ";");
        } else if next == "always" && tokens.back(0) == "}" && self.eat(next) {
            self.push_operator(tokens, ";");
        } else if next == "}" && !tokens.nesting.at_command() && tokens.nesting.depth() > 0 {
            self.end_command(tokens, ";");
        } else if self.eat("&!") || self.eat("&|") {
            self.end_command(tokens, "&");
        } else if self.rest.starts_with(';') && !self.rest.starts_with(";;") && !self.rest.starts_with(";&") {
            self.eat(";");
            self.end_command(tokens, ";");
        } else if let Some(operator) = self.output_operator() {
            self.push_operator(tokens, operator);
        } else if self.number_range().is_some() || (self.starts_pattern(tokens) && self.group().is_some()) {
            let word = self.word(Context::Word)?;
            self.push_word(tokens, word);
        } else {
            tokens.loops.in_head |= next == "for" && tokens.nesting.at_command();
            tokens.loops.in_head &= next != "do" || tokens.back(1) != "for";
            return Ok(false);
        }
        Ok(true)
    }

    fn starts_pattern(&self, tokens: &Tokens) -> bool {
        !tokens.nesting.at_command() && !tokens.nesting.in_patterns() && tokens.back(0) != "for"
    }

    /// `>!` and its kin write even under `noclobber`.
    fn output_operator(&mut self) -> Option<&'static str> {
        let spellings = [(">>&", "&>>"), ("&>>", "&>>"), ("&>", "&>"), (">&", ">&"), (">>", ">>"), (">", ">")];
        let (_, operator) = spellings.into_iter().find(|(zsh, _)| !self.rest.starts_with(">(") && self.eat(zsh))?;
        _ = self.eat("!") || self.eat("|");
        Some(operator)
    }

    /// Ends the loops whose one command is complete.
    pub(super) fn close_short_loops(&mut self, tokens: &mut Tokens) {
        while !among(tokens.back(0), "&& || | |& do")
            && tokens.loops.short.pop_if(|depth| *depth == tokens.nesting.depth()).is_some()
        {
            self.push_operator(tokens, ";");
            self.push_text(tokens, "done".into());
        }
    }

    fn end_command(&mut self, tokens: &mut Tokens, separator: &str) {
        self.close_short_loops(tokens);
        self.push_operator(tokens, separator);
        self.open_short_loop(tokens);
    }

    /// After the head of a loop, supplies the `do` that zsh does without.
    pub(super) fn open_short_loop(&mut self, tokens: &mut Tokens) {
        if tokens.loops.in_list || !std::mem::take(&mut tokens.loops.in_head) {
            return;
        }
        self.skip_blanks();
        while self.eat(";") || self.eat("\n") {
            self.skip_blanks();
        }
        if self.next_word() != "do" {
            self.push_text(tokens, "do".into());
            tokens.loops.short.push(tokens.nesting.depth());
        }
    }

    /// The length of a `<1-20>` here.
    fn number_range(&self) -> Option<usize> {
        let digits = |c: char| c.is_ascii_digit();
        let rest = self.rest.strip_prefix('<')?.trim_start_matches(digits).strip_prefix('-')?;
        Some(self.rest.len() - rest.trim_start_matches(digits).strip_prefix('>')?.len())
    }

    /// The length of a `(…)` here that is part of a word.
    fn group(&self) -> Option<usize> {
        let (mut open, mut quote) = (0, None);
        let inside = Some(self.rest).filter(|rest| rest.starts_with('(') && !rest.starts_with("()"))?;
        for (at, byte) in inside.bytes().take(GROUP_BYTES).enumerate() {
            match (quote, byte) {
                (Some(_), _) => quote = quote.filter(|quote| *quote != byte),
                (_, b'\'' | b'"') => quote = Some(byte),
                (_, b'(') => open += 1,
                (_, b')') if open == 1 => return Some(at + 1),
                (_, b')') => open -= 1,
                (_, b' ' | b'\t' | b'\n' | b';' | b'&') => break,
                _ => {}
            }
        }
        None
    }

    /// Reads `=(…)`, a range of numbers, a group of patterns or glob qualifiers, if the word goes on with one.
    pub(super) fn zsh_word_part(&mut self, word: &mut Word) -> Result<bool, Failure> {
        if matches!(word.as_slice(), [Part::Bare(text)] if text == "=") && self.eat("(") {
            let (lines, ended) = self.lines(true);
            *word = vec![Part::Process { lines: lines.into(), written: false }];
            return ended.map(|()| true);
        }
        if let Some(length) = self.number_range() {
            self.rest = self.rest.get(length..).unwrap_or_default();
            word.push(Part::Bare("[0-9]*".into()));
            return Ok(true);
        }
        let Some((group, rest)) = self.group().map(|length| self.rest.split_at(length)) else {
            return Ok(false);
        };
        self.rest = rest;
        let inside = group.get(1..group.len() - 1).unwrap_or_default();
        let parts = Lexer::new(inside, self.words, self.depth).word(Context::Until('\n'))?;
        let has_choice = parts.iter().any(|part| matches!(part, Part::Bare(text) if text.contains('|')));
        if has_choice || word.is_empty() || !rest.chars().next().is_none_or(|c| Context::Word.ends_at(c) && c != '(') {
            word.extend([Part::Bare("@(".into())].into_iter().chain(parts).chain([Part::Bare(")".into())]));
        } else {
            word.push(Part::Qualifiers(parts));
        }
        Ok(true)
    }

    /// Reads the `(flags)`, `=`, `~` and `^` before the name in a `${…}`.
    pub(super) fn zsh_flags(&mut self) -> Result<String, Failure> {
        let mut flags = String::new();
        if self.eat("(") {
            flags.push_str(self.take_until(|c| c == ')'));
            self.expect(")")?;
        }
        Ok(flags + self.take_until(|c| !"=~^".contains(c)))
    }

    /// Reads a variable without braces, which may still have flags, a subscript and modifiers. None for a lone `$`.
    pub(super) fn zsh_parameter(&mut self) -> Result<Option<Parameter>, Failure> {
        let marks = ['=', '~', '^', '#'];
        let is_marked = self.rest.trim_start_matches(marks).starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
        let flags = if is_marked { self.take_until(|c| !marks.contains(&c)) } else { "" };
        let name = self.parameter_name(self.rest.starts_with(|c: char| c.is_ascii_digit()));
        if name.is_empty() {
            return Ok(None);
        }
        let prefix = flags.contains('#').then_some('#');
        let mut parameter = Parameter { name, prefix, flags: flags.replace('#', ""), ..Parameter::default() };
        let closes = self.rest.bytes().take(GROUP_BYTES).find(|byte| b"]\" \n".contains(byte)) == Some(b']');
        if self.rest.starts_with('[') && closes && self.eat("[") {
            parameter.index = Some(self.word(Context::Until(']'))?);
            self.expect("]")?;
        }
        let mut modifiers = Vec::new();
        while let Some(rest) = self.rest.strip_prefix(':') {
            let length = match rest.strip_prefix("s/").or(rest.strip_prefix("gs/")) {
                Some(_) => {
                    let end = rest.find([' ', '"', '\n', ';']).unwrap_or(rest.len());
                    rest.match_indices('/').take(3).nth(2).map_or(end, |(at, _)| end.min(at + 1))
                }
                None if rest.starts_with(['h', 't', 'r', 'e', 'a', 'A', 'P', 'l', 'u', 'q', 'Q']) => 1,
                None => break,
            };
            let (modifier, rest) = rest.split_at(length);
            modifiers.push(modifier);
            self.rest = rest;
            self.count_token()?;
        }
        if !modifiers.is_empty() {
            (parameter.operator, parameter.argument) = (":", vec![Part::Bare(modifiers.join(":"))]);
        }
        Ok(Some(parameter))
    }
}
