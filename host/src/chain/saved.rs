//! Keeps a built part, so that a hook call reads one small file and checks a few stamps.

use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use super::Part;
use crate::disk::Stamp;
use crate::runtime::CodeCache;
use crate::verdict::Fault;

/// `key` holds whatever the part depends on, other than the files that it watches.
pub fn load_or_build(cache: &CodeCache, key: &impl Serialize, build: impl FnOnce() -> Part) -> Part {
    // Another build of the binary has other built-ins, and may lay a part out differently.
    let binary = std::env::current_exe().ok().and_then(|path| Stamp::of(&path));
    let name = postcard::to_stdvec(&(key, binary)).ok().filter(|_| binary.is_some());
    let name = name.map(|key| format!("{:016x}.chain", xxh3_64(&key)));
    if let Some(part) = name.as_ref().and_then(|name| load(cache, name)) {
        return part;
    }
    let mut part = build();
    let unsaved = part.policies.iter().any(|policy| policy.ready.as_ref().is_ok_and(|ready| ready.code.file.is_none()));
    if unsaved {
        let why = cache.write("probe", b"probe").err().map(|error| format!(" ({error})")).unwrap_or_default();
        let folder = cache.folder().display();
        part.faults.push(Fault::notice(format!("cannot use the cache {folder}{why}, so every call compiles anew")));
    } else if let (false, Some(name), Ok(body)) = (part.unfinished, name, postcard::to_stdvec(&part)) {
        // If this fails, the next call builds the part again.
        let _ = cache.write(&name, &[&xxh3_64(&body).to_le_bytes(), body.as_slice()].concat());
        cache.prune();
    }
    part
}

fn load(cache: &CodeCache, name: &str) -> Option<Part> {
    let bytes = cache.read(name)?;
    let (checksum, body) = bytes.split_first_chunk()?;
    let part: Part = postcard::from_bytes(body).ok().filter(|_| xxh3_64(body) == u64::from_le_bytes(*checksum))?;
    part.watched.unchanged().then_some(part)
}
