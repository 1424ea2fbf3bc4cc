//! Reads a transcript's whole lines from a saved cursor.

use std::collections::VecDeque;
use std::io;
use std::path::PathBuf;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::journal::Span;
use crate::base::disk;
use crate::base::platform::FileExt;
use crate::client::{ReaderState, TranscriptReader};
use crate::model::HistoryEntry;

/// Bytes. A longer line is skipped.
const ROW_LIMIT: usize = 32 << 20;

/// Bytes of the first read of a file and of the largest. Many files may be under way at once.
const FIRST_READ: usize = 32 << 10;
const LARGEST_READ: usize = 256 << 10;

/// Bytes before the cursor that must be unchanged for the file to count as the same.
const TAIL_BYTES: usize = 1 << 10;

#[derive(Clone, Serialize, Deserialize)]
pub struct Cursor {
    /// As bytes, since a path need not be text.
    pub path: std::ffi::OsString,
    pub state: ReaderState,
    pub offset: u64,
    /// The length and the digest of the bytes that end at the offset.
    tail_len: u32,
    tail_digest: u64,
    /// Whether any line so far looked like JSON; None before the first that is not blank.
    pub is_json: Option<bool>,
}

impl Cursor {
    pub fn new(path: PathBuf, state: ReaderState) -> Self {
        Self { path: path.into(), state, offset: 0, tail_len: 0, tail_digest: xxh3_64(&[]), is_json: None }
    }
}

/// The entries of one line.
pub struct ParsedRow {
    pub span: Span,
    /// Its own, or else that of the last line that had one.
    pub time: u64,
    pub entries: Vec<HistoryEntry>,
}

pub enum ReadError {
    /// The file no longer holds what was read from it.
    Replaced,
    Unreadable(io::Error),
}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::UnexpectedEof { Self::Replaced } else { Self::Unreadable(error) }
    }
}

pub struct RowStream {
    /// It stands after the lines in `ready`.
    pub cursor: Cursor,
    pub ready: VecDeque<ParsedRow>,
    /// The size of the file when it was first looked at. What is written later is for the next call.
    size: u64,
    read: usize,
    time: u64,
    pub ended: bool,
}

impl RowStream {
    pub fn new(cursor: Cursor, size: u64) -> Self {
        Self { cursor, ready: VecDeque::new(), size, read: FIRST_READ, time: 0, ended: false }
    }

    /// Reads on until a line is ready or the file ends. It holds no file open in between.
    pub fn fill(&mut self, reader: &dyn TranscriptReader, buffer: &mut Vec<u8>) -> Result<(), ReadError> {
        if !self.ready.is_empty() || self.ended {
            return Ok(());
        }
        let (file, _) = disk::open_regular(self.cursor.path.as_ref())?;
        while self.ready.is_empty() && !self.ended {
            let left = self.size.checked_sub(self.cursor.offset).ok_or(ReadError::Replaced)?;
            let (tail, wanted) = (self.cursor.tail_len as usize, left.min(self.read as u64) as usize);
            buffer.resize(tail + wanted, 0);
            file.read_exact_at(buffer, self.cursor.offset.saturating_sub(tail as u64))?;
            let (before, new) = buffer.split_at(tail);
            if xxh3_64(before) != self.cursor.tail_digest {
                return Err(ReadError::Replaced);
            }
            self.ended = wanted as u64 == left;
            let taken = match self.take_lines(reader, new) {
                // What is left of such a line is no JSON, and so adds nothing.
                0 if wanted >= ROW_LIMIT => wanted,
                taken => taken,
            };
            self.read = if taken == 0 { self.read * 2 } else { (self.read * 2).min(LARGEST_READ) };
            let passed = buffer.get((tail + taken).saturating_sub(TAIL_BYTES)..tail + taken).unwrap_or_default();
            (self.cursor.tail_len, self.cursor.tail_digest) = (passed.len() as u32, xxh3_64(passed));
            self.cursor.offset += taken as u64;
        }
        Ok(())
    }

    /// Returns how many bytes were whole lines.
    fn take_lines(&mut self, reader: &dyn TranscriptReader, bytes: &[u8]) -> usize {
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', bytes) {
            self.take_line(reader, bytes.get(start..end).unwrap_or_default(), start);
            start = end + 1;
        }
        // A last line with no line break is either still being written, or whole.
        let rest = bytes.get(start..).unwrap_or_default();
        if self.ended && rest.trim_ascii_end().ends_with(b"}") && serde_json::from_slice::<IgnoredAny>(rest).is_ok() {
            self.take_line(reader, rest, start);
            return bytes.len();
        }
        start
    }

    fn take_line(&mut self, reader: &dyn TranscriptReader, line: &[u8], start: usize) {
        let Some(last) = line.trim_ascii_end().last() else { return };
        self.cursor.is_json = self.cursor.is_json.max(Some(*last == b'}'));
        let mut entries = Vec::new();
        reader.read_row(line, &mut self.cursor.state, &mut entries);
        for entry in &entries {
            match entry {
                HistoryEntry::Prompt { time, .. } => self.time = *time,
                HistoryEntry::Call(request) => self.time = request.time,
                HistoryEntry::Result { .. } | HistoryEntry::Usage { .. } => {}
            }
        }
        if !entries.is_empty() {
            let span = Span { at: self.cursor.offset + start as u64, len: line.len() as u32 };
            self.ready.push_back(ParsedRow { span, time: self.time, entries });
        }
    }
}
