//! Signed bundles of config entries and components: their format, their store, and fetching them.

pub mod archive;
mod error;
mod file;
mod key_file;
pub mod manifest;
mod signature;
mod signers;
mod source;
mod store;
mod update_record;

pub use self::error::{BundleError, Reason};
pub use self::file::Bundle;
pub(crate) use self::key_file::KeyFile;
pub use self::manifest::{Expiry, Name};
pub use self::signature::{NAMESPACE, Signature};
pub use self::signers::{Fingerprint, Pin, Signer};
pub(crate) use self::source::force_push;
pub use self::source::{BundleSource, push};
pub use self::store::{Active, BundleStore};
pub(crate) use self::update_record::{UpdateAttempt, UpdateRecord};
#[doc(hidden)]
pub use crate::released::bundle::*;
