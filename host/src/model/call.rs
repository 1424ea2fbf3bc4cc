//! The neutral record of a tool call.

use serde::{Deserialize, Serialize};

use super::{Command, Effect};
use crate::base::vocabulary;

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
