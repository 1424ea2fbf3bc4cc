//! Sends the log to an OpenTelemetry collector, each record at least once. The hook never gets here.

mod collector;
mod cursor;
mod encode;
mod settings;

use std::fs::{self, File};
use std::io::{self, BufReader, Seek, SeekFrom};
use std::path::PathBuf;

use anyhow::{Context, Result};
use collector::{Collector, Reply};
use cursor::Cursor;
use encode::ExportedRecord;
use serde::Serialize;
use serde::de::DeserializeOwned;
pub(crate) use settings::ExportSettings;

use super::RotatingLog;
use super::lines::Lines;
use crate::base::{disk, text};

/// Bytes of the log after which a batch is full.
const BATCH_BYTES: u64 = 1 << 20;

pub(crate) struct Exporter {
    collector: Collector,
    /// Go past a batch that the collector calls invalid. Otherwise it is offered again by the next export.
    skips_rejected: bool,
    pub sent: usize,
    /// Lines that are no record.
    pub damaged: usize,
    pub warnings: Vec<String>,
}

/// One file of a log. It stays the same file whatever a rotation does to its name.
struct OpenFile {
    file: File,
    /// The digest of its first record, which has an id and a time.
    key: String,
    /// Its place in the backlog, where nothing more is appended.
    in_backlog: Option<PathBuf>,
}

/// A record, and the offset in its file at which the next line starts.
type Pending = (ExportedRecord, u64);

impl Exporter {
    pub fn new(settings: ExportSettings, skips_rejected: bool) -> Result<Self> {
        Ok(Self { collector: Collector::new(settings)?, skips_rejected, sent: 0, damaged: 0, warnings: Vec::new() })
    }

    /// Sends what this collector has not had yet, oldest first.
    pub fn export<T: Serialize + DeserializeOwned>(&mut self, log: &RotatingLog<T>) -> Result<()> {
        let backlog = log.backlog();
        let mut cursor = Cursor::lock(&backlog, &self.collector.settings.destination(), &mut self.warnings)?;
        if backlog.take_loss() {
            self.warnings.push("the backlog was full, so the oldest records were deleted before they were sent".into());
        }
        let mut files = Vec::new();
        for path in log.paths() {
            files.extend(OpenFile::at(path, false)?);
        }
        for path in backlog.files()?.into_iter().rev() {
            files.extend(OpenFile::at(path, true)?);
        }
        files.iter().rev().try_for_each(|file| self.export_file(file, &mut cursor))?;

        cursor.keep_only(|key| files.iter().any(|file| file.key == key))?;
        let cursors = Cursor::all_in_use(&backlog)?;
        for OpenFile { file, key, in_backlog } in &files {
            let length = file.metadata()?.len();
            if let Some(path) =
                in_backlog.as_ref().filter(|_| cursors.iter().all(|sent| sent.get(key) >= Some(&length)))
            {
                // If it stays, the next export finds it sent.
                let _ = fs::remove_file(path);
            }
        }
        Ok(())
    }

    fn export_file(&mut self, OpenFile { file, key, in_backlog }: &OpenFile, cursor: &mut Cursor) -> Result<()> {
        // What is appended from now on is left to the next export, so that this one ends.
        let (mut reader, length) = (BufReader::new(file), file.metadata()?.len());
        let start = Some(cursor.offset(key)).filter(|offset| *offset <= length).unwrap_or_default();
        reader.seek(SeekFrom::Start(start))?;
        let (mut lines, mut batch, mut batch_start, mut offset) = (Lines::new(reader), Vec::new(), start, start);
        while let Some(line) = lines.next()?.filter(|line| offset < length && (line.is_ended || in_backlog.is_some())) {
            offset += line.length;
            match ExportedRecord::parse(line.text) {
                Some(record) => batch.push((record, offset)),
                None => self.damaged += usize::from(!line.text.is_empty()),
            }
            if batch.len() >= self.collector.settings.batch_size || offset - batch_start >= BATCH_BYTES {
                self.deliver(&std::mem::take(&mut batch), key, cursor)?;
                batch_start = offset;
            }
        }
        self.deliver(&batch, key, cursor)?;
        cursor.advance(key, offset)
    }

    /// The cursor moves only once the collector has answered, so a crash repeats at most one batch.
    fn deliver(&mut self, batch: &[Pending], key: &str, cursor: &mut Cursor) -> Result<()> {
        let Some((_, end)) = batch.last() else { return Ok(()) };
        let records = text::count(batch.len(), "record");
        match self.collector.send(batch.iter().map(|(record, _)| record))? {
            Reply::Accepted { rejected: 0, message } => {
                self.sent += batch.len();
                self.warnings.extend((!message.is_empty()).then(|| format!("the collector says: {message}")));
            }
            Reply::Accepted { rejected, message } => {
                self.sent += batch.len().saturating_sub(rejected);
                self.warnings.push(format!("the collector rejected {rejected} of {records} for good: {message}"));
            }
            Reply::TooLarge(_) if batch.len() > 1 => {
                let (first, second) = batch.split_at(batch.len() / 2);
                self.collector.settings.batch_size = self.collector.settings.batch_size.min(second.len());
                return [first, second].into_iter().try_for_each(|half| self.deliver(half, key, cursor));
            }
            Reply::TooLarge(why) | Reply::Invalid(why) if self.skips_rejected => {
                self.warnings.push(format!("skipped {records}, since {why}"));
            }
            Reply::TooLarge(why) | Reply::Invalid(why) => {
                anyhow::bail!("{why}; to give up on {records} and go on, add --skip-rejected");
            }
        }
        cursor.advance(key, *end)
    }
}

impl OpenFile {
    /// None if it is absent, or has no whole record yet.
    fn at(path: PathBuf, is_in_backlog: bool) -> Result<Option<Self>> {
        let first_record = |file: &File| -> io::Result<Option<String>> {
            let mut lines = Lines::new(BufReader::new(file));
            while let Some(line) = lines.next()? {
                if ExportedRecord::parse(line.text).is_some() {
                    return Ok(Some(disk::sha256(line.text)));
                }
            }
            Ok(None)
        };
        let opened = match disk::open_regular(&path) {
            Err(error) if disk::is_absent(&error) => return Ok(None),
            opened => opened.and_then(|(file, _)| Ok((first_record(&file)?, file))),
        };
        let (key, file) = opened.with_context(|| format!("cannot read {}", path.display()))?;
        Ok(key.map(|key| Self { file, key, in_backlog: is_in_backlog.then_some(path) }))
    }
}
