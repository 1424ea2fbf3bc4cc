//! Keeps a history usable: catches it up, and rebuilds it when it is damaged, replaced or too large.

use super::History;
use super::journal::{JournalError, Stored};
use super::scanner::Scanner;
use super::store::{EventStore, Head};
use crate::model::{CallOutcome, Problem, ProblemKind};

/// Bytes by which a journal may grow after it first caught up. Then it is made again from the transcripts.
const GROWTH_LIMIT: u64 = if cfg!(test) { 16 << 20 } else { 256 << 20 };

/// The decisions on this many of the newest events are carried over to a journal that is made again.
const CARRIED_OVER: u32 = 200;

impl History {
    /// Reads what the transcripts have gained.
    pub(super) fn catch_up(&self, store: &mut EventStore) -> Stored<()> {
        let Some(reader) = store.reader else { return Ok(()) };
        let caught_up = store.catch_up(reader, &self.transcripts)?;
        self.unreadable.replace(caught_up.unreadable);
        if store.head.backlog == 0 {
            store.head.backlog = store.journal.end();
        }
        if caught_up.replaced || store.journal.end().saturating_sub(store.head.backlog) > GROWTH_LIMIT {
            return self.rebuild(store);
        }
        Ok(())
    }

    fn rebuild(&self, store: &mut EventStore) -> Stored<()> {
        let mut transcripts = self.transcripts.clone();
        let mut others = store.known_transcripts();
        others.retain(|other| transcripts.iter().all(|listed| listed.path != other.path));
        transcripts.extend(others);
        let mut decided = store.recent(CARRIED_OVER).unwrap_or_default();
        decided.retain(|event| event.judged);

        store.journal.clear();
        store.head = Head { seen: std::mem::take(&mut store.head.seen), ..Head::default() };
        (store.scanner, store.dirty) = (Scanner::default(), true);
        if let Some(reader) = store.reader {
            let caught_up = store.catch_up(reader, &transcripts)?;
            let changing = caught_up.replaced.then(|| "a transcript keeps being replaced".into());
            self.unreadable.replace(caught_up.unreadable.or(changing));
        }
        store.head.backlog = store.journal.end();
        for old in decided {
            if let Some(event) = store.call_with_id(&old.id)?.filter(|event| event.request_digest == old.request_digest)
            {
                let refused = old.outcome == CallOutcome::Refused && event.outcome != CallOutcome::Ok;
                store.judge(Some(&event), event.clone(), &old.findings, refused)?;
            }
        }
        let mut proposal = self.proposal.borrow_mut();
        let with_id = store.call_with_id(&proposal.id)?;
        proposal.place(store, with_id, self.live)
    }

    /// Does something with the store. If that meets damage, the journal is made again and it gets one more try.
    pub(super) fn with_repair<T>(&self, mut action: impl FnMut(&mut EventStore) -> Stored<T>) -> Stored<T> {
        let store = &mut self.store.borrow_mut();
        match action(store) {
            Err(JournalError::Damaged) => {
                self.repair(store)?;
                action(store)
            }
            done => done,
        }
    }

    pub(super) fn repair(&self, store: &mut EventStore) -> Stored<()> {
        self.fault.replace(Some(format!("{}, and was made again from the transcripts", JournalError::Damaged)));
        self.rebuild(store)
    }

    /// Like [`Self::with_repair`], for a change. After one that failed, the history is incomplete and answers nothing.
    pub(super) fn change<T: Default>(&self, action: impl FnMut(&mut EventStore) -> Stored<T>) -> T {
        self.with_repair(action).unwrap_or_else(|error| {
            self.unreadable.replace(Some(error.to_string()));
            T::default()
        })
    }

    pub(super) fn query<T>(&self, action: impl FnMut(&mut EventStore) -> Stored<T>) -> Result<T, Problem> {
        let answer = self.with_repair(action).map_err(|error| error.to_string());
        self.unreadable.borrow().clone().map_or(answer, Err).map_err(|why| ProblemKind::Unreadable.because(why))
    }
}
