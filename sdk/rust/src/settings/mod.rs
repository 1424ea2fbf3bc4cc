//! Settings from JSON text, and their schema.
//!
//! Both the schema and the check for unknown keys come from the type's `Deserialize`, so an author derives nothing
//! else and no schema generator is linked into the component.

mod probe;
mod shape;

use serde::de::value::MapDeserializer;
use serde::de::{DeserializeOwned, Deserializer, Visitor};
use serde_json::Value;

use self::shape::Shape;

/// Reads settings that [`check`] has accepted.
pub fn parse<T: DeserializeOwned>(json: &str) -> Result<T, String> {
    // Most calls have no settings, and need not page in the JSON parser.
    let settings = if size_of::<T>() == 0 || json == "{}" {
        T::deserialize(Empty)
    } else {
        serde_json::from_str(json).and_then(serde_json::from_value)
    };
    settings.map_err(|error| error.to_string())
}

/// Reads settings, and names any key that is unknown or has the wrong type.
pub fn check<T: DeserializeOwned>(json: &str) -> Result<T, String> {
    if size_of::<T>() != 0 {
        let value: Value = serde_json::from_str(json).map_err(|error| error.to_string())?;
        Shape::of::<T>().check(&value, "")?;
    } else if json.bytes().any(|byte| byte == b'"') {
        return Err("this policy has no settings".into());
    }
    parse(json)
}

/// A JSON Schema, with a description for the top-level keys in `help`.
pub fn schema<T: DeserializeOwned>(help: &[(&str, &str)]) -> String {
    if size_of::<T>() == 0 {
        return r#"{"type":"object","properties":{},"additionalProperties":false}"#.into();
    }
    Shape::of::<T>().schema(help).to_string()
}

/// An empty table, which also serves as `()`.
struct Empty;

impl<'de> Deserializer<'de> for Empty {
    type Error = serde_json::Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> serde_json::Result<V::Value> {
        visitor.visit_map(MapDeserializer::new(std::iter::empty::<(&str, ())>()))
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> serde_json::Result<V::Value> {
        visitor.visit_unit()
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> serde_json::Result<V::Value> {
        visitor.visit_unit()
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> serde_json::Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> serde_json::Result<V::Value> {
        visitor.visit_some(self)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf seq tuple tuple_struct map struct enum
        identifier ignored_any
    }
}
