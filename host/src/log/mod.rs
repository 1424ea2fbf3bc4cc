//! The decision log: one record for each call, and what the person then answered.

pub mod answers;
pub mod approvals;
mod backlog;
pub(crate) mod export;
pub(crate) mod lasting;
mod lines;
mod logs;
mod record;
mod rotating;
pub mod waiver;

use anyhow::{Result, bail};
pub(crate) use logs::{AnswerKind, Logs};
pub use record::{DecisionRecord, Row};
pub use rotating::{Follower, RotatingLog};

use crate::base::dirs::Dirs;
#[doc(hidden)]
pub use crate::released::log::*;

/// The version of the records in both files. A later release reads every earlier one.
const FORMAT: u32 = 1;

pub fn decisions(dirs: &Dirs) -> RotatingLog<DecisionRecord> {
    RotatingLog::new(&dirs.state, "decisions")
}

/// The latest record with this decision id.
pub fn find(dirs: &Dirs, id: &str) -> Result<DecisionRecord> {
    match decisions(dirs).find_last(&format!("\"decision_id\":{}", serde_json::json!(id.to_ascii_lowercase())))? {
        Some(record) => Ok(record),
        None => bail!("no decision in the log has the id `{id}`; `hookrein log --stops` lists recent ones"),
    }
}
