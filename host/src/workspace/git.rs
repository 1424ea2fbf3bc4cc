//! What git knows of a path, without running git.

use crate::call::{Call, Site};
use crate::dirs::Dirs;

pub struct Git {}

impl Git {
    /// Touches no file: most calls never ask.
    pub fn new(_call: &Call, _site: &Site, _dirs: &Dirs) -> Self {
        Self {}
    }
}
