//! Turns bytes into text, and makes text from calls, files and policies safe to show.

use std::borrow::Cow;

/// Whether a character could steer a terminal or reorder a line.
pub fn steers(c: char) -> bool {
    (c.is_control() && !matches!(c, '\n' | '\t')) || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Drops each character that [`steers`]. Line breaks and tabs stay.
pub fn printable(text: &str) -> Cow<'_, str> {
    if text.contains(steers) { text.replace(steers, "").into() } else { text.into() }
}

/// [`printable`], with each run of white space as one space.
pub fn one_line(text: &str) -> String {
    printable(text).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// At most `limit` bytes, ending in an ellipsis if anything was cut.
pub fn shorten(text: &str, limit: usize) -> Cow<'_, str> {
    if text.len() <= limit {
        return text.into();
    }
    let kept = text.floor_char_boundary(limit.saturating_sub('…'.len_utf8()));
    format!("{}…", text.get(..kept).unwrap_or_default()).into()
}

/// The text of a file or a line of one, whatever it holds: a byte that is not UTF-8 becomes U+FFFD.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    // Checking is ten times quicker than the lossy conversion.
    match str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed) {
        Cow::Borrowed(text) => without_bom(text).into(),
        Cow::Owned(text) => without_bom(&text).to_owned().into(),
    }
}

/// Like [`decode`], for UTF-16 with the low byte first.
pub(crate) fn decode_wide(bytes: &[u8]) -> String {
    let units: Vec<_> = bytes.as_chunks().0.iter().map(|pair| u16::from_le_bytes(*pair)).collect();
    without_bom(&String::from_utf16_lossy(&units)).to_owned()
}

/// Some editors start a file with a byte-order mark, which is no part of its text.
pub fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// "1 call", "2 calls".
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The known word that a mistyped one most likely meant.
pub fn nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let scored = known.into_iter().map(|word| (strsim::jaro(typed, word), word));
    scored.filter(|(score, _)| *score > 0.7).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, word)| word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_and_direction_overrides_are_dropped() {
        assert_eq!(printable("a\u{1b}[31m\u{9b}b\r\u{202e}c\n"), "a[31mbc\n");
        assert_eq!(one_line(" a\n\tb\u{7} "), "a b");
    }

    #[test]
    fn decoding_drops_the_mark_and_keeps_what_it_can() {
        assert_eq!(decode(b"\xef\xbb\xbfa\r\n"), "a\r\n");
        assert_eq!(decode(b"\xef\xbb\xbfa\xffb"), "a\u{fffd}b");
    }

    #[test]
    fn shortening_keeps_whole_characters_within_the_limit() {
        assert_eq!(shorten("ééé", 6), "ééé");
        assert_eq!(shorten("éééé", 6), "é…");
    }

    #[test]
    fn only_a_close_word_is_suggested() {
        assert_eq!(nearest("tiant", ["loops", "taint"]), Some("taint"));
        assert_eq!(nearest("zzz", ["loops", "taint"]), None);
    }
}
