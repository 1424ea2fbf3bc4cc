//! The decision log: one record for each call, and what the person then answered.

pub mod answers;
mod record;
mod roll;

use anyhow::{Result, bail};
pub use record::{Record, Row};
pub use roll::{Follower, Roll};

use crate::dirs::Dirs;

/// The version of the records in both files. A later release reads every earlier one.
const FORMAT: u32 = 1;

pub fn decisions(dirs: &Dirs) -> Roll<Record> {
    Roll::new(&dirs.state, "decisions")
}

/// The latest record with this decision id.
pub fn find(dirs: &Dirs, id: &str) -> Result<Record> {
    match decisions(dirs).find_last(&format!("\"decision_id\":{}", serde_json::json!(id.to_ascii_lowercase())))? {
        Some(record) => Ok(record),
        None => bail!("no decision in the log has the id `{id}`; `hookrein log --stops` lists recent ones"),
    }
}
