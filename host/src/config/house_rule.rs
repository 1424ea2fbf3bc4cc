//! The keys of a `[[rule]]` table that the host takes for itself. The `rules` policy gets the others.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Condition, Mode, OneOrMany, PolicyEntry, RULES, Scope};

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct RuleControls {
    /// With `shadow`, this rule's findings are only logged.
    pub mode: Option<Mode>,
    /// Where the rule holds. Everywhere if left out.
    when: OneOrMany<Condition>,
    /// Exceptions to the rule.
    unless: OneOrMany<Condition>,
}

impl RuleControls {
    /// Takes them out of a rule's table. An error comes with its key.
    pub fn take(rule: &mut toml::Table) -> Result<Self, (String, String)> {
        fn take_key<T: for<'de> Deserialize<'de> + Default>(
            rule: &mut toml::Table,
            key: &str,
        ) -> Result<T, (String, String)> {
            let value = rule.remove(key).map(toml::Value::try_into).transpose();
            value.map(Option::unwrap_or_default).map_err(|error: toml::de::Error| (key.into(), error.message().into()))
        }

        if let Some(error) = rule.keys().find_map(|key| Some((key.clone(), misplaced(key)?))) {
            return Err(error);
        }
        let own =
            Self { mode: take_key(rule, "mode")?, when: take_key(rule, "when")?, unless: take_key(rule, "unless")? };
        Condition::check_all(&own.when, false).map_err(|why| ("when".into(), why))?;
        Condition::check_all(&own.unless, false).map_err(|why| ("unless".into(), why))?;
        Ok(own)
    }

    pub fn scope(&self) -> Scope {
        Scope { when: self.when.to_vec(), unless: self.unless.to_vec() }
    }
}

/// The policy would refuse such a key too, but it cannot suggest one of the host's.
fn misplaced(key: &str) -> Option<String> {
    if matches!(key, "user" | "repository" | "ci" | "expires") {
        return Some(format!("`{key}` belongs in a condition, such as `when = {{ {key} = … }}`"));
    }
    let meant = ["mode", "when", "unless"].into_iter().find(|own| strsim::osa_distance(key, own) == 1)?;
    Some(format!("unknown key `{key}`; did you mean `{meant}`?"))
}

impl PolicyEntry {
    /// Whether the `rule` of its settings is a list of house rules.
    pub(crate) fn takes_house_rules(&self, name: &str) -> bool {
        name == RULES || self.source.as_deref() == Some(RULES)
    }
}
