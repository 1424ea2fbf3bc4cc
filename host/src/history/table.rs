//! Events by number. A changed event is appended again, and its place here is moved.

use std::collections::{BTreeMap, btree_map};

use serde::{Deserialize, Serialize};

use super::event::Event;
use super::journal::{Journal, JournalError, Span, Stored};

/// Places in one page. The journal's head holds the last page, and the place of each full one.
const PAGE: usize = 128;

#[derive(Default, Serialize, Deserialize)]
pub struct Table {
    len: u32,
    pages: Vec<Span>,
    last_page: Vec<Span>,
    #[serde(skip)]
    changed: BTreeMap<u32, Event>,
    #[serde(skip)]
    loaded: BTreeMap<usize, Vec<Span>>,
}

impl Table {
    /// The number that the next event gets. The first is 1, so that `after` = 0 leaves none out.
    pub fn next(&self) -> u32 {
        self.len + 1
    }

    pub fn get(&mut self, journal: &Journal, number: u32) -> Stored<Event> {
        if let Some(event) = self.changed.get(&number) {
            return Ok(event.clone());
        }
        let (page, place) = position(number);
        journal.get(*self.page(journal, page)?.get(place).ok_or(JournalError::Damaged)?)
    }

    /// Replaces an event, or adds the next one.
    pub fn set(&mut self, event: Event) {
        self.len = self.len.max(event.number);
        self.changed.insert(event.number, event);
    }

    /// Moves what waits in memory to where a commit will store it.
    pub fn settle(&mut self, journal: &mut Journal) -> Stored<()> {
        let mut rewritten = Vec::new();
        for (number, event) in std::mem::take(&mut self.changed) {
            let ((page, place), span) = (position(number), journal.put(&event));
            if page < self.pages.len() && rewritten.last() != Some(&page) {
                rewritten.push(page);
            }
            match self.page(journal, page)?.get_mut(place) {
                Some(known) => *known = span,
                None => self.last_page.push(span),
            }
            if self.last_page.len() == PAGE {
                self.pages.push(journal.put(&std::mem::take(&mut self.last_page)));
            }
        }
        for page in rewritten {
            let (span, places) = self.pages.get_mut(page).zip(self.loaded.get(&page)).ok_or(JournalError::Damaged)?;
            *span = journal.put(places);
        }
        Ok(())
    }

    fn page(&mut self, journal: &Journal, page: usize) -> Stored<&mut Vec<Span>> {
        let Some(span) = self.pages.get(page) else { return Ok(&mut self.last_page) };
        Ok(match self.loaded.entry(page) {
            btree_map::Entry::Occupied(known) => known.into_mut(),
            btree_map::Entry::Vacant(place) => place.insert(journal.get(*span)?),
        })
    }
}

fn position(number: u32) -> (usize, usize) {
    let index = number.saturating_sub(1) as usize;
    (index / PAGE, index % PAGE)
}
