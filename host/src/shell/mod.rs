//! Works out what a shell line would do, without running it.

use crate::call::{Command, Dialect, Effect, Site, Target};

#[derive(Debug, Default)]
pub struct Analysis {
    pub commands: Vec<Command>,
    pub effects: Vec<Effect>,
}

/// Never fails: what cannot be understood is an `opaque` effect.
pub fn analyse(_script: &str, _dialect: Dialect, _cwd: &str, _site: &Site) -> Analysis {
    Analysis { commands: Vec::new(), effects: vec![Effect::opaque("syntax", "a shell line", Target::none())] }
}
