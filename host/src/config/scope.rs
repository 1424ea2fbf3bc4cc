//! `when` and `unless`: for whom, where and until when an entry or a house rule holds. The comments on the fields of
//! [`Condition`] become the JSON Schema's descriptions.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer, StrDeserializer};
use serde::de::{self, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use crate::base::clock;
use crate::bundle::Expiry;

/// Bytes in a glob.
pub(super) const GLOB_BYTES: usize = 256;

/// Conditions in one `when` or `unless`, and globs under one of their keys.
const LIST_LIMIT: usize = 1_000;

/// It holds if all of its keys do.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Condition {
    /// Globs for the name of the account.
    pub user: Option<OneOrMany<String>>,
    /// Globs for the name of the machine.
    pub host: Option<OneOrMany<String>>,
    /// Globs for a remote of the repository, such as "github.com/corp/*".
    pub repository: Option<OneOrMany<String>>,
    /// Whether the agent runs in a CI job.
    pub ci: Option<bool>,
    /// A date (00:00 UTC) or a time from which the condition no longer holds.
    #[serde(deserialize_with = "milliseconds")]
    #[schemars(with = "Option<String>")]
    pub expires: Option<u64>,
    /// In an entry's `unless`: the rules that the exception is from. All of them if left out.
    pub rule: Option<OneOrMany<String>>,
    /// Why it is there, for whoever reads the file.
    pub reason: Option<String>,
}

/// Either list holds if any of its conditions does.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Scope {
    /// Empty for everywhere.
    pub when: Vec<Condition>,
    pub unless: Vec<Condition>,
}

/// What a test case takes to be so, in place of this machine and this moment.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct AssumedScope {
    pub user: String,
    pub host: String,
    pub repository: Option<String>,
    pub ci: bool,
    #[serde(deserialize_with = "milliseconds")]
    pub time: Option<u64>,
}

impl Condition {
    /// The first error in a `when` or an `unless`.
    pub(super) fn check_all(conditions: &[Self], may_name_rules: bool) -> Result<(), String> {
        if conditions.len() > LIST_LIMIT {
            return Err(format!("it takes at most {LIST_LIMIT} conditions"));
        }
        conditions.iter().try_for_each(|condition| condition.check(may_name_rules))
    }

    fn check(&self, may_name_rules: bool) -> Result<(), String> {
        if *self == (Self { reason: self.reason.clone(), ..Self::default() }) {
            return Err("a condition needs `user`, `host`, `repository`, `ci` or `expires`".into());
        }
        if self.rule.is_some() && !may_name_rules {
            return Err("`rule` is only for the `unless` of a `[policy.NAME]`".into());
        }
        for (key, globs) in self.lists().into_iter().filter_map(|(key, globs)| Some((key, globs?))) {
            if globs.iter().any(|glob| glob.starts_with('!')) {
                return Err(format!("`{key}` takes no `!`; write the exception under `unless`"));
            }
            if globs.len() > LIST_LIMIT || !globs.iter().all(|glob| is_plain_glob(glob)) {
                return Err(format!(
                    "`{key}` takes at most {LIST_LIMIT} globs, each of 1 to {GLOB_BYTES} bytes with at most one `{{`"
                ));
            }
        }
        Ok(())
    }

    fn lists(&self) -> [(&'static str, Option<&[String]>); 4] {
        [("rule", &self.rule), ("user", &self.user), ("host", &self.host), ("repository", &self.repository)]
            .map(|(key, list)| (key, list.as_deref()))
    }

    /// Whether it holds wherever the other does, as far as their words show.
    pub(crate) fn covers(&self, other: &Self) -> bool {
        let lists = self.lists().into_iter().zip(other.lists()).all(|((_, own), (_, other))| {
            own.is_none_or(|own| other.is_some_and(|other| other.iter().all(|glob| own.contains(glob))))
        });
        lists
            && self.ci.is_none_or(|ci| other.ci == Some(ci))
            && self.expires.is_none_or(|end| other.expires.is_some_and(|other| other <= end))
    }
}

/// Each pair of braces multiplies the work of a match.
pub(super) fn is_plain_glob(glob: &str) -> bool {
    (1..=GLOB_BYTES).contains(&glob.len()) && glob.matches('{').count() <= 1
}

impl fmt::Display for Condition {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lists = self.lists().into_iter().filter_map(|(key, list)| Some(format!("{key} {}", list?.join(" or "))));
        let ci = self.ci.map(|ci| if ci { "in CI" } else { "outside CI" }.to_owned());
        let end = self.expires.map(|end| format!("until {}", clock::format(end)));
        out.write_str(&lists.chain(ci).chain(end).collect::<Vec<_>>().join(", "))?;
        self.reason.iter().try_for_each(|reason| write!(out, " ({reason})"))
    }
}

impl Scope {
    /// A line for each condition.
    pub fn lines(&self) -> impl Iterator<Item = String> {
        let when = self.when.iter().map(|condition| format!("when {condition}"));
        when.chain(self.unless.iter().map(|condition| format!("unless {condition}")))
    }
}

/// A list, which a config may write as its only item.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct OneOrMany<T>(pub Vec<T>);

impl<T> std::ops::Deref for OneOrMany<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for OneOrMany<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Items<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for Items<T> {
            type Value = Vec<T>;

            fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
                out.write_str("a string, a table or a list of them")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Vec<T>, E> {
                T::deserialize(StrDeserializer::new(text)).map(|item| vec![item])
            }

            fn visit_map<A: de::MapAccess<'de>>(self, table: A) -> Result<Vec<T>, A::Error> {
                T::deserialize(MapAccessDeserializer::new(table)).map(|item| vec![item])
            }

            fn visit_seq<A: de::SeqAccess<'de>>(self, items: A) -> Result<Vec<T>, A::Error> {
                Vec::deserialize(SeqAccessDeserializer::new(items))
            }
        }

        // The cached chain does not say what kind each value is.
        let is_written = deserializer.is_human_readable();
        if is_written { deserializer.deserialize_any(Items(PhantomData)) } else { Vec::deserialize(deserializer) }
            .map(Self)
    }
}

impl<T: JsonSchema> JsonSchema for OneOrMany<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        format!("OneOrMany_{}", T::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({ "anyOf": [generator.subschema_for::<T>(), generator.subschema_for::<Vec<T>>()] })
    }
}

/// A config writes a date, and the cached chain a number.
fn milliseconds<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u64>, D::Error> {
    match deserializer.is_human_readable() {
        true => Expiry::deserialize(deserializer).map(|expiry| Some(expiry.time())),
        false => Option::deserialize(deserializer),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn condition(keys: &str) -> Condition {
        toml::from_str(keys).unwrap()
    }

    #[test]
    fn a_condition_comes_back_whole_from_the_cache() {
        let written = condition("user = 'a'\nhost = ['b', 'c']\nci = false\nexpires = 2030-01-31\nreason = 'd'");
        assert_eq!(written.to_string(), "user a, host b or c, outside CI, until 2030-01-31T00:00:00Z (d)");
        assert_eq!(postcard::from_bytes::<Condition>(&postcard::to_stdvec(&written).unwrap()).unwrap(), written);
    }

    #[test]
    fn a_condition_covers_those_that_are_narrower() {
        let narrow = condition("user = 'a'\nci = true\nexpires = 2030-01-31");
        for wide in ["user = ['a', 'b']", "ci = true", "user = 'a'\nci = true\nexpires = 2030-02-01"].map(condition) {
            assert!(wide.covers(&narrow) && !narrow.covers(&wide), "{wide}");
        }
        assert!(!condition("ci = false").covers(&narrow) && !condition("host = 'a'").covers(&narrow));
    }
}
