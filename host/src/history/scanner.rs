//! Finds the tokens in new texts. On a long backlog that is a third of the work, so it is done beside the reading.

use std::sync::Arc;
use std::thread::{self, JoinHandle};

use super::journal::{Stored, Trouble};
use super::key;
use super::store::Store;
use crate::call::Kind;
use crate::tokens;

/// Bytes of text that are worth a thread.
const BATCH: usize = 1 << 20;

struct Text {
    number: u32,
    kind: Option<Kind>,
    text: String,
}

/// Keys, each with its event.
type Found = Vec<(u64, u32)>;

#[derive(Default)]
pub struct Scanner {
    waiting: Vec<Text>,
    bytes: usize,
    running: Option<JoinHandle<Found>>,
}

impl Store {
    /// The tokens are in the index after the next [`Self::finish_scanning`].
    pub fn scan(&mut self, number: u32, kind: Option<Kind>, text: &str) -> Stored<()> {
        self.scanner.waiting.push(Text { number, kind, text: text.into() });
        self.scanner.bytes += text.len();
        if self.scanner.bytes < BATCH {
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

    fn post_all(&mut self, found: Found) -> Stored<()> {
        found.into_iter().try_for_each(|(key, number)| self.post(key, number))
    }
}

fn found_by(running: Option<JoinHandle<Found>>) -> Stored<Found> {
    let joined = running.map_or(Ok(Found::new()), JoinHandle::join);
    joined.map_err(|_| Trouble::Unreadable("the results could not be indexed".into()))
}

fn scan(texts: &[Text]) -> Found {
    let mut found = Found::new();
    for Text { number, kind, text } in texts {
        tokens::scan(text, |token| found.push((key::token(&token.value, *kind), *number)));
    }
    found.sort_unstable();
    found.dedup();
    found
}
