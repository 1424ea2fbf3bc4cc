//! One file for each rule.

pub mod append_only;
pub mod damaged_lock;
pub mod drift;
pub mod freeze;
pub mod frozen;
pub mod gate;
pub mod unclear;
pub mod unlock;
pub mod unresolved_drift;

/// How every stop ends.
pub const REPORT: &str =
    "Do not work round the lock. If the task cannot be done within it, report the conflict to the person.";
