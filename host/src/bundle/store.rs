//! The active bundles on disk.
//!
//! ```text
//! NAME.json                 a record: the manifest, its signatures, the pin and the source
//! components/DIGEST.wasm    written before the record that names it
//! drafts/                   files not yet renamed into place, and the writers' lock
//! ```
//!
//! Renaming a record into place is the whole of an update, so a reader needs no lock and a crash loses nothing.

use std::collections::BTreeSet;
use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};

use super::archive::MAX_BUNDLE_BYTES;
use super::file::check_digest;
use super::manifest::{Digest, MAX_MANIFEST_BYTES, Manifest, Name};
use super::{Bundle, BundleSource, Pin, Signature};
use crate::base::dirs::{Dirs, MANAGED_STORE_DIR};
use crate::base::disk;
use crate::base::platform::{self, DirBuilderExt, MetadataExt};

/// The version of a record. A release reads every format up to its own.
const FORMAT: u32 = 1;
const MAX_RECORD_BYTES: u64 = 8 * MAX_MANIFEST_BYTES as u64;

const COMPONENTS: &str = "components";
const DRAFTS: &str = "drafts";
const LOCK: &str = "lock";

/// An active bundle, without its components.
#[derive(Clone, Debug)]
pub struct Active {
    pub manifest: Manifest,
    pub signatures: Vec<Signature>,
    /// Who may sign the next version.
    pub pin: Pin,
    pub source: BundleSource,
}

#[derive(Serialize, Deserialize)]
struct StoredBundle {
    format: u32,
    source: BundleSource,
    pin: Pin,
    manifest: String,
    signatures: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct BundleStore {
    pub folder: PathBuf,
    /// Written by root and read by everyone.
    pub is_managed: bool,
}

impl BundleStore {
    pub fn user(dirs: &Dirs) -> Self {
        Self { folder: dirs.config.join("bundles"), is_managed: false }
    }

    pub fn managed() -> Self {
        Self { folder: Path::new(MANAGED_STORE_DIR).join("bundles"), is_managed: true }
    }

    pub fn record_path(&self, name: &Name) -> PathBuf {
        self.folder.join(format!("{name}.json"))
    }

    pub fn names(&self) -> anyhow::Result<BTreeSet<Name>> {
        let files = files_in(&self.folder).with_context(|| format!("cannot list {}", self.folder.display()))?;
        let name = |file: &PathBuf| file.file_name()?.to_str()?.strip_suffix(".json")?.to_owned().try_into().ok();
        Ok(files.iter().filter_map(name).collect())
    }

    pub fn read(&self, name: &Name) -> anyhow::Result<Option<Active>> {
        let path = self.record_path(name);
        let active = match disk::read_limited(&path, MAX_RECORD_BYTES) {
            Err(error) if disk::is_absent(&error) => return Ok(None),
            Err(error) => Err(error.into()),
            Ok(bytes) => parse(&bytes, name),
        };
        active.map(Some).with_context(|| format!("cannot read {}", path.display()))
    }

    /// Reads a stored component, and checks that it is still the one that was signed.
    pub fn component(&self, digest: &Digest) -> anyhow::Result<Vec<u8>> {
        let path = self.folder.join(digest.member());
        let component = disk::read_limited(&path, MAX_BUNDLE_BYTES);
        let component = component.with_context(|| format!("cannot read {}", path.display()))?;
        check_digest(digest, &component)?;
        Ok(component)
    }

    /// As under a `sudo` that keeps `HOME`, where root's files would be closed to the store's owner.
    pub fn is_anothers(&self) -> bool {
        self.folder.metadata().is_ok_and(|folder| folder.uid() != platform::user_id())
    }

    /// Waits for any other writer.
    pub fn lock(&self) -> anyhow::Result<Writer<'_>> {
        ensure!(!self.is_anothers(), "{} belongs to another user; run this as that user", self.folder.display());
        let locked = || -> io::Result<File> {
            DirBuilder::new().recursive(true).mode(self.mode(0o755)).create(self.folder.join(COMPONENTS))?;
            // Private, or any user could hold the lock and so stop the managed store's updates.
            let lock = disk::open_private(&self.folder.join(DRAFTS).join(LOCK), File::options().write(true))?;
            lock.lock()?;
            Ok(lock)
        };
        let lock = locked().with_context(|| format!("cannot write to {}", self.folder.display()))?;
        Ok(Writer { store: self, _lock: lock })
    }

    fn mode(&self, shared: u32) -> u32 {
        if self.is_managed { shared } else { shared & 0o700 }
    }
}

fn parse(bytes: &[u8], name: &Name) -> anyhow::Result<Active> {
    #[derive(Deserialize)]
    struct Versioned {
        format: u32,
    }

    let Versioned { format } = serde_json::from_slice(bytes)?;
    ensure!(format <= FORMAT, "a later hookrein wrote it, in format {format}");
    let StoredBundle { source, pin, manifest, signatures, .. } = serde_json::from_slice(bytes)?;
    let signatures = signatures.iter().map(|armoured| Signature::check(armoured.as_bytes(), manifest.as_bytes()));
    let signatures = signatures.collect::<Result<_, _>>()?;
    let manifest = Manifest::parse(manifest.as_bytes())?;
    ensure!(manifest.header.name == *name, "it holds the bundle {}", manifest.header.name);
    Ok(Active { manifest, signatures, pin, source })
}

/// The sole right to change a store.
pub struct Writer<'a> {
    pub store: &'a BundleStore,
    _lock: File,
}

impl Writer<'_> {
    /// Stores a verified bundle's components. Nothing runs them until a record names them.
    pub fn unpack(&self, bundle: &Bundle) -> anyhow::Result<()> {
        let mut absent = bundle.components.iter().filter(|(digest, _)| self.store.component(digest).is_err());
        absent.try_for_each(|(digest, component)| self.put(&self.store.folder.join(digest.member()), component))
    }

    pub fn commit(&self, active: &Active) -> anyhow::Result<()> {
        let record = StoredBundle {
            format: FORMAT,
            source: active.source.clone(),
            pin: active.pin.clone(),
            manifest: active.manifest.text.clone(),
            signatures: active.signatures.iter().map(|signature| signature.armoured.clone()).collect(),
        };
        let (path, bytes) = (self.store.record_path(&active.manifest.header.name), serde_json::to_vec_pretty(&record)?);
        // Rewriting the same record would make every session load its chain again.
        if disk::read_limited(&path, MAX_RECORD_BYTES).is_ok_and(|stored| stored == bytes) {
            return Ok(());
        }
        self.put(&path, &bytes)
    }

    pub fn remove(&self, name: &Name) -> io::Result<()> {
        fs::remove_file(self.store.record_path(name))
    }

    /// Deletes drafts and the components that no record names, except `spared`, which a hook may be loading.
    /// What cannot be deleted now only takes up room until the next change.
    pub fn sweep(&self, spared: &BTreeSet<Digest>) {
        let unused = || -> anyhow::Result<Vec<PathBuf>> {
            let folder = &self.store.folder;
            let mut named = spared.clone();
            for name in self.store.names()? {
                named.extend(self.store.read(&name)?.into_iter().flat_map(|active| active.manifest.header.components));
            }
            let mut kept: BTreeSet<_> = named.iter().map(|digest| folder.join(digest.member())).collect();
            kept.insert(folder.join(DRAFTS).join(LOCK));
            let files = [files_in(&folder.join(COMPONENTS))?, files_in(&folder.join(DRAFTS))?].concat();
            Ok(files.into_iter().filter(|file| !kept.contains(file)).collect())
        };
        for file in unused().unwrap_or_default() {
            let _ = fs::remove_file(file);
        }
    }

    fn put(&self, path: &Path, bytes: &[u8]) -> anyhow::Result<()> {
        let written = || -> io::Result<()> {
            let mut draft = tempfile::NamedTempFile::new_in(self.store.folder.join(DRAFTS))?;
            draft.write_all(bytes)?;
            platform::set_mode(draft.as_file(), self.store.mode(0o644))?;
            draft.as_file().sync_all()?;
            draft.persist(path)?;
            // After a power cut, a record must not be there without its components.
            path.parent().map_or(Ok(()), |folder| File::open(folder)?.sync_all())
        };
        written().with_context(|| format!("cannot write {}", path.display()))
    }
}

fn files_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    match fs::read_dir(folder) {
        Err(error) if disk::is_absent(&error) => Ok(Vec::new()),
        entries => entries?.map(|entry| Ok(entry?.path())).collect(),
    }
}
