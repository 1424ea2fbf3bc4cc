//! Runs a policy's component in its sandbox.

mod bindings;
mod budget;
mod cache;
pub mod contract;
mod engine;
mod guest;
mod imports;
mod scene;
mod state;
mod wasi;

pub use bindings::{Configuration, Description, Judgement, Rule};
pub use budget::Limits;
pub use cache::{Code, CodeCache, LARGE_COMPONENT};
pub use guest::{Grants, Guest, Run};
pub use scene::{Circumstances, Scene};

crate::vocabulary! {
    /// What a policy may read beyond the call.
    pub enum Need {
        History = "history",
        Files = "files",
    }
}
