//! Finds the key or word in some settings that their JSON Schema does not know, and what was probably meant.

use serde_json::Value;

use crate::base::text;

/// References and alternatives that are followed for one value. A policy writes its own schema, which may be circular.
const STEP_LIMIT: usize = 32;

#[derive(Debug, PartialEq)]
pub(crate) struct UnknownWord {
    /// The nested keys that lead to it.
    pub keys: Vec<String>,
    /// It is the last of those keys, not that key's value.
    is_key: bool,
    typed: String,
    pub meant: Option<String>,
}

impl UnknownWord {
    pub fn find(schema: &Value, value: &Value) -> Option<Self> {
        Schema(schema).check(schema, value)
    }

    pub fn among<'a>(typed: &str, is_key: bool, known: impl IntoIterator<Item = &'a str>) -> Self {
        let keys = Vec::from_iter(is_key.then(|| typed.into()));
        Self { keys, is_key, typed: typed.into(), meant: text::nearest(typed, known).map(Into::into) }
    }

    /// None if no known word is close.
    pub fn suggestion(&self) -> Option<String> {
        let (what, typed) = (if self.is_key { "field" } else { "variant" }, &self.typed);
        Some(format!("unknown {what} `{typed}`; did you mean `{}`?", self.meant.as_ref()?))
    }

    fn under(mut self, key: impl ToString) -> Self {
        self.keys.insert(0, key.to_string());
        self
    }
}

/// The whole schema, which references point into.
struct Schema<'a>(&'a Value);

impl<'a> Schema<'a> {
    fn check(&self, part: &'a Value, value: &Value) -> Option<UnknownWord> {
        let forms = self.forms(part);
        match (value, forms.as_slice()) {
            (Value::String(typed), [_, ..]) => {
                let known: Vec<_> = forms.iter().map(|form| words(form)).collect::<Option<Vec<_>>>()?.concat();
                (!known.contains(&typed.as_str())).then(|| UnknownWord::among(typed, false, known))
            }
            (Value::Array(items), [form]) => items
                .iter()
                .enumerate()
                .find_map(|(index, item)| Some(self.check(form.get("items")?, item)?.under(index))),
            (Value::Object(table), [form]) => table.iter().find_map(|(key, inner)| {
                let known = form.get("properties").and_then(Value::as_object);
                match known.and_then(|known| known.get(key)).or(form.get("additionalProperties"))? {
                    Value::Bool(false) => {
                        Some(UnknownWord::among(key, true, known.into_iter().flatten().map(|(key, _)| key.as_str())))
                    }
                    part => Some(self.check(part, inner)?.under(key)),
                }
            }),
            _ => None,
        }
    }

    /// The alternatives that a part of the schema allows, other than null, which TOML does not have.
    fn forms(&self, part: &'a Value) -> Vec<&'a Value> {
        let mut pending = vec![part];
        let mut forms = Vec::new();
        for _ in 0..STEP_LIMIT {
            let Some(part) = pending.pop() else { return forms };
            let referred = part.get("$ref").and_then(|to| self.0.pointer(to.as_str()?.strip_prefix('#')?));
            match (referred, part.get("anyOf").or(part.get("oneOf")).and_then(Value::as_array)) {
                (Some(referred), _) => pending.push(referred),
                (None, Some(alternatives)) => pending.extend(alternatives),
                (None, None) if part.get("type").is_some_and(|kind| kind == "null") => {}
                (None, None) => forms.push(part),
            }
        }
        Vec::new()
    }
}

/// None if it is not a choice of words.
fn words(form: &Value) -> Option<Vec<&str>> {
    let listed = form.get("enum").and_then(Value::as_array).map(Vec::as_slice);
    Some(listed.or(form.get("const").map(std::slice::from_ref))?.iter().filter_map(Value::as_str).collect())
}

/// A TOML date becomes its text, where serde would make a private table of it.
pub(crate) fn to_json(value: &toml::Value) -> Value {
    match value {
        toml::Value::Datetime(time) => time.to_string().into(),
        toml::Value::Array(items) => items.iter().map(to_json).collect(),
        toml::Value::Table(table) => table.iter().map(|(key, value)| (key, to_json(value))).collect(),
        plain => serde_json::json!(plain),
    }
}
