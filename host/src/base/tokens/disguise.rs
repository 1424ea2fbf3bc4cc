//! The ways of writing a value so that a model reads it and a search does not.

/// The text without invisible characters, and with wide letters, tag characters and `[.]` as plain ASCII. None if it
/// has none of those.
pub(crate) fn undisguised(text: &str) -> Option<String> {
    let is_disguised = text.contains("[.]") || (!text.is_ascii() && text.chars().any(|c| plain(c) != Some(c)));
    is_disguised.then(|| text.chars().filter_map(plain).collect::<String>().replace("[.]", "."))
}

fn plain(c: char) -> Option<char> {
    match u32::from(c) {
        0xad | 0x200b..=0x200f | 0x202a..=0x202e | 0x2060..=0x2069 | 0xfeff => None,
        wide @ 0xff01..=0xff5e => char::from_u32(wide - 0xfee0),
        tag @ 0xe0020..=0xe007e => char::from_u32(tag - 0xe0000),
        _ => Some(c),
    }
}
