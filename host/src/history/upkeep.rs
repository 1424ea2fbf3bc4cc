//! Keeps a history usable: catches it up, and starts it again when it is damaged, replaced or too large.

use super::journal::{Stored, Trouble};
use super::scanner::Scanner;
use super::store::{Head, Store};
use super::{History, Outcome};
use crate::problem::{Problem, ProblemKind};

/// Bytes by which a journal may grow after it first caught up. Then it is made again from the transcripts.
const GROWTH_LIMIT: u64 = if cfg!(test) { 16 << 20 } else { 256 << 20 };

/// The decisions on this many of the newest events are carried over to a journal that is made again.
const CARRIED_OVER: u32 = 200;

impl History {
    /// Reads what the transcripts have gained.
    pub(super) fn catch_up(&self, store: &mut Store) -> Stored<()> {
        let Some(client) = store.client else { return Ok(()) };
        let fed = store.catch_up(client, &self.transcripts)?;
        self.unreadable.replace(fed.unreadable);
        if store.head.backlog == 0 {
            store.head.backlog = store.journal.end();
        }
        if fed.replaced || store.journal.end().saturating_sub(store.head.backlog) > GROWTH_LIMIT {
            return self.start_again(store);
        }
        Ok(())
    }

    fn start_again(&self, store: &mut Store) -> Stored<()> {
        let mut transcripts = self.transcripts.clone();
        let mut others = store.known_transcripts();
        others.retain(|other| transcripts.iter().all(|listed| listed.path != other.path));
        transcripts.extend(others);
        let mut decided = store.recent(CARRIED_OVER).unwrap_or_default();
        decided.retain(|event| event.judged);

        store.journal.clear();
        store.head = Head { seen: std::mem::take(&mut store.head.seen), ..Head::default() };
        (store.scanner, store.dirty) = (Scanner::default(), true);
        if let Some(client) = store.client {
            let fed = store.catch_up(client, &transcripts)?;
            let changing = fed.replaced.then(|| "a transcript keeps being replaced".into());
            self.unreadable.replace(fed.unreadable.or(changing));
        }
        store.head.backlog = store.journal.end();
        for old in decided {
            if let Some(event) = store.call_with_id(&old.id)?.filter(|event| event.likeness == old.likeness) {
                let refused = old.outcome == Outcome::Refused && event.outcome != Outcome::Ok;
                store.judge(Some(&event), event.clone(), &old.findings, refused)?;
            }
        }
        let mut proposal = self.proposal.borrow_mut();
        let with_id = store.call_with_id(&proposal.id)?;
        proposal.place(store, with_id, self.live)
    }

    /// Does something with the store. If that meets damage, the journal is made again and it gets one more try.
    pub(super) fn mending<T>(&self, mut action: impl FnMut(&mut Store) -> Stored<T>) -> Stored<T> {
        let store = &mut self.store.borrow_mut();
        match action(store) {
            Err(Trouble::Damaged) => {
                self.mend(store)?;
                action(store)
            }
            done => done,
        }
    }

    pub(super) fn mend(&self, store: &mut Store) -> Stored<()> {
        self.fault.replace(Some(format!("{}, and was made again from the transcripts", Trouble::Damaged)));
        self.start_again(store)
    }

    /// Like [`Self::mending`], for a change. After one that failed, the history is incomplete and answers nothing.
    pub(super) fn change<T: Default>(&self, action: impl FnMut(&mut Store) -> Stored<T>) -> T {
        self.mending(action).unwrap_or_else(|trouble| {
            self.unreadable.replace(Some(trouble.to_string()));
            T::default()
        })
    }

    pub(super) fn query<T>(&self, action: impl FnMut(&mut Store) -> Stored<T>) -> Result<T, Problem> {
        let answer = self.mending(action).map_err(|trouble| trouble.to_string());
        self.unreadable.borrow().clone().map_or(answer, Err).map_err(|why| ProblemKind::Unreadable.because(why))
    }
}
