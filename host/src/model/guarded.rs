//! A path that the guard depends on.

use std::path::PathBuf;

use crate::base::vocabulary;

vocabulary! {
    pub enum Role {
        Config = "config",
        State = "state",
        Cache = "cache",
        Binary = "binary",
        Registration = "registration",
        Transcript = "transcript",
    }
}

/// `wit/details.wit` documents each field.
#[derive(Clone, Debug, PartialEq)]
pub struct GuardedPath {
    pub path: PathBuf,
    pub tree: bool,
    pub role: Role,
    pub keys: &'static [&'static str],
}
