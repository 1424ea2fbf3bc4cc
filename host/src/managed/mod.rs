//! The managed layer's own keys, and the store that only root can write.

mod controls;
mod exposure;
mod store;

pub use controls::{Controls, Pinned, WrittenPinned, parse_config};
pub use exposure::exposed_paths;
pub use store::{compile_store, create_store, is_root, prepare_store};
