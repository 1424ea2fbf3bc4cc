//! The coding agents that call hookrein. Only the folders below know a client's own words.

mod claude_code;
mod codex;
mod gemini_cli;
mod json;
mod nested;
mod payload;
pub mod setup;
mod tool;

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

pub use codex::edits_by;
pub use nested::mark_nested;
use setup::Setup;
use tool::Tool;

use crate::call::{Agent, Request};
use crate::history::{Entry, ToolResult};
use crate::verdict::Answer;
use crate::workspace::{GuardedPath, Role};

/// The client that a payload is from, unless `--client` names another.
pub const DEFAULT: &dyn Client = &claude_code::ClaudeCode;

/// Every client.
pub const CLIENTS: &[&dyn Client] = &[&claude_code::ClaudeCode, &codex::Codex, &gemini_cli::GeminiCli];

pub fn by_name(name: &str) -> Option<&'static dyn Client> {
    CLIENTS.iter().copied().find(|client| client.name() == name)
}

pub trait Client: Sync {
    /// As given to `--client`.
    fn name(&self) -> &'static str;

    /// Where and how the hook is registered.
    fn setup(&self) -> &'static Setup;

    /// Whether an ask is safe in its usual modes. [`Session::can_ask`] has the answer for one session.
    fn can_ask(&self) -> bool {
        false
    }

    /// Whether this process runs in a shell of the client's, by the variable that it sets there.
    fn started_this_process(&self) -> bool {
        std::env::var_os(self.setup().shell_variable).is_some_and(|value| !value.is_empty())
    }

    /// Reads a hook's payload.
    fn parse(&self, payload: &str) -> anyhow::Result<HookEvent>;

    /// The JSON object that tells the client this before a call.
    fn answer_before(&self, answer: &Answer) -> String;

    /// The JSON object that gives the agent context after a call, for a client that cannot take it before.
    fn answer_after(&self, context: &str) -> String;

    /// The transcript files that may have grown since this session's last call.
    fn transcripts(&self, session: &Session, agent: &Agent) -> Vec<Transcript>;

    /// Whether a transcript that begins with this text is in this client's format.
    fn recognises(&self, opening: &str) -> bool;

    /// Adds what one line of a transcript records. A line that is not understood adds nothing.
    fn read_row(&self, row: &[u8], reader: &mut Reader, entries: &mut Vec<Entry>);

    /// The main transcripts of the sessions held in this project, newest first.
    fn recent_transcripts(&self, home: &Path, root: &Path) -> Vec<PathBuf>;

    /// The files that register hooks or hold transcripts, not yet resolved through symlinks.
    fn guarded_paths(&self, home: &Path, root: &Path) -> Vec<GuardedPath>;
}

/// What a payload reports.
#[derive(Debug)]
pub enum HookEvent {
    Before {
        session: Session,
        request: Request,
    },
    After {
        session: Session,
        request: Request,
        result: ToolResult,
    },
    /// An event that hookrein has no use for.
    Unused,
}

#[derive(Clone, Debug, Default)]
pub struct Session {
    pub id: String,
    pub transcript: Option<PathBuf>,
    /// The project's folder, where the client names one.
    pub project: Option<PathBuf>,
    pub permission_mode: Option<String>,
    /// An ask reaches the person, and neither lets the call run nor overrides the client's own refusal.
    pub can_ask: bool,
    /// Context given before a call reaches the agent.
    pub takes_context_before: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Transcript {
    pub path: PathBuf,
    /// Whose calls it holds.
    pub agent: Agent,
}

/// What a client must remember from one row of a transcript to the next. It is saved with the cursor.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Reader {
    pub agent: Agent,
    /// The last working folder that a row named.
    pub cwd: String,
    /// A person types this session's prompts, by the word of a row that opens it.
    pub attended: bool,
    /// The calls that await a later row, in the client's own terms.
    pub open: BTreeMap<String, String>,
}

fn folder_from_env(variable: &str) -> Option<PathBuf> {
    std::env::var_os(variable).map(PathBuf::from).filter(|folder| folder.is_absolute())
}

/// The JSON Lines files at most `depth` levels below any of the folders.
fn newest_first(folders: impl IntoIterator<Item = PathBuf>, depth: usize) -> Vec<PathBuf> {
    let files = folders.into_iter().flat_map(|folder| walkdir::WalkDir::new(folder).max_depth(depth)).flatten();
    let mut files: Vec<_> = files
        .map(|file| file.path().to_owned())
        .filter(|path| path.extension().is_some_and(|end| end == "jsonl"))
        .collect();
    files.sort_by_cached_key(|path| std::cmp::Reverse(path.metadata().and_then(|file| file.modified()).ok()));
    files
}

/// Whether a transcript is that of a main agent whose first working folder lies in the project.
fn began_in(client: &dyn Client, transcript: &Path, root: &Path) -> bool {
    let Ok((file, _)) = crate::disk::open_regular(transcript) else { return false };
    let mut rows = BufReader::new(file).split(b'\n').map_while(Result::ok);
    let mut reader = Reader::default();
    while reader.cwd.is_empty()
        && let Some(row) = rows.next()
    {
        client.read_row(&row, &mut reader, &mut Vec::new());
    }
    reader.agent.id.is_empty() && Path::new(&reader.cwd).starts_with(root)
}

/// A session's own transcript, and those in `folder` that are named `PREFIX` + a subagent's id + `.jsonl`.
fn with_subagents(main: &Path, folder: &Path, prefix: &str, caller: &Agent) -> Vec<Transcript> {
    let subagents = std::fs::read_dir(folder).into_iter().flatten().flatten().filter_map(|file| {
        let id = file.file_name().to_str()?.strip_prefix(prefix)?.strip_suffix(".jsonl")?.to_owned();
        let agent = if id == caller.id { caller.clone() } else { Agent { id, kind: String::new() } };
        Some(Transcript { path: file.path(), agent })
    });
    std::iter::once(Transcript { path: main.into(), agent: Agent::default() }).chain(subagents).collect()
}

fn guarded_keys(path: PathBuf, keys: &'static [&'static str]) -> GuardedPath {
    GuardedPath { path, tree: false, role: Role::Registration, keys }
}

fn guarded_tree(path: PathBuf, role: Role) -> GuardedPath {
    GuardedPath { path, tree: true, role, keys: &[] }
}
