//! An entry as it stands in its file: the levels that it gives rules, and the lines that errors point at.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, anyhow, ensure};
use serde_json::Value;

use super::Rule;
use super::settings::Objection;
use super::words::words;
use crate::base::text;
use crate::config::{
    Condition, ERROR_LIMIT, KeyIndex, Layer, Profile, RULES, ResolvedEntry, RuleControls, Scope, to_json,
};
use crate::model::attribute;
use crate::runtime;

/// Bytes in a rule's id.
const ID_LIMIT: usize = 80;

/// Rules that an error lists.
const RULES_LISTED: usize = 50;

pub struct WrittenEntry<'a> {
    pub resolved: &'a ResolvedEntry,
    pub layer: &'a Layer,
    pub keys: &'a KeyIndex<'a>,
}

impl WrittenEntry<'_> {
    /// The file's `[[rule]]` tables, if this is the entry that is given them.
    pub fn house_rules(&self) -> &[toml::Table] {
        if self.resolved.name == RULES { &self.layer.file.rule } else { &[] }
    }

    /// The settings as the policy gets them, and by id what the host has taken out of each house rule.
    pub fn settings(&self) -> Result<(Value, HashMap<String, RuleControls>)> {
        let ResolvedEntry { name, entry, .. } = self.resolved;
        let (mut settings, mut controls) = (entry.settings.clone(), HashMap::new());
        let rules =
            settings.get_mut("rule").and_then(toml::Value::as_array_mut).filter(|_| entry.takes_house_rules(name));
        for rule in rules.into_iter().flatten().filter_map(toml::Value::as_table_mut) {
            let own = RuleControls::take(rule).map_err(|(key, why)| anyhow!("in a rule's `{key}`: {why}"))?;
            // Of two rules with one id, the first is kept.
            controls.entry(rule.get("id").and_then(toml::Value::as_str).unwrap_or_default().to_owned()).or_insert(own);
        }
        Ok((to_json(&settings.into()), controls))
    }

    /// Where the policy is asked. An exception from some of its rules belongs to those.
    pub fn scope(&self) -> Scope {
        let entry = &self.resolved.entry;
        let unless = entry.unless.iter().filter(|condition| condition.rule.is_none());
        Scope { when: entry.when.to_vec(), unless: unless.cloned().collect() }
    }

    /// `FILE:LINE`.
    pub fn location(&self) -> Option<String> {
        self.keys.locate(&if self.house_rules().is_empty() { ["policy", &self.resolved.name] } else { ["rule", "0"] })
    }

    /// The policy's rules, each with the level that the entry or the profile gives it.
    pub fn rules(&self, declared: &[runtime::Rule], controls: &HashMap<String, RuleControls>) -> Result<Vec<Rule>> {
        let ResolvedEntry { name, entry, profile, .. } = self.resolved;
        let ids = self
            .house_rules()
            .iter()
            .enumerate()
            .rev()
            .filter_map(|(index, rule)| Some((rule.get("id")?.as_str()?, index)));
        let tables: HashMap<_, _> = ids.collect();
        let rule = |own: &runtime::Rule| {
            let id = &own.id;
            let plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_');
            ensure!((1..=ID_LIMIT).contains(&id.len()) && id.chars().all(plain), "`{}` is no valid rule id", words(id));
            let preset = own.attributes.iter().find(|attribute| attribute.name == profile.as_str());
            let preset = preset.filter(|_| *profile != Profile::Balanced).and_then(|level| level.value.parse().ok());
            let (setting, set_by) = match (entry.levels.get(id), preset) {
                (Some(&level), _) => (Some(level), self.keys.locate(&["policy", name, "levels", id])),
                (None, Some(level)) => (Some(level), Some(format!("profile {profile}"))),
                (None, None) => {
                    (None, tables.get(id.as_str()).and_then(|index| self.keys.locate(&["rule", &index.to_string()])))
                }
            };
            let always_asks =
                own.attributes.iter().any(|own| own.name == attribute::ALWAYS_ASKS && own.value == "true");
            let mut scope = controls.get(id).map(RuleControls::scope).unwrap_or_default();
            let exceptions = entry.unless.iter().filter(|it| it.rule.as_ref().is_some_and(|ids| ids.contains(id)));
            scope.unless.extend(exceptions.map(|exception| Condition { rule: None, ..exception.clone() }));
            Ok(Rule {
                always_asks,
                scope,
                id: id.clone(),
                meaning: words(&own.meaning),
                default: own.level.map(Into::into),
                setting,
                set_by,
            })
        };
        declared.iter().map(rule).collect()
    }

    /// An error for each name in `levels` or `unless` that is no rule's.
    pub fn unknown_rules(&self, rules: &[Rule]) -> Vec<anyhow::Error> {
        let (entry, ids) = (&self.resolved.entry, || rules.iter().map(|rule| rule.id.as_str()));
        let excepted = entry.unless.iter().filter_map(|condition| condition.rule.as_deref()).flatten();
        let named = entry.levels.keys().map(|id| ("levels", id)).chain(excepted.map(|id| ("unless", id)));
        let known: HashSet<_> = ids().collect();
        let error = |(key, typed): (&str, &String)| {
            let help = match text::nearest(&text::shorten(typed, ID_LIMIT), ids()) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => format!("its rules are {}", ids().take(RULES_LISTED).collect::<Vec<_>>().join(", ")),
            };
            self.error(&[key, typed], format!("`{}` has no rule `{typed}`; {help}", self.resolved.name))
        };
        named.filter(|(_, id)| !known.contains(id.as_str())).take(ERROR_LIMIT).map(error).collect()
    }

    pub fn settings_error(&self, Objection { keys, message }: Objection) -> anyhow::Error {
        let keys: Vec<_> = keys.iter().map(String::as_str).collect();
        // The `[[rule]]` tables come first among the entry's rules.
        match keys.as_slice() {
            ["rule", index, ..] if index.parse().is_ok_and(|index: usize| index < self.house_rules().len()) => {
                self.error_at(&keys, message)
            }
            _ => self.error(&[&["settings"], keys.as_slice()].concat(), message),
        }
    }

    /// An error at these nested keys of the entry. It is a `ConfigError` if a file holds the entry.
    pub fn error(&self, keys: &[&str], message: String) -> anyhow::Error {
        self.error_at(&[&["policy", self.resolved.name.as_str()], keys].concat(), message)
    }

    fn error_at(&self, keys: &[&str], message: String) -> anyhow::Error {
        if self.layer.document.text.is_empty() { anyhow!(message) } else { self.keys.error(keys, message).into() }
    }
}
