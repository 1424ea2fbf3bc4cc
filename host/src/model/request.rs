//! A tool call in neutral words, before any path is resolved or any command parsed.

use serde::{Deserialize, Serialize};

use super::{Dialect, Kind};

/// What a client makes of a payload or of a transcript's row.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Request {
    /// Empty where the client gives none; the history then assigns one.
    pub id: String,
    pub tool: String,
    /// The tool's input as JSON text.
    pub input: String,
    pub cwd: String,
    /// Milliseconds since 1970.
    pub time: u64,
    pub agent: Agent,
    pub operation: Operation,
    /// The call that this one repeats or is part of, where a client fires the hook for both.
    pub parent: Option<String>,
}

/// Who made a call. The default is the main agent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Agent {
    pub id: String,
    pub kind: String,
}

/// Paths are as the client gave them: absolute, or relative to the request's cwd.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Operation {
    Shell {
        script: String,
        dialect: Dialect,
    },
    Read {
        paths: Vec<String>,
    },
    Change {
        edits: Vec<Edit>,
    },
    Search {
        path: String,
    },
    Fetch {
        urls: Vec<String>,
    },
    WebSearch {
        query: String,
    },
    Spawn {
        kind: String,
    },
    Mcp {
        server: String,
        tool: String,
    },
    #[default]
    Other,
}

/// A change to one file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Edit {
    Write {
        path: String,
        content: String,
    },
    /// Each replacement applies to the result of the one before.
    Replace {
        path: String,
        replacements: Vec<Replacement>,
    },
    /// The hunks apply in order, each below the one before. With `to`, the result goes there and the file is removed.
    Patch {
        path: String,
        hunks: Vec<Hunk>,
        to: Option<String>,
    },
    Delete {
        path: String,
    },
    /// The file changes in a way that is not computed.
    Unknown {
        path: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Replacement {
    pub old: String,
    pub new: String,
    pub all: bool,
}

/// Lines that are found by their text, and those that take their place.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Hunk {
    /// A line that stands somewhere above it.
    pub landmark: Option<String>,
    pub lines: Vec<HunkLine>,
    /// It reaches the end of the file.
    pub at_end: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum HunkLine {
    Kept(String),
    Removed(String),
    Added(String),
}

impl HunkLine {
    pub fn before(&self) -> Option<&str> {
        match self {
            Self::Kept(text) | Self::Removed(text) => Some(text),
            Self::Added(_) => None,
        }
    }

    pub fn after(&self) -> Option<&str> {
        match self {
            Self::Kept(text) | Self::Added(text) => Some(text),
            Self::Removed(_) => None,
        }
    }
}

impl Edit {
    pub fn path(&self) -> &str {
        match self {
            Self::Write { path, .. }
            | Self::Replace { path, .. }
            | Self::Patch { path, .. }
            | Self::Delete { path }
            | Self::Unknown { path } => path,
        }
    }

    /// The passages that it replaces, and what it puts there.
    pub fn replacements(&self) -> Vec<(String, String)> {
        match self {
            Self::Replace { replacements, .. } => {
                replacements.iter().map(|part| (part.old.clone(), part.new.clone())).collect()
            }
            Self::Patch { hunks, .. } => {
                let side = |hunk: &Hunk, of: fn(&HunkLine) -> Option<&str>| {
                    hunk.lines.iter().filter_map(of).collect::<Vec<_>>().join("\n")
                };
                hunks.iter().map(|hunk| (side(hunk, HunkLine::before), side(hunk, HunkLine::after))).collect()
            }
            Self::Write { .. } | Self::Delete { .. } | Self::Unknown { .. } => Vec::new(),
        }
    }
}

impl Operation {
    pub fn kind(&self) -> Kind {
        match self {
            Self::Shell { .. } => Kind::Shell,
            Self::Read { .. } => Kind::Read,
            Self::Change { edits } if matches!(edits.as_slice(), [Edit::Write { .. }]) => Kind::Write,
            Self::Change { .. } => Kind::Edit,
            Self::Search { .. } => Kind::Search,
            Self::Fetch { .. } | Self::WebSearch { .. } => Kind::Fetch,
            Self::Spawn { .. } => Kind::Spawn,
            Self::Mcp { .. } => Kind::Mcp,
            Self::Other => Kind::Other,
        }
    }
}
