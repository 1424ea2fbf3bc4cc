//! From a folder with `bundle.toml` to a bundle with no signature yet.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, ensure};

use super::manifest::{AUTHORED_KEYS, Digest, Header, Manifest, without_keys};
use super::{Bundle, Expiry, entries};
use crate::chain;
use crate::config::Document;
use crate::dirs::Dirs;
use crate::runtime::CodeCache;
use crate::text;

const FILE_NAME: &str = "bundle.toml";

/// What a build sets in place of the file's own values.
#[derive(Clone, Copy, Debug, Default)]
pub struct Overrides {
    pub serial: Option<u64>,
    pub expires: Option<Expiry>,
}

pub fn pack(folder: &Path, overrides: Overrides, dirs: &Dirs) -> anyhow::Result<Bundle> {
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
    let layer = entries::parse(rest)?;
    let mut components = BTreeMap::new();
    for (name, entry) in &layer.file.policy {
        let chain::Source::File(file) = chain::Source::of(name, entry, &path) else { continue };
        let blame = |error| layer.document.mistake(&["policy", name, "source"], format!("{error:#}"));
        let component = read_component(&file, folder).map_err(blame)?;
        let digest = Digest::of(&component);
        if let Some(source) = table.get_mut("policy").and_then(|entries| entries.get_mut(name)?.get_mut("source")) {
            *source = digest.member().into();
        }
        components.insert(digest, component);
    }
    entries::try_out(layer, &CodeCache::of_user(dirs))?;

    let header = Header {
        serial: overrides.serial.unwrap_or(header.serial),
        expires: overrides.expires.or(header.expires),
        components: components.keys().cloned().collect(),
        ..header
    };
    Ok(Bundle { manifest: Manifest::compose(&header, &table)?, signatures: Vec::new(), components })
}

/// The config's own suggestions do not know the header's keys.
fn mistyped_header_key(typed: &str) -> Option<&'static str> {
    let alone = toml::Table::from_iter([(typed.to_owned(), true.into())]).try_into::<crate::config::ConfigFile>();
    let is_unknown = alone.is_err_and(|error| error.message().starts_with("unknown field"));
    text::nearest(typed, AUTHORED_KEYS.iter().copied()).filter(|_| is_unknown)
}

fn read_component(file: &Path, folder: &Path) -> anyhow::Result<Vec<u8>> {
    let bytes = chain::Source::File(file.into()).read()?.bytes.into_owned();
    // What gets signed must be what was reviewed in the folder.
    let is_inside = file.canonicalize()?.starts_with(folder.canonicalize()?);
    ensure!(is_inside, "{} is outside the bundle's folder", file.display());
    ensure!(entries::is_component(&bytes), "{} is not a WebAssembly component", file.display());
    Ok(bytes)
}
