//! Cuts a script into statements and a client's own commands, so that one that cannot be parsed hides no other.

use super::Dialect;
use crate::shell::value::{HOLE, among};

/// Bytes of a string that are kept in a statement's text. Its content seldom matters, and it is what makes one long.
const STRING_BYTES: usize = 64;

pub(super) enum Piece {
    Statement(Statement),
    /// A line such as `\c shop` or `.read a.sql`, with its first word apart.
    Command(String, String),
}

#[derive(Clone, Default)]
pub(super) struct Statement {
    /// Without comments.
    pub text: String,
    /// Names without their quotes, keywords and punctuation. Each string is one `'`.
    pub words: Vec<String>,
    pub strings: Vec<String>,
}

pub(super) fn split(sql: &str, dialect: Dialect) -> Vec<Piece> {
    let (mut pieces, mut statement, mut rest) = (Vec::new(), Statement::default(), sql);
    let mut end = |statement: &mut Statement, command: Option<Piece>| {
        let statement = std::mem::take(statement);
        pieces.extend((!statement.words.is_empty()).then_some(Piece::Statement(statement)).into_iter().chain(command));
    };
    let (mut starts_line, mut in_name) = (true, false);
    while let Some(first) = rest.chars().next() {
        let until = |start: usize, end: &str| {
            rest.get(start..).and_then(|inside| inside.find(end)).map_or(rest.len(), |at| start + at + end.len())
        };
        let is_command = first == '\\'
            || (statement.words.is_empty() && first == '.')
            || (statement.words.is_empty() && dialect == Dialect::MySql && begins(rest, "source system delimiter"))
            || (starts_line && dialect == Dialect::SqlServer && begins(rest, "go"));
        let mut continues_name = false;
        let length = if is_command {
            let length = until(0, "\n");
            // MySQL's `\G` only ends a statement.
            let length = if rest.starts_with("\\G") { 2 } else { length };
            let line = rest.get(..length).unwrap_or_default().trim().trim_end_matches(';');
            let (name, argument) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
            end(&mut statement, Some(Piece::Command(name.to_ascii_lowercase(), argument.trim().into())));
            length
        } else if rest.starts_with("--") || (first == '#' && dialect == Dialect::MySql) {
            statement.text.push(' ');
            until(1, "\n")
        } else if let Some(version) = rest.strip_prefix("/*!") {
            // MySQL runs what such a comment holds.
            rest.len() - version.trim_start_matches(|c: char| c.is_ascii_digit()).len()
        } else if rest.starts_with("/*") || rest.starts_with("*/") {
            statement.text.push(' ');
            if first == '*' { 2 } else { until(2, "*/") }
        } else if first == ';' {
            end(&mut statement, None);
            1
        } else if first == '\'' {
            let escapes =
                dialect == Dialect::MySql || (in_name && statement.words.last().is_some_and(|e| among(e, "E e")));
            let length = quoted(rest, '\'', escapes);
            statement.add_string(rest.get(1..length.saturating_sub(1)).unwrap_or_default().replace("''", "'"));
            length
        } else if let Some(tag) = dollar_tag(rest).filter(|_| dialect != Dialect::MySql) {
            let length = until(tag.len(), tag);
            let inside = rest.get(tag.len()..length).unwrap_or_default();
            statement.add_string(inside.strip_suffix(tag).unwrap_or(inside).into());
            length
        } else {
            let length = match first {
                '"' | '`' => quoted(rest, first, dialect == Dialect::MySql && first == '"'),
                '[' if matches!(dialect, Dialect::SqlServer | Dialect::Sqlite) => until(1, "]"),
                HOLE => until(1, "}"),
                _ if is_in_name(first) => rest.find(|c| !is_in_name(c)).unwrap_or(rest.len()),
                _ => first.len_utf8(),
            };
            let token = rest.get(..length).unwrap_or_default();
            continues_name = is_in_name(first) || first == HOLE || length > first.len_utf8();
            statement.text.push_str(token);
            let word = if continues_name { token.trim_matches(['"', '`', '[', ']']) } else { token };
            match statement.words.last_mut() {
                Some(name) if in_name && continues_name => name.push_str(word),
                _ if first.is_whitespace() => {}
                _ => statement.words.push(word.into()),
            }
            length
        };
        let (token, tail) = rest.split_at(length);
        starts_line = token.ends_with('\n') || (starts_line && first.is_whitespace());
        (rest, in_name) = (tail, continues_name);
    }
    end(&mut statement, None);
    pieces
}

impl Statement {
    fn add_string(&mut self, content: String) {
        let is_plain = content.len() <= STRING_BYTES && !content.contains(['\'', '\\', HOLE]);
        // Two strings that are not kept must not look equal.
        let kept = if is_plain { content.clone() } else { format!("string {}", self.strings.len()) };
        self.text.extend(["'", &kept, "'"]);
        self.words.push("'".into());
        self.strings.push(content);
    }
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || "_.$".contains(c)
}

/// Whether the first word of `text` is one of `words`.
fn begins(text: &str, words: &str) -> bool {
    words.split(' ').any(|word| {
        text.split_at_checked(word.len())
            .is_some_and(|(start, rest)| start.eq_ignore_ascii_case(word) && !rest.starts_with(is_in_name))
    })
}

/// The length of the quoted text at the start, in which a doubled quote stands for itself.
fn quoted(text: &str, quote: char, escapes: bool) -> usize {
    let mut chars = text.char_indices().skip(1).peekable();
    while let Some((at, c)) = chars.next() {
        if escapes && c == '\\' {
            chars.next();
        } else if c == quote && chars.next_if(|(_, next)| *next == quote).is_none() {
            return at + 1;
        }
    }
    text.len()
}

/// PostgreSQL's `$$` or `$body$`.
fn dollar_tag(text: &str) -> Option<&str> {
    let after = text.strip_prefix('$')?.trim_start_matches(|c: char| c.is_ascii_alphabetic() || c == '_');
    text.get(..text.len() - after.strip_prefix('$')?.len())
}
