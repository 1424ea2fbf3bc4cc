//! What happened earlier in a session. `docs/history.md` states the behaviour and the limits.
//!
//! `feed` and `rows` read transcripts, and `merge` makes events of them and of the hook's own calls. `table` and
//! `index` keep the events in a `journal`, and `filter` and `query` find them again.

mod content;
mod event;
mod feed;
mod file;
mod filter;
mod index;
mod journal;
mod key;
mod later;
mod merge;
mod proposal;
mod query;
mod rows;
mod scanner;
mod store;
mod table;
#[cfg(test)]
mod tests;
mod upkeep;

use std::cell::{Cell, RefCell};
use std::path::PathBuf;

pub use event::Event;
pub use filter::Filter;
use filter::Walk;
use journal::Stored;
use key::Field;
use merge::Decided;
use proposal::{Hidden, Proposal};
pub use query::Hit;
use serde::{Deserialize, Serialize};
use store::{Deferred, EventStore};

use crate::base::dirs::Dirs;
use crate::client::{Client, Session, Transcript};
use crate::model::{self, Call, Environment, Request};
#[doc(hidden)]
pub use crate::released::history::*;

/// Calls whose context waits for a post-tool event. A refused call has none, so the oldest are dropped.
const DEFERRED_LIMIT: usize = 32;

/// One session's events. No method fails: errors are kept, and reported by queries and by [`Self::fault`].
///
/// It holds the journal's lock until it is dropped, so the hooks of one session take turns and each sees the last.
pub struct History {
    store: RefCell<EventStore>,
    path: PathBuf,
    transcripts: Vec<Transcript>,
    /// Calls are proposed before they run, not read from a recording.
    live: bool,
    proposal: RefCell<Proposal>,
    fault: RefCell<Option<String>>,
    /// Why events are missing.
    unreadable: RefCell<Option<String>>,
    work: Cell<usize>,
}

/// One agent's use of the session so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    pub context_tokens: Option<u64>,
    pub calls: u64,
    pub spawns: u64,
}

impl History {
    /// The session's journal, brought up to date with its transcripts. In memory if the state cannot be written.
    pub fn open(
        dirs: &Dirs,
        client: &'static dyn Client,
        session: &Session,
        request: &Request,
        environment: &Environment,
    ) -> Self {
        let path = file::path(dirs, client.name(), session);
        let (file, unwritable) = match path.as_deref().map(file::lock) {
            Some(Ok(file)) => (Some(file), None),
            Some(Err(error)) => (None, Some(error.to_string())),
            None => (None, None),
        };
        let mut store = EventStore { unwritable, ..EventStore::new(file, environment, client.transcript_reader()) };
        let resumed = store.journal.resume().map(|head| head.map(|head| store.head = head));
        let history = Self::new(store, path.unwrap_or_default(), transcripts_of(client, session, request), true);
        match resumed {
            Ok(None) => file::prune_beside(&history.path),
            Ok(Some(())) => {}
            Err(_) => history.change(|store| history.repair(store)),
        }
        history.change(|store| history.catch_up(store));
        history
    }

    /// Reads the session's transcripts as [`Self::open`] does, but stores nothing.
    pub fn preview(
        client: &'static dyn Client,
        session: &Session,
        request: &Request,
        environment: &Environment,
    ) -> Self {
        let transcripts = transcripts_of(client, session, request);
        let history = Self::new(
            EventStore::new(None, environment, client.transcript_reader()),
            PathBuf::new(),
            transcripts,
            false,
        );
        history.change(|store| history.catch_up(store));
        history
    }

    /// An empty history that stores nothing, for replays and tests.
    pub fn in_memory(environment: &Environment) -> Self {
        Self::new(EventStore::new(None, environment, None), PathBuf::new(), Vec::new(), false)
    }

    fn new(store: EventStore, path: PathBuf, transcripts: Vec<Transcript>, live: bool) -> Self {
        Self {
            store: store.into(),
            path,
            transcripts,
            live,
            proposal: RefCell::default(),
            fault: None.into(),
            unreadable: None.into(),
            work: 0.into(),
        }
    }

    /// Adds what a transcript's row records, merging calls by id.
    pub fn ingest(&mut self, entry: model::HistoryEntry) {
        self.change(|store| store.ingest(&entry, None));
    }

    /// Names the call about to be judged, so that queries leave out it and the rest of its batch. It gives the
    /// request an id if it has none.
    pub fn propose(&mut self, request: &mut Request) {
        let request_digest = key::request_digest(request);
        let proposal = self.change(|store| {
            let with_id = store.identify(request, request_digest)?;
            let mut proposal = Proposal::new(request, request_digest);
            proposal.place(store, with_id, self.live)?;
            Ok(Some(proposal))
        });
        self.proposal.replace(proposal.unwrap_or_else(|| Proposal::new(request, request_digest)));
    }

    /// Whether [`Self::record`] has had the proposed call already, as when the hook is registered twice.
    pub fn already_judged(&self) -> bool {
        self.proposal.borrow().known.as_ref().is_some_and(|event| event.judged)
    }

    /// Adds the proposed call with its enforced findings. A `refused` call will not run.
    pub fn record(&mut self, request: &Request, call: &Call, findings: &[model::PastFinding], refused: bool) {
        let decided = Decided { call, findings, refused };
        self.commit(|store| {
            let proposal = self.proposal.borrow();
            let (known, request_digest) = match &proposal.known {
                _ if proposal.id != request.id => (store.call_with_id(&request.id)?, key::request_digest(request)),
                Some(known) => (Some(store.event(known.number)?), proposal.request_digest),
                None => (None, proposal.request_digest),
            };
            store.record(known, request, request_digest, &decided)
        });
        self.proposal.get_mut().hidden = Hidden::default();
    }

    /// Adds a call's result, from a post-tool event.
    pub fn finish(&mut self, request: &Request, result: model::ToolResult) {
        self.report(request, &result);
    }

    /// [`Self::finish`], which also gives the call's event, unless the result has been reported before.
    pub(crate) fn report(&mut self, request: &Request, result: &model::ToolResult) -> Option<Event> {
        self.commit(|store| store.finish(request, result)?.map(|number| store.event(number)).transpose())
    }

    /// The figures of the proposed call's agent.
    pub fn usage(&self) -> Usage {
        self.proposal.borrow().usage
    }

    /// True the first time that this session is given this key.
    pub fn first_time(&mut self, key: &str) -> bool {
        let is_new = !self.store.get_mut().head.seen.contains(&key::digest(key));
        if is_new {
            self.commit(|store| {
                store.dirty |= store.head.seen.insert(key::digest(key));
                Ok(())
            });
        }
        is_new
    }

    /// Keeps context for a client that only takes it after the call.
    pub fn defer_context(&mut self, request: &Request, context: &str) {
        let (id, request_digest) = (key::digest(&request.id), key::request_digest(request));
        self.commit(|store| {
            let waiting = &mut store.head.deferred;
            waiting.retain(|deferred| deferred.id != id);
            waiting.drain(..waiting.len().saturating_sub(DEFERRED_LIMIT - 1));
            waiting.push(Deferred { id, request_digest, text: store.journal.put(&context) });
            store.dirty = true;
            Ok(())
        });
    }

    /// The context kept for this call, once.
    pub fn take_context(&mut self, request: &Request) -> Option<String> {
        let is_its = |deferred: &Deferred| match request.id.as_str() {
            "" => deferred.request_digest == key::request_digest(request),
            id => deferred.id == key::digest(id),
        };
        self.commit(|store| {
            let Some(place) = store.head.deferred.iter().position(is_its) else { return Ok(None) };
            store.dirty = true;
            store.journal.get(store.head.deferred.remove(place).text).map(Some)
        })
    }

    /// All the context that is kept, once. A client with no event after a failure would otherwise never get some of it.
    pub(crate) fn take_all_context(&mut self) -> Option<String> {
        let texts: Vec<String> = self.commit(|store| {
            let waiting = std::mem::take(&mut store.head.deferred);
            store.dirty |= !waiting.is_empty();
            waiting.iter().map(|deferred| store.journal.get(deferred.text)).collect()
        });
        (!texts.is_empty()).then(|| texts.join("\n"))
    }

    /// The latest prompts that the client marks as typed by a person, newest first, as (time, text).
    pub fn human_prompts(&self, limit: usize) -> Vec<(u64, String)> {
        let prompts = self.query(|store| {
            let (everything, mut prompts) = (Filter::default(), Vec::new());
            let mut walk = Walk::new(store, &everything, self.hidden(), Some(vec![Field::Human.key("")]))?;
            while prompts.len() < limit
                && let Some(prompt) = walk.next(store)?
            {
                prompts.push((prompt.time, store.text(&prompt)?));
            }
            Ok(prompts)
        });
        prompts.unwrap_or_default()
    }

    /// Why the journal could not be stored or a transcript not read, for the person.
    pub fn fault(&self) -> Option<String> {
        let unwritable = self.store.borrow().unwritable.as_ref().map(|why| {
            format!("the journal {} cannot be written, so each call reads the transcript: {why}", self.path.display())
        });
        self.unreadable.borrow().clone().or(unwritable).or_else(|| self.fault.borrow().clone())
    }

    fn hidden(&self) -> Hidden {
        self.proposal.borrow().hidden.clone()
    }

    /// Makes a change and stores it, with whatever else is waiting.
    fn commit<T: Default>(&self, mut action: impl FnMut(&mut EventStore) -> Stored<T>) -> T {
        self.change(|store| {
            let done = action(store)?;
            if store.journal.has_file() {
                store.commit()?;
            }
            Ok(done)
        })
    }
}

fn transcripts_of(client: &dyn Client, session: &Session, request: &Request) -> Vec<Transcript> {
    client.transcript_reader().map(|reader| reader.session_files(session, &request.agent)).unwrap_or_default()
}

impl Drop for History {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.commit(|_| Ok(()));
        }
    }
}
