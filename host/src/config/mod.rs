//! Config as people write it, its layers, and the entries that they add up to. Nothing here runs a component.

mod admit;
pub(crate) mod bundle_entries;
mod bundles;
mod controls;
mod document;
mod error;
mod file;
mod house_rule;
mod layer;
mod loaded_bundle;
mod parse;
mod resolve;
mod scope;
mod source;
mod spelling;
pub mod trust;
mod undo;

#[doc(hidden)]
pub use crate::released::config::*;
pub(crate) use admit::admit_down_to;
pub use admit::{Offer, admit, verify};
pub use controls::{Controls, Pinned, WrittenPinned};
pub use document::Document;
pub(crate) use document::KeyIndex;
pub use error::ConfigError;
pub use file::{ConfigFile, Mode, PolicyEntry, Profile, Setting};
pub(crate) use house_rule::RuleControls;
pub use layer::{BundleId, Layer, LayerKind, LoadedLayers, managed_file, project_file, user_file};
pub(crate) use layer::{is_enforcing, is_managed};
pub use loaded_bundle::LoadedBundle;
pub(crate) use parse::ERROR_LIMIT;
pub use parse::parse_config;
pub(crate) use resolve::entries_of;
pub use resolve::{Baseline, DEFAULT_POLICIES, RULES, Resolution, ResolvedEntry, resolve};
pub(crate) use scope::{AssumedScope, Scope};
pub use scope::{Condition, OneOrMany};
pub use source::{BUILTINS, Builtin, Component, ComponentSource};
pub(crate) use spelling::{UnknownWord, to_json};
pub use undo::UndoSettings;
