//! Runs a policy's component in its sandbox.

mod bindings;
mod budget;
mod cache;
mod context;
pub mod contract;
mod engine;
mod guest;
mod imports;
mod state;
mod wasi;

#[doc(hidden)]
pub use crate::released::runtime::*;
pub use bindings::{Configuration, Description, Judgement, Rule};
pub use cache::{Code, CodeCache, LARGE_COMPONENT};
pub use context::{EvaluationContext, SessionContext};
pub(crate) use engine::constraints;
pub use guest::{Grants, Guest, Run};
