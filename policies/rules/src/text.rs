//! Counts a pattern in a text. A pattern is plain text, but for three things: it does not match inside a longer word,
//! white space around punctuation is free, and `*` stands for any part of one line.

use std::ops::Range;

use crate::patterns::Patterns;

/// Bytes that one `*` may stand for.
const GAP_LIMIT: usize = 200;

#[derive(PartialEq)]
enum Piece {
    /// A run of word characters, or one other character.
    Text(Vec<u8>),
    Gap,
}

/// How often the wanted patterns stand in the text, but for where they overlap an exception.
pub fn count(patterns: &Patterns, text: &[u8]) -> usize {
    let excepted: Vec<_> = patterns.exceptions.iter().map(|pattern| places(pattern, text)).collect();
    let is_excepted = |place: &Range<usize>| {
        excepted.iter().any(|sorted| {
            sorted
                .get(sorted.partition_point(|other| other.end <= place.start))
                .is_some_and(|other| other.start < place.end)
        })
    };
    patterns.wanted.iter().flat_map(|pattern| places(pattern, text)).filter(|place| !is_excepted(place)).count()
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

fn pieces(pattern: &str) -> Vec<Piece> {
    let (mut pieces, mut in_word, mut bytes) = (Vec::new(), false, pattern.bytes().peekable());
    while let Some(byte) = bytes.next() {
        let escaped = (byte == b'\\').then(|| bytes.next_if(|next| b"*!\\".contains(next))).flatten();
        match (escaped.unwrap_or(byte), pieces.last_mut()) {
            (b'*', last) if escaped.is_none() => {
                if last.is_none_or(|last| *last != Piece::Gap) {
                    pieces.push(Piece::Gap);
                }
            }
            (byte, _) if byte.is_ascii_whitespace() => {}
            (byte, Some(Piece::Text(word))) if in_word && is_word(byte) => word.push(byte),
            (byte, _) => pieces.push(Piece::Text(vec![byte])),
        }
        in_word = is_word(byte);
    }
    pieces
}

fn places(pattern: &str, text: &[u8]) -> Vec<Range<usize>> {
    let pieces = pieces(pattern);
    let (open, pieces) = match pieces.as_slice() {
        [Piece::Gap, rest @ ..] => (true, rest),
        all => (false, all),
    };
    let Some(Piece::Text(first)) = pieces.first() else { return Vec::new() };
    let (mut places, mut from) = (Vec::new(), 0);
    while let Some(start) = text.get(from..).and_then(|rest| rest.iter().position(|byte| Some(byte) == first.first())) {
        let start = from + start;
        let end = end_of(pieces, text, start, open);
        places.extend(end.map(|end| start..end));
        from = end.unwrap_or(start + 1);
    }
    places
}

/// Where a match that starts at `at` ends. `open` is whether it may start inside a word.
fn end_of(pieces: &[Piece], text: &[u8], at: usize, open: bool) -> Option<usize> {
    let splits_word =
        |at: usize| at > 0 && text.get(at - 1..=at).is_some_and(|pair| pair.iter().all(|byte| is_word(*byte)));
    match pieces {
        [] | [Piece::Gap] => Some(at),
        [Piece::Gap, rest @ ..] => {
            // The first place that fits the next piece is taken, so that the work stays linear in the gaps.
            let next = rest.split(|piece| *piece == Piece::Gap).next().unwrap_or_default();
            let next = rest.get(..(next.len() + 1).min(rest.len()))?;
            let line = text.get(at..)?.iter().take(GAP_LIMIT).take_while(|byte| **byte != b'\n').count();
            let start = (at..=at + line).find(|start| end_of(next, text, *start, true).is_some())?;
            end_of(rest, text, start, true)
        }
        [Piece::Text(wanted), rest @ ..] => {
            let end = at + wanted.len();
            let goes_on = rest.first() == Some(&Piece::Gap);
            if text.get(at..end)? != wanted || (!open && splits_word(at)) || (!goes_on && splits_word(end)) {
                return None;
            }
            let space = text.get(end..)?.iter().take_while(|byte| byte.is_ascii_whitespace()).count();
            end_of(rest, text, if rest.is_empty() || goes_on { end } else { end + space }, false)
        }
    }
}
