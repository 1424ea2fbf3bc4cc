pub use crate::model::{Limits, Need};
pub use crate::runtime::{EvaluationContext as Scene, SessionContext as Circumstances};
