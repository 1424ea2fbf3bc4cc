//! The stops that the hook really made in the sessions being replayed. It saw the disk, which a replay does not.

use std::collections::HashMap;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use crate::base::dirs::Dirs;
use crate::log::{self, DecisionRecord, Row};

/// By the name of the transcript's file, which holds the session's id wherever the file has been copied.
pub(crate) struct LoggedStops(HashMap<OsString, Vec<DecisionRecord>>);

impl LoggedStops {
    pub fn of(dirs: &Dirs, files: &[PathBuf]) -> io::Result<Self> {
        let mut stops: HashMap<_, _> = files.iter().map(|file| (name(file), Vec::new())).collect();
        for record in log::decisions(dirs).follow()? {
            let record = record?;
            if let Some(own) = stops.get_mut(&name(&record.row.file)).filter(|_| record.row.is_stop()) {
                own.push(record);
            }
        }
        Ok(Self(stops))
    }

    pub fn count(&self) -> usize {
        self.0.values().map(Vec::len).sum()
    }

    /// The logged stop of a replayed call.
    pub fn find(&self, replayed: &Row) -> Option<&DecisionRecord> {
        self.0.get(&name(&replayed.file))?.iter().find(|logged| logged.row.id == replayed.id)
    }

    /// The stops of one file that its replay does not repeat.
    pub fn not_among(&self, file: &Path, replayed: &[Row]) -> Vec<&DecisionRecord> {
        let is_repeated =
            |logged: &Row| replayed.iter().any(|row| row.id == logged.id && row.decision == logged.decision);
        self.0.get(&name(file)).into_iter().flatten().filter(|logged| !is_repeated(&logged.row)).collect()
    }
}

fn name(file: impl AsRef<Path>) -> OsString {
    file.as_ref().file_name().unwrap_or_default().into()
}
