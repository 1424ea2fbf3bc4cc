//! Fills the managed store, so that no user's hook call has to compile a managed entry.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rustix::fs::Mode;

use crate::bundle::Shelf;
use crate::chain::{self, Pace, Part, Policy};
use crate::config::managed_file;
use crate::dirs::MANAGED_STORE_DIR;
use crate::runtime::CodeCache;

/// Another update may have compiled it and not yet activated its bundle.
const UNUSED_CODE_KEPT_FOR: Duration = Duration::from_secs(24 * 60 * 60);

pub fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

/// Fetches the required bundles that are missing, and compiles every managed entry.
pub fn prepare_store() -> Result<()> {
    create_store()?;
    let shelf = Shelf::open()?;
    let missing = shelf.controls.required().filter(|name| matches!(shelf.read(name), Ok(None)));
    let fetch = |name| shelf.update(name).with_context(|| format!("the required bundle {name} is missing"));
    // The other entries are compiled even if a bundle cannot be had.
    let unfetched: Vec<_> = missing.filter_map(|name| fetch(name).err()).collect();
    let compiled = compile_store();
    unfetched.into_iter().next().map_or(compiled, Err)
}

/// Compiles and configures the managed entries, if there is a managed config.
pub fn compile_store() -> Result<()> {
    if !managed_file().exists() {
        return Ok(());
    }
    create_store()?;
    let Some(part) = chain::managed_part(Pace::Patient) else { return Ok(()) };
    if let Some(mistake) = part.mistakes.first() {
        return Err(mistake.clone().into());
    }
    let mut faults = part.faults.iter().cloned().chain(part.policies.iter().filter_map(Policy::load_fault));
    if let Some(fault) = faults.next() {
        return Err(anyhow::Error::msg(fault.message));
    }
    drop_unused_code(&part);
    Ok(())
}

/// Each version of a bundle would otherwise leave its code behind for good. A file that stays only takes up room.
fn drop_unused_code(part: &Part) {
    for file in fs::read_dir(CodeCache::managed().folder()).into_iter().flatten().flatten() {
        let name = file.file_name().to_string_lossy().into_owned();
        let is_used = part.policies.iter().any(|policy| name.starts_with(&policy.digest));
        let age = file.metadata().and_then(|found| found.modified()).ok().and_then(|time| time.elapsed().ok());
        if name.contains(".cwasm") && !is_used && age > Some(UNUSED_CODE_KEPT_FOR) {
            let _ = fs::remove_file(file.path());
        }
    }
}

/// Makes the store's folders, which every user must be able to read whatever root's umask is.
pub fn create_store() -> Result<()> {
    ensure!(is_root(), "only root can write to {MANAGED_STORE_DIR}");
    rustix::process::umask(Mode::WGRP | Mode::WOTH);
    let cache = CodeCache::managed();
    for folder in [Path::new(MANAGED_STORE_DIR), cache.folder()] {
        let made = fs::create_dir_all(folder).and_then(|()| fs::set_permissions(folder, Permissions::from_mode(0o755)));
        made.with_context(|| format!("cannot make {}", folder.display()))?;
    }
    cache.check().with_context(|| format!("cannot use {}", cache.folder().display()))
}
