//! File operations that stay safe beside other processes, crashes and odd files.

use std::fs::{self, DirBuilder, File, OpenOptions, Permissions};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::str::Utf8Error;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::draft::Draft;
use super::text;
use crate::base::platform::{self, DirBuilderExt, MetadataExt, OpenOptionsExt, RealPath};

/// Makes a folder, and those above it, for the user alone.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// Opens a file that only the user can read, making it and its folder if need be.
pub fn open_private(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    options.create(true).mode(0o600);
    match (options.open(path), path.parent()) {
        (Err(error), Some(folder)) if error.kind() == io::ErrorKind::NotFound => {
            create_private_dir(folder)?;
            options.open(path)
        }
        (opened, _) => opened,
    }
}

/// Replaces a file of hookrein's own by rename, so that a reader sees all of the old or all of the new.
pub fn replace_private(path: &Path, bytes: &[u8]) -> io::Result<()> {
    create_private_dir(folder_of(path))?;
    replace_with_mode(path, bytes, 0o600, false)
}

/// Replaces a file of the person's, durably and by rename. It follows a symlink and keeps the file's mode.
pub fn save(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let real = path.real_path().unwrap_or_else(|_| path.to_owned());
    fs::create_dir_all(folder_of(&real))?;
    let mode = fs::metadata(&real).map_or(0o644, |old| old.mode());
    replace_with_mode(&real, bytes, mode, true)
}

/// Replaces a file by rename. A `durable` one survives a power cut.
pub fn replace(path: &Path, bytes: &[u8], mode: Permissions, durable: bool) -> io::Result<()> {
    replace_with_mode(path, bytes, platform::mode_of(&mode), durable)
}

pub(crate) fn replace_with_mode(path: &Path, bytes: &[u8], mode: u32, durable: bool) -> io::Result<()> {
    let mut draft = Draft::beside(path)?;
    draft.file.write_all(bytes)?;
    platform::set_mode(&draft.file, mode)?;
    if durable {
        draft.file.sync_all()?;
    }
    draft.put_in_place(path)
}

pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Opens a regular file for reading. A FIFO or a device is an error, not a wait.
pub fn open_regular(path: &Path) -> io::Result<(File, fs::Metadata)> {
    let file = platform::open_at_once(path, true)?;
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::new(io::ErrorKind::InvalidInput, "not a regular file"));
    }
    Ok((file, metadata))
}

/// Reads a regular file of at most `limit` bytes.
pub fn read_limited(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let (file, metadata) = open_regular(path)?;
    if metadata.len() > limit {
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, format!("larger than the limit of {limit} bytes")));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    file.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Reads a regular file of at most `limit` bytes as text. One that is not UTF-8 is an error that says so.
pub fn read_text(path: &Path, limit: u64) -> io::Result<String> {
    let not_text = |error: Utf8Error| {
        let why = format!("it is not UTF-8 text (at byte {}); save it as UTF-8", error.valid_up_to() + 1);
        io::Error::new(io::ErrorKind::InvalidData, why)
    };
    Ok(text::without_bom(str::from_utf8(&read_limited(path, limit)?).map_err(not_text)?).into())
}

/// Removes a folder's files that were neither written nor read in this time, as far as it can.
pub fn remove_older_than(folder: &Path, age: Duration) {
    for file in fs::read_dir(folder).into_iter().flatten().flatten() {
        let used = file.metadata().and_then(|metadata| Ok(metadata.modified()?.max(metadata.accessed()?)));
        if used.is_ok_and(|used| used.elapsed().is_ok_and(|elapsed| elapsed > age)) {
            let _ = fs::remove_file(file.path());
        }
    }
}

/// Whether an error says that there is no such file.
pub fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

/// The symlink at or above a missing path that leads nowhere, if that is why it is missing.
pub(crate) fn dangling_link(path: &Path) -> Option<&Path> {
    path.ancestors().find(|above| above.symlink_metadata().is_ok()).filter(|nearest| !nearest.exists())
}

/// SHA-256 in lower-case hex.
pub fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// A file's metadata, which changes whenever its content does: no program can set the status-change time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Stamp {
    inode: u64,
    size: u64,
    changed: (i64, i64),
}

impl Stamp {
    /// None if there is no such file. For a symlink that leads nowhere, that of the link itself.
    pub fn of(path: &Path) -> Option<Self> {
        let own = fs::symlink_metadata(path).ok()?;
        Some(Self::from(&own.is_symlink().then(|| fs::metadata(path).ok()).flatten().unwrap_or(own)))
    }
}

impl From<&fs::Metadata> for Stamp {
    fn from(metadata: &fs::Metadata) -> Self {
        Self { inode: metadata.ino(), size: metadata.len(), changed: (metadata.ctime(), metadata.ctime_nsec()) }
    }
}

/// Files that something was made from, each as it was just before it was read.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Watched(Vec<(PathBuf, Option<Stamp>)>);

impl Watched {
    /// The file need not exist.
    pub fn add(&mut self, path: &Path) {
        if !self.0.iter().any(|(known, _)| known == path) {
            self.0.push((path.into(), Stamp::of(path)));
        }
    }

    pub fn unchanged(&self) -> bool {
        self.0.iter().all(|(path, stamp)| Stamp::of(path) == *stamp)
    }
}
