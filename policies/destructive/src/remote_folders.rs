//! The folders on other machines that hold only what this session put there. Where the history cannot be read, none.
//!
//! No disk can be asked whether a folder is new, and `mkdir -p` succeeds on an old one. So a folder counts only once a
//! call has deleted it whole and made it again.

use std::cell::OnceCell;

use hookrein_sdk::history::{Event, Filter};
use hookrein_sdk::paths::within;
use hookrein_sdk::{Action, Call, Effect, Outcome, Target, TargetKind};

/// The latest calls that made anything, and the calls since that moved anything, that are looked through.
const CALLS: u32 = 200;

#[derive(Default)]
pub struct RemoteFolders(OnceCell<Vec<Target>>);

impl RemoteFolders {
    /// Whether the effect's target lies in one.
    pub fn include(&self, call: &Call, effect: &Effect) -> bool {
        let path = &effect.target;
        let holds = |folder: &Target| {
            folder.host == path.host && within(&path.resolved, &folder.resolved) && !moves_into(call, folder)
        };
        effect.certain
            && path.host.is_some()
            && !path.resolved.contains("..")
            && self.0.get_or_init(remade).iter().any(holds)
    }
}

fn remade() -> Vec<Target> {
    let events = Filter::new().action(Action::Create).outcome(Outcome::Ok).events(CALLS).unwrap_or_default();
    let mut folders = Vec::new();
    for (event, call) in events.iter().filter_map(|event| Some((event, event.call().ok()?))) {
        let remade = call.effects.iter().filter(|effect| remakes(&call, effect)).map(|effect| effect.target.clone());
        folders.extend(remade.filter(|folder| !moves_into(&call, folder) && !was_moved_into_since(event, folder)));
    }
    folders
}

/// It makes a folder that the line has surely deleted whole.
fn remakes(call: &Call, made: &Effect) -> bool {
    let required = call.command_of(made).map(|command| command.requires.as_slice()).unwrap_or_default();
    let empties = |effect: &Effect| {
        let is_whole =
            effect.certain && effect.tree && !(effect.has_only() || effect.has_matching() || effect.is_filtered());
        is_whole
            && effect.except().next().is_none()
            && effect.target == made.target
            && effect.command.is_some_and(|command| required.contains(&command))
    };
    made.action == Action::Create
        && made.target.kind == TargetKind::RemotePath
        && call.command_of(made).is_some_and(|command| command.decisive)
        && call.effects_of(Action::Delete).any(empties)
}

fn was_moved_into_since(event: &Event, folder: &Target) -> bool {
    let Ok(moves) = Filter::new().action(Action::Move).after(event.number).events(CALLS) else { return true };
    moves.len() == CALLS as usize
        || moves.iter().any(|later| later.call().map_or(true, |call| moves_into(&call, folder)))
}

/// What is moved in is still the person's. A destination that is not spelled from the top may be anywhere.
fn moves_into(call: &Call, folder: &Target) -> bool {
    let may_be_inside = |to: &str| within(to, &folder.resolved) || !to.starts_with(['/', '~']);
    call.effects_of(Action::Move)
        .any(|effect| effect.target.host == folder.host && effect.to().is_none_or(may_be_inside))
}
