//! Fills the managed store, so that no user's hook call has to compile a managed entry.

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::InstalledBundles;
use crate::base::dirs::MANAGED_STORE_DIR;
use crate::base::platform;
use crate::bundle::Name;
use crate::chain::{self, ChainSegment, CompileMode, Policy};
use crate::config::{ConfigError, managed_file};
use crate::runtime::CodeCache;

/// Another update may have compiled it and not yet activated its bundle.
const UNUSED_CODE_KEPT_FOR: Duration = Duration::from_secs(24 * 60 * 60);

pub fn is_root() -> bool {
    platform::is_administrator()
}

/// A required bundle could not be had. All else is ready, so the hook can be registered.
#[derive(Debug, thiserror::Error)]
#[error("the required bundle {0} is {1}; run `hookrein bundle update` once its source can be reached")]
pub(crate) struct UnfetchedBundle(Name, &'static str);

/// Fetches the required bundles that are missing or too old, and compiles every managed entry.
pub fn prepare_store() -> Result<()> {
    create_store()?;
    let installed = InstalledBundles::open()?;
    let fetch = |name: &Name| {
        let lack = match installed.read(name) {
            Ok(None) => "missing",
            Ok(Some(active)) if installed.controls.check_serial(&active.manifest.header).is_err() => "too old",
            _ => return None,
        };
        installed.update(name).context(UnfetchedBundle(name.clone(), lack)).err()
    };
    // The other entries are compiled even if a bundle cannot be had.
    let unfetched: Vec<_> = installed.controls.required().filter_map(fetch).collect();
    match (compile_store(), unfetched.into_iter().next()) {
        (Err(error), _) if error.is::<ConfigError>() => Err(error),
        (compiled, unfetched) => unfetched.map_or(compiled, Err),
    }
}

/// Compiles and configures the managed entries, if there is a managed config.
pub fn compile_store() -> Result<()> {
    if !managed_file().exists() {
        return Ok(());
    }
    create_store()?;
    let Some(segment) = chain::managed_segment(CompileMode::Patient) else { return Ok(()) };
    if let Some(mistake) = segment.mistakes.first() {
        return Err(mistake.clone().into());
    }
    let mut faults = segment.faults.iter().cloned().chain(segment.policies.iter().filter_map(Policy::load_fault));
    if let Some(fault) = faults.next() {
        return Err(anyhow::Error::msg(fault.message));
    }
    drop_unused_code(&segment);
    Ok(())
}

/// Each version of a bundle would otherwise leave its code behind for good. A file that stays only takes up room.
fn drop_unused_code(segment: &ChainSegment) {
    for file in fs::read_dir(CodeCache::managed().folder()).into_iter().flatten().flatten() {
        let name = file.file_name().to_string_lossy().into_owned();
        let is_used = segment.policies.iter().any(|policy| name.starts_with(&policy.digest));
        let age = file.metadata().and_then(|found| found.modified()).ok().and_then(|time| time.elapsed().ok());
        if name.contains(".cwasm") && !is_used && age > Some(UNUSED_CODE_KEPT_FOR) {
            let _ = fs::remove_file(file.path());
        }
    }
}

/// Makes the store's folders, which every user must be able to read whatever root's umask is.
pub fn create_store() -> Result<()> {
    ensure!(is_root(), "only root can write to {MANAGED_STORE_DIR}");
    platform::make_files_public();
    let cache = CodeCache::managed();
    for folder in [Path::new(MANAGED_STORE_DIR), cache.folder()] {
        let made = fs::create_dir_all(folder).and_then(|()| platform::set_mode_at(folder, 0o755));
        made.with_context(|| format!("cannot make {}", folder.display()))?;
    }
    cache.check().with_context(|| format!("cannot use {}", cache.folder().display()))
}
