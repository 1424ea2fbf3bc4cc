//! One loaded policy.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::Source;
use super::trigger::Trigger;
use crate::config::{BundleId, LayerKind, Mode, OnFault, Setting};
use crate::runtime::{Code, Grants, Guest, Scene};
use crate::verdict::{Fault, Level};

#[derive(Debug, Serialize, Deserialize)]
pub struct Policy {
    pub name: String,
    pub layer: LayerKind,
    pub bundle: Option<BundleId>,
    /// `FILE:LINE` of its entry. None for a default.
    pub written_at: Option<String>,
    pub source: Source,
    /// The component's SHA-256. Empty if it could not be read.
    pub digest: String,
    pub mode: Mode,
    pub on_fault: OnFault,
    /// The error says why it cannot run.
    pub ready: Result<Ready, String>,
}

/// A policy that compiled and accepted its settings.
#[derive(Debug, Serialize, Deserialize)]
pub struct Ready {
    pub version: String,
    pub code: Code,
    /// As JSON.
    pub settings: String,
    pub grants: Grants,
    pub rules: Vec<Rule>,
    /// It sees the calls that match any.
    pub(super) triggers: Vec<Trigger>,
    #[serde(skip)]
    pub(super) guest: OnceLock<Result<Guest, String>>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Rule {
    pub id: String,
    pub meaning: String,
    /// The policy's own level for it.
    pub default: Option<Level>,
    /// The level that the config or the profile gives it.
    pub setting: Option<Setting>,
    /// The line or the profile that its level comes from.
    pub set_by: Option<String>,
}

impl Policy {
    /// One that could not be loaded might have wanted any call.
    pub fn wants(&self, scene: &Scene) -> bool {
        self.ready.as_ref().map_or(true, |ready| ready.triggers.iter().any(|trigger| trigger.matches(scene)))
    }

    pub fn wants_every_call(&self) -> bool {
        self.ready.iter().flat_map(|ready| &ready.triggers).any(|trigger| matches!(trigger, Trigger::Always))
    }

    pub fn load_fault(&self) -> Option<Fault> {
        self.ready.as_ref().err().map(|why| Fault::of(self, &format!("could not be loaded: {why}")))
    }
}

impl Ready {
    /// Maps its code in on first use.
    pub fn guest(&self) -> Result<&Guest, &String> {
        self.guest.get_or_init(|| Guest::load(&self.code).map_err(|error| format!("{error:#}"))).as_ref()
    }
}

impl Rule {
    /// The level of a finding that the policy gave this one. None if the rule is off.
    pub fn level_of(&self, given: Level) -> Option<Level> {
        self.setting.map_or(self.default.and(Some(given)), Setting::level)
    }

    /// Its usual level as configured.
    pub fn level(&self) -> Option<Level> {
        self.setting.map_or(self.default, Setting::level)
    }
}
