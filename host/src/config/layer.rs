//! Reads each layer's file. If it has an error, its last good version stands in, or else the part of it that has none.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::parse::{parse_partly, parse_whole};
use super::{ConfigError, ConfigFile, Document, bundles, trust};
use crate::base::dirs::{Dirs, MANAGED_CONFIG_DIR, MANAGED_STORE_DIR, PROJECT_DIR};
use crate::base::disk::{self, Watched};
use crate::base::{places, project, vocabulary};
use crate::git;
use crate::model::{Fault, OnFault};

const FILE_NAME: &str = "config.toml";

pub fn managed_file() -> PathBuf {
    Path::new(MANAGED_CONFIG_DIR).join(FILE_NAME)
}

/// Whether this machine has a managed config, even one that cannot be read.
pub(crate) fn is_managed() -> bool {
    let folder = Path::new(MANAGED_CONFIG_DIR);
    let is_absent = |path: &Path| path.symlink_metadata().is_err_and(|error| disk::is_absent(&error));
    !is_absent(folder) && (!is_absent(&managed_file()) || !folder.exists())
}

/// Whether it has a managed config that is not in shadow mode. This reads the file.
pub(crate) fn is_enforcing() -> bool {
    is_managed() && !super::Controls::of(&LoadedLayers::managed_file_alone()).is_shadow
}

pub fn user_file(dirs: &Dirs) -> PathBuf {
    dirs.config.join(FILE_NAME)
}

pub fn project_file(root: &Path) -> PathBuf {
    project::config_file(root)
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
    /// What its paths are relative to, for a config above the project's root.
    pub root: Option<PathBuf>,
}

/// The layers in force, and what was met on the way to them.
#[derive(Debug, Default)]
pub struct LoadedLayers {
    pub layers: Vec<Layer>,
    /// Each with whether a last good version took the file's place.
    pub mistakes: Vec<(ConfigError, bool)>,
    /// What a file that does not parse seems to ask for.
    pub salvaged_on_fault: Option<OnFault>,
    /// Other trouble, such as a bundle that cannot be read.
    pub faults: Vec<Fault>,
    /// For the person, each from its time on.
    pub notices: Vec<(u64, String)>,
    /// The reading holds until one of these changes.
    pub watched: Watched,
}

impl LoadedLayers {
    /// The administrator's file and the bundles that it requires.
    pub fn managed() -> Self {
        let mut loaded = Self::managed_file_alone();
        bundles::add_required(&mut loaded);
        loaded
    }

    pub fn managed_file_alone() -> Self {
        let mut loaded = Self::default();
        loaded.read(LayerKind::Managed, &managed_file(), Some(Path::new(MANAGED_STORE_DIR)));
        loaded
    }

    /// The person's bundles, their own file or the one given in its place, and the project's.
    pub fn personal(dirs: &Dirs, root: &Path, in_place_of_user: Option<&Path>) -> Self {
        let mut loaded = Self::default();
        bundles::add_personal(&mut loaded, dirs);
        match in_place_of_user {
            Some(path) => loaded.read(LayerKind::User, path, None),
            None => loaded.read(LayerKind::User, &user_file(dirs), Some(&dirs.state)),
        }
        loaded.read_project(dirs, root);
        loaded.check_trust(dirs);
        loaded
    }

    /// The config of each folder from the top of the repository down to the root.
    fn read_project(&mut self, dirs: &Dirs, root: &Path) {
        for folder in project::config_folders(root) {
            let mut file = project_file(folder);
            let is_absent = file.symlink_metadata().is_err();
            let left_out = is_absent.then(|| self.read_left_out(dirs, &file)).flatten();
            // A config that is not committed is missing from a new worktree.
            if let Some(main) = project::main_worktree(folder).filter(|_| is_absent && left_out.is_none()) {
                self.watched.add(&file);
                file = project_file(&main);
            }
            let first_new = self.layers.len();
            let read = || left_out.map_or_else(|| Document::read(&file), |document| document.map(Some));
            self.add(LayerKind::Project, &file, Some(&dirs.state), read);
            if let Some(layer) = self.layers.get_mut(first_new).filter(|_| folder != root) {
                layer.root = Some(folder.into());
            }
        }
    }

    /// A sparse checkout mostly leaves out the config's folder, and the config then comes from git.
    fn read_left_out(&mut self, dirs: &Dirs, file: &Path) -> Option<Result<Document, ConfigError>> {
        let folder = file.parent()?;
        let advice = format!("Run `git sparse-checkout add {PROJECT_DIR}` in {}.", folder.parent()?.display());
        let mut files = git::left_out_files(folder, &dirs.home, &mut self.watched).unwrap_or_else(|error| {
            self.notices
                .push((0, format!("This sparse checkout may leave out the project's config: {error}. {advice}")));
            BTreeMap::new()
        });
        let config = files.remove(file);
        if let Some(name) =
            files.keys().filter_map(|path| path.file_name()?.to_str()).find(|name| places::is_lock_file(name))
        {
            self.notices.push((
                0,
                format!("This sparse checkout leaves out {PROJECT_DIR}/{name}, so it is not in force. {advice}"),
            ));
        }
        Some(Document::from_bytes(file, &config?))
    }

    fn read(&mut self, kind: LayerKind, path: &Path, store: Option<&Path>) {
        self.add(kind, path, store, || Document::read(path));
    }

    fn add(
        &mut self,
        kind: LayerKind,
        path: &Path,
        store: Option<&Path>,
        read: impl FnOnce() -> Result<Option<Document>, ConfigError>,
    ) {
        self.watched.add(path);
        let name = disk::sha256(path.as_os_str().as_encoded_bytes());
        let mut layer = Layer {
            document: Document::new(path, ""),
            trusted: kind != LayerKind::Project,
            last_good: store.map(|store| store.join("last-good").join(format!("{name}.toml"))),
            ..Layer::unwritten(kind, ConfigFile::default())
        };
        let parsed = match read() {
            Ok(None) => return layer.forget(),
            Ok(Some(document)) => {
                layer.document = document;
                parse_whole(kind, &layer.document)
            }
            Err(error) => Err(error),
        };
        match parsed {
            Ok(file) => self.layers.push(Layer { file, ..layer }),
            Err(error) if layer.restore() => {
                self.mistakes.push((error, true));
                self.layers.push(layer);
            }
            Err(error) if layer.document.text.is_empty() => self.mistakes.push((error, false)),
            Err(_) => {
                let is_shadow =
                    kind == LayerKind::Managed && layer.document.salvage("mode").as_deref() == Some("shadow");
                let asked =
                    layer.document.salvage("on_fault").filter(|_| !is_shadow).and_then(|word| word.parse().ok());
                self.salvaged_on_fault = self.salvaged_on_fault.max(asked);
                let (file, errors) = parse_partly(kind, &mut layer.document);
                self.mistakes.extend(errors.into_iter().map(|error| (error, false)));
                self.layers.extend(file.map(|file| Layer { file, ..layer }));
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
        Self { kind, bundle: None, document: Document::default(), file, trusted: true, last_good: None, root: None }
    }

    pub(crate) fn is_managed_file(&self) -> bool {
        self.kind == LayerKind::Managed && self.bundle.is_none()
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
