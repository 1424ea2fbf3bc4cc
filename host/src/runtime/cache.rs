//! Compiled components. They are native code, so they are made only here and kept where no one else can write.

use std::fs::{self, File, OpenOptions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, FileExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use wasmtime::component::Component;
use xxhash_rust::xxh3::xxh3_64;

use super::{contract, engine};
use crate::dirs::{Dirs, MANAGED_STORE_DIR};
use crate::disk;

/// Bytes. A larger component could not be compiled within a hook call's deadline.
pub const LARGE_COMPONENT: usize = 1 << 20;

const KEPT_FOR: Duration = Duration::from_hours(24 * 90);

/// A folder for compiled components, and for whatever else decides which code runs.
pub struct CodeCache {
    folder: PathBuf,
    owner: u32,
    /// Every user reads it.
    shared: bool,
}

/// One compiled component.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Code {
    /// None if the cache could not take it.
    pub file: Option<PathBuf>,
    #[serde(skip)]
    unsaved: Arc<[u8]>,
    pub(super) imports_wasi: bool,
}

impl CodeCache {
    pub fn of_user(dirs: &Dirs) -> Self {
        Self { folder: dirs.cache.join("code"), owner: rustix::process::geteuid().as_raw(), shared: false }
    }

    pub fn managed() -> Self {
        Self { folder: Path::new(MANAGED_STORE_DIR).join("code"), owner: 0, shared: true }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    fn owner_alone_writes(&self, metadata: &fs::Metadata) -> bool {
        metadata.uid() == self.owner && metadata.mode() & 0o022 == 0
    }

    /// An error unless the folder exists and only its rightful owner can write there.
    pub fn check(&self) -> io::Result<()> {
        if self.owner_alone_writes(&fs::metadata(&self.folder)?) {
            return Ok(());
        }
        Err(io::Error::new(io::ErrorKind::PermissionDenied, "others can write there"))
    }

    fn create(&self) -> io::Result<()> {
        if rustix::process::geteuid().as_raw() == self.owner {
            fs::DirBuilder::new().recursive(true).mode(if self.shared { 0o755 } else { 0o700 }).create(&self.folder)?;
        }
        self.check()
    }

    fn file_mode(&self) -> u32 {
        if self.shared { 0o644 } else { 0o600 }
    }

    /// A file of the cache, if no one else can have written it.
    pub fn read(&self, name: &str) -> Option<Vec<u8>> {
        self.check().ok()?;
        let (file, metadata) = disk::open_regular(&self.folder.join(name)).ok()?;
        let mut bytes = vec![0; usize::try_from(metadata.len()).ok()?];
        (self.owner_alone_writes(&metadata) && file.read_exact_at(&mut bytes, 0).is_ok()).then_some(bytes)
    }

    pub fn write(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        self.create()?;
        disk::replace(&self.folder.join(name), bytes, fs::Permissions::from_mode(self.file_mode()), false)
    }

    /// The component's code, if it was compiled before and is still whole. `digest` is the SHA-256 of `bytes`.
    pub fn find(&self, bytes: &[u8], digest: &str) -> Result<Option<Code>> {
        let imports_wasi = contract::check(bytes)?.imports_wasi;
        let name = code_name(digest)?;
        let whole = self.read(&name).is_some_and(|code| self.read(&format!("{name}.sum")) == Some(checksum(&code)));
        Ok(whole.then(|| Code { file: Some(self.folder.join(name)), unsaved: Arc::default(), imports_wasi }))
    }

    /// The component's code, compiled now if need be. It is kept in memory if the cache cannot take it.
    pub fn compile(&self, bytes: &[u8], digest: &str) -> Result<Code> {
        let name = code_name(digest)?;
        // Processes that need the same component wait for one of them to compile it.
        let _lock = self.lock_file(&name).and_then(|file| file.lock().map(|()| file));
        if let Some(code) = self.find(bytes, digest)? {
            return Ok(code);
        }
        let imports_wasi = contract::check(bytes)?.imports_wasi;
        let code = engine::compiler()?.precompile_component(bytes).map_err(anyhow::Error::from);
        let code = code.context("it does not compile")?;
        Ok(match self.write(&name, &code).and_then(|()| self.write(&format!("{name}.sum"), &checksum(&code))) {
            Ok(()) => Code { file: Some(self.folder.join(name)), unsaved: Arc::default(), imports_wasi },
            Err(_) => Code { file: None, unsaved: code.into(), imports_wasi },
        })
    }

    /// Whether another process is compiling this component. An error if its result could not be kept.
    pub fn is_compiling(&self, digest: &str) -> Result<bool> {
        let lock = self.lock_file(&code_name(digest)?);
        Ok(lock.with_context(|| format!("cannot use the cache {}", self.folder.display()))?.try_lock().is_err())
    }

    /// Removes what has not been used for a long time. Whatever is still needed is made again.
    pub fn prune(&self) {
        if !self.shared {
            disk::remove_older_than(&self.folder, KEPT_FOR);
        }
    }

    fn lock_file(&self, name: &str) -> io::Result<File> {
        self.create()?;
        OpenOptions::new().create(true).append(true).mode(0o600).open(self.folder.join(format!("{name}.lock")))
    }
}

fn code_name(digest: &str) -> Result<String> {
    Ok(format!("{digest}-{:016x}.cwasm", engine::identity()?))
}

fn checksum(code: &[u8]) -> Vec<u8> {
    xxh3_64(code).to_le_bytes().into()
}

impl Code {
    #[allow(unsafe_code)]
    pub(super) fn load(&self) -> Result<Component> {
        let engine = engine::runner()?;
        // SAFETY: a `Code` comes only from `CodeCache`, which made these bytes with `precompile_component` or checked
        // their owner, mode and checksum; a saved chain is used only while the file's stamp is as it was then. Files
        // are replaced by rename, so a mapped one never changes.
        let component = unsafe {
            match &self.file {
                Some(file) => Component::deserialize_file(engine, file),
                None => Component::deserialize(engine, &self.unsaved),
            }
        };
        Ok(component?)
    }
}
