//! Asks a `Deserialize` type what it expects at one place.
//!
//! A probe walks down a route and then fails with what the type asked for there. It never makes up a value, so a type
//! that validates its input cannot derail it.

use serde::de::value::StrDeserializer;
use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, Visitor};

/// What a type asked for.
#[derive(Clone, Copy, Debug)]
pub enum Wanted {
    /// A type of JSON Schema.
    Scalar(&'static str),
    List,
    Map,
    Struct(&'static [&'static str]),
    Enum(&'static [&'static str]),
    /// The variant that the route names holds no data.
    UnitVariant,
    Anything,
}

/// What `T` wants at the end of a route, whose steps are field names, variant names, or empty for an element.
pub fn probe<T: DeserializeOwned>(route: &[&str]) -> Wanted {
    T::deserialize(Probe(route)).err().unwrap_or(Wanted::Anything)
}

impl de::Error for Wanted {
    fn custom<M: std::fmt::Display>(_: M) -> Self {
        Self::Anything
    }
}

impl std::error::Error for Wanted {}

impl std::fmt::Display for Wanted {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("the end of a probe")
    }
}

type Names = &'static [&'static str];
type Answer<T> = Result<T, Wanted>;

#[derive(Clone, Copy)]
struct Probe<'a>(&'a [&'a str]);

/// One step of a route, and the rest.
struct Step<'a>(&'a str, Probe<'a>);

impl<'a> Probe<'a> {
    fn step(self, here: Wanted) -> Answer<Step<'a>> {
        self.0.split_first().map(|(name, rest)| Step(name, Probe(rest))).ok_or(here)
    }
}

macro_rules! scalars {
    ($($name:literal: $($method:ident)+;)+) => {$($(
        fn $method<V: Visitor<'de>>(self, _: V) -> Answer<V::Value> {
            Err(Wanted::Scalar($name))
        }
    )+)+};
}

impl<'de> Deserializer<'de> for Probe<'_> {
    type Error = Wanted;

    scalars! {
        "boolean": deserialize_bool;
        "integer": deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64;
        "integer": deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64;
        "number": deserialize_f32 deserialize_f64;
        "string": deserialize_char deserialize_str deserialize_string;
    }

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Answer<V::Value> {
        Err(Wanted::Anything)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Answer<V::Value> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Answer<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Answer<V::Value> {
        visitor.visit_seq(self.step(Wanted::List)?)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Answer<V::Value> {
        visitor.visit_map(self.step(Wanted::Map)?)
    }

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, fields: Names, visitor: V) -> Answer<V::Value> {
        visitor.visit_map(self.step(Wanted::Struct(fields))?)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, variants: Names, visitor: V) -> Answer<V::Value> {
        visitor.visit_enum(self.step(Wanted::Enum(variants))?)
    }

    serde::forward_to_deserialize_any! { bytes byte_buf unit unit_struct tuple tuple_struct identifier ignored_any }
}

impl<'de> de::SeqAccess<'de> for Step<'_> {
    type Error = Wanted;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Answer<Option<S::Value>> {
        seed.deserialize(self.1).and(Err(Wanted::Anything))
    }
}

impl<'de> de::MapAccess<'de> for Step<'_> {
    type Error = Wanted;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Answer<Option<S::Value>> {
        seed.deserialize(StrDeserializer::new(self.0)).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Answer<S::Value> {
        seed.deserialize(self.1).and(Err(Wanted::Anything))
    }
}

impl<'de> de::EnumAccess<'de> for Step<'_> {
    type Error = Wanted;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Answer<(S::Value, Self)> {
        Ok((seed.deserialize(StrDeserializer::new(self.0))?, self))
    }
}

impl<'de> de::VariantAccess<'de> for Step<'_> {
    type Error = Wanted;

    fn unit_variant(self) -> Answer<()> {
        Err(Wanted::UnitVariant)
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, _: S) -> Answer<S::Value> {
        Err(Wanted::Anything)
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, _: V) -> Answer<V::Value> {
        Err(Wanted::Anything)
    }

    fn struct_variant<V: Visitor<'de>>(self, _: Names, _: V) -> Answer<V::Value> {
        Err(Wanted::Anything)
    }
}
