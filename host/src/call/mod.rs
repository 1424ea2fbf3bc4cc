//! The neutral record of a tool call, and how a client's request becomes one.

pub mod change;
mod edited;
mod effect;
mod hunks;
mod request;
mod site;
mod understand;

pub use effect::{Action, Attributes, Effect, Target, TargetKind};
pub use request::{Agent, Dialect, Edit, Hunk, Line, Operation, Replacement, Request};
use serde::{Deserialize, Serialize};
pub use site::{Disk, Node, Site, is_within, tidy};
pub use understand::understand;

use crate::vocabulary;

vocabulary! {
    /// What sort of tool was called, whatever the client names it.
    pub enum Kind {
        Shell = "shell",
        Read = "read",
        Write = "write",
        Edit = "edit",
        Search = "search",
        Fetch = "fetch",
        Spawn = "spawn",
        Mcp = "mcp",
        Other = "other",
    }
}

/// A call as policies see it. `wit/types.wit` documents each field.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Call {
    pub id: String,
    pub kind: Kind,
    pub tool: String,
    pub cwd: String,
    pub root: String,
    pub time: u64,
    pub commands: Vec<Command>,
    pub effects: Vec<Effect>,
}

/// One simple command of a shell line.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Command {
    pub argv: Vec<String>,
    pub cwd: String,
    pub stdin: Option<String>,
    pub requires: Vec<u32>,
    pub decisive: bool,
    pub attributes: Attributes,
}

impl Command {
    /// The program's name without its folder.
    pub fn program(&self) -> &str {
        self.argv.first().and_then(|word| word.rsplit('/').next()).unwrap_or_default()
    }
}
