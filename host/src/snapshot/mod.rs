//! The private store of saved files: what goes in before a call, what the call then changed, and what would undo it.
//! Nothing here writes outside the store, or runs a program.

mod authorship;
mod compare;
mod coverage;
mod disk;
mod format;
mod objects;
mod pins;
mod plan;
mod prune;
mod request;
mod save;
mod scope;
mod store;
mod survey;
#[cfg(test)]
mod tests;

pub(crate) use compare::{Surprise, compare};
pub(crate) use coverage::{Coverage, Reliance};
pub(crate) use disk::Observer;
pub(crate) use format::{
    FileOrigin, Orphan, PathChange, SavedCall, SavedEntry, SavedNode, SavedRepository, SkipReason, StagedVersion,
};
pub(crate) use objects::read_entry;
pub(crate) use plan::{Plan, UndoSelection, UndoStep, UndoVerb};
pub(crate) use request::{UndoRequest, add_undo_effects, hides_content};
pub(crate) use save::{capture, save};
pub(crate) use scope::{SaveScope, orphans_of, scopes_of};
pub(crate) use store::{CallKey, Store, StoreLock};
