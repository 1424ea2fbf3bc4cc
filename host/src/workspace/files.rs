//! Read-only access to the project's files.

use crate::call::{Call, Site};
use crate::dirs::Dirs;

pub struct Files {}

impl Files {
    /// Touches no file: most calls never ask.
    pub fn new(_call: &Call, _site: &Site, _dirs: &Dirs) -> Self {
        Self {}
    }
}
