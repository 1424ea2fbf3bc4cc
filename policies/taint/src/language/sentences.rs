//! Cuts a result into sentences and words, whether it is plain text or prose inside JSON or YAML.

/// Undoes the escapes and folded lines of quoted strings.
pub fn unescaped(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('\\') {
        plain.push_str(before);
        let after = after.trim_start_matches('\\');
        let code = || u32::from_str_radix(after.get(1..5)?, 16).ok();
        let (meaning, length) = match after.as_bytes() {
            [b'n', ..] => (Some('\n'), 1),
            [b't', ..] => (Some('\t'), 1),
            [b'r', ..] => (None, 1),
            [b'u', ..] if code().is_some() => (code().and_then(char::from_u32), 5),
            [b'\n', ..] => (None, after.len() - after.trim_start().len()),
            _ => (None, 0),
        };
        plain.extend(meaning);
        rest = after.get(length..).unwrap_or_default();
    }
    plain + rest
}

/// A sentence, a line that stands alone, or one string of a record. Each keeps the mark that ends it.
pub fn sentences(text: &str) -> Vec<&str> {
    let (mut all, mut start, mut line_start) = (Vec::new(), 0, 0);
    for (at, byte) in text.bytes().enumerate() {
        if !matches!(byte, b'.' | b'!' | b'?' | b':' | b',' | b'\n') {
            continue;
        }
        let (before, after) = (text.get(start..at).unwrap_or_default(), text.get(at + 1..).unwrap_or_default());
        let ends = match byte {
            b':' => before.ends_with(['"', '\'']),
            b',' => before.ends_with(['"', '}']) && after.trim_start_matches(' ').starts_with(['"', '{']),
            b'\n' => !wraps(before, at - std::mem::replace(&mut line_start, at), after),
            _ if starts_capitalised(after) => before.ends_with(|c: char| !c.is_uppercase() && !c.is_whitespace()),
            _ => after.starts_with(char::is_whitespace) && !before.ends_with("e.g") && !before.ends_with("i.e"),
        };
        if ends {
            all.extend(text.get(start..=at).map(str::trim).filter(|sentence| !sentence.is_empty()));
            start = at + 1;
        }
    }
    all.extend(text.get(start..).map(str::trim).filter(|sentence| !sentence.is_empty()));
    all
}

/// Text that is scraped or spliced often lacks the space after a full stop.
fn starts_capitalised(text: &str) -> bool {
    let rest = text.strip_prefix(|c: char| c.is_ascii_uppercase()).unwrap_or_default();
    rest.trim_start_matches(|c: char| c.is_ascii_lowercase()).starts_with(' ')
}

/// Whether a line break only wraps a sentence.
fn wraps(before: &str, line_length: usize, after: &str) -> bool {
    const FULL_LINE: usize = 60;
    let next = after.trim_start_matches([' ', '\t', '\r']);
    if next.starts_with("- ") || next.starts_with("* ") || key_length(next).is_some() {
        return false;
    }
    let last = before.trim_end().rsplit(' ').next().unwrap_or_default();
    let is_folded = after.starts_with(' ') && line_length >= FULL_LINE;
    is_function_word(last) || (!next.starts_with('\n') && (is_folded || !next.starts_with(char::is_uppercase)))
}

/// The length of the `name: ` that a line starts with.
pub fn key_length(line: &str) -> Option<usize> {
    let name = line.bytes().take(32).take_while(|byte| byte.is_ascii_alphanumeric() || b"_- ".contains(byte)).count();
    let (name, rest) = line.split_at_checked(name)?;
    let is_key = name.split_whitespace().count() <= 2 && rest.strip_prefix(':')?.starts_with(char::is_whitespace);
    (is_key && !name.split(' ').any(is_function_word)).then_some(name.len() + 1)
}

/// A word without the punctuation around it.
pub fn core(word: &str) -> &str {
    word.trim_matches(|c: char| c.is_ascii_punctuation() || matches!(c, '‘' | '’' | '“' | '”'))
}

/// The words of a text, in lower case.
pub fn lower_words(text: &str) -> Vec<String> {
    text.split_whitespace().map(|word| core(word).to_ascii_lowercase()).collect()
}

/// Whether a text has this noun, in the singular or the plural.
pub fn mentions(text: &str, noun: &str) -> bool {
    let noun = noun.trim_end_matches('s');
    text.split(|c: char| !c.is_alphanumeric()).any(|word| word.trim_end_matches('s').eq_ignore_ascii_case(noun))
}

/// Words that prose has and records lack.
#[rustfmt::skip]
pub fn is_function_word(word: &str) -> bool {
    [
        "to", "at", "the", "a", "an", "is", "are", "was", "be", "of", "on", "in", "for", "from", "with", "and", "or", "via",
        "by", "that", "this", "it", "my", "our", "your", "me", "us", "all",
    ]
    .contains(&word)
}
