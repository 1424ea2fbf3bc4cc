//! The paths that release 0.1 gave the library, for code that was written against it.
//!
//! Each module here holds the old names of the layer that it is named after, and that layer re-exports them. Nothing
//! else in the crate may use them, and this folder alone may import from any layer.

pub mod base;
pub mod bundle;
pub mod client;
pub mod config;
pub mod effects;
pub mod history;
pub mod prereg;
pub mod top;
pub mod workspace;

#[cfg(feature = "runtime")]
pub mod authoring;
#[cfg(feature = "runtime")]
pub mod chain;
#[cfg(feature = "runtime")]
pub mod hook;
#[cfg(feature = "runtime")]
pub mod log;
#[cfg(feature = "runtime")]
pub mod runtime;
#[cfg(feature = "runtime")]
pub mod verdict;
