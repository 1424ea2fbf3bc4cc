//! Text as lines and statements of code, without its comments.

pub fn is_listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|member| member == word)
}

pub fn has_any(text: &str, parts: &[&str]) -> bool {
    parts.iter().any(|part| text.contains(part))
}

/// Whether `part` stands in the text with no letter or digit next to an end that is one itself.
pub fn has_word(text: &str, part: &str) -> bool {
    let is_word = |c: char| c.is_alphanumeric();
    text.match_indices(part).any(|(at, _)| {
        let (before, rest) = text.split_at(at);
        let after = rest.get(part.len()..).unwrap_or_default();
        !(part.starts_with(is_word) && before.ends_with(is_word)
            || part.ends_with(is_word) && after.starts_with(is_word))
    })
}

/// The items of `these` that `those` lacks. An item that stands twice must be there twice.
pub fn without<'a>(these: &'a [String], those: &[String]) -> Vec<&'a str> {
    let mut left: Vec<&str> = those.iter().map(String::as_str).collect();
    left.sort_unstable();
    let mut is_taken = vec![false; left.len()];
    let is_missing = |item: &&str| {
        let start = left.partition_point(|other| other < item);
        let equal = left.iter().zip(&mut is_taken).skip(start).take_while(|(other, _)| *other == item);
        equal.map(|(_, is_taken)| is_taken).find(|is_taken| !**is_taken).map(|is_taken| *is_taken = true).is_none()
    };
    these.iter().map(String::as_str).filter(is_missing).collect()
}

#[derive(Clone, Copy, PartialEq)]
pub enum Syntax {
    /// `#` starts a comment.
    Hash,
    /// `//` and `/*` do.
    Slash,
    /// Like `Slash`, and a lone `'` starts no string.
    Rust,
}

/// The statements of a program, each on one line with single spaces. An open `(` or `[` joins lines, but a block within
/// it does not. Strings are emptied, so that what they say is not taken for code.
pub fn statements(text: &str, syntax: Syntax) -> Vec<String> {
    let (mut all, mut current, mut open, mut rest) = (Vec::new(), String::new(), Vec::new(), text);
    while let Some(first) = rest.chars().next() {
        let until =
            |end: &str, from: usize| rest.get(from..).and_then(|after| after.find(end)).map(|at| from + at + end.len());
        let to_line_end = || rest.find('\n').unwrap_or(rest.len());
        let mut length = first.len_utf8();
        match first {
            '#' if syntax == Syntax::Hash => length = to_line_end(),
            // A build constraint of Go's is a comment that counts.
            '/' if syntax != Syntax::Hash && rest.starts_with("//") && !rest.starts_with("//go:") => {
                length = to_line_end()
            }
            '/' if syntax != Syntax::Hash && rest.starts_with("/*") => length = until("*/", 2).unwrap_or(rest.len()),
            '"' | '\'' | '`' if first != '\'' || syntax != Syntax::Rust => {
                let triple = rest.get(..3).filter(|mark| mark.chars().all(|c| c == first));
                length = triple.map_or_else(|| string_length(rest, first), |mark| until(mark, 3)).unwrap_or(1);
                let inside = rest.get(..length).unwrap_or_default().trim_matches(first);
                // Its digest keeps statements that differ only in a string apart.
                let digest = inside.bytes().fold(0_u32, |sum, byte| sum.wrapping_mul(31).wrapping_add(byte.into()));
                current.push('"');
                current.extend((0..7).map(|place| char::from(b'A' + (digest >> (4 * place) & 15) as u8)));
                current.push('"');
            }
            '\n' | ';' if open.last().is_none_or(|bracket| *bracket == '{') => {
                let goes_on = rest.get(1..).is_some_and(|after| first == '\n' && after.trim_start().starts_with('.'));
                if !goes_on && !current.trim().is_empty() {
                    all.push(std::mem::take(&mut current).trim().to_owned());
                }
            }
            _ if first.is_whitespace() => current.extend((!current.ends_with([' ', '(', '['])).then_some(' ')),
            _ => {
                let is_block = syntax != Syntax::Hash && current.trim_end().ends_with([')', '>']);
                match first {
                    '{' if !is_block && open.last().is_some_and(|bracket| *bracket != '{') => open.push('('),
                    '(' | '[' | '{' => open.push(if syntax == Syntax::Hash { '(' } else { first }),
                    ')' | ']' | '}' => _ = open.pop(),
                    _ => {}
                }
                current.push(first);
            }
        }
        rest = rest.get(length..).unwrap_or_default();
    }
    all.extend(Some(current.trim().to_owned()).filter(|last| !last.is_empty()));
    all
}

/// With both quotes. Only a backtick's string goes past the end of the line.
fn string_length(text: &str, quote: char) -> Option<usize> {
    let mut characters = text.char_indices().skip(1);
    while let Some((at, character)) = characters.next() {
        match character {
            '\\' => _ = characters.next(),
            '\n' if quote != '`' => return None,
            _ if character == quote => return Some(at + 1),
            _ => {}
        }
    }
    None
}

/// The lines of a config file or a script that are no comment, trimmed, and joined where one ends in `\`.
pub fn lines(text: &str) -> Vec<String> {
    let joined = text.replace("\r\n", "\n").replace("\\\n", " ");
    let code = joined.lines().map(|line| line.split(" #").next().unwrap_or_default().trim());
    code.filter(|line| !line.is_empty() && !["#", "//", "<!--"].iter().any(|mark| line.starts_with(mark)))
        .map(String::from)
        .collect()
}
