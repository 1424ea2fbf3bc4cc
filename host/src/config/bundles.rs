//! The layers that active bundles add.

use super::Reading;
use crate::dirs::Dirs;

/// The bundles that the managed layer, already in the reading, requires.
pub fn add_required(_reading: &mut Reading) {}

/// The bundles that the person added.
pub fn add_personal(_reading: &mut Reading, _dirs: &Dirs) {}
