//! Splits Perl, Ruby or PHP into names, strings and marks.

use crate::shell::value::{HOLE, unescape};

#[derive(Clone, Debug, PartialEq)]
pub enum Token<'t> {
    Name(&'t str),
    Text(String),
    Mark(char),
}

/// None if there are more than `limit`.
pub fn split(code: &str, limit: usize) -> Option<Vec<Token<'_>>> {
    let (mut tokens, mut rest) = (Vec::new(), code);
    while let Some(first) = rest.chars().next() {
        let until = |end: char| rest.find(end).unwrap_or(rest.len());
        let (token, length) = match first {
            ' ' | '\t' | '\r' => (None, 1),
            '#' => (None, until('\n')),
            '"' | '\'' | '`' => {
                tokens.extend((first == '`').then_some(Token::Name("system")));
                let (text, length) = quoted(rest, first);
                (Some(Token::Text(unescape(text))), length)
            }
            HOLE => {
                let length = (until('}') + 1).min(rest.len());
                (rest.get(..length).map(|hole| Token::Text(hole.into())), length)
            }
            _ if first.is_alphanumeric() || matches!(first, '_' | '$') => {
                let length = rest.find(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '$')).unwrap_or(rest.len());
                (rest.get(..length).map(Token::Name), length)
            }
            // Perl and PHP join strings with a dot.
            '.' if !rest.chars().nth(1).is_some_and(char::is_alphabetic) => (Some(Token::Mark('+')), 1),
            ':' if rest.starts_with("::") => (Some(Token::Mark('.')), 2),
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

/// The inside of the string at the start of `text`, and the length of the whole. A stray quote ends with its line.
fn quoted(text: &str, quote: char) -> (&str, usize) {
    let inside = text.get(1..).unwrap_or_default();
    let mut escaped = false;
    let end = inside.find(|c| {
        let closes = !escaped && (c == quote || (c == '\n' && quote != '`'));
        escaped = c == '\\' && !escaped;
        closes
    });
    let end = end.unwrap_or(inside.len());
    (inside.get(..end).unwrap_or_default(), (end + 2).min(text.len()))
}
