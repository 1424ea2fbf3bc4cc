//! Takes credentials out of text that is about to be stored or shown.

use std::borrow::Cow;
use std::ops::Range;

use super::secret::looks_random;
use super::words::runs;
use super::{TokenKind, part, scan};

const MASK: &str = "[secret]";
/// Enough of a commit or a digest to find it by, and too little of a key to matter.
const KEPT_OF_DIGEST: usize = 7;
/// Options whose next word is a password.
const PASSWORD_OPTIONS: &[&str] = &["--password", "--passphrase", "--token", "--api-key", "--secret", "--with-token"];

/// Replaces each credential with `[secret]`. A key can be passed on without its name, or encoded, so whatever looks
/// random goes too: keep ids that must stay whole away from this.
pub fn mask_secrets(text: &str) -> Cow<'_, str> {
    let mut spans = Vec::new();
    scan(text, |token| {
        if token.kind == TokenKind::Secret {
            spans.push(token.span);
        }
    });
    let everything = 0..text.len();
    let is_encoded = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'%');
    spans.extend(runs(text, everything.clone(), is_encoded).filter_map(|run| unreadable(text, run)));
    let words: Vec<_> = runs(text, everything, |byte| !byte.is_ascii_whitespace()).collect();
    spans.extend(words.iter().zip(words.iter().skip(1)).filter_map(|(option, value)| password(text, option, value)));
    if spans.is_empty() {
        return text.into();
    }
    spans.sort_by_key(|span| span.start);
    let (mut masked, mut copied) = (String::new(), 0);
    for span in spans {
        if span.start >= copied {
            masked.push_str(part(text, &(copied..span.start)));
            masked.push_str(MASK);
        }
        copied = copied.max(span.end);
    }
    (masked + part(text, &(copied..text.len()))).into()
}

/// The part of a run that could be a key, plain or encoded.
fn unreadable(text: &str, run: Range<usize>) -> Option<Range<usize>> {
    let value = part(text, &run);
    if value.len() >= 24 && value.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        let kept = if matches!(value.len(), 40 | 64) { KEPT_OF_DIGEST } else { 0 };
        return Some(run.start + kept..run.end);
    }
    let escapes = value.matches('%').count();
    let is_escaped = escapes >= 8 && escapes * 4 >= value.len();
    (is_escaped || looks_random(&value.replace(['+', '%'], ""))).then_some(run)
}

fn password(text: &str, option: &Range<usize>, value: &Range<usize>) -> Option<Range<usize>> {
    let written = part(text, value);
    let start = match part(text, option) {
        "-u" | "--user" => written.find(':')? + 1,
        option => PASSWORD_OPTIONS.contains(&option).then_some(0)?,
    };
    let password = written.get(start..)?.trim_start_matches(['"', '\'']);
    let is_literal = !password.starts_with(['$', '-']) && password.contains(|c: char| c.is_ascii_alphabetic());
    is_literal.then_some(value.start + start..value.end)
}
