//! What the author of a policy needs: a project to start from, its build, and its test cases.

pub mod build;
pub mod cases;
pub mod entries;
mod language;
mod portrait;
pub mod scaffold;
mod toolchain;

pub use language::Language;
pub use portrait::Portrait;

/// What `build` writes, and `test` reads, in a policy's folder.
pub const COMPONENT_FILE: &str = "policy.wasm";
