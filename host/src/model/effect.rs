//! What a call would do, and to what. `wit/types.wit` documents each field.

use serde::{Deserialize, Serialize};

use super::attribute;
use crate::base::vocabulary;

/// Names and values, in order. A name may repeat.
pub type Attributes = Vec<(String, String)>;

vocabulary! {
    pub enum Action {
        Read = "read",
        Create = "create",
        Modify = "modify",
        Delete = "delete",
        Move = "move",
        Link = "link",
        Chmod = "chmod",
        Execute = "execute",
        ReadEnv = "read-env",
        UseCredential = "use-credential",
        Fetch = "fetch",
        Send = "send",
        Spawn = "spawn",
        Opaque = "opaque",
    }
}

impl Action {
    /// Whether the target is different afterwards.
    pub fn changes_target(self) -> bool {
        matches!(self, Self::Create | Self::Modify | Self::Delete | Self::Move | Self::Link | Self::Chmod)
    }
}

vocabulary! {
    pub enum TargetKind {
        Path = "path",
        RemotePath = "remote-path",
        Url = "url",
        Host = "host",
        Address = "address",
        Variable = "variable",
        Remote = "remote",
        Ref = "ref",
        Package = "package",
        Resource = "resource",
        Service = "service",
        Agent = "agent",
        None = "none",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Target {
    pub kind: TargetKind,
    pub written: String,
    pub resolved: String,
    pub host: Option<String>,
}

impl Target {
    /// A target whose name needs no resolving.
    pub fn named(kind: TargetKind, name: &str) -> Self {
        Self { kind, written: name.into(), resolved: name.into(), host: None }
    }

    pub fn none() -> Self {
        Self::named(TargetKind::None, "")
    }

    /// A URL, which may lack its scheme as curl allows.
    pub fn url(written: &str) -> Self {
        let whole = if written.contains("://") { written.to_owned() } else { format!("http://{written}") };
        let parsed = url::Url::parse(&whole).ok();
        Self {
            kind: TargetKind::Url,
            written: written.into(),
            host: parsed.as_ref().and_then(url::Url::host_str).map(str::to_ascii_lowercase),
            resolved: parsed.map_or(whole, String::from),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Effect {
    pub action: Action,
    pub target: Target,
    pub tree: bool,
    pub certain: bool,
    pub reason: Option<String>,
    pub command: Option<u32>,
    pub sources: Vec<u32>,
    pub attributes: Attributes,
}

impl Effect {
    /// A certain effect on this one target.
    pub fn new(action: Action, target: Target) -> Self {
        Self {
            action,
            target,
            tree: false,
            certain: true,
            reason: None,
            command: None,
            sources: Vec::new(),
            attributes: Vec::new(),
        }
    }

    /// Something not understood. `cause` is one of the words in `docs/effects.md`.
    pub fn opaque(cause: &str, reason: impl Into<String>, target: Target) -> Self {
        Self { certain: false, reason: Some(reason.into()), ..Self::new(Action::Opaque, target) }
            .with(attribute::CAUSE, cause)
    }

    pub fn with(mut self, name: &str, value: impl Into<String>) -> Self {
        self.attributes.push((name.into(), value.into()));
        self
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }
}
