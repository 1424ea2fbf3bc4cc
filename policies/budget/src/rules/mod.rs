//! One file for each rule.

pub mod spent;
pub mod wrap_up;

use crate::settings::Measure;

/// How much of one measure an agent has used.
pub struct Usage<'a> {
    /// Empty for the main agent.
    pub agent: &'a str,
    pub measure: &'a Measure,
    pub used: u64,
}

impl Usage<'_> {
    fn target(&self) -> String {
        format!("{} of {}", self.measure.name, if self.agent.is_empty() { "the main agent" } else { self.agent })
    }
}
