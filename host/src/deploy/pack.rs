//! From a folder with `bundle.toml` to a bundle with no signature yet.

use std::path::Path;

use super::folder::BundleFolder;
use super::trial;
use crate::base::dirs::Dirs;
use crate::bundle::manifest::{Header, Manifest};
use crate::bundle::{Bundle, Expiry};
use crate::runtime::CodeCache;

/// What a build sets in place of the file's own values.
#[derive(Clone, Copy, Debug, Default)]
pub struct Overrides {
    pub serial: Option<u64>,
    pub expires: Option<Expiry>,
}

/// The bundle carries the folder's cases. Running them is left to the caller.
pub fn pack(folder: &Path, overrides: Overrides, dirs: &Dirs) -> anyhow::Result<Bundle> {
    let BundleFolder { header, table, layer, components, cases } = BundleFolder::read(folder)?;
    trial::try_out(layer, &CodeCache::of_user(dirs))?;
    let header = Header {
        serial: overrides.serial.unwrap_or(header.serial),
        expires: overrides.expires.or(header.expires),
        ..header
    };
    let mut manifest = Manifest::compose(&header, &table)?;
    if let Some(cases) = cases {
        cases.parse::<toml::Table>()?;
        manifest = manifest.with_cases(&cases.text)?;
    }
    Ok(Bundle { manifest, signatures: Vec::new(), components })
}
