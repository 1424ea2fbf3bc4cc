//! The effects of edits, whether a file tool makes them or a patch in a shell line.

use std::path::Path;

use crate::base::text;
use crate::client;
use crate::model::attribute;
use crate::model::{Action, Edit, Effect, Environment, HunkLine, Target};
use crate::shell::Analysis;

/// Bytes of a file's new text that an effect carries. The rest is in the call's changes.
const WRITTEN_LIMIT: usize = 64 << 10;

impl Edit {
    /// Removing a file removes a symlink itself; writing goes through it.
    pub(super) fn target(&self, cwd: &str, environment: &Environment) -> Target {
        match self {
            Self::Delete { path } | Self::Patch { path, to: Some(_), .. } => environment.entry(cwd, path),
            _ => environment.path(cwd, self.path()),
        }
    }

    /// The text that it brings into the file.
    fn data(&self) -> Option<String> {
        let parts: Vec<&str> = match self {
            Self::Write { content, .. } => vec![content],
            Self::Replace { replacements, .. } => replacements.iter().map(|part| part.new.as_str()).collect(),
            Self::Patch { hunks, .. } => {
                let added = hunks.iter().flat_map(|hunk| &hunk.lines).filter(|line| line.before().is_none());
                added.filter_map(HunkLine::after).collect()
            }
            Self::Delete { .. } | Self::Unknown { .. } => return None,
        };
        Some(text::shorten(&parts.join("\n"), WRITTEN_LIMIT).into_owned())
    }
}

/// Adds what the commands that apply a patch do.
pub fn add_patches(analysis: &mut Analysis, environment: &Environment) {
    for (index, command) in (0..).zip(&analysis.commands) {
        let Some(edits) = client::edits_by(command) else { continue };
        let earlier = analysis.effects.len();
        add_effects(&edits, &command.cwd, environment, &mut analysis.effects);
        analysis.effects.iter_mut().skip(earlier).for_each(|effect| effect.command = Some(index));
    }
}

pub fn add_effects(edits: &[Edit], cwd: &str, environment: &Environment, effects: &mut Vec<Effect>) {
    if edits.is_empty() {
        effects.push(Effect::opaque("dynamic", "the files that its patch changes are not known", Target::none()));
    }
    for edit in edits {
        let target = edit.target(cwd, environment);
        let effect = match edit {
            Edit::Delete { .. } => Effect::new(Action::Delete, target),
            Edit::Patch { to: Some(to), .. } => {
                let to = environment.path(cwd, to);
                let sources = vec![effects.len() as u32];
                effects.push(Effect::new(Action::Move, target).with(attribute::TO, &to.resolved));
                Effect { sources, ..written(to, edit, environment) }
            }
            _ => written(target, edit, environment),
        };
        effects.push(effect);
    }
}

fn written(target: Target, edit: &Edit, environment: &Environment) -> Effect {
    let is_new = environment.live && matches!(Path::new(&target.resolved).try_exists(), Ok(false));
    let mut effect = Effect::new(if is_new { Action::Create } else { Action::Modify }, target);
    effect.attributes.extend(edit.data().map(|data| (attribute::DATA.into(), data)));
    effect
}
