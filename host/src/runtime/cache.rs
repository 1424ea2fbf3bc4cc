//! Compiled components. They are native code, so they are made only here and kept where no one else can write.

use std::fs::{self, File, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use wasmtime::Engine;
use wasmtime::component::Component;
use xxhash_rust::xxh3::xxh3_64;

use super::{contract, engine};
use crate::base::dirs::{Dirs, MANAGED_STORE_DIR};
use crate::base::disk;
use crate::base::platform::{self, DirBuilderExt, FileExt, MetadataExt, OpenOptionsExt};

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
    /// It stands in until the component has been compiled well.
    pub(crate) is_baseline: bool,
}

impl CodeCache {
    pub fn of_user(dirs: &Dirs) -> Self {
        Self { folder: dirs.cache.join("code"), owner: platform::user_id(), shared: false }
    }

    pub fn managed() -> Self {
        Self { folder: Path::new(MANAGED_STORE_DIR).join("code"), owner: 0, shared: true }
    }

    /// Code for any processor, which root has compiled for every user.
    pub(crate) fn portable() -> Self {
        Self { folder: Path::new(MANAGED_STORE_DIR).join("portable"), ..Self::managed() }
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
        if platform::user_id() == self.owner {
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
        disk::replace_with_mode(&self.folder.join(name), bytes, self.file_mode(), false)
    }

    /// The component's code, if it was compiled before and is still whole. `digest` is the SHA-256 of `bytes`.
    pub fn find(&self, bytes: &[u8], digest: &str) -> Result<Option<Code>> {
        let imports_wasi = contract::check(bytes)?.imports_wasi;
        let mut file = self.whole_file(&code_name(digest)?);
        if file.is_none() {
            // Where there is no portable compiler, there is no such code either.
            let name = engine::portable_compiler().ok().map(|compiler| name_under(compiler, digest));
            file = name.and_then(|name| self.whole_file(&name).or_else(|| Self::portable().whole_file(&name)));
        }
        Ok(file.map(|file| Code::saved(file, imports_wasi)))
    }

    /// Compiles the component for any processor of this architecture, unless that was done before.
    pub(crate) fn precompile(&self, bytes: &[u8], digest: &str) -> Result<()> {
        let (compiler, imports_wasi) = (engine::portable_compiler()?, contract::check(bytes)?.imports_wasi);
        let name = name_under(compiler, digest);
        if self.whole_file(&name).is_none() {
            let kept = self.keep(&name, &compiler.precompile_component(bytes)?);
            kept.with_context(|| format!("cannot write to {}", self.folder.display()))?;
        }
        Code::saved(self.folder.join(name), imports_wasi).load().map(drop)
    }

    fn whole_file(&self, name: &str) -> Option<PathBuf> {
        (self.read(&format!("{name}.sum"))? == checksum(&self.read(name)?)).then(|| self.folder.join(name))
    }

    fn keep(&self, name: &str, code: &[u8]) -> io::Result<()> {
        self.write(name, code).and_then(|()| self.write(&format!("{name}.sum"), &checksum(code)))
    }

    /// The component's code, compiled now if need be. It is kept in memory if the cache cannot take it.
    pub fn compile(&self, bytes: &[u8], digest: &str) -> Result<Code> {
        let name = code_name(digest)?;
        // Processes that need the same component wait for one of them to compile it.
        let _lock = self.lock_file(&name).and_then(|file| file.lock().map(|()| file));
        if let Some(code) = self.find(bytes, digest)? {
            return Ok(code);
        }
        self.compile_anew(engine::compiler()?, &name, bytes)
    }

    /// Like [`Self::compile`], with code that is much quicker to make and slower to run.
    pub(crate) fn compile_baseline(&self, bytes: &[u8], digest: &str) -> Result<Code> {
        let name = name_under(engine::baseline()?, digest);
        let code = match self.whole_file(&name) {
            Some(file) => Code::saved(file, contract::check(bytes)?.imports_wasi),
            None => self.compile_anew(engine::baseline()?, &name, bytes)?,
        };
        Ok(Code { is_baseline: true, ..code })
    }

    fn compile_anew(&self, compiler: &Engine, name: &str, bytes: &[u8]) -> Result<Code> {
        let imports_wasi = contract::check(bytes)?.imports_wasi;
        let code = compiler.precompile_component(bytes).map_err(anyhow::Error::from).context("it does not compile")?;
        Ok(match self.keep(name, &code) {
            Ok(()) => Code::saved(self.folder.join(name), imports_wasi),
            Err(_) => Code { file: None, unsaved: code.into(), imports_wasi, is_baseline: false },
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
        OpenOptions::new()
            .create(true)
            .read(true)
            .append(true)
            .mode(0o600)
            .open(self.folder.join(format!("{name}.lock")))
    }
}

fn code_name(digest: &str) -> Result<String> {
    Ok(name_under(engine::compiler()?, digest))
}

fn name_under(compiler: &Engine, digest: &str) -> String {
    format!("{digest}-{:016x}.cwasm", engine::identity(compiler))
}

fn checksum(code: &[u8]) -> Vec<u8> {
    xxh3_64(code).to_le_bytes().into()
}

impl Code {
    fn saved(file: PathBuf, imports_wasi: bool) -> Self {
        Self { file: Some(file), unsaved: Arc::default(), imports_wasi, is_baseline: false }
    }

    fn engine(&self) -> Result<&'static Engine> {
        if self.is_baseline { engine::baseline() } else { engine::runner() }
    }

    #[allow(unsafe_code)]
    pub(super) fn load(&self) -> Result<Component> {
        let engine = self.engine()?;
        // SAFETY: a `Code` comes only from `CodeCache`, which made these bytes with `precompile_component` or checked
        // their owner, mode and checksum; a saved chain is used only while the file's stamp is as it was then. Files
        // are replaced by rename, so a mapped one never changes.
        let component = unsafe {
            match &self.file {
                // On a `noexec` mount a file cannot be mapped as code, but a copy of it in memory can.
                Some(file) => Component::deserialize_file(engine, file)
                    .or_else(|_| Component::deserialize(engine, fs::read(file)?)),
                None => Component::deserialize(engine, &self.unsaved),
            }
        };
        Ok(component?)
    }
}
