//! Signed bundles of config entries and components: packing them, deciding whether to trust one, and keeping it.

mod admit;
pub mod archive;
mod entries;
mod file;
mod loaded;
pub mod manifest;
mod pack;
mod refusal;
mod shelf;
mod signature;
mod signers;
mod source;
mod store;

pub use self::admit::{Offer, admit, verify};
pub use self::file::Bundle;
pub use self::loaded::Loaded;
pub use self::manifest::{Expiry, Name};
pub use self::pack::{Overrides, pack};
pub use self::refusal::{Reason, Refusal};
pub use self::shelf::{Change, Shelf};
pub use self::signature::{NAMESPACE, Signature};
pub use self::signers::{Fingerprint, Pin, Signer};
pub use self::source::{Source, push};
pub use self::store::{Active, Store};
