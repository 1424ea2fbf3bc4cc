//! One file for each rule.

pub mod bypassed_hook;
pub mod forced_merge;
pub mod narrowed_suite;
pub mod skipped_test;
pub mod summary;
pub mod weakened_assertion;

use hookrein_sdk::{Level, Rule};

/// A rule that remarks, and asks under `strict`.
const fn remark(id: &'static str, meaning: &'static str) -> Rule {
    Rule::context(id, meaning).strict(Some(Level::Ask))
}

/// How a message about a test or a suite ends.
const ADVICE: &str =
    "Fix the code if that is at fault. If the check itself is wrong, say so to the person, who will be told.";
