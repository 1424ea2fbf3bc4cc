//! Where a session's journal lives, who may use it when, and when it is thrown away.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use xxhash_rust::xxh3::xxh3_128;

use super::journal::encode;
use crate::base::dirs::Dirs;
use crate::base::disk::{self, Stamp};
use crate::client::Session;

/// A journal that has not been written for this long is deleted when a new session starts.
const KEPT_FOR: Duration = Duration::from_secs(14 * 24 * 60 * 60);

/// A hook waits for its turn as long as the others keep writing, and this long once they stop.
const STALL_LIMIT: Duration = Duration::from_secs(if cfg!(test) { 1 } else { 3 });

/// The wait once an earlier hook has given up, if the journal has not been written since.
const KNOWN_STALL_LIMIT: Duration = Duration::from_millis(200);

/// None for a session with nothing to know it by.
pub fn path(dirs: &Dirs, client: &str, session: &Session) -> Option<PathBuf> {
    let known_by = match &session.transcript {
        _ if !session.id.is_empty() => session.id.as_bytes(),
        Some(transcript) => transcript.as_os_str().as_encoded_bytes(),
        None => return None,
    };
    // Two releases that are both registered keep a journal each, rather than emptying each other's.
    let name = xxh3_128(&encode(&(env!("CARGO_PKG_VERSION"), client, known_by)));
    Some(dirs.state.join(format!("sessions/{name:032x}.journal")))
}

/// Opens the journal for this process alone. The lock goes when the file is closed, however the process ends.
pub fn lock(path: &Path) -> io::Result<File> {
    let file = disk::open_private(path, OpenOptions::new().read(true).write(true))?;
    let (mut seen, mut since, mut pause) = (None, Instant::now(), Duration::from_micros(200));
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(error)) => return Err(error),
            Err(TryLockError::WouldBlock) => std::thread::sleep(pause),
        }
        pause = (pause + pause / 4).min(Duration::from_millis(10));
        let stamp = Some(Stamp::from(&file.metadata()?));
        if stamp != seen {
            (seen, since) = (stamp, Instant::now());
        } else if since.elapsed() > KNOWN_STALL_LIMIT {
            let (note, stalled_at) = (path.with_extension("stalled.journal"), encode(&stamp));
            if since.elapsed() > STALL_LIMIT || fs::read(&note).is_ok_and(|noted| noted == stalled_at) {
                // Without the note, the next hook only waits longer.
                let _ = disk::replace_private(&note, &stalled_at);
                return Err(io::Error::new(io::ErrorKind::TimedOut, "another process holds it and does not let go"));
            }
        }
    }
}

/// Deletes the old journals beside this one. What cannot be deleted now is tried again by the next session.
pub fn prune_beside(journal: &Path) {
    let now = SystemTime::now();
    let others = journal.parent().and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten().flatten();
    for other in others {
        let age = other.metadata().and_then(|file| file.modified()).ok().and_then(|at| now.duration_since(at).ok());
        let path = other.path();
        if age > Some(KEPT_FOR) && path != journal && path.extension() == journal.extension() {
            let _ = fs::remove_file(path);
        }
    }
}
