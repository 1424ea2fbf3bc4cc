//! One version of a bundle, opened so that it can be tried or compared. Who signed it is not asked.

use std::fs;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use tempfile::TempDir;

use super::folder::{BundleFolder, CASES_FILE, FILE_NAME};
use super::trial;
use crate::base::dirs::Dirs;
use crate::base::disk;
use crate::bundle::manifest::Header;
use crate::bundle::{Active, Bundle, BundleSource, BundleStore, Reason};
use crate::chain::Chain;
use crate::config::{BUILTINS, ComponentSource, Document, Layer, PolicyEntry, bundle_entries};
use crate::runtime::CodeCache;

/// The name of a bundle's first member, with which the file therefore starts.
const MANIFEST: &str = "manifest.toml";

pub(crate) struct BundleVersion {
    pub header: Header,
    pub layer: Layer,
    pub cases: Option<Document>,
    /// Holds the components of a bundle file.
    _unpacked: Option<TempDir>,
}

impl BundleVersion {
    /// Whether a command line's word means a bundle, and not a component or a built-in.
    pub fn is_named_by(typed: &str) -> bool {
        let (path, mut start) = (Path::new(typed), [0; MANIFEST.len()]);
        let is_read = disk::open_regular(path).and_then(|(mut file, _)| file.read_exact(&mut start)).is_ok();
        let looks_so = typed.contains("://") || typed.ends_with(".bundle") || folder_of(path).is_some();
        (looks_so || (is_read && start == MANIFEST.as_bytes())) && !BUILTINS.iter().any(|builtin| builtin.name == typed)
    }

    /// A bundle's folder, its `bundle.toml`, or any source of a packed one.
    pub fn open(typed: &str) -> Result<Self> {
        match folder_of(Path::new(typed)) {
            Some(folder) => Self::of_folder(folder),
            None if Path::new(typed).is_dir() => bail!("there is no {FILE_NAME} in {typed}"),
            None => Self::unpack(&typed.parse::<BundleSource>().map_err(|why| anyhow!(why))?.fetch()?),
        }
    }

    pub fn of_folder(folder: &Path) -> Result<Self> {
        let BundleFolder { header, layer, cases, .. } = BundleFolder::read(folder)?;
        Ok(Self { header, layer, cases, _unpacked: None })
    }

    pub fn of_active(Active { manifest, .. }: &Active, store: &BundleStore) -> Result<Self> {
        let components = manifest.header.components.iter().map(|digest| Ok((digest.clone(), store.component(digest)?)));
        let components = components.collect::<Result<_>>()?;
        Self::unpack(&Bundle { manifest: manifest.clone(), signatures: Vec::new(), components })
    }

    pub fn unpack(Bundle { manifest, components, .. }: &Bundle) -> Result<Self> {
        let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
        for (digest, component) in components {
            let member = digest.member();
            let no_component = || Reason::NotAComponent.because(format!("{member} is no WebAssembly component"));
            ensure!(trial::is_component(component), no_component());
            let path = folder.path().join(member);
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            fs::write(path, component)?;
        }
        // Messages name the member, and not the temporary folder.
        let layer = bundle_entries::layer(manifest, Path::new(MANIFEST));
        let mut layer = layer.map_err(|error| Reason::BadEntry.because(error.to_string()))?;
        for (name, entry) in &mut layer.file.policy {
            if let ComponentSource::File(path) = ComponentSource::of(name, entry, &folder.path().join(MANIFEST)) {
                entry.source = Some(path.to_string_lossy().into_owned());
            }
        }
        let cases = manifest.cases().map(|text| Document::new(Path::new(CASES_FILE), &text));
        Ok(Self { header: manifest.header.clone(), layer, cases, _unpacked: Some(folder) })
    }

    /// Its entries and no others.
    pub fn chain(&self, dirs: &Dirs) -> Result<Chain> {
        Ok(trial::try_out(self.layer.clone(), &CodeCache::of_user(dirs))?.into())
    }
}

fn folder_of(path: &Path) -> Option<&Path> {
    let folder = if path.ends_with(FILE_NAME) { path.parent()? } else { path };
    let folder = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
    folder.join(FILE_NAME).exists().then_some(folder)
}

/// What `--policy` names, in order: bundles, components and built-ins. The last two are given the settings.
pub(crate) fn chain_of(dirs: &Dirs, sources: &[String], settings: Option<&toml::Table>) -> Result<Chain> {
    let load = |source: &String| {
        if BundleVersion::is_named_by(source) {
            ensure!(settings.is_none(), "{source} is a bundle, which has its own settings");
            return BundleVersion::open(source)?.chain(dirs);
        }
        let settings = settings.cloned().unwrap_or_default();
        let entry = PolicyEntry { source: Some(source.clone()), settings, ..PolicyEntry::default() };
        let chain = Chain::of(dirs, [(String::new(), entry)]);
        if let Some(why) = chain.policies().find_map(|policy| policy.ready.as_ref().err()) {
            bail!("cannot load {source}: {why}");
        }
        Ok(chain)
    };
    sources.iter().try_fold(Chain::default(), |chain, source| Ok(chain.followed_by(load(source)?)))
}
