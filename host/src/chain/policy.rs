//! One loaded policy.

use std::path::PathBuf;
use std::sync::OnceLock;

use anyhow::anyhow;
use serde::{Deserialize, Serialize};

use super::trigger::Trigger;
use crate::config::{BundleId, ComponentSource, LayerKind, Mode, Scope, Setting};
use crate::model::{Fault, Level, OnFault, PolicyEvent, attribute};
use crate::runtime::{Code, EvaluationContext, Grants, Guest};

#[derive(Debug, Serialize, Deserialize)]
pub struct Policy {
    pub name: String,
    pub layer: LayerKind,
    pub bundle: Option<BundleId>,
    /// `FILE:LINE` of its entry. None for a default.
    pub written_at: Option<String>,
    pub source: ComponentSource,
    /// The component's SHA-256. Empty if it could not be read.
    pub digest: String,
    pub mode: Mode,
    pub on_fault: OnFault,
    /// The error says why it cannot run.
    pub ready: Result<LoadedComponent, String>,
    /// What its settings' paths are relative to, if that is not the project's root.
    pub(crate) root: Option<PathBuf>,
    /// Outside it, the policy is not asked.
    pub(crate) scope: Scope,
}

/// A policy that compiled and accepted its settings.
#[derive(Debug, Serialize, Deserialize)]
pub struct LoadedComponent {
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
    /// An approval of its ask is not remembered.
    pub(crate) always_asks: bool,
    /// Outside it, the rule's findings do not count.
    pub(crate) scope: Scope,
}

impl Policy {
    /// One that could not be loaded might have wanted any proposed call, and its fault is told there.
    pub fn wants(&self, context: &EvaluationContext) -> bool {
        let event = context.details.event();
        let fires = |trigger: &Trigger| trigger.event() == event && trigger.matches(context);
        self.ready.as_ref().map_or(event.is_before_call(), |ready| ready.triggers.iter().any(fires))
    }

    /// Whether any of its triggers is for this event.
    pub(crate) fn listens_to(&self, event: PolicyEvent) -> bool {
        self.ready.iter().flat_map(|ready| &ready.triggers).any(|trigger| trigger.event() == event)
    }

    pub fn wants_every_call(&self) -> bool {
        self.ready
            .iter()
            .flat_map(|ready| &ready.triggers)
            .any(|trigger| matches!(trigger, Trigger::Always | Trigger::Event(PolicyEvent::BeforeCall)))
    }

    /// Whether it may hold paths that are relative to the root. A built-in with no settings holds none.
    pub(crate) fn has_own_paths(&self) -> bool {
        matches!(self.source, ComponentSource::File(_)) || self.ready.as_ref().is_ok_and(|ready| ready.settings != "{}")
    }

    /// The longer text that the policy gives for one of its rules. It is asked anew, so that the cached chain stays small.
    pub(crate) fn explanation(&self, rule: &str) -> anyhow::Result<Option<String>> {
        let loaded = self.ready.as_ref().map_err(|why| anyhow!("{why}"))?;
        let guest = loaded.guest().map_err(|why| anyhow!("{why}"))?;
        let configuration = guest.configure(&loaded.grants, &loaded.settings).result?.map_err(anyhow::Error::msg)?;
        let attributes = configuration.rules.into_iter().filter(|own| own.id == rule).flat_map(|own| own.attributes);
        Ok(attributes.filter(|own| own.name == attribute::EXPLANATION).map(|own| own.value).next())
    }

    pub fn load_fault(&self) -> Option<Fault> {
        self.ready.as_ref().err().map(|why| self.fault(&format!("could not be loaded: {why}")))
    }

    /// `what` follows the policy's name, as in "ran out of fuel".
    pub fn fault(&self, what: &str) -> Fault {
        Fault {
            policy: Some(self.name.clone()),
            draws: (self.mode == Mode::Enforce).then_some(self.on_fault),
            managed: self.layer == LayerKind::Managed,
            ..Fault::notice(format!("policy {} {what}", self.name))
        }
    }
}

impl LoadedComponent {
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
