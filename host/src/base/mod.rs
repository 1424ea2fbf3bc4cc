//! Text, paths, files, folders and time: what every other layer may use.

pub mod clock;
pub mod dirs;
pub mod disk;
pub(crate) mod draft;
pub(crate) mod http;
pub(crate) mod identity;
pub(crate) mod os_text;
pub(crate) mod platform;
pub mod project;
pub mod text;
pub mod tokens;
mod vocabulary;

// `names`, `paths` and `places` are the SDK's own files, so that the host and the policies read these alike.
include!(concat!(env!("OUT_DIR"), "/sdk_modules.rs"));

pub(crate) use vocabulary::vocabulary;
