//! The hash chain of a lock file's history.
//!
//! Each event's `state` is the digest of the scopes and files that it left, and its `chain` is the digest of the
//! previous `chain` and its own lines. So the last `chain` stands for everything that was ever registered.

use super::Project;
use super::lock::{Event, LockFile, format, sha256};
use crate::base::clock;
use crate::client::CLIENTS;

impl Project {
    /// Appends the event that led to the file's present state.
    pub(super) fn record(
        &self,
        file: &mut LockFile,
        action: &str,
        lock: &str,
        reason: Option<&str>,
        touched: Vec<(String, String)>,
    ) {
        file.sort();
        let now = clock::now();
        let mut facts = vec![("time".into(), clock::format(now - now % 1000))];
        facts.extend(self.git.commit("HEAD").map(|commit| ("commit".into(), commit)));
        facts.extend(reason.map(|reason| ("reason".into(), reason.trim().into())));
        // The hook cannot stop a script that runs the command, but whoever reads the history can be told.
        let agent = CLIENTS.iter().find(|client| client.started_this_process());
        facts.extend(agent.map(|client| ("agent-shell".into(), client.name().into())));
        facts.extend(touched);
        facts.push(("state".into(), state(file)));
        let mut event = Event { action: action.into(), lock: lock.into(), facts };
        event.facts.push(("chain".into(), link(file.history.last(), &event)));
        file.history.push(event);
    }
}

pub fn is_sound(file: &LockFile) -> bool {
    let previous = [None].into_iter().chain(file.history.iter().map(Some));
    previous.zip(&file.history).all(|(previous, event)| event.fact("chain") == Some(&link(previous, event)))
        && file.history.last().and_then(|event| event.fact("state")) == Some(&state(file))
}

fn state(file: &LockFile) -> String {
    sha256(format::render_state(file).as_bytes())
}

fn link(previous: Option<&Event>, event: &Event) -> String {
    let mut unlinked = event.clone();
    unlinked.facts.retain(|(name, _)| name != "chain");
    let previous = previous.and_then(|event| event.fact("chain")).unwrap_or_default();
    sha256(format!("{previous}\n{}", format::render_event(&unlinked)).as_bytes())
}
