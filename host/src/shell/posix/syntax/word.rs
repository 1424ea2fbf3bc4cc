//! Reads one word: its quotes, parameters and substitutions. Each character is looked at a bounded number of times.

use super::lexer::{Lexer, parse};
use super::{Failure, Parameter, Part, Word, assigned_name};
use crate::shell::limits;
use crate::shell::value::{HOLE, UNKNOWN, unescape};

/// Longer operators come before their prefixes.
const PARAMETER_OPERATORS: &[&str] =
    &[":-", ":=", ":?", ":+", "-", "=", "?", "+", "##", "#", "%%", "%", "//", "/", "^^", "^", ",,", ",", ":", "@"];
/// How far `((` is followed to tell arithmetic from two subshells.
const ARITHMETIC_BYTES: usize = 1024;

/// What ends a word, and which characters are special in it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Context {
    Word,
    DoubleQuotes,
    Heredoc,
    /// Inside `${…}` or `[…]`, up to this character.
    Until(char),
    /// The expansion that zsh allows in the place of a name.
    Nested,
    /// What `${name/…/…}` replaces.
    Pattern,
}

impl Context {
    fn is_quoted(self) -> bool {
        matches!(self, Self::DoubleQuotes | Self::Heredoc)
    }

    pub fn ends_at(self, c: char) -> bool {
        match self {
            Self::Word => matches!(c, ' ' | '\t' | '\n' | '&' | '|' | ';' | '(' | ')' | '<' | '>'),
            Self::DoubleQuotes => c == '"',
            Self::Heredoc => false,
            Self::Until(end) => c == end,
            Self::Pattern => matches!(c, '/' | '}'),
            Self::Nested => !matches!(c, '$' | '"'),
        }
    }
}

impl Lexer<'_, '_> {
    pub(super) fn word(&mut self, context: Context) -> Result<Word, Failure> {
        if self.depth > limits::DEPTH {
            return Err(Failure::Limit);
        }
        self.depth += 1;
        let word = self.parts(context);
        self.depth -= 1;
        word
    }

    fn parts(&mut self, context: Context) -> Result<Word, Failure> {
        let quoted = context.is_quoted();
        let special = |c| matches!(c, '\\' | '$' | '`' | HOLE) || (!quoted && matches!(c, '\'' | '"'));
        let mut word = Word::new();
        loop {
            let text = self.take_until(|c| special(c) || context.ends_at(c));
            if !text.is_empty() {
                push_text(&mut word, text, quoted);
            }
            let Some(next) = self.rest.chars().next() else {
                return Ok(word);
            };
            if context.ends_at(next) {
                if context == Context::Word && self.parenthesised(&mut word)? {
                    continue;
                }
                return Ok(word);
            }
            self.rest = self.rest.get(1..).unwrap_or_default();
            match next {
                '\\' => self.escape(&mut word, context),
                '\'' => {
                    push_text(&mut word, self.take_until(|c| c == '\''), true);
                    self.expect("'")?;
                }
                '"' => {
                    push_text(&mut word, "", true);
                    word.extend(self.word(Context::DoubleQuotes)?);
                    self.expect("\"")?;
                }
                '`' => word.push(self.backquotes(context)?),
                '$' => self.dollar(&mut word, quoted)?,
                // Text that another command made has a hole here.
                _ => {
                    let name = self.take_until(|c| c == '}');
                    let hole = if self.eat("}") { format!("{HOLE}{name}}}") } else { UNKNOWN.into() };
                    push_text(&mut word, &hole, true);
                }
            }
            if next != '\\' {
                self.count_token()?;
            }
        }
    }

    pub(super) fn expect(&mut self, closer: &str) -> Result<(), Failure> {
        if self.eat(closer) { Ok(()) } else { Err(Failure::Syntax) }
    }

    fn escape(&mut self, word: &mut Word, context: Context) {
        let escapable = |c: &char| match context {
            Context::DoubleQuotes => "$`\"\\\n".contains(*c),
            Context::Heredoc => "$`\\\n".contains(*c),
            _ => *c != HOLE,
        };
        let mut chars = self.rest.chars();
        let Some(escaped) = chars.next().filter(escapable) else {
            return push_text(word, "\\", true);
        };
        self.rest = chars.as_str();
        if escaped != '\n' {
            push_text(word, escaped.encode_utf8(&mut [0; 4]), true);
        }
    }

    /// Reads a process substitution, an array or an extended glob, if the word goes on with one.
    fn parenthesised(&mut self, word: &mut Word) -> Result<bool, Failure> {
        let written = self.rest.starts_with('>');
        if word.is_empty() && (self.eat("<(") || self.eat(">(")) {
            let (lines, ended) = self.lines(true);
            word.push(Part::Process { lines: lines.into(), written });
            return ended.map(|()| true);
        }
        let ends_in_equals = matches!(word.last(), Some(Part::Bare(last)) if last.ends_with('='));
        if ends_in_equals && assigned_name(word).is_some() && self.eat("(") {
            word.push(self.array()?);
            return Ok(true);
        }
        if self.words.zsh {
            return self.zsh_word_part(word);
        }
        let Some(Part::Bare(last)) = word.last().filter(|_| self.rest.starts_with('(')) else {
            return Ok(false);
        };
        let inside = self.rest.get(1..).unwrap_or_default();
        let end =
            inside.find([')', '(', ' ', '\n', '$', '`', ';', '&']).and_then(|end| self.rest.split_at_checked(end + 2));
        match end.filter(|(group, _)| last.ends_with(['@', '!', '?', '+', '*']) && group.ends_with(')')) {
            Some((group, rest)) => {
                push_text(word, &group.replace(['\'', '"'], ""), false);
                self.rest = rest;
                Ok(true)
            }
            None => Ok(false),
        }
    }

    fn array(&mut self) -> Result<Part, Failure> {
        let mut items = Vec::new();
        loop {
            self.count_token()?;
            self.skip_blanks();
            if self.eat(")") {
                return Ok(Part::Array(items));
            }
            if !self.eat("\n") {
                items.push(Some(self.word(Context::Word)?).filter(|item| !item.is_empty()).ok_or(Failure::Syntax)?);
            }
        }
    }

    /// Takes the text up to an unescaped `closer`, with its escapes in place.
    fn take_escaped(&mut self, closer: char) -> Result<String, Failure> {
        let mut escaped = false;
        let end = self.rest.find(|c| {
            let closes = c == closer && !escaped;
            escaped = c == '\\' && !escaped;
            closes
        });
        let (text, rest) = self.rest.split_at(end.ok_or(Failure::Syntax)?);
        self.rest = rest.get(1..).unwrap_or_default();
        Ok(text.to_owned())
    }

    fn backquotes(&mut self, context: Context) -> Result<Part, Failure> {
        let raw = self.take_escaped('`')?;
        let (mut script, mut chars) = (String::new(), raw.chars().peekable());
        let escapable = |c: &char| "$`\\".contains(*c) || (*c == '"' && context == Context::DoubleQuotes);
        while let Some(c) = chars.next() {
            script.push(if c == '\\' { chars.next_if(escapable).unwrap_or(c) } else { c });
        }
        Ok(Part::Command { lines: parse(&script, self.words, self.depth).into(), quoted: context.is_quoted() })
    }

    fn dollar(&mut self, word: &mut Word, quoted: bool) -> Result<(), Failure> {
        if let Some(sum) = self.arithmetic()? {
            word.push(sum);
        } else if self.eat("(") {
            let (lines, ended) = self.lines(true);
            ended?;
            word.push(Part::Command { lines: lines.into(), quoted });
        } else if self.eat("{") {
            word.push(Part::Parameter(Box::new(Parameter { quoted, ..self.braced()? })));
        } else if !quoted && self.eat("'") {
            push_text(word, &unescape(&self.take_escaped('\'')?), true);
        } else if self.eat("[") {
            word.push(Part::Arithmetic(self.word(Context::Until(']'))?));
            self.expect("]")?;
        } else if self.words.zsh {
            match self.zsh_parameter()? {
                Some(parameter) => word.push(Part::Parameter(Box::new(Parameter { quoted, ..parameter }))),
                None => push_text(word, "$", true),
            }
        } else if quoted || !self.rest.starts_with('"') {
            match self.parameter_name(false) {
                name if name.is_empty() => push_text(word, "$", true),
                name => word.push(Part::Parameter(Box::new(Parameter { name, quoted, ..Parameter::default() }))),
            }
        }
        Ok(())
    }

    pub(super) fn parameter_name(&mut self, braced: bool) -> String {
        let single = |c: char| "@*#?-$!".contains(c) || (c.is_ascii_digit() && !braced);
        if let Some((name, rest)) = self.rest.split_at_checked(1).filter(|(name, _)| name.starts_with(single)) {
            self.rest = rest;
            return name.to_owned();
        }
        self.take_until(|c| !c.is_ascii_alphanumeric() && c != '_').to_owned()
    }

    fn braced(&mut self) -> Result<Parameter, Failure> {
        let flags = if self.words.zsh { self.zsh_flags()? } else { String::new() };
        let prefix = match self.rest.as_bytes() {
            [prefix @ (b'#' | b'!'), next, ..] if *next != b'}' => Some(char::from(*prefix)),
            _ => None,
        };
        self.rest = self.rest.get(usize::from(prefix.is_some())..).unwrap_or_default();
        let mut parameter = Parameter { prefix, flags, ..Parameter::default() };
        if self.words.zsh && ["${", "$(", "\""].iter().any(|start| self.rest.starts_with(start)) {
            parameter.inner = Some(self.word(Context::Nested)?);
        } else {
            parameter.name = self.parameter_name(true);
        }
        if self.eat("[") {
            parameter.index = Some(self.word(Context::Until(']'))?);
            self.expect("]")?;
        }
        parameter.operator = PARAMETER_OPERATORS.iter().find(|operator| self.eat(operator)).unwrap_or(&"");
        let replaces = parameter.operator.starts_with('/');
        parameter.argument = self.word(if replaces { Context::Pattern } else { Context::Until('}') })?;
        if replaces && self.eat("/") {
            parameter.replacement = self.word(Context::Until('}'))?;
        }
        self.expect("}").map(|()| parameter)
    }

    /// Reads `((…))`, unless the parentheses close apart and so are subshells.
    pub(super) fn arithmetic(&mut self) -> Result<Option<Part>, Failure> {
        let Some(inside) = self.rest.strip_prefix("((") else {
            return Ok(None);
        };
        let mut open = 0_usize;
        let end = inside.bytes().take(ARITHMETIC_BYTES).position(|byte| {
            let closes = byte == b')' && open == 0;
            open = (open + usize::from(byte == b'(')).saturating_sub(usize::from(byte == b')'));
            closes
        });
        let Some((sum, rest)) = end.map(|end| inside.split_at(end)) else {
            return Ok(None);
        };
        let Some(rest) = rest.strip_prefix("))") else {
            return Ok(None);
        };
        self.rest = rest;
        Lexer::new(sum, self.words, self.depth).word(Context::Heredoc).map(|word| Some(Part::Arithmetic(word)))
    }
}

fn push_text(word: &mut Word, text: &str, quoted: bool) {
    match (word.last_mut(), quoted) {
        (Some(Part::Quoted(last)), true) | (Some(Part::Bare(last)), false) => last.push_str(text),
        (_, true) => word.push(Part::Quoted(text.to_owned())),
        (_, false) => word.push(Part::Bare(text.to_owned())),
    }
}
