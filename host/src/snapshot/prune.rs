//! Keeps the store within its caps: the oldest records go, and then whatever nothing points to.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io;
use std::time::Duration;

use super::Store;
use super::format::{SavedCall, SavedEntry};
use super::objects::on_disk;
use super::store::{LATEST, PENDING, file_names, read_record};
use crate::base::clock;
use crate::base::platform::{self, FileExt};
use crate::config::UndoSettings;

/// Milliseconds between prunings of a store that is within its size.
const INTERVAL: u64 = 6 * 3_600_000;

/// With more records than this, pruning takes long enough to be felt.
const FEW_RECORDS: usize = 500;

/// How long the count of bytes is waited for. It is only ever held for two system calls.
const USAGE_WAIT: Duration = Duration::from_millis(100);

/// The bytes that undo's copies take, as of the last pruning plus what was added since, and that pruning's time.
#[derive(Clone, Copy, Default)]
struct Usage {
    bytes: u64,
    pruned: u64,
}

impl Usage {
    fn read(file: &File) -> Self {
        let mut words = [[0; 8]; 2];
        let _ = file.read_exact_at(words.as_flattened_mut(), 0);
        let [bytes, pruned] = words.map(u64::from_le_bytes);
        Self { bytes, pruned }
    }

    fn write(self, file: &File) -> io::Result<()> {
        file.write_all_at([self.bytes, self.pruned].map(u64::to_le_bytes).as_flattened(), 0)
    }
}

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Pruned {
    pub records: usize,
    pub freed: u64,
    /// Bytes that undo's copies still take, and those that are pinned.
    pub kept: u64,
    pub pinned: u64,
}

impl Store {
    /// Adds what this process wrote to the count. The next pruning corrects a count that was missed.
    pub fn count_added(&self) {
        let added = self.objects.added.take();
        let _ = self.locked("usage", File::try_lock, USAGE_WAIT).and_then(|file| {
            let usage = Usage::read(&file);
            Usage { bytes: usage.bytes.saturating_add(added), ..usage }.write(&file)
        });
    }

    fn usage(&self) -> Option<Usage> {
        File::open(self.folder.join("usage")).ok().as_ref().map(Usage::read)
    }

    pub fn bytes_used(&self) -> u64 {
        self.usage().unwrap_or_default().bytes
    }

    pub fn needs_pruning(&self, settings: &UndoSettings) -> bool {
        let Some(usage) = self.usage() else { return false };
        usage.bytes > settings.max_store_bytes() || clock::now().abs_diff(usage.pruned) > INTERVAL
    }

    pub fn is_quick_to_prune(&self) -> bool {
        fs::read_dir(self.folder.join("records")).map_or(true, |mut records| records.nth(FEW_RECORDS).is_none())
    }

    /// It leaves a fifth of the size free, so that it is not due again at once.
    pub fn prune(&self, settings: &UndoSettings, now: u64, wait: Duration) -> io::Result<Pruned> {
        let oldest = now.saturating_sub(settings.max_age_ms());
        self.keep_only(oldest, settings.max_store_bytes() / 5 * 4, now, wait)
    }

    pub fn purge(&self, wait: Duration) -> io::Result<Pruned> {
        self.keep_only(u64::MAX, 0, clock::now(), wait)
    }

    fn keep_only(&self, oldest: u64, room: u64, now: u64, wait: Duration) -> io::Result<Pruned> {
        let _lock = self.locked("lock", File::try_lock, wait)?;
        let mut pruned = Pruned::default();
        let size_of = |path: &std::path::Path| fs::metadata(path).map_or(0, |file| on_disk(file.len()));
        let sized = |name: String| (size_of(&self.objects.folder.join(&name)), name);
        // What is still in here at the end is removed.
        let mut unused: HashMap<_, _> =
            file_names(&self.objects.folder).into_iter().map(sized).map(|(size, name)| (name, size)).collect();
        pruned.pinned = self.review_pins(now)?.iter().filter_map(|digest| unused.remove(digest)).sum();
        let (mut lists, mut is_full) = (HashSet::new(), false);
        for name in self.record_names() {
            let path = self.record_path(&name);
            let time = name.split('-').next().and_then(|time| time.parse().ok()).unwrap_or(0);
            let held = match (!is_full && time >= oldest).then(|| read_record(&path)) {
                Some(Ok(record)) => Some(self.objects_of(&record, &mut lists)?),
                Some(Err(error)) if !is_damage(&error) => return Err(error),
                _ => None,
            };
            let size = size_of(&path) + held.iter().flatten().filter_map(|digest| unused.get(digest)).sum::<u64>();
            // The newest stays whatever its size: a verdict may just have relied on it.
            is_full |= held.is_some() && pruned.kept > 0 && pruned.kept + size > room;
            if let Some(held) = held.filter(|_| !is_full) {
                held.iter().for_each(|digest| _ = unused.remove(digest));
                pruned.kept += size;
            } else {
                (pruned.records, pruned.freed) = (pruned.records + 1, pruned.freed + size_of(&path));
                fs::remove_file(path)?;
            }
        }
        for (name, size) in unused {
            fs::remove_file(self.objects.folder.join(name))?;
            pruned.freed += size;
        }
        for folder in [PENDING, LATEST].map(|folder| self.folder.join(folder)) {
            let links = file_names(&folder).into_iter().map(|name| folder.join(name));
            links.filter(|link| platform::points_nowhere(link)).for_each(|link| _ = fs::remove_file(link));
        }
        Usage { bytes: pruned.kept, pruned: now }.write(&self.locked("usage", File::try_lock, USAGE_WAIT)?)?;
        Ok(pruned)
    }

    /// The objects that a record needs, but for those of the lists that were `seen` in a newer one.
    fn objects_of(&self, record: &SavedCall, seen: &mut HashSet<String>) -> io::Result<HashSet<String>> {
        let mut held: HashSet<_> = record.after.iter().filter_map(|after| after.changes.clone()).collect();
        for list in record.entries.iter().filter(|list| seen.insert((*list).clone())) {
            let entries: Vec<SavedEntry> =
                self.list(list).or_else(|error| if is_damage(&error) { Ok(Vec::new()) } else { Err(error) })?;
            held.extend(entries.iter().filter_map(|entry| entry.node.digest()).map(String::from));
            held.insert(list.clone());
        }
        Ok(held)
    }
}

/// Any other error may pass, so nothing is removed on its account.
fn is_damage(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::InvalidData | io::ErrorKind::UnexpectedEof | io::ErrorKind::NotFound)
}
