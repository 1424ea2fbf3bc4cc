//! The neutral record of a tool call, and how a client's request becomes one.

pub mod change;
mod command;
mod edited;
mod effect;
mod hunks;
mod request;
mod site;
mod understand;

pub use command::{Command, Dialect};
pub use effect::{Action, Attributes, Effect, Target, TargetKind};
pub use request::{Agent, Edit, Hunk, Line, Operation, Replacement, Request};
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
