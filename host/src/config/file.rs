//! One config file, as written. The comments here become the JSON Schema's descriptions.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Condition, OneOrMany, Pinned, UndoSettings, WrittenPinned};
use crate::base::vocabulary;
use crate::bundle::{Fingerprint, Name};
use crate::model::OnFault;
use crate::model::{Level, Limits, Need, ProgramEntry, TargetClasses};

/// hookrein's configuration.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ConfigFile {
    /// Managed config and bundles only: with `shadow`, all that the file brings is only logged.
    pub mode: Option<Mode>,
    /// A preset of levels for every rule.
    pub profile: Option<Profile>,
    /// What happens to a call that cannot be judged, unless a policy's own `on_fault` is stricter.
    pub on_fault: Option<OnFault>,
    /// Commands that run the rest of their line, such as "doppler run --".
    pub wrappers: Vec<String>,
    /// What is saved before a call, for `hookrein undo`.
    pub undo: UndoSettings,
    /// In-house programs, and what they read, change and destroy.
    pub program: Vec<ProgramEntry>,
    /// Globs that say which databases, clusters and accounts are production, local or for tests.
    pub targets: TargetClasses,
    /// Policies by name. A built-in's name configures that built-in.
    pub policy: BTreeMap<String, PolicyEntry>,
    /// House rules, for the `rules` policy.
    #[schemars(with = "Vec<serde_json::Map<String, serde_json::Value>>")]
    pub rule: Vec<toml::Table>,
    /// Managed config only: bundles by name, with their signers.
    #[schemars(with = "BTreeMap<String, WrittenPinned>")]
    pub bundle: BTreeMap<Name, Pinned>,
    /// Managed config only: keys that count for no bundle, as fingerprints or public keys.
    #[schemars(with = "Vec<String>")]
    pub revoked_signers: BTreeSet<Fingerprint>,
    /// Managed config only: run no components but built-ins, this file's and those of the bundles that it pins.
    pub forbid_unsigned_components: bool,
}

/// One policy.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "Entry")]
pub struct PolicyEntry {
    /// A `.wasm` file, relative to this file, or a built-in's name. If left out, the built-in with the entry's name.
    pub source: Option<String>,
    /// The policy's own settings.
    #[schemars(with = "serde_json::Map<String, serde_json::Value>")]
    pub settings: toml::Table,
    /// A level for any of its rules.
    pub levels: BTreeMap<String, Setting>,
    pub mode: Option<Mode>,
    /// Where the entry applies. Elsewhere it is as if it were not written.
    pub when: OneOrMany<Condition>,
    /// Exceptions to the policy, or to some of its rules.
    pub unless: OneOrMany<Condition>,
    /// What happens to a call that it cannot judge.
    pub on_fault: Option<OnFault>,
    /// What it may not read, even if it asks.
    pub withhold: Vec<Need>,
    pub limits: Option<Limits>,
}

vocabulary! {
    pub enum Profile {
        Flow = "flow",
        Balanced = "balanced",
        Strict = "strict",
    }
}

vocabulary! {
    /// Whether a policy's findings count, are only logged, or are not sought.
    pub enum Mode {
        Enforce = "enforce",
        Shadow = "shadow",
        Off = "off",
    }
}

vocabulary! {
    pub enum Setting {
        Off = "off",
        Context = "context",
        Ask = "ask",
        Deny = "deny",
    }
}

impl ConfigFile {
    pub(crate) fn is_shadow(&self) -> bool {
        self.mode == Some(Mode::Shadow)
    }
}

impl Setting {
    pub fn level(self) -> Option<Level> {
        self.as_str().parse().ok()
    }
}
