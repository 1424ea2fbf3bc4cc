//! What a policy may read, and how much it may use.

use serde::{Deserialize, Serialize};

use crate::base::vocabulary;

vocabulary! {
    /// What a policy may read beyond the call.
    pub enum Need {
        History = "history",
        Files = "files",
    }
}

/// One policy's budgets for one call. They count steps, not time, so a busy machine changes no verdict.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// WebAssembly instructions.
    pub fuel: u64,
    /// MiB, summed over all memories and tables.
    pub memory_mb: u32,
    /// Work that the host does for it, in units of about one byte handled.
    pub host_work: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { fuel: 2_000_000_000, memory_mb: 256, host_work: 1_000_000_000 }
    }
}
