//! The person's consent to a project's config: its exact text, and the digests of its components.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{ComponentSource, Layer};
use crate::base::dirs::Dirs;
use crate::base::disk::{self, Watched};
#[doc(hidden)]
pub use crate::released::config::trust::*;

const FORMAT: u32 = 1;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct TrustRecord {
    format: u32,
    file: String,
    /// Of the text with LF line ends, which a checkout may change.
    sha256: String,
    /// By entry. None for a file that could not be read.
    pub components: BTreeMap<String, Option<String>>,
}

impl TrustRecord {
    /// What trusting this layer would cover now.
    pub fn of(layer: &Layer, watched: &mut Watched) -> Self {
        let mut components = BTreeMap::new();
        for (name, entry) in &layer.file.policy {
            let source = ComponentSource::of(name, entry, &layer.document.path);
            if let ComponentSource::File(path) = &source {
                watched.add(path);
                components.insert(name.clone(), source.read().ok().map(|component| component.digest));
            }
        }
        let sha256 = text_digest(layer);
        Self { format: FORMAT, file: layer.document.path.to_string_lossy().into_owned(), sha256, components }
    }

    pub fn save(&self, dirs: &Dirs, file: &Path) -> io::Result<()> {
        disk::replace_private(&path_for(dirs, file), &serde_json::to_vec_pretty(self)?)
    }
}

pub fn covers(dirs: &Dirs, layer: &Layer, watched: &mut Watched) -> bool {
    let path = path_for(dirs, &layer.document.path);
    watched.add(&path);
    let stored = std::fs::read(path).ok().and_then(|bytes| serde_json::from_slice::<TrustRecord>(&bytes).ok());
    // The text first, so that a file which is not trusted cannot have large files hashed.
    stored.is_some_and(|stored| stored.sha256 == text_digest(layer) && stored == TrustRecord::of(layer, watched))
}

fn text_digest(layer: &Layer) -> String {
    disk::sha256(layer.document.text.replace("\r\n", "\n").as_bytes())
}

/// Whether there was anything to revoke.
pub fn revoke(dirs: &Dirs, file: &Path) -> io::Result<bool> {
    match std::fs::remove_file(path_for(dirs, file)) {
        Err(error) if disk::is_absent(&error) => Ok(false),
        removed => removed.map(|()| true),
    }
}

fn path_for(dirs: &Dirs, file: &Path) -> PathBuf {
    dirs.state.join("trust").join(disk::sha256(file.as_os_str().as_encoded_bytes()) + ".json")
}
