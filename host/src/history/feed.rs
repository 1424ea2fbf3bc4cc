//! Brings the journal up to date with the session's transcripts.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::io::{self, ErrorKind};
use std::path::Path;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::event::RowLocation;
use super::journal::{JournalError, Span, Stored, encode};
use super::rows::{Cursor, ReadError, RowStream};
use super::store::EventStore;
use crate::base::disk::Stamp;
use crate::client::{ReaderState, Transcript, TranscriptReader};

/// Bytes of transcript between commits. It bounds memory, and what is lost if the hook is killed.
const COMMIT_BYTES: u64 = 8 << 20;

/// What the head holds of a transcript: enough to see that it has not changed.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct ReadProgress {
    #[serde(with = "postcard::fixint::le")]
    path: u64,
    /// The digest of the file's metadata when it was read to its end.
    stamp: Option<u64>,
    cursor: Span,
}

#[derive(Default)]
pub struct CatchUp {
    /// A transcript no longer holds what was read from it.
    pub replaced: bool,
    pub unreadable: Option<String>,
}

struct OpenTranscript {
    transcript: u32,
    stamp: u64,
    rows: RowStream,
}

impl EventStore {
    /// Reads what is new. Rows from several files are taken in the order of their times.
    pub fn catch_up(&mut self, reader: &dyn TranscriptReader, transcripts: &[Transcript]) -> Stored<CatchUp> {
        let (mut result, mut streams, mut buffer) = (CatchUp::default(), Vec::new(), Vec::new());
        for transcript in transcripts {
            match std::fs::metadata(&transcript.path) {
                Ok(metadata) => streams.extend(self.stream(transcript, &metadata)?),
                Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {}
                Err(error) => result.unreadable = Some(unreadable(&transcript.path, &error)),
            }
        }
        let mut turns: BinaryHeap<_> = (0..streams.len()).map(|place| Reverse((0, place))).collect();
        let mut uncommitted = 0;
        while let Some(Reverse((_, place))) = turns.pop() {
            let Some(stream) = streams.get_mut(place) else { continue };
            if let Some(parsed) = stream.rows.ready.pop_front() {
                let row = RowLocation { transcript: stream.transcript, span: parsed.span };
                parsed.entries.iter().try_for_each(|entry| self.ingest(entry, Some(row)))?;
                uncommitted += u64::from(parsed.span.len);
            }
            if stream.rows.ready.is_empty() && uncommitted >= COMMIT_BYTES {
                // The other files' cursors lag behind. Should the hook die now, their rows are merged again.
                self.advance(stream, None);
                self.commit()?;
                uncommitted = 0;
            }
            let filled = stream.rows.fill(reader, &mut buffer);
            let path = Path::new(&stream.rows.cursor.path);
            match (filled, stream.rows.ready.front()) {
                (Err(ReadError::Replaced), _) => return Ok(CatchUp { replaced: true, ..result }),
                (Err(ReadError::Unreadable(error)), _) => {
                    result.unreadable = Some(unreadable(path, &error));
                    self.advance(stream, None);
                }
                (Ok(()), Some(next)) => turns.push(Reverse((next.time, place))),
                (Ok(()), None) if stream.rows.cursor.is_json == Some(false) => {
                    result.unreadable = Some(unreadable(path, &io::Error::other("no line of it is a JSON object")));
                }
                (Ok(()), None) => self.advance(stream, Some(stream.stamp)),
            }
        }
        Ok(result)
    }

    /// None if the file is as it was.
    fn stream(&mut self, transcript: &Transcript, metadata: &std::fs::Metadata) -> Stored<Option<OpenTranscript>> {
        let path = xxh3_64(transcript.path.as_os_str().as_encoded_bytes());
        let stamp = xxh3_64(&encode(&Stamp::from(metadata)));
        let (place, cursor) = match self.head.progress.iter().enumerate().find(|(_, known)| known.path == path) {
            Some((_, known)) if known.stamp == Some(stamp) => return Ok(None),
            Some((place, known)) => (place, self.journal.get(known.cursor)?),
            None => {
                let state = ReaderState {
                    agent: transcript.agent.clone(),
                    cwd: self.environment.root.clone(),
                    ..ReaderState::default()
                };
                let cursor = Cursor::new(transcript.path.clone(), state);
                self.head.progress.push(ReadProgress { path, stamp: None, cursor: self.journal.put(&cursor) });
                (self.head.progress.len() - 1, cursor)
            }
        };
        Ok(Some(OpenTranscript { transcript: place as u32, stamp, rows: RowStream::new(cursor, metadata.len()) }))
    }

    fn advance(&mut self, stream: &OpenTranscript, stamp: Option<u64>) {
        if let Some(known) = self.head.progress.get_mut(stream.transcript as usize) {
            (known.stamp, known.cursor) = (stamp, self.journal.put(&stream.rows.cursor));
            self.dirty = true;
        }
    }

    pub fn cursor(&self, transcript: u32) -> Stored<Cursor> {
        self.journal.get(self.head.progress.get(transcript as usize).ok_or(JournalError::Damaged)?.cursor)
    }

    /// Every transcript that has been read, as far as the journal can still tell.
    pub fn known_transcripts(&self) -> Vec<Transcript> {
        let cursors = (0..self.head.progress.len() as u32).filter_map(|place| self.cursor(place).ok());
        cursors.map(|cursor| Transcript { path: cursor.path.into(), agent: cursor.state.agent }).collect()
    }
}

pub fn unreadable(path: &Path, error: &io::Error) -> String {
    format!("the transcript {} cannot be read: {error}", path.display())
}
