//! Contents, each in a file that is named by its SHA-256. One appears whole, by rename, or not at all.

use std::cell::Cell;
use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use sha2::{Digest, Sha256};

use crate::base::disk;
use crate::base::draft::Draft;
use crate::base::platform;

/// Bytes read at a time. A smaller file is hashed before anything is written.
const BUFFER: usize = 256 << 10;

/// What a file takes on the disk is counted in these many bytes.
const BLOCK: u64 = 4096;

/// Bytes that are left free on the store's disk, or a twentieth of a small one.
const RESERVE: u64 = 256 << 20;

pub(crate) struct Objects {
    pub(super) folder: PathBuf,
    /// Bytes that this process has added to the store.
    pub(super) added: Cell<u64>,
}

impl Objects {
    pub(super) fn new(store: &Path) -> Self {
        Self { folder: store.join("objects"), added: Cell::new(0) }
    }

    /// A digest comes from a file that may be damaged, so it must not be able to name another path.
    pub(super) fn path(&self, digest: &str) -> PathBuf {
        let is_digest = digest.len() == 64 && digest.bytes().all(|byte| byte.is_ascii_hexdigit());
        self.folder.join(if is_digest { digest } else { "invalid" })
    }

    pub fn contains(&self, digest: &str, size: u64) -> bool {
        fs::metadata(self.path(digest)).is_ok_and(|found| found.len() == size)
    }

    /// Returns the digest. A copy that is there already is compared, not trusted.
    pub fn put(&self, content: &[u8]) -> io::Result<String> {
        let digest = disk::sha256(content);
        let path = self.path(&digest);
        if !disk::read_limited(&path, content.len() as u64).is_ok_and(|held| held == content) {
            self.write(&path, content)?;
        }
        Ok(digest)
    }

    /// Returns the digest and size of what was copied, which hold even if the file is changing.
    pub(super) fn put_file(&self, file: &File, size: u64, deadline: Option<Instant>) -> io::Result<(String, u64)> {
        if size <= BUFFER as u64 {
            let mut content = Vec::with_capacity(size as usize + 1);
            file.take(size).read_to_end(&mut content)?;
            return Ok((self.put(&content)?, content.len() as u64));
        }
        let mut draft = self.draft()?;
        let (digest, size) = if reflink_copy::reflink_file(file, &draft.file).is_ok() {
            draft.file.rewind()?;
            copy_hashed(&draft.file, io::sink(), deadline)?
        } else {
            self.ensure_room(size)?;
            copy_hashed(file.take(size), &draft.file, deadline)?
        };
        self.persist(draft, &self.path(&digest), size)?;
        Ok((digest, size))
    }

    pub fn read(&self, digest: &str, limit: u64) -> io::Result<Vec<u8>> {
        let content = disk::read_limited(&self.path(digest), limit)?;
        if disk::sha256(&content) == digest { Ok(content) } else { Err(damaged()) }
    }

    /// Fills an empty file. After an error, what it holds is of no use.
    pub fn copy_to(&self, digest: &str, mut file: &File) -> io::Result<()> {
        let missing = |error| if disk::is_absent(&error) { io::Error::other("its copy is missing") } else { error };
        let (object, _) = disk::open_regular(&self.path(digest)).map_err(missing)?;
        let (found, _) = if reflink_copy::reflink_file(&object, file).is_ok() {
            file.rewind()?;
            copy_hashed(file, io::sink(), None)?
        } else {
            copy_hashed(&object, file, None)?
        };
        if found == digest { Ok(()) } else { Err(damaged()) }
    }

    /// Replaces any file of the store.
    pub(super) fn write(&self, path: &Path, content: &[u8]) -> io::Result<()> {
        let mut draft = self.draft()?;
        self.ensure_room(content.len() as u64)?;
        draft.file.write_all(content)?;
        self.persist(draft, path, content.len() as u64)
    }

    /// Among the objects, where pruning sweeps up one that a killed process left.
    fn draft(&self) -> io::Result<Draft> {
        let beside = self.path("");
        Draft::beside(&beside).or_else(|_| disk::create_private_dir(&self.folder).and_then(|()| Draft::beside(&beside)))
    }

    fn persist(&self, draft: Draft, path: &Path, size: u64) -> io::Result<()> {
        let is_new = !path.exists();
        if let Some(folder) = path.parent().filter(|folder| is_new && *folder != self.folder) {
            disk::create_private_dir(folder)?;
        }
        draft.put_in_place(path)?;
        self.added.set(self.added.get() + if is_new { on_disk(size) } else { 0 });
        Ok(())
    }

    /// A full disk would break the person's own work, so the store stops short of it.
    fn ensure_room(&self, size: u64) -> io::Result<()> {
        let Ok([free, total]) = platform::disk_space(&self.folder) else { return Ok(()) };
        // Small files may use half of the reserve, so that the record of what was skipped can still be written.
        let reserve = RESERVE.min(total / 20) / if size > BUFFER as u64 { 1 } else { 2 };
        if total > 0 && free < size + reserve { Err(io::ErrorKind::StorageFull.into()) } else { Ok(()) }
    }
}

pub(super) fn on_disk(size: u64) -> u64 {
    size.max(1).next_multiple_of(BLOCK)
}

fn damaged() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "its copy is damaged")
}

/// Returns the digest and the size of what passed.
pub(super) fn copy_hashed(
    mut from: impl Read,
    mut to: impl Write,
    deadline: Option<Instant>,
) -> io::Result<(String, u64)> {
    let (mut hasher, mut size, mut buffer) = (Sha256::new(), 0, Vec::with_capacity(BUFFER));
    while from.by_ref().take(BUFFER as u64).read_to_end(&mut buffer)? > 0 {
        if deadline.is_some_and(|deadline| Instant::now() > deadline) {
            return Err(io::ErrorKind::TimedOut.into());
        }
        hasher.update(&buffer);
        to.write_all(&buffer)?;
        size += buffer.len() as u64;
        buffer.clear();
    }
    Ok((hex::encode(hasher.finalize()), size))
}

/// A file's content, or the path that a symlink holds.
pub(crate) fn read_entry(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    if path.is_symlink() {
        Ok(platform::path_bytes(fs::read_link(path)?.as_os_str()).into_owned())
    } else {
        disk::read_limited(path, limit)
    }
}
