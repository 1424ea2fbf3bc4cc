//! Reads each layer's file, or its last good version if it no longer parses.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{ConfigFile, Document, Mistake, OnFault, bundles, trust};
use crate::dirs::{Dirs, MANAGED_CONFIG_DIR, MANAGED_STORE_DIR, PROJECT_DIR};
use crate::disk::{self, Watched};
use crate::verdict::Fault;
use crate::{managed, vocabulary};

const FILE_NAME: &str = "config.toml";

/// Entries in one file. Loading more could outlast a hook call's deadline, and so weaken the other layers.
const ENTRY_LIMIT: usize = 100;

pub fn managed_file() -> PathBuf {
    Path::new(MANAGED_CONFIG_DIR).join(FILE_NAME)
}

pub fn user_file(dirs: &Dirs) -> PathBuf {
    dirs.config.join(FILE_NAME)
}

pub fn project_file(root: &Path) -> PathBuf {
    root.join(PROJECT_DIR).join(FILE_NAME)
}

vocabulary! {
    /// Where an entry comes from, in the order that entries run.
    pub enum LayerKind {
        Managed = "managed",
        Bundle = "bundle",
        Default = "default",
        User = "user",
        Project = "project",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BundleId {
    pub name: String,
    pub serial: u64,
}

#[derive(Clone, Debug)]
pub struct Layer {
    /// `Managed` also for a bundle that the managed layer requires.
    pub kind: LayerKind,
    pub bundle: Option<BundleId>,
    /// Its folder is what a `source` is relative to.
    pub document: Document,
    pub file: ConfigFile,
    /// False for a project's file until the person trusts it.
    pub trusted: bool,
    /// Where the last good version of the file is kept.
    pub last_good: Option<PathBuf>,
}

/// The layers in force, and what was met on the way to them.
#[derive(Debug, Default)]
pub struct Reading {
    pub layers: Vec<Layer>,
    /// Each with whether a last good version took the file's place.
    pub mistakes: Vec<(Mistake, bool)>,
    /// What a file that does not parse seems to ask for.
    pub salvaged_on_fault: Option<OnFault>,
    /// Other trouble, such as a bundle that cannot be read.
    pub faults: Vec<Fault>,
    /// For the person, each from its time on.
    pub notices: Vec<(u64, String)>,
    /// The reading holds until one of these changes.
    pub watched: Watched,
}

impl Reading {
    /// The administrator's file and the bundles that it requires.
    pub fn managed() -> Self {
        let mut reading = Self::managed_file_alone();
        bundles::add_required(&mut reading);
        reading
    }

    pub fn managed_file_alone() -> Self {
        let mut reading = Self::default();
        reading.read(LayerKind::Managed, &managed_file(), Some(Path::new(MANAGED_STORE_DIR)));
        reading
    }

    /// The person's bundles, their own file or the one given in its place, and the project's.
    pub fn personal(dirs: &Dirs, root: &Path, in_place_of_user: Option<&Path>) -> Self {
        let mut reading = Self::default();
        bundles::add_personal(&mut reading, dirs);
        match in_place_of_user {
            Some(path) => reading.read(LayerKind::User, path, None),
            None => reading.read(LayerKind::User, &user_file(dirs), Some(&dirs.state)),
        }
        reading.read(LayerKind::Project, &project_file(root), Some(&dirs.state));
        reading.check_trust(dirs);
        reading
    }

    fn read(&mut self, kind: LayerKind, path: &Path, store: Option<&Path>) {
        self.watched.add(path);
        let name = disk::sha256(path.as_os_str().as_encoded_bytes());
        let last_good = store.map(|store| store.join("last-good").join(format!("{name}.toml")));
        let (document, file) = (Document::new(path, ""), ConfigFile::default());
        let mut layer = Layer { kind, bundle: None, document, file, trusted: kind != LayerKind::Project, last_good };
        let parsed = match Document::read(path) {
            Ok(None) => return layer.forget(),
            Ok(Some(document)) => {
                layer.document = document;
                managed::parse_config(kind, &layer.document).and_then(|file| within_limit(file, &layer.document))
            }
            Err(mistake) => Err(mistake),
        };
        match parsed {
            Ok(file) => self.layers.push(Layer { file, ..layer }),
            Err(mistake) => {
                let restored = layer.restore();
                self.mistakes.push((mistake, restored));
                if restored {
                    self.layers.push(layer);
                } else {
                    let asked = layer.document.salvage("on_fault").and_then(|word| word.parse().ok());
                    self.salvaged_on_fault = self.salvaged_on_fault.max(asked);
                }
            }
        }
    }

    pub fn check_trust(&mut self, dirs: &Dirs) {
        for layer in self.layers.iter_mut().filter(|layer| layer.kind == LayerKind::Project) {
            layer.trusted = trust::covers(dirs, layer, &mut self.watched);
        }
    }
}

impl Layer {
    /// Entries that no file holds: the defaults, or those named on a command line.
    pub fn unwritten(kind: LayerKind, file: ConfigFile) -> Self {
        Self { kind, bundle: None, document: Document::default(), file, trusted: true, last_good: None }
    }

    /// Goes back to the file's last good version, if there is another one.
    pub fn restore(&mut self) -> bool {
        let kept = self.last_good.take().and_then(|path| Document::read(&path).ok().flatten());
        let Some(kept) = kept.filter(|kept| kept.text != self.document.text) else { return false };
        let Ok(file) = kept.parse() else { return false };
        (self.document.text, self.file) = (kept.text, file);
        true
    }

    /// Keeps this version as the last good one. Where that fails, there is simply none to go back to.
    pub fn remember(&self) {
        let Some(path) = &self.last_good else { return };
        if std::fs::read_to_string(path).ok().as_ref() != Some(&self.document.text) {
            let save = if self.kind == LayerKind::Managed { disk::save } else { disk::replace_private };
            let _ = save(path, self.document.text.as_bytes());
        }
    }

    /// A file that was deleted must not come back when a new one has a mistake.
    fn forget(&self) {
        if let Some(path) = &self.last_good {
            let _ = std::fs::remove_file(path);
        }
    }
}

fn within_limit(file: ConfigFile, document: &Document) -> Result<ConfigFile, Mistake> {
    if file.policy.len() > ENTRY_LIMIT {
        return Err(document.mistake(&["policy"], format!("a file may have at most {ENTRY_LIMIT} policies")));
    }
    Ok(file)
}
