//! The files that the session's earlier calls moved.

use hookrein_sdk::{Action, Call, Effect};

use crate::agent_files::calls_that_ran;

/// Calls with a move that are read. In a session with more, no file is known to be the agent's.
const CALL_LIMIT: usize = 2_000;

pub struct EarlierMove {
    /// The number of the call.
    pub event: u32,
    pub from: String,
    pub to: String,
    /// A file was at `to` already.
    pub replaces: bool,
}

/// Newest first. None if they cannot all be read.
pub fn all() -> Option<Vec<EarlierMove>> {
    let mut moves = Vec::new();
    for (count, event) in calls_that_ran().action(Action::Move).iter().enumerate() {
        let event = event.ok().filter(|_| count < CALL_LIMIT)?;
        let call = event.call().ok()?;
        moves.extend(call.effects.iter().rev().filter_map(|write| {
            let (from, to) = (ended_by(&call, write)?.path()?, write.path()?);
            let replaces = write.action == Action::Modify && write.certain && !write.tree;
            (!to.is_empty()).then(|| EarlierMove { event: event.number, from: from.into(), to: to.into(), replaces })
        }));
    }
    Some(moves)
}

/// The move whose second half this write is.
pub fn ended_by<'a>(call: &'a Call, write: &Effect) -> Option<&'a Effect> {
    let mut sources = write.sources.iter().filter_map(|index| call.effects.get(*index as usize));
    let is_write = matches!(write.action, Action::Create | Action::Modify);
    sources.find(|source| is_write && source.action == Action::Move && source.to() == write.path())
}
