//! Marks the effects that reach the files in which clients keep their sign-ins.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use super::CLIENTS;
use crate::base::os_text;
use crate::model::{Effect, Environment, TargetKind, attribute};

/// Adds the attributes `credentials` and `holds-credentials`.
pub fn mark_credentials(effects: &mut [Effect], environment: &Environment) {
    let home = Path::new(&environment.home);
    let files = LazyCell::new(|| -> Vec<PathBuf> {
        CLIENTS.iter().flat_map(|client| (client.registration().credentials)(home)).collect()
    });
    let is_placed = |effect: &&mut Effect| effect.target.kind == TargetKind::Path && !effect.target.resolved.is_empty();
    for effect in effects.iter_mut().filter(|_| !environment.home.is_empty()).filter(is_placed) {
        let target = Path::new(&effect.target.resolved);
        if files.iter().any(|file| target.starts_with(file)) {
            effect.attributes.push((attribute::CREDENTIALS.into(), "client".into()));
        } else if effect.tree || !effect.certain {
            let held = files.iter().filter(|file| file.starts_with(target) && (!environment.live || file.exists()));
            let marks = held.map(|file| (attribute::HOLDS_CREDENTIALS.into(), os_text::from_path(file)));
            effect.attributes.extend(marks);
        }
    }
}
