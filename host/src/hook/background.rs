//! Work that would delay the answer.

use std::ffi::OsStr;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::base::platform;

/// Runs hookrein so that it outlives the hook. If it cannot start, the next call tries
/// again.
pub(super) fn start(args: &[&OsStr], folder: &Path) {
    let _ = std::env::current_exe().and_then(|binary| {
        let mut command = Command::new(binary);
        platform::detach(command.args(args).current_dir(folder));
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()
    });
}
