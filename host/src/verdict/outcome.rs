//! What the policies made of one call. Faults travel beside findings, so that no error can drop a deny.

use serde::{Deserialize, Serialize};

use crate::base::{tokens, vocabulary};
use crate::config::{BundleId, LayerKind};
use crate::model::{Fault, Level, OnFault, PastFinding};

#[derive(Clone, Debug, Default)]
pub struct Outcome {
    pub findings: Vec<Finding>,
    pub faults: Vec<Fault>,
    /// Each policy that has had its turn.
    pub timings: Vec<Timing>,
    /// What each policy printed, by its name.
    pub output: Vec<(String, String)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub policy: String,
    pub rule: String,
    pub level: Level,
    pub message: String,
    pub target: String,
    #[serde(skip)]
    pub standing: Enforcement,
    #[serde(flatten)]
    pub origin: Origin,
}

vocabulary! {
    /// Whether a finding counts.
    #[derive(Default)]
    pub enum Enforcement {
        #[default]
        Enforced = "enforced",
        Shadow = "shadow",
        Waived = "waived",
    }
}

/// What stands behind a finding.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub layer: LayerKind,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bundle: Option<BundleId>,
    /// The component's SHA-256.
    pub digest: String,
    /// The config line or the profile behind its level. None for the policy's own default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub set_by: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timing {
    pub policy: String,
    pub micros: u64,
}

impl Finding {
    pub fn line(&self) -> String {
        format!("{}/{}: {}", self.policy, self.rule, self.message)
    }

    /// Whatever layer each comes from.
    pub(super) fn says_the_same_as(&self, other: &Self) -> bool {
        *self == Self { origin: self.origin.clone(), ..other.clone() }
    }

    pub fn is_waivable(&self) -> bool {
        self.level == Level::Ask || (self.level == Level::Deny && self.origin.layer != LayerKind::Managed)
    }

    /// As it may be stored.
    pub fn masked(&self) -> Self {
        let mask = |text| tokens::mask_secrets(text).into_owned();
        Self { message: mask(&self.message), target: mask(&self.target), ..self.clone() }
    }
}

impl From<&Finding> for PastFinding {
    fn from(Finding { policy, rule, level, target, .. }: &Finding) -> Self {
        Self { policy: policy.clone(), rule: rule.clone(), level: *level, target: target.clone() }
    }
}

impl Outcome {
    pub fn enforced(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.standing == Enforcement::Enforced)
    }

    /// deny > ask > context > silence.
    pub fn level(&self) -> Option<Level> {
        self.enforced().map(|finding| finding.level).chain(self.faults.iter().filter_map(Fault::level)).max()
    }

    /// Adds a fault, raised to at least `floor`: the config's top-level `on_fault`.
    pub fn add_fault(&mut self, fault: Fault, floor: OnFault) {
        self.faults.push(Fault { draws: fault.draws.map(|own| own.max(floor)), ..fault });
    }
}
