//! Objects that a project needs for as long as it says so, whatever the caps.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};

use super::Store;
use super::format::{FORMAT, raw_path};
use super::store::{file_names, path_key};
use crate::base::{clock, disk};

/// Milliseconds for which a pin outlasts its replacement or its project, since a branch or a disk may come back.
const GRACE: u64 = 30 * 24 * 3_600_000;

/// Bytes of a pin.
const PIN_LIMIT: u64 = 256 << 20;

#[derive(Serialize, Deserialize)]
struct LockPin {
    format: u32,
    #[serde(with = "raw_path")]
    root: PathBuf,
    digests: Vec<String>,
    /// Objects that earlier pins of the project held, each with the time when it was let go.
    released: Vec<(String, u64)>,
    /// When the project's folder was first found missing.
    missing_since: Option<u64>,
}

impl Store {
    /// Replaces what the project holds. The caller has had the store's lock since it added the objects.
    pub fn pin(&self, root: &Path, digests: Vec<String>) -> io::Result<()> {
        let (path, now) = (self.pin_path(root), clock::now());
        let old = read(&path).map(|old| old.digests.into_iter().map(|digest| (digest, now)).chain(old.released));
        let held: std::collections::HashSet<_> = digests.iter().collect();
        let released = old.into_iter().flatten().filter(|(digest, time)| !held.contains(digest) && time + GRACE > now);
        let released = released.collect();
        let pin = LockPin { format: FORMAT, root: root.to_owned(), digests, released, missing_since: None };
        self.objects.write(&path, &serde_json::to_vec(&pin)?)
    }

    /// What the project holds, in the order given.
    pub fn pinned(&self, root: &Path) -> Vec<String> {
        read(&self.pin_path(root)).map(|pin| pin.digests).unwrap_or_default()
    }

    fn pin_path(&self, root: &Path) -> PathBuf {
        self.folder.join("pins").join(path_key(root))
    }

    /// Every object that is still held. It removes the pins of projects that are long gone.
    pub(super) fn review_pins(&self, now: u64) -> io::Result<Vec<String>> {
        let (folder, mut held) = (self.folder.join("pins"), Vec::new());
        for path in file_names(&folder).into_iter().map(|name| folder.join(name)) {
            let mut pin = match read(&path) {
                Ok(pin) => pin,
                Err(error) if matches!(error.kind(), io::ErrorKind::InvalidData | io::ErrorKind::UnexpectedEof) => {
                    continue;
                }
                Err(error) => return Err(error),
            };
            let missing_since = (!pin.root.exists()).then(|| pin.missing_since.unwrap_or(now));
            if missing_since.is_some_and(|since| since + GRACE < now) {
                fs::remove_file(path)?;
                continue;
            }
            if std::mem::replace(&mut pin.missing_since, missing_since) != missing_since {
                // On a full disk, pruning must go on.
                let _ = self.objects.write(&path, &serde_json::to_vec(&pin)?);
            }
            held.extend(pin.digests);
            held.extend(pin.released.into_iter().filter(|(_, time)| time + GRACE > now).map(|(digest, _)| digest));
        }
        Ok(held)
    }
}

fn read(path: &Path) -> io::Result<LockPin> {
    Ok(serde_json::from_slice(&disk::read_limited(path, PIN_LIMIT)?)?)
}
