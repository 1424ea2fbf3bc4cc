//! What became of a bundle's last update. It lies beside the store, which a failed update leaves as it was.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{BundleError, BundleStore, Name};
use crate::base::dirs::{Dirs, MANAGED_STORE_DIR};
use crate::base::{clock, disk, text};

/// The version of a record. A later release reads every earlier one.
const FORMAT: u32 = 1;
const MAX_RECORD_BYTES: u64 = 1 << 20;
const MAX_ERROR_BYTES: usize = 2_000;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct UpdateRecord {
    pub format: u32,
    pub last: Option<UpdateAttempt>,
    /// When the source last gave a version that was accepted, in RFC 3339.
    pub last_success: Option<String>,
    /// What the active version weakened, against the one before it.
    pub weakened: Vec<String>,
    /// The managed config's source for the bundle when the active version came.
    pub managed_source: Option<String>,
    /// The highest serial that each managed source has given.
    pub serials: BTreeMap<String, u64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct UpdateAttempt {
    /// RFC 3339.
    pub time: String,
    pub outcome: UpdateOutcome,
    /// The name of a refusal.
    pub reason: Option<String>,
    pub error: Option<String>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum UpdateOutcome {
    Unchanged,
    Updated,
    Failed,
    Refused,
}

impl UpdateAttempt {
    pub fn succeeded(is_new: bool) -> Self {
        let outcome = if is_new { UpdateOutcome::Updated } else { UpdateOutcome::Unchanged };
        Self { time: clock::format(clock::now()), outcome, reason: None, error: None }
    }

    pub fn failed(error: &anyhow::Error) -> Self {
        let reason = error.downcast_ref::<BundleError>().map(|refusal| refusal.reason.to_string());
        let outcome = if reason.is_some() { UpdateOutcome::Refused } else { UpdateOutcome::Failed };
        let error = Some(text::one_line(&text::shorten(&format!("{error:#}"), MAX_ERROR_BYTES)));
        Self { time: clock::format(clock::now()), outcome, reason, error }
    }
}

impl UpdateRecord {
    /// One that is missing or cannot be read is empty, and the next update writes it anew.
    pub fn read(store: &BundleStore, dirs: &Dirs, name: &Name) -> Self {
        let bytes = disk::read_limited(&path(store, dirs, name), MAX_RECORD_BYTES).unwrap_or_default();
        serde_json::from_slice(&bytes).ok().filter(|record: &Self| record.format <= FORMAT).unwrap_or_default()
    }

    pub fn save(self, store: &BundleStore, dirs: &Dirs, name: &Name) -> io::Result<()> {
        let save = if store.is_managed { disk::save } else { disk::replace_private };
        save(&path(store, dirs, name), &serde_json::to_vec_pretty(&Self { format: FORMAT, ..self })?)
    }

    /// One that stays is overwritten when a bundle of the name is added.
    pub fn remove(store: &BundleStore, dirs: &Dirs, name: &Name) {
        let _ = std::fs::remove_file(path(store, dirs, name));
    }

    /// In a sentence, if the last update did not succeed.
    pub fn failure(&self, name: &Name) -> Option<String> {
        let UpdateAttempt { time, error, .. } = self.last.as_ref()?;
        let since = self.last_success.iter().map(|time| format!(" The last good one was at {time}."));
        Some(format!("The update of {name} at {time} failed: {}.{}", error.as_ref()?, since.collect::<String>()))
    }
}

fn path(store: &BundleStore, dirs: &Dirs, name: &Name) -> PathBuf {
    let base = if store.is_managed { Path::new(MANAGED_STORE_DIR) } else { &dirs.state };
    base.join("updates").join(format!("{name}.json"))
}
