//! Reads a client's JSON leniently: an unknown field, an odd type or deep nesting costs only that field.

use std::borrow::Cow;
use std::fmt;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde::Deserialize;
use serde::de::value::MapAccessDeserializer;
use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::base::text;

/// An object whose values are parsed only when asked for. Of two equal keys the last holds, as in JavaScript.
#[derive(Debug, Default)]
pub struct JsonObject<'a>(Vec<(Key<'a>, &'a RawValue)>);

#[derive(Debug, Deserialize)]
#[serde(transparent)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de: 'a, 'a> Deserialize<'de> for JsonObject<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct ObjectVisitor;
        impl<'de> Visitor<'de> for ObjectVisitor {
            type Value = JsonObject<'de>;

            fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
                out.write_str("an object")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                let mut fields = Vec::with_capacity(12);
                while let Some(field) = map.next_entry()? {
                    fields.push(field);
                }
                Ok(JsonObject(fields))
            }
        }
        deserializer.deserialize_map(ObjectVisitor)
    }
}

/// A string, or the texts of a list of blocks. It is decoded in the pass that finds it, as results are most of a
/// transcript.
#[derive(Default)]
pub struct ContentText(pub String);

impl<'de> Deserialize<'de> for ContentText {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct ContentVisitor;
        impl<'de> Visitor<'de> for ContentVisitor {
            type Value = String;

            fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
                out.write_str("text or a list of blocks")
            }

            fn visit_str<E>(self, text: &str) -> Result<String, E> {
                Ok(text.into())
            }

            fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<String, A::Error> {
                let mut texts = Vec::new();
                while let Some(item) = list.next_element::<&RawValue>()? {
                    let block = JsonObject::of(item.get());
                    let text = block.text("text").or_else(|| block.object("resource").text("text"));
                    texts.extend(text.or_else(|| serde_json::from_str(item.get()).ok()));
                }
                Ok(texts.join("\n"))
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<String, A::Error> {
                Ok(Value::deserialize(MapAccessDeserializer::new(map))?.to_string())
            }
        }
        deserializer.deserialize_any(ContentVisitor).map(Self)
    }
}

impl<'a> JsonObject<'a> {
    /// Empty if the text is no object.
    pub fn of(json: &'a str) -> Self {
        serde_json::from_str(json).unwrap_or_default()
    }

    /// A field as JSON text, unless it is absent or null.
    pub fn raw(&self, key: &str) -> Option<&'a str> {
        self.0.iter().rfind(|(name, _)| name.0 == key).map(|(_, value)| value.get()).filter(|json| *json != "null")
    }

    pub fn get<T: Deserialize<'a>>(&self, key: &str) -> Option<T> {
        serde_json::from_str(self.raw(key)?).ok()
    }

    pub fn text(&self, key: &str) -> Option<String> {
        self.get(key)
    }

    pub fn has(&self, key: &str) -> bool {
        self.raw(key).is_some()
    }

    /// The first of these fields that is a string.
    pub fn any_text(&self, keys: &[&str]) -> Option<String> {
        keys.iter().find_map(|key| self.text(key))
    }

    /// A list of strings, or one string.
    pub fn texts(&self, key: &str) -> Vec<String> {
        self.get(key).unwrap_or_else(|| self.text(key).into_iter().collect())
    }

    /// Whether the field is this string, which has no character that JSON escapes.
    pub fn is(&self, key: &str, word: &str) -> bool {
        self.get::<&str>(key) == Some(word)
    }

    /// Clients take a model's `"true"` for `true`.
    pub fn flag(&self, key: &str) -> bool {
        matches!(self.raw(key), Some("true" | "\"true\""))
    }

    /// Each field's name, and its value as an object.
    pub fn members(&self) -> impl Iterator<Item = (&str, Self)> {
        self.0.iter().map(|(name, value)| (&*name.0, Self::of(value.get())))
    }

    pub fn object(&self, key: &str) -> Self {
        self.get(key).unwrap_or_default()
    }

    pub fn objects(&self, key: &str) -> Vec<Self> {
        self.raw(key).map(objects).unwrap_or_default()
    }
}

/// A payload or a transcript's row as text that parses if any client would take it for JSON.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    match text::decode(bytes) {
        Cow::Borrowed(json) => well_formed(json),
        Cow::Owned(json) => well_formed(&json).into_owned().into(),
    }
}

/// The objects in a list.
pub fn objects(json: &str) -> Vec<JsonObject<'_>> {
    let items: Vec<&RawValue> = serde_json::from_str(json).unwrap_or_default();
    items.into_iter().map(|item| JsonObject::of(item.get())).collect()
}

/// The text of a string, or of a list of blocks that each may have a `text`. Anything else stays JSON.
pub fn text_of(json: &str) -> String {
    serde_json::from_str(json).map_or_else(|_| json.to_owned(), |ContentText(text)| text)
}

/// Replaces each escaped half of a surrogate pair that stands alone with U+FFFD, which is what a JavaScript client
/// hands to the system for it. Such a half is legal JSON, but no Rust string can hold it.
fn well_formed(json: &str) -> Cow<'_, str> {
    static ESCAPE: LazyLock<Finder> = LazyLock::new(|| Finder::new(b"\\u"));
    let bytes = json.as_bytes();
    let unit_at = |at: usize| u16::from_str_radix(json.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let mut replaced = Cow::Borrowed(json);
    let mut pair_end = 0;
    for at in ESCAPE.find_iter(bytes) {
        let Some(unit @ 0xd800..=0xdfff) = unit_at(at) else { continue };
        let backslashes_before = bytes.iter().take(at).rev().take_while(|byte| **byte == b'\\').count();
        if at < pair_end || backslashes_before % 2 == 1 {
            continue;
        }
        if unit < 0xdc00 && matches!(unit_at(at + 6), Some(0xdc00..=0xdfff)) {
            pair_end = at + 12;
        } else {
            replaced.to_mut().replace_range(at..at + 6, "\\ufffd");
        }
    }
    replaced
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
        let object = JsonObject::of(&json);
        assert_eq!((object.text("a").as_deref(), object.text("n")), (Some("last"), None));
    }
}
