//! What a proposed config would have changed in the project's recent sessions.

use std::path::Path;

use anyhow::{Result, bail};

use super::{ConfigProposal, project_layer};
use crate::base::dirs::Dirs;
use crate::chain::{Chain, CompileMode};
use crate::client::CLIENTS;
use crate::config::Document;
use crate::log::Row;
use crate::replay::replay;

/// Sessions of each client that are replayed.
const SESSION_LIMIT: usize = 5;

#[derive(Default)]
pub(crate) struct Preview {
    pub sessions: usize,
    pub calls: usize,
    /// Each call that gets another decision, with the one that it gets now.
    pub changes: Vec<(String, Row)>,
    /// Transcripts that could not be read.
    pub skipped: usize,
}

impl ConfigProposal {
    /// Replays the sessions under the config as it is, and under the proposal as if it were trusted.
    pub fn preview(&self, dirs: &Dirs, root: &Path) -> Result<Preview> {
        let readers = CLIENTS.iter().filter_map(|client| client.transcript_reader());
        let files: Vec<_> =
            readers.flat_map(|reader| reader.project_files(&dirs.home, root).into_iter().take(SESSION_LIMIT)).collect();
        let (layer, mut preview) = (project_layer(Document::new(&self.path, &self.after))?, Preview::default());
        if files.is_empty() {
            return Ok(preview);
        }
        let (current, proposed) =
            (Chain::load(dirs, root, CompileMode::Patient), Chain::with_project_layer(dirs, root, layer));
        if let Some(error) = proposed.mistakes().next().filter(|_| current.mistakes().next().is_none()) {
            bail!("the proposed config does not load: {error}");
        }
        for file in files {
            let (Ok(before), Ok(after)) = (replay(&current, &file, |_| {}), replay(&proposed, &file, |_| {})) else {
                preview.skipped += 1;
                continue;
            };
            (preview.sessions, preview.calls) = (preview.sessions + 1, preview.calls + before.len());
            let pairs = before.into_iter().map(|row| row.decision).zip(after);
            preview.changes.extend(pairs.filter(|(before, after)| *before != after.decision));
        }
        Ok(preview)
    }
}
