//! Reads the config entries that a bundle carries.

use std::path::Path;

use super::{BundleId, ComponentSource, ConfigError, Document, Layer, LayerKind, parse_config};
use crate::bundle::manifest::Manifest;

/// A document's entries, under the rules for any file but the managed one.
pub fn parse(document: Document) -> Result<Layer, ConfigError> {
    let file = parse_config(LayerKind::Bundle, &document)?;
    Ok(Layer { document, ..Layer::unwritten(LayerKind::Bundle, file) })
}

/// A manifest's entries, whose components are under the folder of `path`.
pub fn layer(manifest: &Manifest, path: &Path) -> Result<Layer, ConfigError> {
    let header = &manifest.header;
    let layer = parse(Document::new(path, &manifest.entries))?;
    for (name, entry) in &layer.file.policy {
        let is_signed = header.components.iter().any(|digest| entry.source == Some(digest.member()));
        if !is_signed && matches!(ComponentSource::of(name, entry, path), ComponentSource::File(_)) {
            return Err(layer.document.mistake(&["policy", name, "source"], "this is not a component of the bundle"));
        }
    }
    Ok(Layer { bundle: Some(BundleId { name: header.name.to_string(), serial: header.serial }), ..layer })
}
