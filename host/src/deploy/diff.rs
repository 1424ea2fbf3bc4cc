//! What one version of a bundle changes against another, and which of that lets more calls through.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;

use anyhow::Result;
use serde::Serialize;

use super::BundleVersion;
use super::summary::{EntrySummary, RuleSummary, summarise};
use crate::base::clock;
use crate::bundle::manifest::Header;
use crate::config::{Condition, ConfigFile, Mode, Scope};
use crate::model::{Level, OnFault};
use crate::runtime::CodeCache;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Difference {
    pub impact: Impact,
    /// A key, a policy or `POLICY/RULE`.
    pub subject: String,
    pub change: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Impact {
    Weaker,
    /// Only the policy knows what the change means.
    Unknown,
    Stronger,
    Neutral,
}

impl Difference {
    pub fn may_weaken(&self) -> bool {
        self.impact <= Impact::Unknown
    }
}

impl std::fmt::Display for Difference {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}: {}", self.subject, self.change)
    }
}

/// The weaker ones first. `replaces` tells the default policies whose place an entry of the bundle takes.
pub(crate) fn compare(
    old: &BundleVersion,
    new: &BundleVersion,
    replaces: impl Fn(&str) -> bool,
    cache: &CodeCache,
) -> Result<Vec<Difference>> {
    let (old_file, new_file) = (&old.layer.file, &new.layer.file);
    let written = pairs(&old_file.policy, &new_file.policy);
    let defaults: Vec<_> = written.iter().map(|(name, ..)| name.as_str()).filter(|name| replaces(name)).collect();
    let (before, after) = (summarise(old, &defaults, cache)?, summarise(new, &defaults, cache)?);

    let mut found = Differences::default();
    found.of_headers(&old.header, &new.header);
    found.of_files(old_file, new_file);
    for (name, old, new) in pairs(&before, &after) {
        found.of_entries(name, old, new);
    }
    // A default's summary leaves out an entry that is tried beside it.
    for (name, old, new) in written.iter().filter(|(name, ..)| defaults.contains(&name.as_str())) {
        let [old, new] = [old, new].map(|entry| entry.filter(|entry| entry.mode == Some(Mode::Shadow)));
        found.if_changed(Impact::Neutral, name, "its entry in shadow mode", &old, &new);
    }
    let cases =
        |version: &BundleVersion| version.cases.as_ref().map(|cases| cases.text.lines().collect::<Vec<_>>().join("\n"));
    found.if_changed(Impact::Neutral, "cases", "their text", &cases(old), &cases(new));
    found.0.sort_by_key(|difference| difference.impact);
    Ok(found.0)
}

#[derive(Default)]
struct Differences(Vec<Difference>);

impl Differences {
    fn add(&mut self, impact: Impact, subject: &str, change: String) {
        self.0.push(Difference { impact, subject: subject.into(), change });
    }

    /// For values that are too long to show. Not all of them can be compared, but their debug forms can.
    fn if_changed<T: Debug>(&mut self, impact: Impact, subject: &str, what: &str, old: &T, new: &T) {
        if format!("{old:?}") != format!("{new:?}") {
            self.add(impact, subject, format!("a change in {what}"));
        }
    }

    /// Each side is its strength and its name.
    fn of_strengths<T: Ord>(&mut self, subject: &str, (old, from): (T, String), (new, to): (T, String)) {
        let impact = match new.cmp(&old) {
            std::cmp::Ordering::Less => Impact::Weaker,
            std::cmp::Ordering::Equal => Impact::Neutral,
            std::cmp::Ordering::Greater => Impact::Stronger,
        };
        if from != to {
            self.add(impact, subject, format!("{from} -> {to}"));
        }
    }

    fn of_headers(&mut self, old: &Header, new: &Header) {
        let expiry = |header: &Header| ((), header.expires.map_or("never".into(), |expiry| expiry.to_string()));
        self.of_strengths("expires", expiry(old), expiry(new));
        // A version that names no signers leaves the pin as it is.
        if !new.signers.is_empty() {
            let keys =
                |header: &Header| header.signers.iter().map(|signer| signer.fingerprint()).collect::<BTreeSet<_>>();
            for key in keys(new).difference(&keys(old)) {
                self.add(Impact::Unknown, "signers", format!("{key} may sign"));
            }
            for key in keys(old).difference(&keys(new)) {
                self.add(Impact::Stronger, "signers", format!("{key} may no longer sign"));
            }
        }
        if !(old.signers.is_empty() || new.signers.is_empty()) {
            let threshold =
                |header: &Header| header.threshold.map_or((1, "1".into()), |count| (count, count.to_string()));
            self.of_strengths("threshold", threshold(old), threshold(new));
        }
        for key in new.revoked.difference(&old.revoked) {
            self.add(Impact::Stronger, "revoked", key.to_string());
        }
    }

    fn of_files(&mut self, old: &ConfigFile, new: &ConfigFile) {
        // What a mode and a profile do shows in each policy's own lines.
        let mode = |file: &ConfigFile| ((), if file.is_shadow() { "shadow" } else { "enforce" }.into());
        self.of_strengths("mode", mode(old), mode(new));
        let profile = |file: &ConfigFile| ((), file.profile.map_or("none".into(), |profile| profile.to_string()));
        self.of_strengths("profile", profile(old), profile(new));

        let none = ConfigFile::default();
        let [old, new] = [old, new].map(|file| if file.is_shadow() { &none } else { file });
        let on_fault = |file: &ConfigFile| named(file.on_fault.unwrap_or(OnFault::Warn));
        self.of_strengths("on_fault", on_fault(old), on_fault(new));
        self.if_changed(Impact::Unknown, "program", "the programs that it describes", &old.program, &new.program);
        for (subject, old, new, gained, lost) in [
            ("wrappers", &old.wrappers, &new.wrappers, Impact::Unknown, Impact::Unknown),
            ("targets.production", &old.targets.production, &new.targets.production, Impact::Stronger, Impact::Weaker),
            ("targets.local", &old.targets.local, &new.targets.local, Impact::Weaker, Impact::Stronger),
            ("targets.test", &old.targets.test, &new.targets.test, Impact::Weaker, Impact::Stronger),
        ] {
            new.iter()
                .filter(|item| !old.contains(item))
                .for_each(|item| self.add(gained, subject, format!("gains {item}")));
            old.iter()
                .filter(|item| !new.contains(item))
                .for_each(|item| self.add(lost, subject, format!("loses {item}")));
        }
    }

    fn of_entries(&mut self, name: &str, old: Option<&EntrySummary>, new: Option<&EntrySummary>) {
        let has_house_rules = old.into_iter().chain(new).all(|entry| entry.has_house_rules);
        if !has_house_rules {
            let mode = |entry: Option<&EntrySummary>| match entry {
                None => (false, "off".into()),
                Some(entry) => (!entry.is_shadow, if entry.is_shadow { "shadow" } else { "enforce" }.into()),
            };
            self.of_strengths(name, mode(old), mode(new));
        }
        let first = self.0.len();
        if let (Some(old), Some(new)) = (old, new) {
            self.of_settings(name, old, new);
        }
        let both_count = old.zip(new).is_some_and(|(old, new)| !(old.is_shadow || new.is_shadow));
        self.neutral_unless(both_count, first);
        if has_house_rules || (old.is_some() && new.is_some()) {
            let none = BTreeMap::new();
            let [old, new] = [old, new].map(|entry| entry.map_or(&none, |entry| &entry.rules));
            for (id, old, new) in pairs(old, new) {
                self.of_rules(&format!("{name}/{id}"), old, new, has_house_rules);
            }
            self.neutral_unless(both_count || has_house_rules, first);
        }
    }

    /// A change in what was not enforced, or no longer is, weakens nothing by itself.
    fn neutral_unless(&mut self, counts: bool, first: usize) {
        self.0.iter_mut().skip(first).filter(|_| !counts).for_each(|found| found.impact = Impact::Neutral);
    }

    fn of_settings(&mut self, name: &str, old: &EntrySummary, new: &EntrySummary) {
        self.if_changed(Impact::Unknown, name, "its component", &old.digest, &new.digest);
        self.of_strengths(&format!("{name} on_fault"), named(old.on_fault), named(new.on_fault));
        self.of_scopes(name, &old.scope, &new.scope);
        let (old, new) = (&old.written, &new.written);
        self.if_changed(Impact::Unknown, name, "what is withheld from it", &old.withhold, &new.withhold);
        self.if_changed(Impact::Unknown, name, "its limits", &old.limits, &new.limits);
        self.of_keys(name, &old.settings, &new.settings, |_, _, _| Impact::Unknown);
    }

    fn of_rules(&mut self, subject: &str, old: Option<&RuleSummary>, new: Option<&RuleSummary>, shows_mode: bool) {
        let level = |rule: Option<&RuleSummary>| -> (Option<Level>, String) {
            match rule.map(|rule| (rule.level, rule.is_shadow && shows_mode)) {
                None => (None, "absent".into()),
                Some((None, _)) => (None, "off".into()),
                Some((Some(level), true)) => (None, format!("{level} in shadow mode")),
                Some((Some(level), false)) => (Some(level), level.to_string()),
            }
        };
        self.of_strengths(subject, level(old), level(new));
        let (both_count, first) = (level(old).0.is_some() && level(new).0.is_some(), self.0.len());
        if let (Some(old), Some(new)) = (old, new) {
            self.of_scopes(subject, &old.scope, &new.scope);
            self.of_keys(subject, &old.keys, &new.keys, impact_of_condition);
        }
        self.neutral_unless(both_count, first);
    }

    fn of_keys(&mut self, subject: &str, old: &toml::Table, new: &toml::Table, impact: ImpactOfKey) {
        for key in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
            let (old, new) = (old.get(key), new.get(key));
            let shown = |value: Option<&toml::Value>| value.map_or("absent".into(), ToString::to_string);
            if old != new {
                self.add(impact(key, old, new), subject, format!("{key} {} -> {}", shown(old), shown(new)));
            }
        }
    }

    fn of_scopes(&mut self, subject: &str, old: &Scope, new: &Scope) {
        let beyond = |these: &[Condition], those: &[Condition]| {
            let uncovered = these.iter().filter(|this| !those.iter().any(|that| that.covers(this)));
            uncovered.map(ToString::to_string).collect::<Vec<_>>()
        };
        let mut add = |impact, words: &str, conditions: Vec<String>| {
            conditions.iter().for_each(|condition| self.add(impact, subject, format!("{words} {condition}")));
        };
        let is_lapsed = |condition: &Condition| condition.expires.is_some_and(|end| end <= clock::now());
        for (these, those, impact, words) in
            [(new, old, Impact::Weaker, "a new exception for"), (old, new, Impact::Stronger, "no more exception for")]
        {
            let (lapsed, in_force): (Vec<_>, Vec<_>) = these.unless.iter().cloned().partition(is_lapsed);
            add(impact, words, beyond(&in_force, &those.unless));
            add(Impact::Neutral, words, beyond(&lapsed, &those.unless));
        }
        match (old.when.is_empty(), new.when.is_empty()) {
            (true, _) => add(Impact::Weaker, "now only for", beyond(&new.when, &[])),
            (false, true) => add(Impact::Stronger, "no longer only for", beyond(&old.when, &[])),
            (false, false) => {
                add(Impact::Weaker, "no longer for all of", beyond(&old.when, &new.when));
                add(Impact::Stronger, "now for", beyond(&new.when, &old.when));
            }
        }
    }
}

type ImpactOfKey = fn(&str, Option<&toml::Value>, Option<&toml::Value>) -> Impact;

/// For a key of a house rule. Only a pattern that is added or taken away shows its direction.
fn impact_of_condition(key: &str, old: Option<&toml::Value>, new: Option<&toml::Value>) -> Impact {
    /// Its exceptions, and its other patterns.
    fn patterns(value: Option<&toml::Value>) -> Option<(BTreeSet<&str>, BTreeSet<&str>)> {
        let items = value?.as_array().map_or(std::slice::from_ref(value?), Vec::as_slice);
        let texts: Vec<_> = items.iter().map(toml::Value::as_str).collect::<Option<_>>()?;
        Some(texts.into_iter().partition(|text| text.starts_with('!')))
    }

    let Some(((old_exceptions, old), (new_exceptions, new))) = patterns(old).zip(patterns(new)) else {
        return Impact::Unknown;
    };
    // A list that has only exceptions matches everything else.
    let matches_all_of = |wide: &BTreeSet<&str>, narrow: &BTreeSet<&str>| {
        wide.is_empty() || (!narrow.is_empty() && wide.is_superset(narrow))
    };
    let is_wider = matches_all_of(&new, &old) && new_exceptions.is_subset(&old_exceptions);
    let is_narrower = matches_all_of(&old, &new) && old_exceptions.is_subset(&new_exceptions);
    match (is_wider, is_narrower) {
        _ if key == "message" => Impact::Neutral,
        (true, true) => Impact::Neutral,
        (false, false) => Impact::Unknown,
        // The more that counts as a precedent, the more goes through.
        _ if is_wider == key.starts_with("requires") => Impact::Weaker,
        _ => Impact::Stronger,
    }
}

fn named(on_fault: OnFault) -> (OnFault, String) {
    (on_fault, on_fault.to_string())
}

/// Each key of either map, with its value in both.
fn pairs<'a, T>(
    old: &'a BTreeMap<String, T>,
    new: &'a BTreeMap<String, T>,
) -> Vec<(&'a String, Option<&'a T>, Option<&'a T>)> {
    let keys: BTreeSet<_> = old.keys().chain(new.keys()).collect();
    keys.into_iter().map(|key| (key, old.get(key), new.get(key))).collect()
}
