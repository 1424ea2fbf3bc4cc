//! How far one collector has been sent each file of a log.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::base::disk;
use crate::log::backlog::Backlog;

/// The version of a cursor's file. A later release reads every earlier one.
const FORMAT: u32 = 1;

/// After this long without an export, a collector no longer keeps files in the backlog.
const IN_USE_FOR: Duration = Duration::from_hours(30 * 24);

/// Bytes that were sent, by the digest of a file's first record. Each file has its own count, since a slow writer may
/// still append to one that has been rotated.
pub type Offsets = BTreeMap<String, u64>;

#[derive(Default, Serialize, Deserialize)]
struct StoredCursor {
    format: u32,
    #[serde(default)]
    destination: String,
    #[serde(default)]
    sent: Offsets,
}

/// The sole right to export one log to one collector.
pub struct Cursor {
    path: PathBuf,
    stored: StoredCursor,
    _lock: File,
}

impl Cursor {
    /// Waits for any other export to the same place.
    pub fn lock(backlog: &Backlog, destination: &str, warnings: &mut Vec<String>) -> Result<Self> {
        let path = backlog.folder.join(disk::sha256(destination.as_bytes())).with_extension("json");
        let lock = disk::open_private(&path.with_extension("lock"), File::options().write(true));
        let lock = lock.and_then(|lock| lock.lock().map(|()| lock));
        let _lock = lock.with_context(|| format!("cannot write to {}", backlog.folder.display()))?;
        let StoredCursor { format, sent, .. } = read(&path).unwrap_or_else(|error| {
            let is_new = error.downcast_ref().is_some_and(disk::is_absent);
            warnings
                .extend((!is_new).then(|| format!("cannot read {}, so all is sent again: {error}", path.display())));
            StoredCursor::default()
        });
        ensure!(format <= FORMAT, "a later hookrein wrote {}, in format {format}", path.display());
        let cursor =
            Self { path, stored: StoredCursor { format: FORMAT, destination: destination.into(), sent }, _lock };
        // From now on the backlog waits for this collector, even if it cannot be reached yet.
        cursor.save().map(|()| cursor)
    }

    /// Of every collector. One that cannot be read has been sent nothing.
    pub fn all_in_use(backlog: &Backlog) -> Result<Vec<Offsets>> {
        let age = |path: &PathBuf| path.metadata().ok()?.modified().ok()?.elapsed().ok();
        let in_use = backlog.with_extension("json")?.into_iter().filter(|path| age(path) < Some(IN_USE_FOR));
        Ok(in_use.map(|path| read(&path).unwrap_or_default().sent).collect())
    }

    pub fn offset(&self, key: &str) -> u64 {
        self.stored.sent.get(key).copied().unwrap_or_default()
    }

    pub fn advance(&mut self, key: &str, offset: u64) -> Result<()> {
        if self.stored.sent.insert(key.into(), offset) == Some(offset) { Ok(()) } else { self.save() }
    }

    /// Forgets the files that are gone.
    pub fn keep_only(&mut self, exists: impl Fn(&str) -> bool) -> Result<()> {
        let count = self.stored.sent.len();
        self.stored.sent.retain(|key, _| exists(key));
        if self.stored.sent.len() == count { Ok(()) } else { self.save() }
    }

    fn save(&self) -> Result<()> {
        let saved = disk::save(&self.path, &serde_json::to_vec_pretty(&self.stored)?);
        saved.with_context(|| format!("cannot write {}", self.path.display()))
    }
}

fn read(path: &Path) -> Result<StoredCursor> {
    Ok(serde_json::from_slice(&disk::read_limited(path, 1 << 20)?)?)
}
