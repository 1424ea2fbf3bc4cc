//! A journal and everything that its head names.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;

use serde::{Deserialize, Serialize};

use super::Usage;
use super::event::Event;
use super::feed::ReadProgress;
use super::index::Index;
use super::journal::{Journal, Span, Stored};
use super::key::{self, Field};
use super::later::Holds;
use super::scanner::Scanner;
use super::table::Table;
use crate::client::TranscriptReader;
use crate::model::{CallOutcome, Environment, Kind};

#[derive(Default, Serialize, Deserialize)]
pub struct Head {
    pub table: Table,
    pub index: Index,
    /// How far each transcript has been read. A row names its transcript by its place here.
    pub progress: Vec<ReadProgress>,
    /// By the digest of the agent's id.
    pub usage: BTreeMap<u64, Usage>,
    /// The commands and effects of the calls up to this number are in the index.
    pub understood: u32,
    /// The request digest and number of each recent call that came with no id, until a transcript gives it one.
    pub unnamed: Vec<(u64, u32)>,
    /// The digests of the keys that have had their first time.
    pub seen: BTreeSet<u64>,
    pub deferred: Vec<Deferred>,
    pub holds: Holds,
    /// The journal's size once it had first caught up with the transcripts.
    pub backlog: u64,
}

/// Context that waits for its call's post-tool event.
#[derive(Serialize, Deserialize)]
pub struct Deferred {
    pub id: u64,
    pub request_digest: u64,
    pub text: Span,
}

pub struct EventStore {
    pub journal: Journal,
    pub head: Head,
    pub scanner: Scanner,
    pub environment: Environment,
    /// None if there are no transcripts.
    pub reader: Option<&'static dyn TranscriptReader>,
    /// There is something to commit.
    pub dirty: bool,
    /// Why the last commit failed.
    pub unwritable: Option<String>,
}

impl EventStore {
    pub fn new(file: Option<File>, environment: &Environment, reader: Option<&'static dyn TranscriptReader>) -> Self {
        let (journal, environment) = (Journal::new(file), environment.clone());
        Self {
            journal,
            head: Head::default(),
            scanner: Scanner::default(),
            environment,
            reader,
            dirty: false,
            unwritable: None,
        }
    }

    pub fn event(&mut self, number: u32) -> Stored<Event> {
        self.head.table.get(&self.journal, number)
    }

    /// The newest event with this key.
    pub fn latest(&mut self, key: u64) -> Stored<Option<Event>> {
        let number = self.head.index.last(&self.journal, key, u32::MAX)?;
        number.map(|number| self.event(number)).transpose()
    }

    pub fn call_with_id(&mut self, id: &str) -> Stored<Option<Event>> {
        if id.is_empty() { Ok(None) } else { self.latest(Field::Id.key(id)) }
    }

    /// The newest events, oldest first.
    pub fn recent(&mut self, count: u32) -> Stored<Vec<Event>> {
        let next = self.head.table.next();
        (next.saturating_sub(count).max(1)..next).map(|number| self.event(number)).collect()
    }

    pub fn post(&mut self, key: u64, number: u32) -> Stored<()> {
        self.dirty = true;
        self.head.index.add(&mut self.journal, key, number)
    }

    pub fn usage_of(&mut self, agent: &str) -> &mut Usage {
        self.dirty = true;
        self.head.usage.entry(key::digest(agent)).or_default()
    }

    /// Stores an event, and keeps the index and the counts in step with what changed since it was `before`.
    pub fn save(&mut self, before: Option<&Event>, event: Event) -> Stored<()> {
        type ValueOf = fn(&Event) -> Option<&str>;
        let fields: [(Field, ValueOf); 4] = [
            (Field::Id, |event| Some(event.id.as_str()).filter(|id| !id.is_empty())),
            (Field::Kind, |event| Some(event.kind_name())),
            (Field::Agent, |event| Some(&event.agent.id)),
            (Field::Outcome, |event| event.kind.map(|_| event.outcome.as_str())),
        ];
        for (field, of) in fields {
            if let Some(value) = of(&event).filter(|value| before.and_then(of) != Some(value)) {
                self.post(field.key(value), event.number)?;
            }
        }
        if let Some(before) = before {
            self.usage_of(&before.agent.id).remove(before);
        }
        self.usage_of(&event.agent.id).add(&event);
        self.head.table.set(event);
        Ok(())
    }

    /// A disk that cannot be written is no error here: the history goes on in memory, and `unwritable` says why.
    pub fn commit(&mut self) -> Stored<()> {
        self.finish_scanning()?;
        if !std::mem::take(&mut self.dirty) {
            return Ok(());
        }
        self.head.table.settle(&mut self.journal)?;
        self.head.index.settle(&mut self.journal)?;
        if self.journal.has_file() {
            self.unwritable = self.journal.commit(&self.head).err().map(|error| error.to_string());
        }
        Ok(())
    }
}

impl Usage {
    fn add(&mut self, event: &Event) {
        let (calls, spawns) = counted(event);
        (self.calls, self.spawns) = (self.calls + calls, self.spawns + spawns);
    }

    pub(super) fn remove(&mut self, event: &Event) {
        let (calls, spawns) = counted(event);
        (self.calls, self.spawns) = (self.calls.saturating_sub(calls), self.spawns.saturating_sub(spawns));
    }
}

/// A call that repeats its parent is not another call, and a refused spawn started nothing.
fn counted(event: &Event) -> (u64, u64) {
    let is_call = event.request.is_some() && event.parent.is_none();
    let is_spawn = event.kind == Some(Kind::Spawn) && event.outcome != CallOutcome::Refused;
    (is_call.into(), is_spawn.into())
}
