//! One loaded policy.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::Source;
use crate::call::{Action, Kind};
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

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Trigger {
    Kind(Kind),
    Action(Action),
    Program(String),
    Subagent,
    Attribute(String, String),
    Target(String),
    File(String),
    Always,
}

impl Policy {
    /// One that could not be loaded might have wanted any call.
    pub fn wants(&self, scene: &mut Scene) -> bool {
        self.ready.as_ref().map_or(true, |ready| ready.triggers.iter().any(|trigger| trigger.matches(scene)))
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

impl Trigger {
    pub(super) fn parse(text: &str) -> Self {
        match text.split_once(':') {
            Some(("kind", kind)) => kind.parse().map_or(Self::Always, Self::Kind),
            Some(("action", action)) => action.parse().map_or(Self::Always, Self::Action),
            Some(("program", program)) => Self::Program(program.into()),
            Some(("agent", "subagent")) => Self::Subagent,
            Some(("attribute", pair)) => {
                pair.split_once('=').map_or(Self::Always, |(name, value)| Self::Attribute(name.into(), value.into()))
            }
            Some(("target", prefix)) => Self::Target(prefix.into()),
            Some(("file", path)) => Self::File(path.into()),
            _ => Self::Always,
        }
    }

    fn matches(&self, Scene { call, request, files, .. }: &mut Scene) -> bool {
        match self {
            Self::Kind(kind) => call.kind == *kind,
            Self::Action(action) => call.effects.iter().any(|effect| effect.action == *action),
            Self::Program(program) => call.commands.iter().any(|command| command.program() == program),
            Self::Subagent => !request.agent.id.is_empty(),
            Self::Attribute(name, value) => {
                call.effects.iter().flat_map(|effect| &effect.attributes).any(|own| (&own.0, &own.1) == (name, value))
            }
            Self::Target(prefix) => call.effects.iter().any(|effect| effect.target.resolved.starts_with(prefix)),
            Self::File(path) => files.any_root_has(path),
            Self::Always => true,
        }
    }
}
