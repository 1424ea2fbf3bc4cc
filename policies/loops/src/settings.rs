//! The thresholds. Each counts the calls that came before the one being judged.

use hookrein_sdk::{Call, glob_match};

pub const HELP: &[(&str, &str)] = &[
    ("notice_after", "Repeats without progress before the next one gets a remark."),
    ("stop_after", "Repeats without progress before the next one is stopped, once the agent has been told."),
    ("notice_after_polls", "Unchanged checks on a running job before the next one gets a remark."),
    ("stop_after_polls", "Unchanged checks on a running job before the next one is stopped."),
    ("ignore", "Globs for the tools and programs that may repeat freely."),
];

/// No threshold is higher, so that all the calls it needs can be compared.
const MAX_THRESHOLD: usize = 100;

#[derive(Clone, serde::Deserialize)]
#[serde(default)]
pub struct Settings {
    pub notice_after: usize,
    pub stop_after: usize,
    pub notice_after_polls: usize,
    pub stop_after_polls: usize,
    ignore: Vec<String>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { notice_after: 3, stop_after: 8, notice_after_polls: 20, stop_after_polls: 60, ignore: Vec::new() }
    }
}

impl Settings {
    pub fn check(&self) -> Result<(), String> {
        let pairs =
            [("", self.notice_after, self.stop_after), ("_polls", self.notice_after_polls, self.stop_after_polls)];
        for (of, notice, stop) in pairs {
            if notice < 2 || stop <= notice || stop > MAX_THRESHOLD {
                return Err(format!(
                    "`notice_after{of}` is {notice} and `stop_after{of}` is {stop}; the first must be at least 2, \
                     and the second above it and at most {MAX_THRESHOLD}"
                ));
            }
        }
        Ok(())
    }

    pub fn ignores(&self, call: &Call) -> bool {
        let names = || call.commands.iter().map(|command| command.program()).chain([call.tool.as_str()]);
        self.ignore.iter().any(|glob| names().any(|name| glob_match(glob, name)))
    }

    /// With room for the reruns that the person asked for.
    pub fn allowing(&self, reruns: usize) -> Self {
        let more = reruns.saturating_sub(1);
        Self {
            notice_after: self.notice_after + more,
            stop_after: self.stop_after + more,
            notice_after_polls: self.notice_after_polls + more,
            stop_after_polls: self.stop_after_polls + more,
            ignore: Vec::new(),
        }
    }
}
