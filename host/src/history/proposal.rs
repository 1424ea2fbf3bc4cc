//! The call being judged, and what must be kept out of the history because of it.

use super::event::Event;
use super::journal::Stored;
use super::store::EventStore;
use super::{Usage, key};
use crate::model::Request;

/// How many events after the proposed call are searched for the rest of its batch.
const BATCH_LIMIT: usize = 256;

#[derive(Clone, Default)]
pub struct Hidden {
    numbers: Vec<u32>,
    /// When a recorded call is judged: it and everything later.
    pub from: Option<u32>,
}

impl Hidden {
    pub fn hides(&self, number: u32) -> bool {
        self.numbers.contains(&number) || self.from.is_some_and(|from| number >= from)
    }
}

#[derive(Default)]
pub struct Proposal {
    pub id: String,
    pub agent: String,
    pub parent: Option<String>,
    pub request_digest: u64,
    pub input_digest: u64,
    /// Its event, if some source already has it.
    pub known: Option<Event>,
    pub hidden: Hidden,
    pub usage: Usage,
}

impl Proposal {
    pub fn new(request: &Request, request_digest: u64) -> Self {
        Self {
            id: request.id.clone(),
            agent: request.agent.id.clone(),
            parent: request.parent.clone(),
            request_digest,
            input_digest: key::input_digest(request, request_digest),
            ..Self::default()
        }
    }

    /// Works out what to hide, given the event with the call's id. In a `live` session the call has not run yet.
    pub fn place(&mut self, store: &mut EventStore, with_id: Option<Event>, live: bool) -> Stored<()> {
        // An id that was judged for something else, or that has run, is being used again.
        let is_other =
            |event: &Event| (event.judged && event.request_digest != self.request_digest) || (live && !event.is_open());
        self.known = with_id.filter(|event| !is_other(event));
        self.hidden = Hidden::default();
        self.usage = store.head.usage.get(&key::digest(&self.agent)).copied().unwrap_or_default();
        if let Some(parent) = store.call_with_id(self.parent.as_deref().unwrap_or_default())? {
            self.hide(&parent);
        }
        let Some(known) = self.known.clone() else { return Ok(()) };
        self.hide(&known);
        let looks_back = !known.is_open() && known.request.is_some();
        self.hidden.from = looks_back.then_some(known.number);
        for number in
            (known.number + 1..store.head.table.next()).take(if looks_back { usize::MAX } else { BATCH_LIMIT })
        {
            let later = store.event(number)?;
            if looks_back || (later.agent.id == known.agent.id && later.is_open() && !later.judged) {
                self.hide(&later);
            }
        }
        Ok(())
    }

    fn hide(&mut self, event: &Event) {
        if !self.hidden.hides(event.number) {
            self.hidden.numbers.push(event.number);
        }
        if event.agent.id == self.agent {
            self.usage.remove(event);
        }
    }
}
