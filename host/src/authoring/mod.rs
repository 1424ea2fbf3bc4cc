//! What the author of a policy needs: a project to start from, its build, and its test cases.

pub mod build;
pub mod cases;
mod component_info;
pub mod entries;
mod language;
mod module;
pub mod scaffold;
mod sdk;
mod template;
mod toolchain;
mod triggers;

#[doc(hidden)]
pub use crate::released::authoring::*;
pub use component_info::ComponentInfo;
pub use language::Language;
pub use template::Template;

/// What `build` writes, and `test` reads, in a policy's folder.
pub const COMPONENT_FILE: &str = "policy.wasm";
