//! Reads a client's JSON leniently: an unknown field, an odd type or deep nesting costs only that field.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::value::RawValue;

/// An object whose values are parsed only when asked for. Of two equal keys the last holds, as in JavaScript.
#[derive(Debug, Default, Deserialize)]
#[serde(transparent)]
pub struct Object<'a>(#[serde(borrow)] BTreeMap<Key<'a>, &'a RawValue>);

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(transparent)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

impl std::borrow::Borrow<str> for Key<'_> {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl<'a> Object<'a> {
    /// Empty if the text is no object.
    pub fn of(json: &'a str) -> Self {
        serde_json::from_str(json).unwrap_or_default()
    }

    /// A field as JSON text, unless it is absent or null.
    pub fn raw(&self, key: &str) -> Option<&'a str> {
        self.0.get(key).map(|value| value.get()).filter(|json| *json != "null")
    }

    pub fn get<T: Deserialize<'a>>(&self, key: &str) -> Option<T> {
        serde_json::from_str(self.raw(key)?).ok()
    }

    pub fn text(&self, key: &str) -> Option<String> {
        self.get(key)
    }

    /// Whether the field is this string, which has no character that JSON escapes.
    pub fn is(&self, key: &str, word: &str) -> bool {
        self.get::<&str>(key) == Some(word)
    }

    /// Clients take a model's `"true"` for `true`.
    pub fn flag(&self, key: &str) -> bool {
        matches!(self.raw(key), Some("true" | "\"true\""))
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(|key| &*key.0)
    }

    pub fn object(&self, key: &str) -> Self {
        self.get(key).unwrap_or_default()
    }

    pub fn objects(&self, key: &str) -> Vec<Self> {
        self.raw(key).map(objects).unwrap_or_default()
    }
}

/// Hands a transcript's row to `read` as text that parses if the row is JSON in any client's eyes.
pub fn with_row(row: &[u8], read: impl FnOnce(&str)) {
    read(&well_formed(crate::text::without_bom(&String::from_utf8_lossy(row))));
}

/// The objects in a list.
pub fn objects(json: &str) -> Vec<Object<'_>> {
    let items: Vec<&RawValue> = serde_json::from_str(json).unwrap_or_default();
    items.into_iter().map(|item| Object::of(item.get())).collect()
}

/// The text of a string, or of a list of blocks that each may have a `text`. Anything else stays JSON.
pub fn text_of(json: &str) -> String {
    let block_text = |block: &Object| block.text("text").or_else(|| block.object("resource").text("text"));
    match json.as_bytes().first() {
        Some(b'[') => objects(json).iter().filter_map(block_text).collect::<Vec<_>>().join("\n"),
        _ => serde_json::from_str(json).unwrap_or_else(|_| json.to_owned()),
    }
}

/// Replaces each escaped half of a surrogate pair that stands alone with U+FFFD, which is what a JavaScript client
/// hands to the system for it. Such a half is legal JSON, but no Rust string can hold it.
pub fn well_formed(json: &str) -> Cow<'_, str> {
    let bytes = json.as_bytes();
    let unit_at = |at: usize| u16::from_str_radix(json.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let mut mended = Cow::Borrowed(json);
    let mut pair_end = 0;
    for at in memchr::memmem::find_iter(bytes, b"\\u") {
        let Some(unit @ 0xd800..=0xdfff) = unit_at(at) else { continue };
        let backslashes_before = bytes.iter().take(at).rev().take_while(|byte| **byte == b'\\').count();
        if at < pair_end || backslashes_before % 2 == 1 {
            continue;
        }
        if unit < 0xdc00 && matches!(unit_at(at + 6), Some(0xdc00..=0xdfff)) {
            pair_end = at + 12;
        } else {
            mended.to_mut().replace_range(at..at + 6, "\\ufffd");
        }
    }
    mended
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lone_surrogates_are_replaced() {
        for (json, text) in [
            (r#""a\ud83d""#, "a\u{fffd}"),
            (r#""\uDE00\ud83d\ude00\ud83d\u0041""#, "\u{fffd}😀\u{fffd}A"),
            (r#""\\ud83d\\\ud83d""#, "\\ud83d\\\u{fffd}"),
            (r#""\\ud83d\ude00""#, "\\ud83d\u{fffd}"),
        ] {
            assert_eq!(serde_json::from_str::<String>(&well_formed(json)).unwrap(), text, "{json}");
        }
    }

    #[test]
    fn an_odd_field_leaves_the_others_readable() {
        let json =
            format!(r#"{{"deep": {}{}, "a": "first", "n": 1, "\u0061": "last"}}"#, "[".repeat(9999), "]".repeat(9999));
        let object = Object::of(&json);
        assert_eq!((object.text("a").as_deref(), object.text("n")), (Some("last"), None));
    }
}
