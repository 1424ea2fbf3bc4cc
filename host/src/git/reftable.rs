//! Reads refs and their logs in the reftable format, as git's `Documentation/technical/reftable` specifies it.
//!
//! Records are read in order. The indexes and restart points, which only make a search faster, are not used.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::Path;

use gix_index::hash::Kind;

use super::refs::{RefTarget, ReflogEntry};
use super::{GitError, ObjectId, Result, unreadable};
use crate::base::{disk, text};

/// Bytes of all the tables of a stack, and of the log blocks that one table inflates to.
const STACK_LIMIT: u64 = 128 << 20;

/// Times that the list of tables is read, since git may merge and remove them meanwhile.
const READ_ATTEMPTS: usize = 3;

const MAGIC: &[u8] = b"REFT";
/// Bytes of the footer after its copy of the header: five positions and a checksum.
const FOOTER_REST: usize = 5 * 8 + 4;
/// Where the position of the first log block lies in those.
const LOG_POSITION_AT: usize = 3 * 8;
/// Bytes of a block's type and length.
const BLOCK_HEADER: usize = 4;
const REF_BLOCK: u8 = b'r';
const LOG_BLOCK: u8 = b'g';

/// Tables, oldest first. A record hides those with the same key in older tables.
pub(crate) struct Stack(Vec<RefTable>);

impl Stack {
    pub(super) fn read(git_folder: &Path, hash: Kind) -> Result<Self> {
        let folder = git_folder.join("reftable");
        let is_missing = |read: &std::io::Result<_>| read.as_ref().is_err_and(disk::is_absent);
        let found = (1..READ_ATTEMPTS).map(|_| read_tables(&folder)).find(|read| !is_missing(read));
        let files = found.unwrap_or_else(|| read_tables(&folder)).map_err(|error| unreadable("refs", error))?;
        files.into_iter().map(|bytes| RefTable::new(bytes, hash)).collect::<Option<_>>().map(Self).ok_or_else(damaged)
    }

    pub(super) fn find(&self, name: &str) -> Result<Option<RefTarget>> {
        for table in self.0.iter().rev() {
            if let Some((_, target)) =
                table.refs(name.as_bytes()).ok_or_else(damaged)?.into_iter().find(|(key, _)| key == name)
            {
                return Ok(target);
            }
        }
        Ok(None)
    }

    pub(super) fn below(&self, folder: &str) -> Result<Vec<(String, RefTarget)>> {
        let mut refs = BTreeMap::new();
        for table in &self.0 {
            refs.extend(table.refs(folder.as_bytes()).ok_or_else(damaged)?);
        }
        Ok(refs.into_iter().filter_map(|(name, target)| Some((name, target?))).collect())
    }

    /// Newest first, which is the order of the keys.
    pub(super) fn log(&self, name: &str) -> Result<Vec<ReflogEntry>> {
        let mut entries = BTreeMap::new();
        for table in &self.0 {
            entries.extend(table.log(&[name.as_bytes(), b"\0"].concat()).ok_or_else(damaged)?);
        }
        // An entry without an id only says that the log exists.
        Ok(entries.into_values().flatten().filter(|entry| !entry.id.is_null()).collect())
    }
}

fn read_tables(folder: &Path) -> std::io::Result<Vec<Vec<u8>>> {
    let list = disk::read_limited(&folder.join("tables.list"), STACK_LIMIT)?;
    let mut left = STACK_LIMIT;
    let read = |name| disk::read_limited(&folder.join(name), left).inspect(|table| left -= table.len() as u64);
    text::decode(&list).lines().map(read).collect()
}

fn damaged() -> GitError {
    unreadable("refs", "a reftable file is damaged")
}

/// One file. In all that follows, None means that it is damaged.
struct RefTable {
    /// Without the footer.
    bytes: Vec<u8>,
    header_length: usize,
    log_position: usize,
    hash: Kind,
}

impl RefTable {
    fn new(mut bytes: Vec<u8>, hash: Kind) -> Option<Self> {
        let header_length = match bytes.strip_prefix(MAGIC)?.first()? {
            1 => 24,
            // It ends with the name of the hash.
            2 => 28,
            _ => return None,
        };
        let footer = bytes.split_off(bytes.len().checked_sub(header_length + FOOTER_REST)?);
        let positions = footer.strip_prefix(bytes.get(..header_length)?)?;
        let log_position = RecordReader(positions.get(LOG_POSITION_AT..)?).number(8)?;
        Some(Self { bytes, header_length, log_position, hash })
    }

    /// The length of the block of this type at `position`, and the offset of its records. Both count from
    /// `position`, so in the first block they include the file's header.
    fn block(&self, position: usize, block_type: u8) -> Option<(usize, usize)> {
        let skipped = if position == 0 { self.header_length } else { 0 };
        let rest = self.bytes.get(position.checked_add(skipped)?..)?.strip_prefix(&[block_type])?;
        Some((RecordReader(rest).number(3)?, skipped + BLOCK_HEADER))
    }

    /// The refs whose names start with `prefix`. One without a target is deleted.
    fn refs(&self, prefix: &[u8]) -> Option<Vec<(String, Option<RefTarget>)>> {
        let (mut position, mut found) = (0, Vec::new());
        while let Some((length, offset)) = self.block(position, REF_BLOCK) {
            let block = self.bytes.get(position + offset..position + length)?;
            let flow = read_records(
                block,
                prefix,
                |reader, value_type| self.ref_value(reader, value_type),
                |name, target| {
                    found.push((text::decode(name).into_owned(), target));
                },
            )?;
            if flow.is_break() {
                break;
            }
            position += length;
            position += self.bytes.get(position..)?.iter().take_while(|padding| **padding == 0).count();
        }
        Some(found)
    }

    fn ref_value(&self, reader: &mut RecordReader, value_type: usize) -> Option<Option<RefTarget>> {
        let _update_index = reader.varint()?;
        Some(match value_type {
            0 => None,
            1 => Some(RefTarget::Object(reader.id(self.hash)?)),
            2 => {
                let (tag, _peeled) = (reader.id(self.hash)?, reader.id(self.hash)?);
                Some(RefTarget::Object(tag))
            }
            3 => Some(RefTarget::Symbolic(text::decode(reader.string()?).into_owned())),
            _ => return None,
        })
    }

    /// The log records whose keys start with `prefix`. One without an entry is deleted.
    fn log(&self, prefix: &[u8]) -> Option<Vec<(Vec<u8>, Option<ReflogEntry>)>> {
        let (mut position, mut found, mut inflated) = (self.log_position, Vec::new(), 0);
        while let Some((length, offset)) = self.block(position, LOG_BLOCK) {
            inflated += length as u64;
            let size = length.checked_sub(offset).filter(|_| inflated <= STACK_LIMIT)?;
            // One byte to spare lets the inflater reach the end of its stream, where the next block starts.
            let mut block = vec![0; size + 1];
            let deflated = self.bytes.get(position + offset..)?;
            let (status, consumed, written) = gix_zlib::Inflate::default().once(deflated, &mut block).ok()?;
            let block = block.get(..size).filter(|_| status == gix_zlib::Status::StreamEnd && written == size)?;
            let flow = read_records(
                block,
                prefix,
                |reader, value_type| self.log_value(reader, value_type),
                |key, entry| {
                    found.push((key.to_vec(), entry));
                },
            )?;
            if flow.is_break() {
                break;
            }
            position += offset + consumed;
        }
        Some(found)
    }

    fn log_value(&self, reader: &mut RecordReader, value_type: usize) -> Option<Option<ReflogEntry>> {
        match value_type {
            0 => Some(None),
            1 => {
                let (_old, id) = (reader.id(self.hash)?, reader.id(self.hash)?);
                let (_name, _email) = (reader.string()?, reader.string()?);
                let (_time, _zone) = (reader.varint()?, reader.take(2)?);
                Some(Some(ReflogEntry { id, message: text::decode(reader.string()?).trim_end().into() }))
            }
            _ => None,
        }
    }
}

/// Hands `keep` the records of a block whose keys start with `prefix`. It breaks off once the keys are past those.
fn read_records<T>(
    block: &[u8],
    prefix: &[u8],
    read_value: impl Fn(&mut RecordReader, usize) -> Option<T>,
    mut keep: impl FnMut(&[u8], T),
) -> Option<ControlFlow<()>> {
    let (rest, restarts) = block.split_last_chunk()?;
    let records = rest.get(..rest.len().checked_sub(3 * usize::from(u16::from_be_bytes(*restarts)))?)?;
    let (mut reader, mut key) = (RecordReader(records), Vec::new());
    while !reader.0.is_empty() {
        let shared = reader.varint().filter(|shared| *shared <= key.len())?;
        let length_and_type = reader.varint()?;
        key.truncate(shared);
        key.extend_from_slice(reader.take(length_and_type >> 3)?);
        let value = read_value(&mut reader, length_and_type & 0b111)?;
        if key.starts_with(prefix) {
            keep(&key, value);
        } else if key.as_slice() > prefix {
            return Some(ControlFlow::Break(()));
        }
    }
    Some(ControlFlow::Continue(()))
}

struct RecordReader<'a>(&'a [u8]);

impl<'a> RecordReader<'a> {
    fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        self.0.split_off(..length)
    }

    /// Most significant byte first.
    fn number(&mut self, length: usize) -> Option<usize> {
        self.take(length)?.iter().try_fold(0_usize, |number, byte| Some(number.checked_mul(256)? | usize::from(*byte)))
    }

    /// Seven bits to a byte. Each further byte also adds one, so that a number has only one spelling.
    fn varint(&mut self) -> Option<usize> {
        let mut number = 0_usize;
        loop {
            let byte = *self.0.split_off_first()?;
            number |= usize::from(byte & 0x7f);
            if byte & 0x80 == 0 {
                return Some(number);
            }
            number = number.checked_add(1)?.checked_mul(128)?;
        }
    }

    fn string(&mut self) -> Option<&'a [u8]> {
        let length = self.varint()?;
        self.take(length)
    }

    fn id(&mut self, hash: Kind) -> Option<ObjectId> {
        ObjectId::try_from(self.take(hash.len_in_bytes())?).ok()
    }
}
