//! The types that the layers share.

mod answer;
pub mod attribute;
mod call;
mod changed;
mod command;
mod effect;
mod environment;
mod event;
mod fault;
mod grants;
mod guarded;
mod history;
mod level;
mod problem;
mod request;
pub mod resource;
mod taught;

pub use answer::{Answer, Stop};
pub use call::{Call, Kind};
pub use changed::{ChangedFile, EarlierContent};
pub use command::{Command, Dialect};
pub use effect::{Action, Attributes, Effect, Target, TargetKind};
pub use environment::{Disk, Environment, Node};
pub use event::{CallResult, EndOfTurn, EventDetails, HOLD_OPENING, PolicyEvent};
pub use fault::{Fault, OnFault};
pub use grants::{Limits, Need};
pub use guarded::{GuardedPath, Role};
pub use history::{CallOutcome, HistoryEntry, PastFinding, ToolResult};
pub use level::Level;
pub use problem::{Problem, ProblemKind};
pub use request::{Agent, Edit, Hunk, HunkLine, Operation, Replacement, Request};
pub use taught::{Argument, ProgramEntry, TargetClasses, TaughtProgram};
