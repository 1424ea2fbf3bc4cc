//! A bundle as its authors keep it: a folder with `bundle.toml`, its components and its cases.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, ensure};

use super::trial;
use crate::base::platform::RealPath;
use crate::base::text;
use crate::bundle::manifest::{AUTHORED_KEYS, Digest, Header, without_keys};
use crate::config::{BundleId, ComponentSource, ConfigFile, Document, Layer, bundle_entries};

pub const FILE_NAME: &str = "bundle.toml";
pub const CASES_FILE: &str = "cases.toml";

pub struct BundleFolder {
    pub header: Header,
    /// The entries as a manifest has them, with each component named by its digest.
    pub table: toml::Table,
    /// The entries as they are written.
    pub layer: Layer,
    pub components: BTreeMap<Digest, Vec<u8>>,
    pub cases: Option<Document>,
}

impl BundleFolder {
    pub fn read(folder: &Path) -> anyhow::Result<Self> {
        let path = folder.join(FILE_NAME);
        let whole = Document::read(&path)?.with_context(|| format!("there is no {}", path.display()))?;
        // A line break inside a string is part of its value, and a checkout may change it.
        let whole = Document::new(&path, &whole.text.replace("\r\n", "\n"));
        let header: Header = whole.parse()?;
        let at_fault = if header.threshold.is_some() { "threshold" } else { "signers" };
        header.successors().map_err(|why| whole.mistake(&[at_fault], why))?;

        let rest = Document::new(&path, &without_keys(&whole.text, AUTHORED_KEYS)?);
        let mut table: toml::Table = rest.parse()?;
        if let Some((typed, meant)) = table.keys().find_map(|typed| Some((typed, mistyped_header_key(typed)?))) {
            return Err(rest.mistake(&[typed], format!("unknown field `{typed}`; did you mean `{meant}`?")).into());
        }
        let layer = bundle_entries::parse(rest)?;
        let mut components = BTreeMap::new();
        for (name, entry) in &layer.file.policy {
            let ComponentSource::File(file) = ComponentSource::of(name, entry, &path) else { continue };
            let blame = |error| layer.document.mistake(&["policy", name, "source"], format!("{error:#}"));
            let component = read_component(&file, folder).map_err(blame)?;
            let digest = Digest::of(&component);
            if let Some(source) = table.get_mut("policy").and_then(|entries| entries.get_mut(name)?.get_mut("source")) {
                *source = digest.member().into();
            }
            components.insert(digest, component);
        }

        let layer = Layer { bundle: Some(BundleId { name: header.name.to_string(), serial: header.serial }), ..layer };
        let header = Header { components: components.keys().cloned().collect(), ..header };
        // In a folder that `hookrein new` made, the cases are that one policy's.
        let cases = if folder.join("wit").is_dir() { None } else { Document::read(&folder.join(CASES_FILE))? };
        Ok(Self { header, table, layer, components, cases })
    }
}

/// The config's own suggestions do not know the header's keys.
fn mistyped_header_key(typed: &str) -> Option<&'static str> {
    let schema = schemars::schema_for!(ConfigFile);
    let is_config_key = schema.get("properties").is_some_and(|keys| keys.get(typed).is_some());
    text::nearest(typed, AUTHORED_KEYS.iter().copied()).filter(|_| !is_config_key)
}

fn read_component(file: &Path, folder: &Path) -> anyhow::Result<Vec<u8>> {
    let bytes = ComponentSource::File(file.into()).read()?.bytes.into_owned();
    // What gets signed must be what was reviewed in the folder.
    let is_inside = file.real_path()?.starts_with(folder.real_path()?);
    ensure!(is_inside, "{} is outside the bundle's folder", file.display());
    ensure!(trial::is_component(&bytes), "{} is not a WebAssembly component", file.display());
    Ok(bytes)
}
