//! Config as people write it, its layers, and the entries that they add up to.

mod bundles;
mod document;
mod file;
mod layer;
mod resolve;
mod schema;
pub mod trust;

pub use document::{Document, Mistake, with_suggestion};
pub use file::{ConfigFile, Entry, Mode, OnFault, Profile, Setting};
pub use layer::{BundleId, Layer, LayerKind, Reading, managed_file, project_file, user_file};
pub use resolve::{Baseline, DEFAULT_POLICIES, RULES, Resolution, Wanted, resolve};
pub use schema::schema;
