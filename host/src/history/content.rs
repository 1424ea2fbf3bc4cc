//! An event's text, request and effects, from wherever they are kept.

use std::path::Path;

use super::event::{Event, KeptRequest, KeptText, RowLocation};
use super::journal::{JournalError, Stored};
use super::merge::within_limit;
use super::store::EventStore;
use super::{feed, key};
use crate::base::disk;
use crate::base::platform::FileExt;
use crate::client::ReaderState;
use crate::effects;
use crate::model::{Call, HistoryEntry, Request};

impl EventStore {
    /// Empty for a call with no result yet.
    pub fn text(&self, event: &Event) -> Stored<String> {
        match event.text {
            None => Ok(String::new()),
            Some(KeptText::Here(span)) => {
                String::from_utf8(self.journal.read(span)?.into_owned()).map_err(|_| JournalError::Damaged)
            }
            Some(KeptText::There(row)) => self.find_in(row, |entry| match entry {
                HistoryEntry::Result { id, result } if id == event.id => Some(within_limit(&result.text).into_owned())
                    .filter(|text| key::digest(text) == event.result_digest),
                _ => None,
            }),
        }
    }

    /// None for a prompt, a result whose call is unknown, and an input that was too large to keep.
    pub fn request(&self, event: &Event) -> Stored<Option<Request>> {
        match &event.request {
            None | Some(KeptRequest::TooLarge) => Ok(None),
            Some(KeptRequest::Here(span)) => self.journal.get(*span).map(Some),
            Some(KeptRequest::There { row, cwd }) => self.find_in(*row, |entry| match entry {
                HistoryEntry::Call(request) if request.id == event.id => {
                    Some(Some(Request { cwd: cwd.clone(), time: event.time, agent: event.agent.clone(), ..request }))
                }
                _ => None,
            }),
        }
    }

    /// A call that the hook never saw is worked out now. One that is not known at all has no effects.
    pub fn call(&self, event: &Event) -> Stored<Option<Call>> {
        let Some(kind) = event.kind else { return Ok(None) };
        let call = match event.call {
            Some(span) => self.journal.get(span)?,
            None => match self.request(event)? {
                Some(request) => effects::understand(&request, &self.environment),
                None => Call {
                    id: String::new(),
                    kind,
                    tool: event.tool.clone(),
                    cwd: self.environment.root.clone(),
                    root: self.environment.root.clone(),
                    time: event.time,
                    commands: Vec::new(),
                    effects: Vec::new(),
                },
            },
        };
        Ok(Some(Call { id: event.id.clone(), ..call }))
    }

    /// Puts in the index the commands and effects of every call above `after`. A backlog waits for the first query
    /// that needs them, since parsing its commands costs as much again as reading it.
    pub fn understand_after(&mut self, after: u32) -> Stored<()> {
        let next = self.head.table.next();
        for number in after.max(self.head.understood).saturating_add(1)..next {
            let event = self.event(number)?;
            if event.call.is_none()
                && let Some(call) = self.call(&event)?
            {
                key::of_call(&call).try_for_each(|key| self.post(key, number))?;
            }
        }
        if after <= self.head.understood {
            self.head.understood = next - 1;
        }
        Ok(())
    }

    fn find_in<T>(&self, row: RowLocation, pick: impl FnMut(HistoryEntry) -> Option<T>) -> Stored<T> {
        let cursor = self.cursor(row.transcript)?;
        let path = Path::new(&cursor.path);
        let (file, _) =
            disk::open_regular(path).map_err(|error| JournalError::Unreadable(feed::unreadable(path, &error)))?;
        let mut line = vec![0; row.span.len as usize];
        file.read_exact_at(&mut line, row.span.at).map_err(|_| JournalError::Damaged)?;
        let mut state = ReaderState { agent: cursor.state.agent, cwd: cursor.state.cwd, ..ReaderState::default() };
        let mut entries = Vec::new();
        self.reader.ok_or(JournalError::Damaged)?.read_row(&line, &mut state, &mut entries);
        entries.into_iter().find_map(pick).ok_or(JournalError::Damaged)
    }
}
