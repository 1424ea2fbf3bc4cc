//! Splits code into names, strings and marks.

use super::Language;
use crate::shell::value::{HOLE, NUMBER, among, unescape};

#[derive(Clone, Debug, PartialEq)]
pub enum Token<'t> {
    Name(&'t str),
    Text(String),
    /// A string with expressions in it: its text and the code of each expression, alternating.
    Template(Vec<String>),
    Mark(char),
}

/// None if there are more than `limit`.
pub fn split(code: &str, language: Language, limit: usize) -> Option<Vec<Token<'_>>> {
    let (mut tokens, mut rest) = (Vec::new(), code);
    while let Some(first) = rest.chars().next() {
        let until = |end: &str| rest.find(end).unwrap_or(rest.len());
        let follows_value = matches!(tokens.last(), Some(Token::Text(_) | Token::Template(_) | Token::Mark(')' | ']')))
            || matches!(tokens.last(), Some(Token::Name(name)) if *name != "return");
        let (token, length) = match first {
            ' ' | '\t' | '\r' => (None, 1),
            '\\' if rest.starts_with("\\\n") => (None, 2),
            '#' if language != Language::JavaScript || rest.starts_with("#!") => (None, until("\n")),
            '/' if language == Language::JavaScript && rest.starts_with("//") => (None, until("\n")),
            '/' if language == Language::JavaScript && rest.starts_with("/*") => {
                (None, (until("*/") + 2).min(rest.len()))
            }
            '/' if language == Language::JavaScript && !follows_value => {
                (Some(Token::Name("RegExp")), quoted(rest, "/").1)
            }
            '"' | '\'' | '`' => {
                let prefix =
                    tokens.pop_if(|last| matches!(last, Token::Name(name) if is_prefix(name, code, rest, language)));
                let prefix =
                    if let Some(Token::Name(prefix)) = prefix { prefix.to_ascii_lowercase() } else { String::new() };
                let triple = ["\"\"\"", "'''"]
                    .into_iter()
                    .find(|quotes| language == Language::Python && rest.starts_with(quotes));
                let (text, length) = quoted(rest, triple.or(rest.get(..1)).unwrap_or_default());
                let token = match first {
                    '`' if language == Language::Other => {
                        tokens.push(Token::Name("system"));
                        Token::Text(unescape(text))
                    }
                    '`' => template(text, "${"),
                    _ if prefix.contains('f') => template(&text.replace("{{", "\\x7b").replace("}}", "\\x7d"), "{"),
                    _ if prefix.contains('r') => Token::Text(text.into()),
                    _ => Token::Text(unescape(text)),
                };
                (Some(token), length)
            }
            HOLE => {
                let length = (until("}") + 1).min(rest.len());
                (rest.get(..length).map(|hole| Token::Text(hole.into())), length)
            }
            _ if first.is_alphanumeric() || matches!(first, '_' | '$') => {
                let length = rest.find(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '$')).unwrap_or(rest.len());
                let name = rest.get(..length).unwrap_or_default();
                (
                    Some(if first.is_ascii_digit() && name.len() > 2 {
                        Token::Text(NUMBER.into())
                    } else {
                        Token::Name(name)
                    }),
                    length,
                )
            }
            // Perl and PHP join strings with a dot.
            '.' if language == Language::Other && !rest.chars().nth(1).is_some_and(char::is_alphabetic) => {
                (Some(Token::Mark('+')), 1)
            }
            ':' if rest.starts_with("::") && language == Language::Other => (Some(Token::Mark('.')), 2),
            '?' if rest.starts_with("?.") => (None, 1),
            _ => (Some(Token::Mark(first)), first.len_utf8()),
        };
        tokens.extend(token);
        rest = rest.get(length..).unwrap_or_default();
        if tokens.len() > limit {
            return None;
        }
    }
    Some(tokens)
}

/// Whether `name` is the `f` or `rb` of a Python string that starts at `rest`.
fn is_prefix(name: &str, code: &str, rest: &str, language: Language) -> bool {
    let touches = code.get(..code.len() - rest.len()).is_some_and(|before| before.ends_with(name));
    language == Language::Python
        && touches
        && name.len() < 3
        && among(&name.to_ascii_lowercase(), "f r b u rb br rf fr")
}

/// The inside of the string at the start of `text`, and the length of the whole. A short string ends with its line.
fn quoted<'t>(text: &'t str, quotes: &str) -> (&'t str, usize) {
    let inside = text.get(quotes.len()..).unwrap_or_default();
    let mut escaped = false;
    let end = inside.char_indices().find(|(at, c)| {
        let closes = inside.get(*at..).is_some_and(|rest| rest.starts_with(quotes))
            || (*c == '\n' && quotes.len() == 1 && quotes != "`");
        (closes && !escaped, escaped = *c == '\\' && !escaped).0
    });
    let end = end.map_or(inside.len(), |(at, _)| at);
    (inside.get(..end).unwrap_or_default(), (end + 2 * quotes.len()).min(text.len()))
}

fn template<'t>(text: &str, opener: &str) -> Token<'t> {
    let (mut pieces, mut literal, mut rest) = (Vec::new(), String::new(), text);
    while let Some((before, (code, after))) =
        rest.split_once(opener).and_then(|(before, rest)| Some((before, rest.split_once('}')?)))
    {
        literal.push_str(before);
        if before.trim_end_matches('$').ends_with(HOLE) {
            literal.extend([opener, code, "}"]);
        } else {
            pieces.extend([unescape(&std::mem::take(&mut literal)), code.to_owned()]);
        }
        rest = after;
    }
    pieces.push(unescape(&(literal + rest)));
    Token::Template(pieces)
}
