//! Splits a text into words, and passes over those that cannot hold a token.

use std::ops::Range;

use super::MIN_IDENTIFIER;

const WORD: u8 = 1;
const DIGIT: u8 = 2;
const DOT_OR_COLON: u8 = 4;
/// The shortest token is a host such as `t.co`, or the first group of an IBAN.
const MIN_WORD: usize = 4;

#[expect(clippy::indexing_slicing, reason = "evaluated at compile time")]
const CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 128 {
        classes[byte as usize] = match byte {
            b'0'..=b'9' => WORD | DIGIT,
            b'.' | b':' => WORD | DOT_OR_COLON,
            b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'-' | b'/' | b'@' | b'?' | b'=' | b'&' | b'%' | b'+' | b'#' | b'~' => {
                WORD
            }
            _ => 0u8,
        };
        byte += 1u8;
    }
    classes
};

/// A run of the bytes that a URL can hold.
pub struct Word {
    pub span: Range<usize>,
    pub has_digit: bool,
    pub dotted_or_url: bool,
}

fn class(byte: u8) -> u8 {
    CLASSES.get(usize::from(byte)).copied().unwrap_or_default()
}

pub fn is_word(byte: u8) -> bool {
    class(byte) != 0
}

pub fn is_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')
}

pub fn each_notable(text: &str, mut visit: impl FnMut(Word)) {
    let bytes = text.as_bytes();
    let mut at = 0;
    while at < bytes.len() {
        let (start, mut seen) = (at, 0);
        while let Some(class @ 1..) = bytes.get(at).map(|byte| class(*byte)) {
            seen |= class;
            at += 1;
        }
        if at - start >= if seen == WORD { MIN_IDENTIFIER } else { MIN_WORD } {
            visit(Word { span: start..at, has_digit: seen & DIGIT != 0, dotted_or_url: seen & DOT_OR_COLON != 0 });
        }
        // Results often hold JSON, where the letter of an escape is no part of the word after it.
        at += match bytes.get(at..) {
            Some([b'\\', b'n' | b'r' | b't' | b'\\', ..]) => 2,
            Some([b'\\', b'u', b'0' | b'2', _, _, _, ..]) => 6,
            _ => 1,
        };
    }
}

/// The longest runs of such bytes within a span.
pub fn runs(text: &str, span: Range<usize>, member: impl Fn(u8) -> bool) -> impl Iterator<Item = Range<usize>> {
    let mut next = span.start;
    let pieces = text.as_bytes().get(span).unwrap_or_default().split(move |byte| !member(*byte));
    pieces.filter_map(move |piece| {
        let run = next..next + piece.len();
        next = run.end + 1;
        (!run.is_empty()).then_some(run)
    })
}

/// How many bytes at the start are such.
pub fn leading(text: &str, member: impl Fn(u8) -> bool) -> usize {
    text.bytes().take_while(|byte| member(*byte)).count()
}

/// The end of the text that consists of such ASCII bytes, up to a limit.
pub fn tail(text: &str, limit: usize, member: impl Fn(u8) -> bool) -> &str {
    let length = text.bytes().rev().take(limit).take_while(|byte| member(*byte)).count();
    text.get(text.len() - length..).unwrap_or_default()
}
