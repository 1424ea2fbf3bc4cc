//! Offers a policy its settings, and finds the place in the config of what it refuses.
//!
//! An objection is text for the person. What it is about is found from the settings' schema, or by offering less.

use std::collections::HashSet;
use std::ops::Range;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::words::{answer, words};
use crate::config::{ERROR_LIMIT, UnknownWord};
use crate::model::Limits;
use crate::runtime::{Configuration, Grants, Guest};

/// Keys of one table that are each left out in turn, to find the one at fault.
const KEYS_TRIED: usize = 32;

/// Each offer that looks for an error gets this fraction of the policy's fuel, since there are many of them.
const SEARCH_FUEL_DIVISOR: u64 = 4;

pub struct Configurator<'a> {
    pub guest: &'a Guest,
    pub grants: &'a Grants,
    pub schema: &'a str,
}

pub struct Objection {
    /// The nested keys within the settings that lead to what is wrong, as far as that is known.
    pub keys: Vec<String>,
    pub message: String,
}

impl Configurator<'_> {
    /// The inner error is the policy's objection.
    pub fn offer(&self, settings: &Value) -> Result<Result<Configuration, String>> {
        let answered = answer(self.guest.configure(self.grants, &settings.to_string())).context("in `configure`")?;
        Ok(answered.map_err(|objection| words(&objection)))
    }

    /// Places the objection to these settings.
    pub fn explain(&self, settings: &Value, message: String) -> Objection {
        match self.unknown_word(settings) {
            Some(UnknownWord { keys, meant: Some(meant), .. }) => {
                Objection { keys, message: format!("{message}; did you mean `{meant}`?") }
            }
            Some(UnknownWord { keys, .. }) => Objection { keys, message },
            None => Objection { keys: Vec::from_iter(self.key_at_fault(settings, Value::clone)), message },
        }
    }

    /// Takes each house rule that is refused out of the settings. Returns the objections, whose keys count the rules as
    /// they were.
    pub fn drop_refused_rules(&self, settings: &mut Value) -> Vec<Objection> {
        let Some(Value::Array(rules)) = settings.get_mut("rule") else { return Vec::new() };
        let (mut refused, mut objections) = (vec![false; rules.len()], Vec::new());
        let mut ids = HashSet::new();
        for ((index, rule), refused) in rules.iter().enumerate().zip(&mut refused) {
            if let Some(id) = rule.get("id").and_then(Value::as_str).filter(|id| !ids.insert(*id)) {
                *refused = true;
                objections.push(about_rule(
                    index,
                    ["id".into()],
                    format!("rule `{id}`: an earlier rule has the same `id`"),
                ));
            }
        }
        objections.truncate(ERROR_LIMIT);
        let mut pending: Vec<Range<usize>> = Vec::from_iter(Some(0..rules.len()));
        while let Some(range) = pending.pop() {
            let part =
                range.clone().filter(|index| refused.get(*index) == Some(&false)).filter_map(|index| rules.get(index));
            let part = json!({ "rule": part.collect::<Vec<_>>() });
            let Some(message) = self.objection_to(&part) else { continue };
            if objections.len() >= ERROR_LIMIT && range.len() > 1 {
                let message = format!("this rule and the next {} are left out: {message}", range.len() - 1);
                objections.push(about_rule(range.start, [], message));
            } else if let Some([rule]) = rules.get(range.clone()) {
                let unknown = self.unknown_word(&part).and_then(|unknown| unknown.keys.get(2).cloned());
                let key = unknown.or_else(|| self.key_at_fault(rule, |rule| json!({ "rule": [rule] })));
                objections.push(about_rule(range.start, key, message));
            } else if range.len() > 1 {
                let middle = range.start.midpoint(range.end);
                pending.extend([middle..range.end, range.start..middle]);
                continue;
            }
            refused.get_mut(range).unwrap_or_default().fill(true);
        }
        let mut refused = refused.into_iter();
        rules.retain(|_| refused.next() == Some(false));
        objections
    }

    fn unknown_word(&self, settings: &Value) -> Option<UnknownWord> {
        UnknownWord::find(&serde_json::from_str(self.schema).ok()?, settings)
    }

    /// The key without which the table is accepted. `as_settings` makes whole settings of the table.
    fn key_at_fault(&self, table: &Value, as_settings: impl Fn(&Value) -> Value) -> Option<String> {
        let table = table.as_object()?;
        let is_at_fault = |key: &&String| {
            let rest = table.iter().filter(|(other, _)| other != key).map(|(key, value)| (key, value.clone()));
            self.objection_to(&as_settings(&rest.collect())).is_none()
        };
        table.keys().take(KEYS_TRIED).find(is_at_fault).cloned()
    }

    /// None also where it gives no answer, which the final offer then meets again.
    fn objection_to(&self, settings: &Value) -> Option<String> {
        let limits = Limits { fuel: self.grants.limits.fuel / SEARCH_FUEL_DIVISOR, ..self.grants.limits };
        let grants = &Grants { limits, ..self.grants.clone() };
        Configurator { grants, ..*self }.offer(settings).ok()?.err()
    }
}

fn about_rule(index: usize, key: impl IntoIterator<Item = String>, message: String) -> Objection {
    Objection { keys: ["rule".into(), index.to_string()].into_iter().chain(key).collect(), message }
}
