//! SHA-256 digests of files, remembered by their metadata.
//!
//! The store is one sparse file of fixed size: a hash table with a bucket for each inode number. So a look-up is one
//! read however many files are known, nothing needs pruning, and processes share it without a lock, because a record
//! that is torn or stale fails its check and is merely computed again.

use std::fs::{File, OpenOptions};
use std::io::Read;
use std::path::PathBuf;
use std::sync::OnceLock;

use cap_std::fs::Metadata;
use sha2::{Digest, Sha256};
use xxhash_rust::xxh3::Xxh3Default;

use super::folder::milliseconds;
use crate::base::dirs::Dirs;
use crate::base::platform::{FileExt, FolderMetadataExt};
use crate::base::{clock, disk};
use crate::model::{Problem, ProblemKind};

const BUCKETS: u64 = 32_749;
const RECORDS_PER_BUCKET: usize = 8;

/// Whose record it is (8 bytes), a check over the metadata and the digest (16), and the digest (32).
const RECORD: usize = 56;
type Bucket = [[u8; RECORD]; RECORDS_PER_BUCKET];

pub struct Digests {
    path: PathBuf,
    store: OnceLock<Option<File>>,
    trusts_store: bool,
}

impl Digests {
    pub fn cached(dirs: &Dirs) -> Self {
        Self { path: dirs.cache.join("digests-1"), store: OnceLock::new(), trusts_store: true }
    }

    /// Hashes every file anew, and leaves what it finds for the hook.
    pub fn fresh(dirs: &Dirs) -> Self {
        Self { trusts_store: false, ..Self::cached(dirs) }
    }

    pub(super) fn known(&self, metadata: &Metadata, length: Option<u64>) -> Option<String> {
        let bucket = self.trusts_store.then(|| self.bucket(metadata))??;
        let owner = owner(metadata, length);
        let mut own = bucket.iter().filter(|stored| stored.starts_with(&owner));
        own.find_map(|stored| {
            let digest = stored.last_chunk()?;
            (record(metadata, length, digest) == stored).then(|| hex::encode(digest))
        })
    }

    /// Hashes an open file, or its first `length` bytes, and takes that many from the allowance.
    pub(super) fn compute(
        &self,
        file: &File,
        metadata: &Metadata,
        length: Option<u64>,
        allowance: &mut u64,
    ) -> Result<String, Problem> {
        let count = counted(metadata, length);
        let too_large =
            || ProblemKind::TooLarge.because("too much to hash in one call; `hookrein prereg check` hashes it once");
        *allowance = allowance.checked_sub(count).ok_or_else(too_large)?;
        let settled = is_settled(metadata);
        let (mut hasher, mut rest, mut buffer) =
            (Sha256::new(), file.take(count), vec![0; count.min(1 << 16) as usize]);
        while let Some(read) = rest.read(&mut buffer).map(|read| buffer.get(..read).filter(|_| read > 0))? {
            hasher.update(read);
        }
        let digest = hasher.finalize().into();
        if settled {
            self.remember(metadata, length, &digest);
        }
        Ok(hex::encode(digest))
    }

    /// Failing to remember only costs time later.
    fn remember(&self, metadata: &Metadata, length: Option<u64>, digest: &[u8; 32]) -> Option<()> {
        let bucket = self.bucket(metadata)?;
        let held_by = |owner: [u8; 8]| bucket.iter().position(|stored| stored.starts_with(&owner));
        let evicted = usize::from(*digest.first()?) % RECORDS_PER_BUCKET;
        let slot = held_by(owner(metadata, length)).or_else(|| held_by([0; 8])).unwrap_or(evicted);
        self.store()?.write_all_at(&record(metadata, length, digest), offset(metadata) + (slot * RECORD) as u64).ok()
    }

    fn bucket(&self, metadata: &Metadata) -> Option<Bucket> {
        let mut bucket = [[0; RECORD]; RECORDS_PER_BUCKET];
        self.store()?.read_at(bucket.as_flattened_mut(), offset(metadata)).ok()?;
        Some(bucket)
    }

    fn store(&self) -> Option<&File> {
        self.store
            .get_or_init(|| disk::open_private(&self.path, OpenOptions::new().read(true).write(true)).ok())
            .as_ref()
    }
}

/// File times advance in ticks, so a file that changed within the last tick could change again and keep its metadata.
fn is_settled(metadata: &Metadata) -> bool {
    let tick = if metadata.ctime_nsec() == 0 { 2000 } else { 20 };
    clock::now() > milliseconds(metadata.ctime(), metadata.ctime_nsec()).saturating_add(tick)
}

fn counted(metadata: &Metadata, length: Option<u64>) -> u64 {
    length.unwrap_or(u64::MAX).min(metadata.len())
}

fn offset(metadata: &Metadata) -> u64 {
    metadata.ino() % BUCKETS * size_of::<Bucket>() as u64
}

fn hasher_of(numbers: &[u64]) -> Xxh3Default {
    let mut hasher = Xxh3Default::new();
    numbers.iter().for_each(|number| hasher.update(&number.to_le_bytes()));
    hasher
}

/// A file has one record for its whole content and one for a part.
fn owner(metadata: &Metadata, length: Option<u64>) -> [u8; 8] {
    let partial = counted(metadata, length) < metadata.len();
    hasher_of(&[metadata.dev(), metadata.ino(), partial.into()]).digest().to_le_bytes()
}

fn record(metadata: &Metadata, length: Option<u64>, digest: &[u8; 32]) -> Vec<u8> {
    let mut check = hasher_of(&[metadata.len(), counted(metadata, length)]);
    for time in [metadata.ctime(), metadata.ctime_nsec(), metadata.mtime(), metadata.mtime_nsec()] {
        check.update(&time.to_le_bytes());
    }
    check.update(digest);
    [owner(metadata, length).as_slice(), &check.digest128().to_le_bytes(), digest].concat()
}
