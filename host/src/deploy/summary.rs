//! What one version of a bundle enforces, in the form in which two versions are compared.

use std::collections::BTreeMap;

use anyhow::Result;

use super::{BundleVersion, trial};
use crate::chain::Policy;
use crate::config::{Mode, PolicyEntry, RuleControls, Scope, entries_of};
use crate::model::{Level, OnFault};
use crate::runtime::CodeCache;

/// A policy as it runs.
pub struct EntrySummary {
    /// Without its house rules.
    pub written: PolicyEntry,
    pub has_house_rules: bool,
    pub is_shadow: bool,
    pub digest: String,
    pub on_fault: OnFault,
    pub scope: Scope,
    pub rules: BTreeMap<String, RuleSummary>,
}

pub struct RuleSummary {
    pub level: Option<Level>,
    pub is_shadow: bool,
    pub scope: Scope,
    /// A house rule's message and conditions.
    pub keys: toml::Table,
}

/// The policies by name. Each of `defaults` that the version does not replace is there as it then runs.
pub fn summarise(
    version: &BundleVersion,
    defaults: &[&str],
    cache: &CodeCache,
) -> Result<BTreeMap<String, EntrySummary>> {
    let mut layer = version.layer.clone();
    let file = &mut layer.file;
    if file.is_shadow() {
        (file.policy, file.rule, file.mode) = (entries_of(file).collect(), Vec::new(), None);
        file.policy.values_mut().for_each(|entry| entry.mode = entry.mode.max(Some(Mode::Shadow)));
    }
    for name in defaults {
        if file.policy.get(*name).is_none_or(|entry| entry.mode == Some(Mode::Shadow) || version.layer.file.is_shadow())
        {
            file.policy.insert((*name).into(), PolicyEntry::default());
        }
    }
    let written: BTreeMap<_, _> = entries_of(file).collect();
    let mut entries = BTreeMap::<String, EntrySummary>::new();
    for policy in trial::try_out(layer, cache)?.policies {
        let own = EntrySummary::of(&policy, written.get(&policy.name).cloned().unwrap_or_default());
        // House rules in shadow mode run as a second policy of the same name.
        match entries.get_mut(&policy.name) {
            Some(first) => first.rules.extend(own.rules),
            None => drop(entries.insert(policy.name, own)),
        }
    }
    Ok(entries)
}

impl EntrySummary {
    fn of(policy: &Policy, mut written: PolicyEntry) -> Self {
        let has_house_rules = written.takes_house_rules(&policy.name);
        let tables = has_house_rules.then(|| written.settings.remove("rule")?.try_into::<Vec<toml::Table>>().ok());
        let mut tables: BTreeMap<_, _> = (tables.flatten().into_iter().flatten())
            .filter_map(|mut table| {
                RuleControls::take(&mut table).ok()?;
                table.remove("level");
                Some((table.remove("id")?.as_str()?.to_owned(), table))
            })
            .collect();
        let is_shadow = policy.mode == Mode::Shadow;
        let rules = policy.ready.iter().flat_map(|loaded| &loaded.rules).map(|rule| {
            let keys = tables.remove(&rule.id).unwrap_or_default();
            (rule.id.clone(), RuleSummary { level: rule.level(), is_shadow, scope: rule.scope.clone(), keys })
        });
        let (digest, on_fault, scope) = (policy.digest.clone(), policy.on_fault, policy.scope.clone());
        Self { rules: rules.collect(), written, has_house_rules, is_shadow, digest, on_fault, scope }
    }
}
