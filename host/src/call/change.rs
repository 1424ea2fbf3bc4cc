//! Files before and after a call, computed without touching the disk.

use super::{Call, Request, Site};

/// `wit/details.wit` documents these.
#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    Absent,
    Text(String),
    Unknown,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub path: String,
    pub before: Content,
    pub after: Content,
    pub replacements: Vec<(String, String)>,
}

/// Each file that the call would write.
pub fn changes(_request: &Request, _call: &Call, _site: &Site) -> Vec<Change> {
    Vec::new()
}
