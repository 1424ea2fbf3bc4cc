//! An event that only adds to the history, from a client with no transcript to read.

use super::project::{load_chain, project_root, session_context};
use super::{Invocation, Response};
use crate::client::Session;
use crate::history::History;
use crate::model::{HistoryEntry, PolicyEvent, Request};

pub(super) fn handle(invocation: &Invocation, session: &Session, cwd: String, entries: Vec<HistoryEntry>) -> Response {
    let (Invocation { client, dirs, .. }, request) = (invocation, Request { cwd, ..Request::default() });
    let root = project_root(session, &request);
    invocation.set_later_event(PolicyEvent::AfterCall, session, &request, &root);
    let shared = session_context(*client, session, load_chain(invocation, &root), dirs, &root);
    let mut history = History::open(dirs, *client, session, &request, &shared.site);
    // If the journal cannot be written, the next call tells the person.
    entries.into_iter().for_each(|entry| history.ingest(entry));
    Response::Silence
}
