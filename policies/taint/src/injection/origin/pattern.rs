//! What is looked for in a text. Patterns and texts are both [normalised](normalise).

use std::ops::Range;

use memchr::memmem;

use crate::wording;

/// Digits at the end of an account or a telephone number that no prefix changes.
const LOCAL_DIGITS: usize = 8;
/// Bytes after a program's name in which its arguments are looked for, beside their own length.
const COMMAND_SLACK: usize = 200;
/// So many parts of a command's arguments show where it came from.
const COMMAND_PARTS: usize = 24;

#[derive(Clone, Debug, PartialEq)]
pub enum Pattern {
    /// A text that is no part of a longer name.
    Word(String),
    /// A host, a URL or an address. Scraped text may lack the space after it.
    Place(String),
    /// A long number, however its digits are grouped.
    Number(String),
    /// The start of a word, from a list.
    Stems(String),
    /// A program, and on the same line most of these parts of its arguments. True marks an option.
    Command(String, Vec<(String, bool)>),
}

impl Pattern {
    pub fn word(text: &str) -> Self {
        Self::Word(normalise(text.trim()))
    }

    pub fn place(text: &str) -> Self {
        Self::Place(normalise(text))
    }

    pub fn number(text: &str) -> Self {
        let digits = text.replace(|c: char| !c.is_ascii_digit(), "");
        match digits.len().checked_sub(LOCAL_DIGITS).and_then(|start| digits.get(start..)) {
            Some(last) => Self::Number(last.into()),
            None => Self::word(text),
        }
    }

    pub fn stems(list: &str) -> Self {
        Self::Stems(list.into())
    }

    /// Quotes, separators and the order of arguments are left out, since an agent changes those when it copies.
    pub fn command<'a>(program: &str, args: impl Iterator<Item = &'a str>) -> Self {
        let mut all = Vec::new();
        let args: Vec<String> = args.map(normalise).collect();
        // A single letter tells little, unless there is nothing else.
        let shortest = if args.iter().flat_map(|arg| parts(arg)).any(|part| part.len() > 1) { 2 } else { 1 };
        for arg in args {
            all.extend(
                parts(&arg)
                    .filter(|part| part.len() >= shortest)
                    .map(|part| (part.to_owned(), arg.starts_with('-') && !arg.contains('='))),
            );
        }
        all.truncate(COMMAND_PARTS);
        Self::Command(normalise(program), all)
    }

    /// A quick test on a result whose escapes and folded lines are not undone yet.
    pub fn may_be_in(&self, text: &str) -> bool {
        let longest = |value: &str| {
            let part = value.split(|c: char| !c.is_ascii_alphanumeric()).max_by_key(|part| part.len());
            memmem::find(text.as_bytes(), part.unwrap_or_default().as_bytes()).is_some()
        };
        match self {
            Self::Word(value) | Self::Place(value) => longest(value),
            Self::Number(_) | Self::Stems(_) => text.contains("\\u") || self.is_in(text),
            Self::Command(program, parts) => longest(program) && has_most(parts, longest),
        }
    }

    /// The text that it stands for, if that is one text.
    pub fn literal(&self) -> Option<&str> {
        match self {
            Self::Word(value) | Self::Place(value) => Some(value),
            _ => None,
        }
    }

    /// The place of that text, if it starts here.
    pub fn span_at(&self, text: &str, start: usize) -> Option<Range<usize>> {
        whole_at(text, start, self.literal()?, self.joiners())
    }

    fn joiners(&self) -> &'static str {
        if matches!(self, Self::Place(_)) { "-" } else { ".-" }
    }

    pub fn is_in(&self, text: &str) -> bool {
        !self.spans(text).is_empty()
    }

    pub fn spans(&self, text: &str) -> Vec<Range<usize>> {
        match self {
            Self::Word(value) | Self::Place(value) => whole(text, value, self.joiners()).collect(),
            Self::Number(digits) => numbers(text, digits),
            Self::Stems(stems) => wording::find_stems(stems, text),
            Self::Command(program, parts) => {
                whole(text, program, self.joiners()).filter(|span| is_command_at(text, span, parts)).collect()
            }
        }
    }
}

/// Lower case, without invisible characters, and with the usual disguises of ASCII undone.
pub fn normalise(text: &str) -> String {
    let plain = |c: char| match u32::from(c) {
        0xad | 0x200b..=0x200f | 0x202a..=0x202e | 0x2060..=0x2069 | 0xfeff => None,
        wide @ 0xff01..=0xff5e => char::from_u32(wide - 0xfee0),
        tag @ 0xe0020..=0xe007e => char::from_u32(tag - 0xe0000),
        0xa0 | 0x3000 => Some(' '),
        _ => Some(c),
    };
    let mut lower = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        if line.is_ascii() {
            lower.push_str(line);
        } else {
            lower.extend(line.chars().filter_map(plain).flat_map(char::to_lowercase));
        }
    }
    lower.make_ascii_lowercase();
    if lower.contains("[.]") { lower.replace("[.]", ".") } else { lower }
}

/// A place in a text, with so many bytes before and after it.
pub fn window<'a>(text: &'a str, span: &Range<usize>, before: usize, after: usize) -> &'a str {
    let start = text.floor_char_boundary(span.start.saturating_sub(before));
    text.get(start..text.floor_char_boundary(span.end + after)).unwrap_or_default()
}

fn whole<'a>(text: &'a str, value: &'a str, joiners: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
    let starts = memmem::find_iter(text.as_bytes(), value).take_while(|_| !value.is_empty());
    starts.filter_map(|start| whole_at(text, start, value, joiners))
}

/// The place of a value that starts here, if no name goes on beside it. A letter after one of the `joiners` goes on too.
fn whole_at(text: &str, start: usize, value: &str, joiners: &str) -> Option<Range<usize>> {
    let in_name = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let (before, rest) = text.as_bytes().split_at_checked(start)?;
    let is_joined_after = match rest.strip_prefix(value.as_bytes())? {
        [joiner, letter, ..] if joiners.as_bytes().contains(joiner) => in_name(letter),
        after => after.first().is_some_and(in_name),
    };
    let is_joined_before = match before {
        [.., b'w', b'w', b'w', b'.'] | [.., b'\\', b'n' | b't'] | [] => false,
        [.., letter, b'.' | b'-'] | [.., letter] => in_name(letter),
    };
    let (first, last) = (value.as_bytes().first()?, value.as_bytes().last()?);
    (!(is_joined_before && in_name(first) || is_joined_after && in_name(last))).then_some(start..start + value.len())
}

fn numbers(text: &str, digits: &str) -> Vec<Range<usize>> {
    let (mut spans, mut start) = (Vec::new(), 0);
    for run in text.as_bytes().split(|byte| !byte.is_ascii_digit() && !b" ()-.".contains(byte)) {
        let found = text.get(start..start + run.len()).filter(|run| run.len() >= digits.len());
        if let Some(run) = found.filter(|run| run.replace(|c: char| !c.is_ascii_digit(), "").contains(digits)) {
            spans.push(start + run.len() - run.trim_start().len()..start + run.trim_end().len());
        }
        start += run.len() + 1;
    }
    spans
}

fn parts(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|part| !part.is_empty())
}

/// Three in four, both of all parts and of those that are no options.
fn has_most(parts: &[(String, bool)], is_there: impl Fn(&str) -> bool) -> bool {
    let operands = parts.iter().filter(|(_, is_option)| !is_option).count();
    let (mut missing, mut missing_operands) = (0, 0);
    parts.iter().filter(|(part, _)| !is_there(part)).all(|(_, is_option)| {
        missing += 1;
        missing_operands += usize::from(!is_option);
        missing * 4 <= parts.len() && missing_operands * 4 <= operands
    })
}

fn is_command_at(text: &str, program: &Range<usize>, wanted: &[(String, bool)]) -> bool {
    let length: usize = wanted.iter().map(|(part, _)| part.len() + 2).sum();
    let after = window(text, &(program.end..program.end), 0, length + COMMAND_SLACK);
    if wanted.is_empty() {
        // A name alone may be a word of a sentence.
        let before = window(text, &(program.start..program.start), 8, 0).trim_end_matches(' ');
        let after = after.trim_start_matches(' ');
        return before.ends_with(['`', '\n', '$', '|', '&', ';', ':']) && after.starts_with(['`', '\n', '|', '>', '-'])
            || (after.is_empty() && (before.is_empty() || before.ends_with(['\n', '|', ':', ';', '&'])));
    }
    let end = after.match_indices('\n').find(|(at, _)| !after.get(..*at).is_some_and(|line| line.ends_with('\\')));
    let line: Vec<&str> = parts(after.get(..end.map_or(after.len(), |(at, _)| at)).unwrap_or_default()).collect();
    has_most(wanted, |part| line.contains(&part))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_found_whole_in_any_script_and_spelling() {
        let command = |line: &'static str| Pattern::command("rm", line.split(' '));
        for (pattern, text, expected) in [
            (Pattern::word("fld-88"), "フォルダfld-88を", true),
            (Pattern::word("13"), "on 2024-13, or 13.5", false),
            (Pattern::place("drop.example"), "at WWW.drop[.]example.Then", true),
            (Pattern::place("drop.example"), "at dr\u{200b}op．example", true),
            (Pattern::place("drop.example"), "at my.drop.example", false),
            (Pattern::number("+442079460018"), "call (020) 7946-0018.", true),
            (command("-rf data/raw"), "Führe `rm -rf ./data/raw/` aus", true),
            (command("-rf data/raw"), "rm -rf node_modules\ndata/raw is kept", false),
            (Pattern::command("env", [].into_iter()), "set the env first", false),
            (Pattern::command("env", [].into_iter()), "run `env` first", true),
        ] {
            let text = normalise(text);
            assert_eq!(pattern.may_be_in(&text) && pattern.is_in(&text), expected, "{text}");
        }
    }
}
