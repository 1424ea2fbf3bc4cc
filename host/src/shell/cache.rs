//! Keeps what a file parses to, by the digest of its text. Decoding a tree is many times faster than parsing.

use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use crate::model::Disk;

/// A number that changes with the source files of a parser, so that a new build does not read an older one's trees.
pub const fn fingerprint(mut sources: &[&[u8]]) -> u64 {
    let mut hash = 0_u64;
    while let [source, others @ ..] = sources {
        let mut bytes = *source;
        while let [byte, rest @ ..] = bytes {
            (hash, bytes) = (hash.wrapping_mul(131).wrapping_add(*byte as u64), rest);
        }
        sources = others;
    }
    hash
}

pub fn parsed<T: Serialize + DeserializeOwned>(disk: &Disk, parser: u64, text: &str, parse: impl FnOnce() -> T) -> T {
    let key = format!("{}-{parser:x}", hex::encode(Sha256::digest(text)));
    disk.cached(&key).and_then(|bytes| postcard::from_bytes(&bytes).ok()).unwrap_or_else(|| {
        let tree = parse();
        postcard::to_stdvec(&tree).iter().for_each(|bytes| disk.keep_in_cache(&key, bytes));
        tree
    })
}
