//! Compiles policies ahead for an image, whose containers start with no cache and on any processor.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result};

use crate::base::dirs::Dirs;
use crate::config::{self, Baseline, LoadedLayers};
use crate::runtime::CodeCache;

/// Compiles each policy that the configs and the bundles name, for every user or for this one. `done` is told each one.
pub(crate) fn precompile(
    dirs: &Dirs,
    root: &Path,
    for_everyone: bool,
    mut done: impl FnMut(&str) -> std::io::Result<()>,
) -> Result<CodeCache> {
    let cache =
        if for_everyone { super::create_store().map(|()| CodeCache::portable())? } else { CodeCache::of_user(dirs) };
    let mut sources = Vec::new();
    // Another user of the image has the defaults, whatever this one has switched off.
    let defaults = (LoadedLayers::default(), Some(&Baseline::default()));
    let personal = (LoadedLayers::personal(dirs, root, None), defaults.1);
    for (loaded, baseline) in
        [(LoadedLayers::managed(), None), personal].into_iter().chain(for_everyone.then_some(defaults))
    {
        // An image that lacks a policy would only show it in the first job.
        if let Some((error, _)) = loaded.mistakes.first() {
            return Err(error.clone().into());
        }
        loaded.faults.first().map_or(Ok(()), |fault| Err(anyhow::Error::msg(fault.message.clone())))?;
        let entries = config::resolve(&loaded.layers, baseline, None).entries;
        sources.extend(entries.into_iter().map(|entry| (entry.name, entry.source)));
    }
    let mut seen = BTreeSet::new();
    for (name, source) in sources {
        let component = source.read()?;
        if seen.insert(component.digest.clone()) {
            cache.precompile(&component.bytes, &component.digest).with_context(|| format!("cannot compile {name}"))?;
            done(&name)?;
        }
    }
    Ok(cache)
}
