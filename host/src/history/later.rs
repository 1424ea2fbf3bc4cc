//! What the history does for the events after a call and at the end of a turn.

use serde::{Deserialize, Serialize};

use super::History;
use super::event::Event;
use super::journal::Stored;
use super::key::{self, Field};
use super::proposal::Proposal;
use super::store::EventStore;
use crate::model::{PastFinding, Request};

/// Times that one turn is held, so that a finding whose target keeps changing cannot hold it for ever.
const HOLD_LIMIT: u8 = 3;

/// What has held the current turn.
#[derive(Default, Serialize, Deserialize)]
pub struct Holds {
    /// The number of the prompt that began the turn.
    prompt: u32,
    times: u8,
    /// The digest of each finding's key.
    findings: Vec<u64>,
}

impl History {
    /// Prepares for queries on behalf of this request's agent, with no call proposed and so none hidden.
    pub(crate) fn look_back(&mut self, request: &Request) {
        let mut proposal = Proposal::new(request, key::request_digest(request));
        proposal.usage =
            self.store.get_mut().head.usage.get(&key::digest(&request.agent.id)).copied().unwrap_or_default();
        self.proposal.replace(proposal);
    }

    /// The event of the call with this id.
    pub(crate) fn event_with_id(&self, id: &str) -> Option<Event> {
        self.change(|store| store.call_with_id(id))
    }

    /// Keeps more findings with an event. With no number, that is the latest.
    pub(crate) fn add_findings(&mut self, number: Option<u32>, findings: &[PastFinding]) {
        if findings.is_empty() {
            return;
        }
        self.commit(|store| {
            let Some(number) = number.or((1..store.head.table.next()).next_back()) else { return Ok(()) };
            let before = store.event(number)?;
            let mut event = before.clone();
            event.findings.extend(findings.iter().filter(|finding| !before.findings.contains(finding)).cloned());
            store.index_findings(number, findings)?;
            store.save(Some(&before), event)
        });
    }

    /// Of the findings with these keys, those that may hold the turn now. They will not hold it again. There are none if
    /// that cannot be stored, since some clients would then go round for ever.
    pub(crate) fn take_holds(&mut self, keys: &[String], is_continued: bool) -> Vec<String> {
        let taken = self.commit(|store| store.take_holds(keys, is_continued));
        let store = self.store.get_mut();
        let is_stored = !self.live || (store.journal.has_file() && store.unwritable.is_none());
        if is_stored { taken } else { Vec::new() }
    }
}

impl EventStore {
    fn take_holds(&mut self, keys: &[String], is_continued: bool) -> Stored<Vec<String>> {
        let prompt = self.latest(Field::Kind.key("prompt"))?.map_or(0, |prompt| prompt.number);
        let holds = &mut self.head.holds;
        if holds.prompt != prompt && !is_continued {
            *holds = Holds::default();
        }
        holds.prompt = prompt;
        let is_new = |key: &&String| holds.times < HOLD_LIMIT && !holds.findings.contains(&key::digest(key));
        let taken: Vec<_> = keys.iter().filter(is_new).cloned().collect();
        holds.times += u8::from(!taken.is_empty());
        holds.findings.extend(taken.iter().map(|key| key::digest(key)));
        self.dirty = true;
        Ok(taken)
    }
}
