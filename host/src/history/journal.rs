//! The bytes of a session's history: checksummed records that are only ever appended, and one head that names them.
//!
//! A commit writes the new records, then the head into the slot that is not in use, then the small root that points at
//! that head. A process that dies at any point leaves the root before it intact. Records wait in memory until they are
//! committed, so a journal with no file, or on a full disk, works just the same.

use std::borrow::Cow;
use std::fs::File;
use std::io;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::base::platform::FileExt;

/// Changes whenever anything stored does: a type, a digest, a key, or what counts as a token.
const LAYOUT: u64 = u64::from_le_bytes(*b"hkrein02");

const CHECKSUM_BYTES: usize = size_of::<u64>();
const ROOT_BYTES: usize = 64;

/// Bytes for each of the two heads. A larger head is appended like any record.
const SLOT_BYTES: u64 = 32 << 10;
const FIRST_RECORD: u64 = ROOT_BYTES as u64 + 2 * SLOT_BYTES;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum JournalError {
    /// What was stored cannot be trusted. It is rebuilt from the transcripts.
    #[error("the session's journal was damaged")]
    Damaged,
    #[error("{0}")]
    Unreadable(String),
}

pub type Stored<T> = Result<T, JournalError>;

/// Where a record is, without its checksum.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Span {
    pub at: u64,
    pub len: u32,
}

#[derive(Serialize, Deserialize)]
struct RootRecord {
    layout: u64,
    head: Span,
    end: u64,
}

pub struct Journal {
    file: Option<File>,
    head: Span,
    /// Where the file's records end and `fresh` begins.
    committed: u64,
    fresh: Vec<u8>,
}

impl Journal {
    pub fn new(file: Option<File>) -> Self {
        Self { file, head: Span::default(), committed: FIRST_RECORD, fresh: Vec::new() }
    }

    /// The last head that was committed. None for a new file, or one in another layout.
    pub fn resume<Head: DeserializeOwned>(&mut self) -> Stored<Option<Head>> {
        let Some(file) = &self.file else { return Ok(None) };
        let mut root = [0; ROOT_BYTES];
        file.read_at(&mut root, 0).map_err(|_| JournalError::Damaged)?;
        if root == [0; ROOT_BYTES] {
            return Ok(None);
        }
        let root: RootRecord = decode(checked(&root, 0)?)?;
        if root.layout != LAYOUT {
            self.clear();
            return Ok(None);
        }
        (self.head, self.committed) = (root.head, root.end);
        self.get(root.head).map(Some)
    }

    /// Forgets everything.
    pub fn clear(&mut self) {
        if let Some(file) = &self.file {
            // If this fails, so will the next commit, which reports it.
            let _ = file.set_len(0);
        }
        *self = Self::new(self.file.take());
    }

    pub fn has_file(&self) -> bool {
        self.file.is_some()
    }

    pub fn end(&self) -> u64 {
        self.committed + self.fresh.len() as u64
    }

    pub fn append(&mut self, bytes: &[u8]) -> Span {
        let span = Span { at: self.end(), len: bytes.len() as u32 };
        self.fresh.extend_from_slice(bytes);
        self.fresh.extend_from_slice(&checksum(bytes, span.at));
        span
    }

    pub fn put(&mut self, value: &impl Serialize) -> Span {
        self.append(&encode(value))
    }

    pub fn read(&self, span: Span) -> Stored<Cow<'_, [u8]>> {
        let len = span.len as usize;
        if let Some(start) = span.at.checked_sub(self.committed) {
            let bytes = self.fresh.get(start as usize..).and_then(|rest| rest.get(..len));
            return bytes.map(Cow::Borrowed).ok_or(JournalError::Damaged);
        }
        let file = self.file.as_ref().ok_or(JournalError::Damaged)?;
        let mut bytes = vec![0; len + CHECKSUM_BYTES];
        file.read_exact_at(&mut bytes, span.at).map_err(|_| JournalError::Damaged)?;
        checked(&bytes, span.at)?;
        bytes.truncate(len);
        Ok(bytes.into())
    }

    pub fn get<T: DeserializeOwned>(&self, span: Span) -> Stored<T> {
        decode(&self.read(span)?)
    }

    pub fn commit(&mut self, head: &impl Serialize) -> io::Result<()> {
        let head = encode(head);
        let fits = (head.len() + CHECKSUM_BYTES) as u64 <= SLOT_BYTES;
        let slot = if self.head.at == ROOT_BYTES as u64 { ROOT_BYTES as u64 + SLOT_BYTES } else { ROOT_BYTES as u64 };
        let span = if fits { Span { at: slot, len: head.len() as u32 } } else { self.append(&head) };
        let Some(file) = &self.file else { return Ok(()) };
        file.write_all_at(&self.fresh, self.committed)?;
        if fits {
            file.write_all_at(&with_checksum(head, slot), slot)?;
        }
        let end = self.end();
        file.write_all_at(&root_bytes(&RootRecord { layout: LAYOUT, head: span, end }), 0)?;
        (self.head, self.committed) = (span, end);
        self.fresh.clear();
        Ok(())
    }
}

fn root_bytes(root: &RootRecord) -> Vec<u8> {
    let mut bytes = encode(root);
    bytes.resize(ROOT_BYTES - CHECKSUM_BYTES, 0);
    with_checksum(bytes, 0)
}

pub fn encode(value: &impl Serialize) -> Vec<u8> {
    // Plain data always encodes; an empty record would read as damage.
    postcard::to_extend(value, Vec::with_capacity(256)).unwrap_or_default()
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Stored<T> {
    postcard::from_bytes(bytes).map_err(|_| JournalError::Damaged)
}

/// The place is part of the sum, so that a sound record in the wrong place does not pass.
fn checksum(bytes: &[u8], at: u64) -> [u8; CHECKSUM_BYTES] {
    (xxh3_64_with_seed(bytes, 0) ^ at).to_le_bytes()
}

fn with_checksum(mut bytes: Vec<u8>, at: u64) -> Vec<u8> {
    bytes.extend_from_slice(&checksum(&bytes, at));
    bytes
}

fn checked(bytes: &[u8], at: u64) -> Stored<&[u8]> {
    let parts = bytes.split_last_chunk().filter(|(body, sum)| checksum(body, at) == **sum);
    parts.map(|(body, _)| body).ok_or(JournalError::Damaged)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reopen(file: &File) -> Journal {
        Journal::new(Some(file.try_clone().unwrap()))
    }

    #[test]
    fn a_commit_that_never_wrote_its_root_leaves_the_one_before() {
        let file = tempfile::tempfile().unwrap();
        let mut journal = reopen(&file);
        let first = journal.put(&"first");
        journal.commit(&first).unwrap();
        let mut root = [0; ROOT_BYTES];
        file.read_exact_at(&mut root, 0).unwrap();
        let second = journal.put(&"second");
        journal.commit(&second).unwrap();
        file.write_all_at(&root, 0).unwrap();

        let mut journal = reopen(&file);
        let head: Span = journal.resume().unwrap().unwrap();
        assert_eq!(journal.get::<String>(head).unwrap(), "first");
    }

    #[test]
    fn a_head_of_any_size_is_kept() {
        let file = tempfile::tempfile().unwrap();
        for size in [10, SLOT_BYTES as usize - CHECKSUM_BYTES - 3, SLOT_BYTES as usize, 20] {
            let mut journal = reopen(&file);
            journal.resume::<String>().unwrap();
            journal.commit(&"h".repeat(size)).unwrap();
            assert_eq!(reopen(&file).resume::<String>().unwrap().unwrap().len(), size);
        }
    }

    #[test]
    fn a_journal_from_another_build_is_emptied_and_is_no_damage() {
        let file = tempfile::tempfile().unwrap();
        let root = RootRecord { layout: LAYOUT + 1, head: Span { at: 70, len: 9 }, end: 1 << 20 };
        file.write_all_at(&root_bytes(&root), 0).unwrap();
        assert_eq!(reopen(&file).resume::<String>(), Ok(None));
        assert_eq!(file.metadata().unwrap().len(), 0);
    }
}
