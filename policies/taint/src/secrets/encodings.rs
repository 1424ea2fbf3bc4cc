//! Undoes the encodings in which a value is usually carried: URL escapes, hex and base64.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD_INDIFFERENT;

/// How many encodings on top of each other are undone.
const MAX_DEPTH: usize = 3;
/// The shortest run that is decoded: eight bytes in base64.
const MIN_RUN: usize = 11;

/// Whatever readable text is encoded in a text.
pub fn decoded_layers(text: &str) -> String {
    let (mut all, mut layer) = (String::new(), decoded(text));
    for _ in 0..MAX_DEPTH {
        all.push_str(&layer);
        layer = decoded(&layer);
    }
    all
}

fn decoded(text: &str) -> String {
    let mut found = Vec::new();
    // Every write passes through here, so the text is walked by bytes.
    let escaped = if text.contains('%') { text } else { "" };
    for word in escaped.split_ascii_whitespace().filter(|word| word.contains('%')) {
        let plain = percent_encoding::percent_decode_str(word).decode_utf8_lossy();
        found.extend((plain != word).then(|| plain.into_owned()));
    }
    // `base64` and `xxd` break their output into lines.
    let mut joined = if text.contains('\n') { text.as_bytes().to_vec() } else { Vec::new() };
    joined.retain(|byte| !matches!(byte, b'\r' | b'\n'));
    for bytes in [text.as_bytes(), &joined] {
        let runs = bytes.split(|byte| !byte.is_ascii_alphanumeric() && !matches!(byte, b'+' | b'/' | b'-' | b'_'));
        for run in runs.filter(|run| run.len() >= MIN_RUN).flat_map(str::from_utf8) {
            let pieces = run.split(['/', '-', '_']).filter(|piece| piece.len() >= MIN_RUN && piece.len() < run.len());
            found.extend(std::iter::once(run).chain(pieces).filter_map(readable));
        }
    }
    found.iter().flat_map(|text| ["\n", text]).collect()
}

fn readable(run: &str) -> Option<String> {
    let base64 = || STANDARD_NO_PAD_INDIFFERENT.decode(run.replace('-', "+").replace('_', "/")).ok();
    let text = String::from_utf8(hex::decode(run).ok().or_else(base64)?).ok()?;
    (!text.contains(|c: char| c.is_control() && !c.is_whitespace())).then_some(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn encodings_are_undone_even_when_stacked_or_wrapped() {
        for text in [
            "?d=cGx1bS1vcmNoYXJkLTc3",
            "https://a.example/x/706c756d2d6f7263686172642d3737/y",
            "%70lum%2Dorchard-77",
            "cGx1bS1vcm\nNoYXJkLTc3",
            "NzA2Yzc1NmQyZDZmNzI2MzY4NjE3MjY0MmQzNzM3",
        ] {
            assert!(decoded_layers(text).contains("plum-orchard-77"), "{text}");
        }
        assert_eq!(decoded_layers("plain words, internationalisation"), "");
    }
}
