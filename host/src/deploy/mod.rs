//! Getting policies onto machines: packing, comparing and installing bundles, and the store that only root can write.

mod diff;
mod exposure;
mod folder;
mod installed;
mod managed_store;
mod pack;
mod precompile;
mod status;
mod summary;
mod trial;
mod version;

pub(crate) use diff::{Difference, Impact, compare};
pub use exposure::exposed_paths;
pub(crate) use installed::Activation;
pub use installed::{BundleChange, InstalledBundles};
pub(crate) use managed_store::UnfetchedBundle;
pub use managed_store::{compile_store, create_store, is_root, prepare_store};
pub use pack::{Overrides, pack};
pub(crate) use precompile::precompile;
pub(crate) use status::BundleStatus;
pub(crate) use version::{BundleVersion, chain_of};
