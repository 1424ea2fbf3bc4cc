//! A folder that no path, `..` or symlink leads out of.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use cap_std::fs::{Dir, FileType, Metadata};

use super::Digests;
use crate::base::platform::{self, FileExt, FolderMetadataExt};
use crate::base::{disk, vocabulary};
use crate::model::{Problem, ProblemKind};

vocabulary! {
    pub enum EntryKind {
        File = "file",
        Folder = "folder",
        Symlink = "symlink",
        Other = "other",
    }
}

impl From<FileType> for EntryKind {
    fn from(kind: FileType) -> Self {
        match kind {
            _ if kind.is_file() => Self::File,
            _ if kind.is_dir() => Self::Folder,
            _ if kind.is_symlink() => Self::Symlink,
            _ => Self::Other,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct FolderEntry {
    pub name: String,
    pub kind: EntryKind,
    pub size: u64,
    pub modified: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Fingerprint {
    pub kind: EntryKind,
    pub size: u64,
    pub changed: u64,
    pub digest: String,
}

pub struct Folder(Dir);

impl Folder {
    pub fn open(path: &Path) -> Result<Self, Problem> {
        Ok(Self(Dir::open_ambient_dir(path, cap_std::ambient_authority())?))
    }

    pub fn read(&self, path: &Path, limit: u64) -> Result<Vec<u8>, Problem> {
        let (file, metadata) = open_regular(&self.0, path)?;
        if metadata.len() > limit {
            return Err(ProblemKind::TooLarge.because(format!("larger than the limit of {limit} bytes")));
        }
        let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
        file.take(limit).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    pub fn read_range(&self, path: &Path, offset: u64, length: u64) -> Result<Vec<u8>, Problem> {
        let (file, metadata) = open_regular(&self.0, path)?;
        let mut bytes = vec![0; length.min(metadata.len().saturating_sub(offset)) as usize];
        file.read_exact_at(&mut bytes, offset)?;
        Ok(bytes)
    }

    pub fn stat(&self, path: &Path) -> Result<FolderEntry, Problem> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(entry(name, &self.0.symlink_metadata(or_here(path))?))
    }

    pub fn list(&self, path: &Path, limit: u32) -> Result<Vec<FolderEntry>, Problem> {
        let folder = self.0.open_dir(or_here(path))?;
        // An entry may go away between the listing and its stat.
        let describe = |(name, _)| folder.symlink_metadata(&name).ok().map(|metadata| entry(name, &metadata));
        Ok(self.names(path, limit)?.into_iter().filter_map(describe).collect())
    }

    pub fn names(&self, path: &Path, limit: u32) -> Result<Vec<(String, EntryKind)>, Problem> {
        let mut names = Vec::new();
        for found in self.0.read_dir(or_here(path))? {
            if names.len() >= limit as usize {
                return Err(ProblemKind::TooLarge.because(format!("has more than {limit} entries")));
            }
            let found = found?;
            let kind = match found.file_type()?.into() {
                // Some file systems leave the kind out of a listing.
                EntryKind::Other => found.metadata()?.file_type().into(),
                kind => kind,
            };
            names.push((found.file_name().to_string_lossy().into_owned(), kind));
        }
        names.sort_unstable();
        Ok(names)
    }

    pub fn digest(&self, path: &Path, digests: &Digests, allowance: &mut u64) -> Result<String, Problem> {
        let (file, metadata) = open_regular(&self.0, path)?;
        digests.known(&metadata, None).map_or_else(|| digests.compute(&file, &metadata, None, allowance), Ok)
    }

    /// Neighbours in `wanted` that share a folder cost one stat each. At most `allowance` bytes are hashed.
    pub fn fingerprints(
        &self,
        base: &Path,
        wanted: &[(&str, Option<u64>)],
        digests: &Digests,
        allowance: &mut u64,
    ) -> Vec<Result<Fingerprint, Problem>> {
        let mut open: Option<(PathBuf, Dir)> = None;
        let mut inspect = |path: PathBuf, length| {
            let (folder, name) = match (path.parent(), path.file_name()) {
                (Some(parent), Some(name)) if !parent.as_os_str().is_empty() => {
                    let kept = match open.take() {
                        Some(kept) if kept.0 == parent => kept,
                        _ => (parent.to_owned(), self.0.open_dir(parent)?),
                    };
                    (&open.insert(kept).1, Path::new(name))
                }
                _ => (&self.0, or_here(&path)),
            };
            let metadata = folder.symlink_metadata(name)?;
            let kind = metadata.file_type().into();
            let digest = match kind {
                EntryKind::File => digests.known(&metadata, length).map_or_else(
                    || {
                        let (file, metadata) = open_regular(folder, name)?;
                        digests.compute(&file, &metadata, length, allowance)
                    },
                    Ok,
                )?,
                EntryKind::Symlink => disk::sha256(&platform::path_bytes(folder.read_link_contents(name)?.as_os_str())),
                EntryKind::Folder | EntryKind::Other => String::new(),
            };
            let changed = milliseconds(metadata.ctime(), metadata.ctime_nsec());
            Ok(Fingerprint { kind, size: metadata.len(), changed, digest })
        };
        wanted.iter().map(|(path, length)| inspect(base.join(path), *length)).collect()
    }
}

/// A FIFO or a device is an error, not a wait.
fn open_regular(folder: &Dir, path: &Path) -> io::Result<(File, Metadata)> {
    let file = platform::open_at_once_in(folder, or_here(path))?;
    let metadata = file.metadata()?;
    if metadata.is_file() { Ok((file.into_std(), metadata)) } else { Err(io::Error::other("not a regular file")) }
}

fn or_here(path: &Path) -> &Path {
    if path.as_os_str().is_empty() { Path::new(".") } else { path }
}

fn entry(name: String, metadata: &Metadata) -> FolderEntry {
    let modified = milliseconds(metadata.mtime(), metadata.mtime_nsec());
    FolderEntry { name, kind: metadata.file_type().into(), size: metadata.len(), modified }
}

pub(super) fn milliseconds(seconds: i64, nanoseconds: i64) -> u64 {
    u64::try_from(seconds.saturating_mul(1000).saturating_add(nanoseconds / 1_000_000)).unwrap_or_default()
}
