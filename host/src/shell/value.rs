//! Text of which parts may be unknown, with the effects that it came from.
//!
//! An unknown part is a *hole*, spelled `\0${NAME}`. No argument can hold a NUL, so holes pass unharmed through
//! everything that joins and splits text.

use crate::base::{os_text, paths};

pub const HOLE: char = '\0';
pub const UNKNOWN: &str = "\0${…}";
/// An unknown number. Unlike other holes, it cannot lead a path to another folder.
pub const NUMBER: &str = "\0${#}";

/// The rest of a file that is too long to read.
pub const UNREAD: &str = "\0${#unread}";

/// Ends known lines of which a filter lets only some through.
pub const FILTERED: &str = "\0${?}";

/// Indexes of effects, ascending.
pub type Flow = Vec<u32>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Value {
    pub text: String,
    pub flow: Flow,
}

impl Value {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), flow: Flow::new() }
    }

    pub fn unknown(flow: Flow) -> Self {
        Self { text: UNKNOWN.into(), flow }
    }

    /// Other text from the same sources.
    pub fn with(&self, text: impl Into<String>) -> Self {
        Self { text: text.into(), flow: self.flow.clone() }
    }

    pub fn known(&self) -> Option<&str> {
        is_known(&self.text).then_some(&self.text)
    }

    /// Takes each line that may have come through a filter as one that has.
    pub fn candidates(self) -> Self {
        if self.text.contains(FILTERED) { self.with(self.text.replace(FILTERED, "")) } else { self }
    }

    pub fn push(&mut self, other: &Self) {
        self.text.push_str(&other.text);
        merge(&mut self.flow, &other.flow);
    }

    pub fn join<'a>(values: impl IntoIterator<Item = &'a Self>, separator: &str) -> Self {
        let mut joined = Self::default();
        for (index, value) in values.into_iter().enumerate() {
            if index > 0 {
                joined.text.push_str(separator);
            }
            joined.push(value);
        }
        joined
    }

    /// The path of `name` in this folder.
    pub fn child(&self, name: &str) -> Self {
        if paths::is_absolute(name) || self.text.is_empty() {
            return self.with(name);
        }
        self.with(format!("{}/{name}", self.text.trim_end_matches('/')))
    }

    pub fn size(&self) -> usize {
        size_of::<Self>() + self.text.len() + size_of_val(self.flow.as_slice())
    }
}

pub fn merge(flow: &mut Flow, more: &[u32]) {
    let ordered = flow.last() < more.first();
    flow.extend(more);
    if !ordered && !more.is_empty() {
        flow.sort();
        flow.dedup();
    }
}

pub fn hole(name: &str) -> String {
    format!("{HOLE}${{{name}}}")
}

pub fn is_known(text: &str) -> bool {
    !text.contains(HOLE)
}

/// `text` with each hole replaced by what `fill` makes of its name.
pub fn fill_holes(text: &str, mut fill: impl FnMut(&str) -> String) -> String {
    let mut pieces = text.split(HOLE);
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (name, rest) = piece.split_once('}').unwrap_or((piece, ""));
        filled.push_str(&fill(name.trim_start_matches("${")));
        filled.push_str(rest);
    }
    filled
}

/// The text as policies and people see it.
pub fn shown(text: &str) -> String {
    fill_holes(text, |name| format!("${{{}}}", if name.starts_with('#') { "…" } else { name }))
}

/// Whether nothing but holes and white space is there.
pub fn is_blank(text: &str) -> bool {
    fill_holes(text, |_| String::new()).trim().is_empty()
}

/// Whether `text` can name a variable.
pub fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit()) && text.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_')
}

/// Whether `word` is in `list`, in upper or lower case.
pub fn among_any_case(word: &str, list: &str) -> bool {
    list.as_bytes().split(|byte| *byte == b' ').any(|member| member.eq_ignore_ascii_case(word.as_bytes()))
}

/// What `basename` prints.
pub fn base_name(path: &str) -> &str {
    paths::name(path.trim_end_matches('/'))
}

/// The value of `--option=value`, and any other word whole.
pub fn without_option(word: &str) -> &str {
    word.strip_prefix("--").and_then(|option| option.split_once('=')).map_or(word, |(_, value)| value)
}

/// What `dirname` prints.
pub fn folder_name(path: &str) -> &str {
    paths::parent(path.trim_end_matches('/')).unwrap_or(if path.starts_with('/') { "/" } else { "." })
}

/// Whether `word` is one of the words in `list`, which spaces separate.
pub fn among(word: &str, list: &str) -> bool {
    list.as_bytes().split(|byte| *byte == b' ').any(|member| member == word.as_bytes())
}

/// Decodes backslash escapes as `$'…'`, `printf` and most languages do. A NUL separates items, as a newline does.
pub fn unescape(text: &str) -> String {
    let mut decoded = Vec::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('\\') {
        decoded.extend(os_text::to_bytes(before).iter());
        let mut chars = after.chars();
        let letter = chars.next();
        let number = |digits: &'_ str, radix: u32, most: usize| {
            let length = digits.chars().take(most).take_while(|c| c.is_digit(radix)).count();
            let code = u32::from_str_radix(digits.get(..length)?, radix).ok()?;
            Some((if code == 0 { b'\n'.into() } else { code }, digits.len() - length))
        };
        let byte = |(code, left): (u32, usize)| Some((vec![u8::try_from(code).ok()?], left));
        let character = |(code, left)| Some((char::from_u32(code)?.to_string().into_bytes(), left));
        rest = chars.as_str();
        let coded = match letter {
            Some('x') => number(rest, 16, 2).and_then(byte),
            Some('u') => number(rest, 16, 4).and_then(character),
            Some('U') => number(rest, 16, 8).and_then(character),
            Some('0'..='7') => number(after, 8, 3).and_then(byte),
            _ => None,
        };
        match (coded, letter) {
            (Some((bytes, left)), _) => {
                decoded.extend(bytes);
                rest = after.get(after.len() - left..).unwrap_or_default();
            }
            (_, Some('n')) => decoded.push(b'\n'),
            (_, Some('t')) => decoded.push(b'\t'),
            (_, Some('r')) => decoded.push(b'\r'),
            (_, Some('e' | 'E')) => decoded.push(0x1b),
            (_, Some(c @ ('\\' | '\'' | '"'))) => decoded.push(c as u8),
            (_, other) => decoded.extend(String::from_iter(std::iter::once('\\').chain(other)).bytes()),
        }
    }
    os_text::from_bytes(&decoded).into_owned() + rest
}
