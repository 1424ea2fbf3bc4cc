//! A client's record of a session, for those that keep it in files that grow by one row a line.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use super::Session;
use super::json::JsonObject;
use crate::base::{clock, disk};
use crate::model::{Agent, HistoryEntry};

pub trait TranscriptReader: Sync {
    /// The files that may have grown since this session's last call.
    fn session_files(&self, session: &Session, agent: &Agent) -> Vec<Transcript>;

    /// The main transcripts of the sessions held in this project, newest first.
    fn project_files(&self, home: &Path, root: &Path) -> Vec<PathBuf>;

    /// Whether a transcript that begins with this text is in this format.
    fn recognises(&self, opening: &str) -> bool;

    /// Adds what one row records. A row that is not understood adds nothing.
    fn read_row(&self, row: &[u8], state: &mut ReaderState, entries: &mut Vec<HistoryEntry>);
}

#[derive(Clone, Debug, PartialEq)]
pub struct Transcript {
    pub path: PathBuf,
    /// Whose calls it holds.
    pub agent: Agent,
}

/// What a reader must remember from one row to the next. It is saved with the cursor.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct ReaderState {
    pub agent: Agent,
    /// The last working folder that a row named.
    pub cwd: String,
    /// The row that opens the session says that a person types its prompts.
    pub attended: bool,
    /// The calls that await a later row, in the client's own terms.
    pub open: BTreeMap<String, String>,
}

/// The row with which a transcript opens.
pub(super) fn first_row(opening: &str) -> JsonObject<'_> {
    JsonObject::of(opening.lines().next().unwrap_or_default())
}

/// When a row was written, by its `timestamp`.
pub(super) fn time_of(row: &JsonObject) -> u64 {
    row.get("timestamp").and_then(clock::parse).unwrap_or_default()
}

/// A prompt, from a client that does not say whether a person typed it.
pub(super) fn unmarked_prompt(text: &str, time: u64) -> Option<HistoryEntry> {
    let text = Some(text.trim()).filter(|text| !text.is_empty())?;
    Some(HistoryEntry::Prompt { agent: String::new(), time, text: text.into(), human: false })
}

/// The sessions that began in the project, among those in the folders below `parent` whose names hold its path.
/// Clients spell that path with other punctuation.
pub(super) fn in_named_folders(reader: &dyn TranscriptReader, parent: &Path, below: &str, root: &Path) -> Vec<PathBuf> {
    let letters =
        |text: &OsStr| text.to_string_lossy().to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "");
    let project = letters(root.as_os_str());
    let folders = std::fs::read_dir(parent).into_iter().flatten().flatten();
    let folders = folders.filter(|folder| letters(&folder.file_name()).starts_with(&project));
    let mut sessions = newest_first(folders.map(|folder| folder.path().join(below)), 1);
    sessions.retain(|session| began_in(reader, session, root));
    sessions
}

/// The one file of a client that keeps a whole session in it.
pub(super) fn only_file(session: &Session) -> Vec<Transcript> {
    session.transcript.iter().map(|path| Transcript { path: path.clone(), agent: Agent::default() }).collect()
}

/// The JSON Lines files at most `depth` levels below any of the folders.
pub(super) fn newest_first(folders: impl IntoIterator<Item = PathBuf>, depth: usize) -> Vec<PathBuf> {
    let files = folders.into_iter().flat_map(|folder| walkdir::WalkDir::new(folder).max_depth(depth)).flatten();
    let mut files: Vec<_> = files
        .map(|file| file.path().to_owned())
        .filter(|path| path.extension().is_some_and(|end| end == "jsonl"))
        .collect();
    files.sort_by_cached_key(|path| std::cmp::Reverse(path.metadata().and_then(|file| file.modified()).ok()));
    files
}

/// Whether a transcript is that of a main agent whose first working folder lies in the project.
pub(super) fn began_in(reader: &dyn TranscriptReader, transcript: &Path, root: &Path) -> bool {
    let Ok((file, _)) = disk::open_regular(transcript) else { return false };
    let mut rows = BufReader::new(file).split(b'\n').map_while(Result::ok);
    let mut state = ReaderState::default();
    while state.cwd.is_empty()
        && let Some(row) = rows.next()
    {
        reader.read_row(&row, &mut state, &mut Vec::new());
    }
    state.agent.id.is_empty() && Path::new(&state.cwd).starts_with(root)
}

/// A session's own transcript, and those in `folder` that are named `prefix` + a subagent's id + `.jsonl`.
pub(super) fn with_subagents(main: &Path, folder: &Path, prefix: &str, caller: &Agent) -> Vec<Transcript> {
    let subagents = std::fs::read_dir(folder).into_iter().flatten().flatten().filter_map(|file| {
        let id = file.file_name().to_str()?.strip_prefix(prefix)?.strip_suffix(".jsonl")?.to_owned();
        let agent = if id == caller.id { caller.clone() } else { Agent { id, kind: String::new() } };
        Some(Transcript { path: file.path(), agent })
    });
    std::iter::once(Transcript { path: main.into(), agent: Agent::default() }).chain(subagents).collect()
}
