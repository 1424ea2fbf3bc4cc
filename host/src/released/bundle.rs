pub use crate::bundle::{BundleError as Refusal, BundleSource as Source, BundleStore as Store};
pub use crate::config::{LoadedBundle as Loaded, Offer, admit, verify};
#[cfg(feature = "runtime")]
pub use crate::deploy::{BundleChange as Change, InstalledBundles as Shelf, Overrides, pack};
