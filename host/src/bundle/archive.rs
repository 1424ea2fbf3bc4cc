//! The container: an uncompressed ustar archive of regular files, read and written in memory.

use std::collections::BTreeMap;
use std::io;

use tar::{Archive, Builder, EntryType, Header};

use super::{BundleError, Reason};

pub const MAX_BUNDLE_BYTES: u64 = 128 << 20;
pub const MAX_MEMBERS: usize = 128;

const BLOCK: usize = 512;
const GZIP_MAGIC: &[u8] = b"\x1f\x8b";

pub fn too_large() -> BundleError {
    Reason::TooLarge.because(format!("a bundle holds at most {} MiB", MAX_BUNDLE_BYTES >> 20))
}

/// Nothing of the machine or the moment goes in, so the same members always give the same bytes.
pub fn write<'a>(members: impl IntoIterator<Item = (String, &'a [u8])>) -> io::Result<Vec<u8>> {
    let mut archive = Builder::new(Vec::new());
    for (path, content) in members {
        let mut header = Header::new_ustar();
        header.set_entry_type(EntryType::Regular);
        header.set_mode(0o644);
        header.set_uid(0);
        header.set_gid(0);
        header.set_mtime(0);
        header.set_size(content.len() as u64);
        archive.append_data(&mut header, path, content)?;
    }
    archive.into_inner()
}

/// Each member's content by its path. Contents are slices of `bytes`, so no member can expand.
pub fn read(bytes: &[u8]) -> Result<BTreeMap<String, &[u8]>, BundleError> {
    if bytes.starts_with(GZIP_MAGIC) {
        return Err(Reason::Malformed.because("the file is compressed, and a bundle never is"));
    }
    // The library's message quotes the bytes that it could not read.
    let malformed = |_: io::Error| Reason::Malformed.because("the file is not a bundle, or a header in it is damaged");
    let cut_short = || Reason::CutShort.because("the file ends before the bundle does");
    let mut members = BTreeMap::new();
    let mut end = 0;
    let mut archive = Archive::new(bytes);
    // Raw, so that a header that renames or resizes the next member is seen, and refused as no regular file.
    for entry in archive.entries().map_err(malformed)?.raw(true) {
        let header_is_cut = end > 0 && bytes.len() < end + BLOCK;
        let entry = entry.map_err(|error| if header_is_cut { cut_short() } else { malformed(error) })?;
        let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        check_safe(&path, entry.header().entry_type())?;
        if entry.size() > MAX_BUNDLE_BYTES {
            return Err(too_large());
        }
        let (start, size) = (entry.raw_file_position() as usize, entry.size() as usize);
        let content = bytes.get(start..start + size).ok_or_else(cut_short)?;
        end = start + size.next_multiple_of(BLOCK);
        if members.insert(path.clone(), content).is_some() {
            return Err(Reason::DuplicateMember.because(format!("{path:?} is there twice")));
        }
        if members.len() > MAX_MEMBERS {
            return Err(Reason::TooLarge.because(format!("a bundle holds at most {MAX_MEMBERS} members")));
        }
    }
    if bytes.len() < end + 2 * BLOCK { Err(cut_short()) } else { Ok(members) }
}

fn check_safe(path: &str, kind: EntryType) -> Result<(), BundleError> {
    let fault = match kind {
        _ if path.starts_with('/') => "has an absolute path",
        _ if path.split('/').any(|part| part == "..") => "has `..` in its path",
        EntryType::Regular => return Ok(()),
        EntryType::Symlink => "is a symlink",
        EntryType::Link => "is a hard link",
        _ => "is not a regular file",
    };
    Err(Reason::UnsafeMember.because(format!("{path:?} {fault}")))
}
