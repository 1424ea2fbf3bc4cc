pub use crate::model::{CallOutcome as Outcome, HistoryEntry as Entry, PastFinding, ToolResult};
