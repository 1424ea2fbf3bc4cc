//! Keeps a built segment, so that a hook call reads one small file and checks a few stamps.

use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use super::{ChainSegment, CompileMode};
use crate::base::disk::Stamp;
use crate::model::Fault;
use crate::runtime::{self, CodeCache};

/// `key` holds whatever the segment depends on, other than the files that it watches.
pub fn load_or_build(
    cache: &CodeCache,
    key: &impl Serialize,
    compile_mode: CompileMode,
    build: impl FnOnce() -> ChainSegment,
) -> ChainSegment {
    // Another build of the binary has other built-ins, and may lay a segment out differently.
    let binary = std::env::current_exe().ok().and_then(|path| Stamp::of(&path));
    let name = postcard::to_stdvec(&(key, binary, runtime::constraints())).ok().filter(|_| binary.is_some());
    let name = name.map(|key| format!("{:016x}.chain", xxh3_64(&key)));
    // Whoever has the time replaces baseline code, and then saves the segment under the same name.
    let will_do = |segment: &ChainSegment| {
        let mut loaded = segment.policies.iter().flat_map(|policy| &policy.ready);
        compile_mode == CompileMode::Hook || !loaded.any(|ready| ready.code.is_baseline)
    };
    if let Some(segment) = name.as_ref().and_then(|name| load(cache, name)).filter(will_do) {
        return segment;
    }
    let mut segment = build();
    let unsaved =
        segment.policies.iter().any(|policy| policy.ready.as_ref().is_ok_and(|ready| ready.code.file.is_none()));
    if unsaved {
        let why = cache.write("probe", b"probe").err().map(|error| format!(" ({error})")).unwrap_or_default();
        let folder = cache.folder().display();
        let fault = Fault::notice(format!("cannot use the cache {folder}{why}, so every call compiles anew"));
        segment.other_faults.push(fault.clone());
        segment.faults.push(fault);
    } else if let (true, Some(name), Ok(body)) = (segment.is_settled, name, postcard::to_stdvec(&segment)) {
        // If this fails, the next call builds the segment again.
        let _ = cache.write(&name, &[&xxh3_64(&body).to_le_bytes(), body.as_slice()].concat());
        cache.prune();
    }
    segment
}

fn load(cache: &CodeCache, name: &str) -> Option<ChainSegment> {
    let bytes = cache.read(name)?;
    let (checksum, body) = bytes.split_first_chunk()?;
    let segment: ChainSegment =
        postcard::from_bytes(body).ok().filter(|_| xxh3_64(body) == u64::from_le_bytes(*checksum))?;
    segment.watched.unchanged().then_some(segment)
}
