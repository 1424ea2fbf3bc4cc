//! What the policies made of one call. Faults travel beside findings, so that no error can drop a deny.

use serde::{Deserialize, Serialize};

use super::Level;
use crate::chain::Policy;
use crate::config::{BundleId, LayerKind, Mistake, Mode, OnFault};
use crate::history::PastFinding;
use crate::{text, tokens, vocabulary};

/// Bytes of a fault's message.
const FAULT_LIMIT: usize = 900;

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
    pub standing: Standing,
    #[serde(flatten)]
    pub origin: Origin,
}

vocabulary! {
    /// Whether a finding counts.
    #[derive(Default)]
    pub enum Standing {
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
pub struct Fault {
    /// None for a fault of the host or the config.
    pub policy: Option<String>,
    pub message: String,
    /// What it draws. None where the call is judged as well as ever, so that no `on_fault` makes it a stop.
    pub draws: Option<OnFault>,
    pub managed: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timing {
    pub policy: String,
    pub micros: u64,
}

impl Fault {
    /// The rule under which a policy's fault is waived.
    pub const RULE: &str = "fault";

    /// `what` follows the policy's name, as in "ran out of fuel".
    pub fn of(policy: &Policy, what: &str) -> Self {
        Self {
            policy: Some(policy.name.clone()),
            draws: (policy.mode == Mode::Enforce).then_some(policy.on_fault),
            managed: policy.layer == LayerKind::Managed,
            ..Self::notice(format!("policy {} {what}", policy.name))
        }
    }

    /// Something that keeps the call from being judged in full.
    pub fn of_host(message: String) -> Self {
        Self { draws: Some(OnFault::Warn), ..Self::notice(message) }
    }

    /// Something that the person should mend, though the call is judged in full.
    pub fn notice(message: String) -> Self {
        let message = text::one_line(&text::shorten(&message, FAULT_LIMIT));
        Self { policy: None, message, draws: None, managed: false }
    }

    pub fn level(&self) -> Option<Level> {
        self.draws.and_then(OnFault::level)
    }

    pub fn is_about(&self, mistake: &Mistake) -> bool {
        self.message.contains(&text::one_line(&text::shorten(&mistake.to_string(), FAULT_LIMIT / 2)).replace('…', ""))
    }

    /// As the person and the agent read it.
    pub fn line(&self) -> String {
        format!("hookrein fault: {}", self.message)
    }
}

impl Finding {
    pub fn line(&self) -> String {
        format!("{}/{}: {}", self.policy, self.rule, self.message)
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
        self.findings.iter().filter(|finding| finding.standing == Standing::Enforced)
    }

    /// deny > ask > context > silence.
    pub fn level(&self) -> Option<Level> {
        self.enforced().map(|finding| finding.level).chain(self.faults.iter().filter_map(Fault::level)).max()
    }

    /// Adds a fault that draws at least `floor`, the config's top-level `on_fault`.
    pub fn add_fault(&mut self, fault: Fault, floor: OnFault) {
        self.faults.push(Fault { draws: fault.draws.map(|own| own.max(floor)), ..fault });
    }
}
