//! A bundle's config entries: reading them, and trying them out before anything depends on them.

use std::fs;
use std::path::Path;

use anyhow::{Context, ensure};

use super::manifest::Manifest;
use super::{Bundle, Reason};
use crate::chain::{self, Pace, Part};
use crate::config::{BundleId, Document, Layer, LayerKind, Mistake, Reading};
use crate::runtime::CodeCache;

/// The magic number, version and layer that open a component. Precompiled code is ELF.
const COMPONENT_PREAMBLE: &[u8] = b"\0asm\x0d\0\x01\0";

pub fn is_component(bytes: &[u8]) -> bool {
    bytes.starts_with(COMPONENT_PREAMBLE)
}

/// A document's entries, under the rules for any file but the managed one.
pub fn parse(document: Document) -> Result<Layer, Mistake> {
    let file = crate::managed::parse_config(LayerKind::Bundle, &document)?;
    Ok(Layer { document, ..Layer::unwritten(LayerKind::Bundle, file) })
}

/// A manifest's entries, whose components are under the folder of `path`.
pub fn layer(manifest: &Manifest, path: &Path) -> Result<Layer, Mistake> {
    let header = &manifest.header;
    let layer = parse(Document::new(path, &manifest.entries))?;
    for (name, entry) in &layer.file.policy {
        let is_signed = header.components.iter().any(|digest| entry.source == Some(digest.member()));
        if !is_signed && matches!(chain::Source::of(name, entry, path), chain::Source::File(_)) {
            return Err(layer.document.mistake(&["policy", name, "source"], "this is not a component of the bundle"));
        }
    }
    Ok(Layer { bundle: Some(BundleId { name: header.name.to_string(), serial: header.serial }), ..layer })
}

/// Compiles each entry into `cache` and configures it.
pub fn try_out(layer: Layer, cache: &CodeCache) -> Result<(), Mistake> {
    let document = layer.document.clone();
    let part = Part::alone(Reading { layers: vec![layer], ..Reading::default() }, cache, None, Pace::Patient);
    let unloaded = part
        .policies
        .iter()
        .filter_map(|policy| Some(document.mistake(&["policy", &policy.name, "source"], policy.load_fault()?.message)));
    part.mistakes.iter().cloned().chain(unloaded).next().map_or(Ok(()), Err)
}

/// Refuses a bundle whose entries would not run here. It must have been admitted, since this compiles it.
pub fn check(bundle: &Bundle, cache: &CodeCache) -> anyhow::Result<()> {
    let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
    for (digest, component) in &bundle.components {
        let member = digest.member();
        ensure!(
            is_component(component),
            Reason::NotAComponent.because(format!("{member} is no WebAssembly component"))
        );
        let path = folder.path().join(member);
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::write(path, component)?;
    }
    let tried = layer(&bundle.manifest, &folder.path().join("manifest.toml")).and_then(|layer| try_out(layer, cache));
    let in_bundle = |mistake: Mistake| mistake.to_string().replace(&format!("{}/", folder.path().display()), "");
    Ok(tried.map_err(|mistake| Reason::BadEntry.because(in_bundle(mistake)))?)
}
