//! All that differs between Unix and Windows. Each side has the same items, under the names that Unix gives them, and
//! the Unix side says what each is for.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::io;
use std::path::{Path, PathBuf};

#[cfg(unix)]
pub(crate) use unix::*;
#[cfg(windows)]
pub(crate) use windows::*;

pub(crate) trait RealPath {
    /// Through symlinks and junctions, in the form that resolved paths have. On Windows, `canonicalize` gives one that
    /// compares equal to no other.
    fn real_path(&self) -> io::Result<PathBuf>;
}

impl RealPath for Path {
    fn real_path(&self) -> io::Result<PathBuf> {
        self.canonicalize().map(plain_path)
    }
}

/// What git's index records of a file. Each figure is its low 32 bits.
pub(crate) struct IndexStat {
    pub kind: NodeKind,
    pub is_executable: bool,
    pub size: u32,
    /// Seconds and nanoseconds.
    pub modified: (u32, u32),
    pub changed: (u32, u32),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum NodeKind {
    File,
    Folder,
    Symlink,
    #[cfg_attr(windows, expect(dead_code))]
    Special,
}
