//! The form of a settings type: written as a schema, and compared with a value.

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::probe::{Wanted, probe};

/// Levels of nesting that are described. It ends the description of a recursive type.
const MAX_DEPTH: usize = 6;

pub enum Shape {
    Scalar(&'static str),
    Words(&'static [&'static str]),
    List(Box<Shape>),
    Map(Box<Shape>),
    Struct(Vec<(&'static str, Shape)>),
    Anything,
}

impl Shape {
    pub fn of<T: DeserializeOwned>() -> Self {
        Self::at(&[], probe::<T>)
    }

    fn at(route: &[&str], probe: fn(&[&str]) -> Wanted) -> Self {
        let below = |step| Self::at(&[route, &[step]].concat(), probe);
        let is_word = |variant: &&str| matches!(probe(&[route, &[variant]].concat()), Wanted::UnitVariant);
        match probe(route) {
            _ if route.len() > MAX_DEPTH => Self::Anything,
            Wanted::Scalar(name) => Self::Scalar(name),
            Wanted::List => Self::List(below("").into()),
            Wanted::Map => Self::Map(below("").into()),
            Wanted::Struct(fields) => Self::Struct(fields.iter().map(|&field| (field, below(field))).collect()),
            Wanted::Enum(variants) if variants.iter().all(is_word) => Self::Words(variants),
            _ => Self::Anything,
        }
    }

    pub fn schema(&self, help: &[(&str, &str)]) -> Value {
        let mut schema = serde_json::Map::new();
        let mut set = |key: &str, value: Value| drop(schema.insert(key.into(), value));
        if let Some(name) = self.type_name() {
            set("type", name.into());
        }
        match self {
            Self::Words(words) => set("enum", words.iter().copied().collect()),
            Self::List(item) => set("items", item.schema(&[])),
            Self::Map(value) => set("additionalProperties", value.schema(&[])),
            Self::Struct(fields) => {
                let mut properties = serde_json::Map::new();
                for (name, shape) in fields {
                    let mut property = shape.schema(&[]);
                    if let (Some(keys), Some((_, text))) = (property.as_object_mut(), find(help, name)) {
                        keys.insert("description".into(), (*text).into());
                    }
                    properties.insert((*name).into(), property);
                }
                set("properties", properties.into());
                set("additionalProperties", false.into());
            }
            Self::Scalar(_) | Self::Anything => {}
        }
        schema.into()
    }

    fn type_name(&self) -> Option<&'static str> {
        match self {
            Self::Scalar(name) => Some(name),
            Self::Words(_) => Some("string"),
            Self::List(_) => Some("array"),
            Self::Map(_) | Self::Struct(_) => Some("object"),
            Self::Anything => None,
        }
    }

    /// `place` is the dotted key of the value.
    pub fn check(&self, value: &Value, place: &str) -> Result<(), String> {
        let inner = |key: &str| if place.is_empty() { key.to_owned() } else { format!("{place}.{key}") };
        match (self, value) {
            // Whether a value may be missing is for serde to say.
            (Self::Anything, _) | (_, Value::Null) => Ok(()),
            (Self::Scalar("string"), Value::String(_))
            | (Self::Scalar("boolean"), Value::Bool(_))
            | (Self::Scalar("number"), Value::Number(_)) => Ok(()),
            (Self::Scalar("integer"), Value::Number(number)) if !number.is_f64() => Ok(()),
            (Self::Words(words), Value::String(word)) if words.contains(&word.as_str()) => Ok(()),
            (Self::Words(words), _) => Err(format!("`{place}` must be one of {}, not {value}", words.join(", "))),
            (Self::List(item), Value::Array(items)) => {
                items.iter().enumerate().try_for_each(|(index, value)| item.check(value, &format!("{place}[{index}]")))
            }
            (Self::Map(shape), Value::Object(table)) => {
                table.iter().try_for_each(|(key, value)| shape.check(value, &inner(key)))
            }
            (Self::Struct(fields), Value::Object(table)) => table.iter().try_for_each(|(key, value)| {
                let Some((_, shape)) = find(fields, key) else {
                    let known: Vec<_> = fields.iter().map(|(name, _)| *name).collect();
                    return Err(format!("unknown setting `{}`; expected one of {}", inner(key), known.join(", ")));
                };
                shape.check(value, &inner(key))
            }),
            _ => Err(format!("`{place}` must be of type {}, not {value}", self.type_name().unwrap_or_default())),
        }
    }
}

fn find<'a, 'k, T>(pairs: &'a [(&'k str, T)], key: &str) -> Option<&'a (&'k str, T)> {
    pairs.iter().find(|(name, _)| *name == key)
}
