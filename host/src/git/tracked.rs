//! Compares the entries of the index with the files on the disk.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Read};
use std::num::NonZero;
use std::path::Path;
use std::thread;

use gix_index::entry::{Flags, Mode};
use gix_index::{Entry, State};
use gix_object::bstr::ByteSlice;

use super::index::{Committed, entries_at};
use super::{Allowance, ObjectId, Repository, Result, unreadable};
use crate::base::disk;
use crate::base::platform::{self, NodeKind, StatFolder};

/// Entries that are worth a thread of their own.
const ENTRIES_PER_THREAD: usize = 1_000;

const THREAD_LIMIT: usize = 8;

/// Entries between two looks at the clock.
const ENTRIES_PER_STEP: usize = 512;

/// Bytes of a file that is also compared with other line ends. A larger one then counts as changed.
const CRLF_TEXT_LIMIT: u64 = 8 << 20;

/// What lies at an entry's path.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum OnDisk {
    AsStaged,
    Changed,
    /// Its metadata does not tell. [`Repository::compare_with_disk`] settles this by the content.
    Touched,
    Folder,
    Nothing,
}

impl Repository {
    /// Each entry at or below a path, with what lies there. A file in conflict comes once.
    pub(super) fn compare_with_disk(
        &self,
        relative: &[u8],
        allowance: &mut Allowance,
    ) -> Result<impl Iterator<Item = (&Entry, OnDisk)> + use<'_>> {
        let index = self.index()?;
        let entries = entries_at(index, relative);
        allowance.spend(entries.len(), 0)?;
        let top = StatFolder::open(&self.top).map_err(|error| unreadable("work tree", error))?;
        let compares_modes = self.config.flag("core.fileMode").unwrap_or(true) && cfg!(unix);
        let mut found = MetadataComparison { index, top, compares_modes, allowance }.in_parallel(entries)?;
        for (entry, on_disk) in entries.iter().zip(&mut found).filter(|(_, on_disk)| **on_disk == OnDisk::Touched) {
            let is_same = self.file_is_blob(&self.absolute(entry.path(index)), entry.id, allowance);
            *on_disk = if is_same { OnDisk::AsStaged } else { OnDisk::Changed };
        }
        let mut previous = None;
        Ok(entries
            .iter()
            .zip(found)
            .filter(move |(entry, _)| previous.replace(entry.path(index)) != Some(entry.path(index))))
    }

    /// The files at or below a path that differ from the index, other than those in conflict.
    pub(crate) fn unstaged(&self, relative: &[u8], allowance: &mut Allowance) -> Result<Vec<Vec<u8>>> {
        let index = self.index()?;
        let is_unstaged = |(entry, on_disk): &(&Entry, OnDisk)| match on_disk {
            OnDisk::Changed => entry.stage_raw() == 0,
            OnDisk::Folder => !entry.mode.is_submodule() && !entry.mode.is_sparse(),
            _ => false,
        };
        let changed = self.compare_with_disk(relative, allowance)?.filter(is_unstaged);
        Ok(changed.map(|(entry, _)| entry.path(index).to_vec()).collect())
    }

    /// What has taken the place of tracked files at or below a path, and goes when they come back: a folder where
    /// a file was, and a file where one of their folders was.
    pub(crate) fn in_place_of_tracked(&self, relative: &[u8], allowance: &mut Allowance) -> Result<Vec<Vec<u8>>> {
        let index = self.index()?;
        let is_folder = |path: &[u8]| self.absolute(path).symlink_metadata().ok().map(|found| found.is_dir());
        let absent = self.compare_with_disk(relative, allowance)?.filter(|(entry, on_disk)| {
            let is_file = !entry.mode.is_submodule() && !entry.flags.contains(Flags::SKIP_WORKTREE);
            is_file && matches!(on_disk, OnDisk::Folder | OnDisk::Nothing)
        });
        let removed = self.staged(allowance)?.iter().filter(|(path, committed)| {
            relative.is_empty() && matches!(committed, Committed::File(_)) && self.staged_id(path).is_none()
        });
        let mut found = BTreeSet::new();
        for path in absent.map(|(entry, _)| &**entry.path(index)).chain(removed.map(|(path, _)| path.as_slice())) {
            let above = path.find_iter("/").filter_map(|end| path.get(..end));
            let file = above.map_while(|folder| Some((folder, is_folder(folder)?))).find(|(_, is_folder)| !is_folder);
            found.extend(file.map(|(file, _)| file).or((is_folder(path) == Some(true)).then_some(path)));
        }
        Ok(found.into_iter().map(<[u8]>::to_vec).collect())
    }

    /// Whether a file or a symlink holds this blob. False if that cannot be told.
    pub(super) fn file_is_blob(&self, path: &Path, id: ObjectId, allowance: &mut Allowance) -> bool {
        let is_blob = |content: &mut dyn Read, length| self.blob_id(content, length) == Some(id);
        let is_blob_bytes = |bytes: &[u8]| is_blob(&mut &*bytes, bytes.len() as u64);
        if let Ok(to) = fs::read_link(path) {
            return is_blob_bytes(&platform::path_bytes(to.as_os_str()));
        }
        let Ok((mut file, metadata)) = disk::open_regular(path) else { return false };
        // Git may have checked the file out with other line ends than it stores.
        let is_blob_with_crlf = || {
            let text = disk::read_limited(path, CRLF_TEXT_LIMIT).unwrap_or_default();
            text.contains_str("\r\n") && is_blob_bytes(&text.replace("\r\n", "\n"))
        };
        allowance.may_hash(metadata.len()) && (is_blob(&mut file, metadata.len()) || is_blob_with_crlf())
    }

    fn blob_id(&self, content: &mut dyn Read, length: u64) -> Option<ObjectId> {
        let mut writer = gix_index::hash::io::Write::new(io::sink(), self.hash);
        writer.hash.update(&gix_object::encode::loose_header(gix_object::Kind::Blob, length));
        io::copy(&mut content.take(length), &mut writer).ok()?;
        writer.hash.try_finalize().ok()
    }
}

struct MetadataComparison<'a> {
    index: &'a State,
    top: StatFolder,
    compares_modes: bool,
    allowance: &'a Allowance,
}

impl MetadataComparison<'_> {
    /// In a large repository nearly all the time goes here, in the kernel.
    fn in_parallel(&self, entries: &[Entry]) -> Result<Vec<OnDisk>> {
        let wanted = (entries.len() / ENTRIES_PER_THREAD).min(THREAD_LIMIT);
        if wanted < 2 {
            return self.in_turn(entries);
        }
        let threads = thread::available_parallelism().map_or(1, NonZero::get).min(wanted);
        let share = entries.len().div_ceil(threads);
        let (first, rest) = entries.split_at(share);
        thread::scope(|scope| {
            let start = |part| (part, thread::Builder::new().spawn_scoped(scope, move || self.in_turn(part)));
            let helpers: Vec<_> = rest.chunks(share).map(start).collect();
            let mut found = self.in_turn(first)?;
            for (part, helper) in helpers {
                // Under a limit on processes or memory there may be no thread.
                let answer = helper.ok().and_then(|helper| helper.join().ok());
                found.extend(answer.unwrap_or_else(|| self.in_turn(part))?);
            }
            Ok(found)
        })
    }

    fn in_turn(&self, entries: &[Entry]) -> Result<Vec<OnDisk>> {
        let mut found = Vec::with_capacity(entries.len());
        for step in entries.chunks(ENTRIES_PER_STEP) {
            self.allowance.check_deadline()?;
            found.extend(step.iter().map(|entry| self.compare(entry)));
        }
        Ok(found)
    }

    fn compare(&self, entry: &Entry) -> OnDisk {
        let path: &[u8] = entry.path(self.index);
        let file = match self.top.stat(path) {
            Ok(file) => file,
            Err(error) if disk::is_absent(&error) => return OnDisk::Nothing,
            Err(_) => return OnDisk::Changed,
        };
        let is_same_kind = match file.kind {
            NodeKind::Folder => return OnDisk::Folder,
            NodeKind::Symlink => entry.mode == Mode::SYMLINK,
            NodeKind::File => !self.compares_modes || file.is_executable == (entry.mode == Mode::FILE_EXECUTABLE),
            NodeKind::Special => false,
        };
        if !is_same_kind || entry.stage_raw() != 0 || entry.flags.contains(Flags::INTENT_TO_ADD) {
            return OnDisk::Changed;
        }
        // The index keeps the low 32 bits of each figure, and a size of 0 for a file that it must look at again.
        let staged = &entry.stat;
        let is_same_size = staged.size == file.size;
        let are_same_times = (staged.mtime.secs, staged.mtime.nsecs) == file.modified
            && (staged.ctime.secs, staged.ctime.nsecs) == file.changed;
        let options = gix_index::entry::stat::Options { use_nsec: true, ..Default::default() };
        if is_same_size && are_same_times && !staged.is_racy(self.index.timestamp(), options) {
            OnDisk::AsStaged
        } else if is_same_size || staged.size == 0 {
            OnDisk::Touched
        } else {
            OnDisk::Changed
        }
    }
}
