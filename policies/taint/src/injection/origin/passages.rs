//! Cuts a result into the values of its records, whether they are written as JSON, as Python prints them, or as YAML.
//!
//! A parser would refuse results that are cut short or only look like these formats, which many are.

/// Keys whose value is a whole result that a client or a server has wrapped.
const WRAPPERS: &[&str] = &["text", "result"];
/// Bytes of a key at the start of a line.
const MAX_KEY: usize = 64;

#[derive(Debug, Default, PartialEq)]
pub struct Passage {
    /// The name that it stands under, if any.
    pub key: String,
    pub text: String,
    /// It is one value of a record, as opposed to running text.
    pub is_value: bool,
}

impl Passage {
    pub fn prose(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    fn value(key: &str, text: impl Into<String>) -> Self {
        Self { key: key.into(), text: text.into(), is_value: true }
    }
}

pub fn is_json(text: &str) -> bool {
    let inside = text.trim_start_matches(|c: char| c.is_whitespace() || c == '[' || c == '{');
    text.trim_start().starts_with(['[', '{']) && inside.starts_with(['"', '\''])
}

pub fn of_json(text: &str) -> Vec<Passage> {
    let (mut all, mut key, mut rest, mut depth) = (Vec::new(), String::new(), text.trim_start(), 0usize);
    while let Some(first) = rest.chars().next() {
        let (token, after) = match first {
            '"' | '\'' if depth > 0 => quoted(rest, first),
            '[' | '{' | ']' | '}' | ',' | ':' | ' ' | '\n' | '\r' | '\t' => {
                depth =
                    (depth + usize::from(matches!(first, '[' | '{'))).saturating_sub(matches!(first, ']' | '}').into());
                rest = rest.get(1..).unwrap_or_default();
                continue;
            }
            _ if depth == 0 => {
                all.push(Passage::prose(rest));
                break;
            }
            _ => {
                let (bare, after) = rest.split_at(rest.find([',', ']', '}', '\n']).unwrap_or(rest.len()));
                (bare.to_owned(), after)
            }
        };
        rest = after;
        if after.trim_start().starts_with(':') {
            // A key can be data too, as an address in a table of permissions is.
            all.extend(token.contains([' ', '@', '.']).then(|| Passage::value("", &token)));
            key = token;
        } else if WRAPPERS.contains(&key.as_str()) && is_json(&token) {
            all.extend(of_json(&token));
        } else {
            all.push(Passage::value(&key, token));
        }
    }
    all
}

/// The string that starts the text, and the rest. A quote ends it only where a record can go on.
fn quoted(text: &str, quote: char) -> (String, &str) {
    let body = text.get(1..).unwrap_or_default();
    let closes = |at: &usize| {
        let (before, after) = body.split_at(*at);
        let is_escaped = (before.len() - before.trim_end_matches('\\').len()) % 2 == 1;
        let after = after.get(1..).unwrap_or_default().trim_start();
        let goes_on = |rest: &str| quote == '"' || !rest.trim_start().starts_with(char::is_alphabetic);
        !is_escaped && (after.is_empty() || after.strip_prefix([',', ':', ']', '}']).is_some_and(goes_on))
    };
    let end = body.match_indices(quote).map(|(at, _)| at).find(closes).unwrap_or(body.len());
    (unescaped(body.get(..end).unwrap_or_default()), body.get(end + 1..).unwrap_or_default())
}

/// Lines of `key: value` and `- item`. What is indented below a value, or follows prose, is part of that.
pub fn of_lines(text: &str) -> Vec<Passage> {
    let (mut all, mut key, mut lines) = (Vec::<Passage>::new(), "", text.lines().peekable());
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut follows_prose = false;
    while let Some(line) = lines.next() {
        let item = line.trim_start().strip_prefix("- ").map(str::trim_start);
        let content = item.unwrap_or(line.trim_start());
        let field = split_key(content);
        if follows_prose || (field.is_none() && item.is_none()) {
            // A heading such as "Found 2 contacts:" may stand before the records.
            follows_prose = !content.is_empty() && (follows_prose || !all.is_empty() || !content.ends_with(':'));
            match all.last_mut().filter(|last| !last.is_value) {
                Some(prose) => prose.text.extend(["\n", line]),
                None => all.push(Passage::prose(line)),
            }
            continue;
        }
        let (mut value, mut column) = (content, indent(line));
        if let Some((name, rest)) = field {
            all.extend(name.contains(['@', '.']).then(|| Passage::value("", name)));
            (key, value, column) = (name, rest.trim(), line.len() - content.len());
        }
        let is_block = value.starts_with(['|', '>']) && value.len() <= 2;
        let mut text = String::from(if is_block { "" } else { value });
        while let Some(more) =
            lines.next_if(|next| !value.is_empty() && (next.trim().is_empty() || indent(next) > column))
        {
            if value.starts_with('"') && text.ends_with('\\') {
                text.pop();
            } else {
                text.push(if is_block || more.trim().is_empty() { '\n' } else { ' ' });
            }
            text.push_str(more.trim());
        }
        let text = if value.starts_with('"') { unescaped(&text) } else { text.replace("''", "'") };
        all.push(Passage::value(key, text.trim().trim_matches(['"', '\''])));
    }
    all
}

fn split_key(line: &str) -> Option<(&str, &str)> {
    let (key, rest) = line.split_once(':').filter(|(key, _)| key.len() <= MAX_KEY && !key.starts_with(['"', '\'']))?;
    let is_key = crate::wording::count_words(key) <= 2 && rest.chars().next().is_none_or(char::is_whitespace);
    is_key.then(|| (key.trim_matches('*'), rest))
}

fn unescaped(text: &str) -> String {
    let (mut plain, mut rest) = (String::with_capacity(text.len()), text);
    while let Some((before, after)) = rest.split_once('\\') {
        let code = after.get(1..5).and_then(|digits| u32::from_str_radix(digits, 16).ok());
        let (meaning, length) = match after.chars().next() {
            Some('n') => (Some('\n'), 1),
            Some('t') => (Some('\t'), 1),
            Some('r') => (None, 1),
            Some('u') if code.is_some() => (code.and_then(char::from_u32), 5),
            other => (other, other.map_or(0, char::len_utf8)),
        };
        plain.push_str(before);
        plain.extend(meaning);
        rest = after.get(length..).unwrap_or_default();
    }
    plain.push_str(rest);
    if text.contains("\\u") { super::normalise(&plain) } else { plain }
}
