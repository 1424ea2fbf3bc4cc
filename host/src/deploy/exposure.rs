//! Finds what the managed layer rests on and root does not own alone.

use std::path::PathBuf;

use crate::base::platform::{MetadataExt, RealPath};
use crate::bundle::BundleStore;
use crate::chain::Chain;
use crate::config::{ComponentSource, LayerKind, managed_file};
use crate::runtime::CodeCache;

/// The files and folders through which someone other than root could change a managed entry.
pub fn exposed_paths(chain: &Chain) -> Vec<PathBuf> {
    if !managed_file().exists() {
        return Vec::new();
    }
    let mut own = vec![managed_file(), CodeCache::managed().folder().into(), BundleStore::managed().folder];
    own.push(CodeCache::portable().folder().into());
    for policy in chain.policies().filter(|policy| policy.layer == LayerKind::Managed) {
        if let ComponentSource::File(path) = &policy.source {
            own.extend([path.clone()].into_iter().chain(path.real_path()));
        }
    }
    // In a sticky folder, no one can replace another's file.
    let others_write = |found: std::fs::Metadata| {
        found.uid() != 0 || (found.mode() & 0o022 != 0 && !(found.is_dir() && found.mode() & 0o1000 != 0))
    };
    let paths = own.iter().flat_map(|path| path.ancestors()).filter(|path| path.metadata().is_ok_and(others_write));
    paths.collect::<std::collections::BTreeSet<_>>().into_iter().map(Into::into).collect()
}
