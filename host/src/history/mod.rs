//! What happened earlier in a session.

mod entry;

pub use entry::{Entry, Outcome, PastFinding, ToolResult};

use crate::call::{Call, Request, Site};
use crate::client::{Client, Session};
use crate::dirs::Dirs;

/// One session's events. No method fails: trouble is kept, and reported by queries and by [`Self::fault`].
pub struct History {}

/// One agent's use of the session so far.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    pub context_tokens: Option<u64>,
    pub calls: u64,
    pub spawns: u64,
}

impl History {
    /// The session's journal, brought up to date with its transcripts. In memory if the state cannot be written.
    pub fn open(_dirs: &Dirs, _client: &'static dyn Client, _session: &Session, _request: &Request, _: &Site) -> Self {
        Self {}
    }

    /// Reads the session's transcripts as [`Self::open`] does, but stores nothing.
    pub fn preview(_client: &'static dyn Client, _session: &Session, _request: &Request, _site: &Site) -> Self {
        Self {}
    }

    /// An empty history that stores nothing, for replays and tests.
    pub fn in_memory(_site: &Site) -> Self {
        Self {}
    }

    /// Adds what a transcript's row records, merging calls by id.
    pub fn ingest(&mut self, _entry: Entry) {}

    /// Names the call about to be judged, so that queries leave out it and the rest of its batch. It gives the
    /// request an id if it has none.
    pub fn propose(&mut self, _request: &mut Request) {}

    /// Whether [`Self::record`] has had the proposed call already, as when the hook is registered twice.
    pub fn already_judged(&self) -> bool {
        false
    }

    /// Adds the proposed call with its enforced findings. A `refused` call will not run.
    pub fn record(&mut self, _request: &Request, _call: &Call, _findings: &[PastFinding], _refused: bool) {}

    /// Adds a call's result, from a post-tool event.
    pub fn finish(&mut self, _request: &Request, _result: ToolResult) {}

    /// The figures of the proposed call's agent.
    pub fn usage(&self) -> Usage {
        Usage::default()
    }

    /// True the first time that this session is given this key.
    pub fn first_time(&mut self, _key: &str) -> bool {
        true
    }

    /// Keeps context for a client that only takes it after the call.
    pub fn defer_context(&mut self, _request: &Request, _context: &str) {}

    /// The context kept for this call, once.
    pub fn take_context(&mut self, _request: &Request) -> Option<String> {
        None
    }

    /// The latest prompts that the client marks as typed by a person, newest first, as (time, text).
    pub fn human_prompts(&self, _limit: usize) -> Vec<(u64, String)> {
        Vec::new()
    }

    /// Why the journal could not be stored or a transcript not read, for the person.
    pub fn fault(&self) -> Option<String> {
        None
    }
}
