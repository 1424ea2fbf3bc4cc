//! A digest of a result that leaves out what differs between two equal runs: times, durations and ids.
//!
//! Counts, sizes and percentages stay in, since they are how progress shows.

const UNITS: &str = "ns us ms s m h sec secs second seconds min mins minute minutes hour hours millis milliseconds";

/// A number after a word that ends like one of these says nothing about the outcome.
const LABELS: &str = "pid _id process port seed took elapsed duration time timestamp _ms localhost thread worker";

/// The words in `echoed` are left out too.
pub fn normalised_digest(text: &str, echoed: &[&str]) -> u64 {
    let mut digest = 0xcbf2_9ce4_8422_2325_u64;
    let mut mix = |part: &str| {
        digest =
            part.bytes().chain([0]).fold(digest, |sum, byte| (sum ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    };
    let (mut rest, mut label) = (text, "");
    while !rest.is_empty() {
        let (gap, from_word) = split_while(rest, |byte| !is_word(byte));
        let (word, after) = from_word.split_at_checked(word_length(from_word)).unwrap_or((from_word, ""));
        // Padding and rules stretch to fit the times beside them.
        let marks = gap.trim_ascii();
        let is_rule =
            marks.len() > 4 || marks.len() > 1 && marks.bytes().all(|mark| marks.bytes().next() == Some(mark));
        mix(if is_rule { "" } else { marks });
        let in_temp = label == "tmp" && gap == "/" || word.len() > 6 && word.starts_with("tmp");
        if !(in_temp || is_noise(label, word, after) || echoed.contains(&word)) {
            mix(word);
        }
        (rest, label) = (after, word);
    }
    digest
}

/// The words of a text, as [`normalised_digest`] divides it.
pub fn parts(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let from_word = split_while(text, |byte| !is_word(byte)).1;
        let word;
        (word, text) = from_word.split_at_checked(word_length(from_word))?;
        (!word.is_empty()).then_some(word)
    })
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

fn split_while(text: &str, keeps: impl Fn(u8) -> bool) -> (&str, &str) {
    let length = text.bytes().position(|byte| !keeps(byte)).unwrap_or(text.len());
    text.split_at_checked(length).unwrap_or((text, ""))
}

fn has_digit(word: &str) -> bool {
    word.bytes().any(|byte| byte.is_ascii_digit())
}

fn is_hex(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// A decimal, a date, a clock time and a UUID are each one word.
fn word_length(text: &str) -> usize {
    let (first, mut rest) = split_while(text, is_word);
    while has_digit(first)
        && let Some(joined) = rest.strip_prefix(['.', ':', '-'])
        && let (next, after) = split_while(joined, is_word)
        && (has_digit(next) || next.len() >= 4 && is_hex(next))
    {
        rest = after;
    }
    text.len() - rest.len()
}

fn is_noise(label: &str, word: &str, after: &str) -> bool {
    if !has_digit(word) {
        return false;
    }
    let is_unit = |unit: &str| UNITS.split(' ').any(|known| known.eq_ignore_ascii_case(unit)) || unit == "µs";
    let is_number = word.starts_with(|c: char| c.is_ascii_digit());
    let suffix = word.rsplit(|c: char| c.is_ascii_digit()).next().unwrap_or_default();
    let unit = if suffix.is_empty() { split_while(after.trim_ascii_start(), is_word).0 } else { suffix };
    let is_moment = word.contains(':') || word.matches('-').count() >= 2;
    (is_number && (is_moment || is_unit(unit))) || is_id(word) || is_label(label)
}

fn is_label(word: &str) -> bool {
    let ends_with = |end: &str| {
        word.len().checked_sub(end.len()).and_then(|at| word.get(at..)).is_some_and(|own| own.eq_ignore_ascii_case(end))
    };
    word.eq_ignore_ascii_case("id") || word.ends_with("Id") || LABELS.split(' ').any(ends_with)
}

fn is_id(word: &str) -> bool {
    let bytes = word.as_bytes();
    let switches = bytes.iter().zip(bytes.iter().skip(1)).filter(|(a, b)| a.is_ascii_digit() != b.is_ascii_digit());
    if bytes.iter().all(u8::is_ascii_digit) {
        // Seconds since 1970, or longer.
        return word.len() >= 10;
    }
    let is_hexadecimal = word.len() >= 6 && word.split('-').all(is_hex);
    word.starts_with("0x") || is_hexadecimal || (word.len() >= 6 && switches.count() >= 3)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_ids_and_durations_make_no_difference() {
        for (one, other) in [
            ("=== 1 failed in 9.31s ===", "== 1 failed in 10.2s ==="),
            ("Time: 3 seconds, 1m2s, 40µs", "Time: 14 seconds, 59s, 7µs"),
            ("2026-01-02T03:04:05.678Z refused", "2026-01-03T13:14:15.001Z refused"),
            ("[09:15:01] at 0x7ffe12", "[09:15:44] at 0x7f0a9c"),
            ("request 550e8400-e29b-41d4-a716-446655440000", "request 1b9d6bcd-bbfd-4b2d-9b5d-ab8dfbbd4bed"),
            ("{\"requestId\": 17, \"at\": 1767225600}", "{\"requestId\": 934, \"at\": 1767225719}"),
            ("killed (pid 412) req_a8Kd93Lq", "killed (pid 5120) req_7Zp2mX4c"),
            ("no /tmp/tmpkqzrwxab/x in 3fa9c21", "no /tmp/tmpyyhgtrle/x in b07e4d8"),
        ] {
            assert_eq!(normalised_digest(one, &[]), normalised_digest(other, &[]), "{one}");
        }
    }

    #[test]
    fn counts_and_names_do() {
        for (one, other) in [
            ("3 failed in 1s", "2 failed in 1s"),
            ("done: 41%", "done: 42%"),
            ("1204331 out.log", "1209876 out.log"),
            ("FAILED test_case_with_a_long_name_1", "FAILED test_case_with_a_long_name_2"),
            ("wrote part0001.csv", "wrote part0002.csv"),
            ("loss 0.31", "loss 0.29"),
            ("a < b", "a > b"),
            ("失败", "成功"),
        ] {
            assert_ne!(normalised_digest(one, &[]), normalised_digest(other, &[]), "{one}");
        }
    }
}
