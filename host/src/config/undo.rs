//! The `[undo]` table. The comments on its fields become the JSON Schema's descriptions.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What is saved before a call, so that `hookrein undo` can bring it back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct UndoSettings {
    /// With false, nothing is saved. The default is true.
    pub enabled: Option<bool>,
    /// The largest file that is saved, in MiB. The default is 100.
    pub max_file_mb: Option<u32>,
    /// How long saving may delay one call, in milliseconds. The default is 2000.
    pub max_time_ms: Option<u32>,
    /// The size of the whole store, in MiB. The default is 2048.
    pub max_store_mb: Option<u32>,
    /// How long a copy is kept, in days. The default is 14.
    pub max_age_days: Option<u32>,
}

impl UndoSettings {
    /// Each key as it is here, else as in `other`.
    pub(crate) fn or(self, other: Self) -> Self {
        Self {
            enabled: self.enabled.or(other.enabled),
            max_file_mb: self.max_file_mb.or(other.max_file_mb),
            max_time_ms: self.max_time_ms.or(other.max_time_ms),
            max_store_mb: self.max_store_mb.or(other.max_store_mb),
            max_age_days: self.max_age_days.or(other.max_age_days),
        }
    }

    pub(crate) fn is_enabled(&self) -> bool {
        self.enabled.unwrap_or(true)
    }

    pub(crate) fn max_file_bytes(&self) -> u64 {
        u64::from(self.max_file_mb.unwrap_or(100)) << 20
    }

    pub(crate) fn max_time(&self) -> Duration {
        Duration::from_millis(self.max_time_ms.unwrap_or(2_000).into())
    }

    pub(crate) fn max_store_bytes(&self) -> u64 {
        u64::from(self.max_store_mb.unwrap_or(2_048)) << 20
    }

    pub(crate) fn max_age_ms(&self) -> u64 {
        u64::from(self.max_age_days.unwrap_or(14)) * 24 * 3_600_000
    }
}
