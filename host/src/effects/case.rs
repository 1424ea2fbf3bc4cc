//! Marks the new files that a file system would also open under another spelling.
//!
//! A path that exists is resolved to the case in which it is stored. A new one has no stored case yet, so whoever guards
//! a name must compare it without regard to case.

use std::path::Path;

use crate::base::platform::MetadataExt;
use crate::base::{os_text, paths};
use crate::model::{Action, Effect, Environment, TargetKind, attribute};

pub(super) fn mark_new_files(effects: &mut [Effect], environment: &Environment) {
    let mut asked: Option<(String, bool)> = None;
    let is_new = |effect: &&mut Effect| {
        matches!(effect.action, Action::Create | Action::Link) && effect.target.kind == TargetKind::Path
    };
    for effect in effects.iter_mut().filter(is_new) {
        let folder = paths::parent(&effect.target.resolved).unwrap_or_default();
        let ignores = match &asked {
            Some((known, ignores)) if known == folder => *ignores,
            _ => environment.is_windows() || (environment.live && ignores_case(&os_text::to_path(folder))),
        };
        asked = Some((folder.into(), ignores));
        effect.attributes.extend(ignores.then(|| (attribute::IGNORES_CASE.into(), "true".into())));
    }
}

/// Asks the nearest folder that exists and has a letter in its name.
fn ignores_case(folder: &Path) -> bool {
    let answer = |above: &Path| {
        let name = above.file_name()?.to_str()?;
        let other = [name.to_uppercase(), name.to_lowercase()].into_iter().find(|other| other != name)?;
        let own = above.symlink_metadata().ok()?;
        Some(above.with_file_name(other).symlink_metadata().is_ok_and(|twin| twin.ino() == own.ino()))
    };
    folder.ancestors().find_map(answer).unwrap_or_default()
}
