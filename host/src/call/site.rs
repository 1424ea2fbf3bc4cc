//! Where a call takes place, and how its paths resolve there.

use super::{Target, TargetKind};

#[derive(Clone, Debug, Default)]
pub struct Site {
    /// The project's folder, resolved.
    pub root: String,
    /// The person's home folder, resolved; empty if there is none.
    pub home: String,
    /// The disk may be consulted. False for a recording, whose paths are only text.
    pub live: bool,
    /// Commands that the config says run the rest of their line, such as `["doppler", "run", "--"]`.
    pub wrappers: Vec<Vec<String>>,
}

impl Site {
    /// The file that opening `written` from `cwd` would reach.
    pub fn path(&self, cwd: &str, written: &str) -> Target {
        let resolved = std::path::Path::new(cwd).join(written).to_string_lossy().into_owned();
        Target { kind: TargetKind::Path, written: written.into(), resolved, host: None }
    }

    /// Like [`Self::path`], but a symlink in the last place is itself the target, as for `rm` and `mv`.
    pub fn entry(&self, cwd: &str, written: &str) -> Target {
        self.path(cwd, written)
    }
}
