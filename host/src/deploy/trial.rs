//! Tries a bundle's entries out before anything depends on them.

use super::BundleVersion;
use crate::bundle::{Bundle, Reason};
use crate::chain::{ChainSegment, CompileMode};
use crate::config::{ConfigError, Layer, LoadedLayers};
use crate::runtime::CodeCache;

/// The magic number, version and layer that open a component. Precompiled code is ELF.
const COMPONENT_PREAMBLE: &[u8] = b"\0asm\x0d\0\x01\0";

pub fn is_component(bytes: &[u8]) -> bool {
    bytes.starts_with(COMPONENT_PREAMBLE)
}

/// Compiles each entry into `cache` and configures it.
pub fn try_out(layer: Layer, cache: &CodeCache) -> Result<ChainSegment, ConfigError> {
    let document = layer.document.clone();
    let loaded = LoadedLayers { layers: vec![layer], ..LoadedLayers::default() };
    let segment = ChainSegment::alone(loaded, cache, None, CompileMode::Patient);
    let unloaded = segment
        .policies
        .iter()
        .filter_map(|policy| Some(document.mistake(&["policy", &policy.name, "source"], policy.load_fault()?.message)));
    let error = segment.mistakes.iter().cloned().chain(unloaded).next();
    error.map_or(Ok(segment), Err)
}

/// Refuses a bundle whose entries would not run here. It must have been admitted, since this compiles it.
pub fn check(bundle: &Bundle, cache: &CodeCache) -> anyhow::Result<BundleVersion> {
    let version = BundleVersion::unpack(bundle)?;
    try_out(version.layer.clone(), cache).map_err(|error| Reason::BadEntry.because(error.to_string()))?;
    Ok(version)
}
