//! Finds the tokens in new texts. On a long backlog that is a third of the work, so it is done beside the reading.

use std::sync::Arc;
use std::thread::{self, JoinHandle};

use super::journal::{JournalError, Stored};
use super::key;
use super::store::EventStore;
use crate::base::tokens;
use crate::model::Kind;

/// Bytes of text that are worth a thread.
const BATCH_BYTES: usize = 1 << 20;

struct WaitingText {
    number: u32,
    kind: Option<Kind>,
    text: String,
}

/// Keys, each with its event.
type Postings = Vec<(u64, u32)>;

#[derive(Default)]
pub struct Scanner {
    waiting: Vec<WaitingText>,
    bytes: usize,
    running: Option<JoinHandle<Postings>>,
}

impl EventStore {
    /// The tokens are in the index after the next [`Self::finish_scanning`].
    pub fn scan(&mut self, number: u32, kind: Option<Kind>, text: &str) -> Stored<()> {
        self.scanner.waiting.push(WaitingText { number, kind, text: text.into() });
        self.scanner.bytes += text.len();
        if self.scanner.bytes < BATCH_BYTES {
            return Ok(());
        }
        let Scanner { waiting, running, .. } = std::mem::take(&mut self.scanner);
        let (earlier, batch) = (found_by(running)?, Arc::new(waiting));
        let shared = Arc::clone(&batch);
        self.scanner.running = thread::Builder::new().spawn(move || scan(&shared)).ok();
        if self.scanner.running.is_none() {
            self.post_all(scan(&batch))?;
        }
        self.post_all(earlier)
    }

    pub fn finish_scanning(&mut self) -> Stored<()> {
        let Scanner { waiting, running, .. } = std::mem::take(&mut self.scanner);
        self.post_all(scan(&waiting))?;
        self.post_all(found_by(running)?)
    }

    fn post_all(&mut self, found: Postings) -> Stored<()> {
        found.into_iter().try_for_each(|(key, number)| self.post(key, number))
    }
}

fn found_by(running: Option<JoinHandle<Postings>>) -> Stored<Postings> {
    let joined = running.map_or(Ok(Postings::new()), JoinHandle::join);
    joined.map_err(|_| JournalError::Unreadable("the results could not be indexed".into()))
}

fn scan(texts: &[WaitingText]) -> Postings {
    let mut found = Postings::new();
    for WaitingText { number, kind, text } in texts {
        for text in std::iter::once(text).chain(&tokens::undisguised(text)) {
            tokens::scan(text, |token| found.push((key::token(&token.value, *kind), *number)));
        }
    }
    found.sort_unstable();
    found.dedup();
    found
}
