//! What the person did about a stop: approved the call when asked, or waived the rule.

use std::io;

use serde::{Deserialize, Serialize};

use super::{FORMAT, RotatingLog};
use crate::base::clock;
use crate::base::dirs::Dirs;
#[doc(hidden)]
pub use crate::released::log::answers::*;
use crate::verdict::Finding;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Answered {
    pub format: u32,
    pub decision_id: String,
    /// RFC 3339.
    pub time: String,
    #[serde(flatten)]
    pub answer: Reply,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "answer", rename_all = "lowercase")]
pub enum Reply {
    Approved,
    Waived { session: String, until: String, covers: Vec<Subject> },
}

/// One rule for one target.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Subject {
    pub policy: String,
    pub rule: String,
    pub target: String,
}

impl Subject {
    pub(super) fn of(finding: &Finding) -> Self {
        Self { policy: finding.policy.clone(), rule: finding.rule.clone(), target: finding.target.clone() }
    }

    /// For an answer that outlasts the moment. A finding with no target is about its whole call, which `summary` gives.
    /// None if that text was cut, so that another target could pass for it.
    pub(super) fn whole(finding: &Finding, summary: &str) -> Option<Self> {
        let target = if finding.target.is_empty() { summary } else { &finding.target };
        (!target.ends_with('…') && target != super::record::WITHHELD)
            .then(|| Self { target: target.into(), ..Self::of(finding) })
    }
}

pub fn log(dirs: &Dirs) -> RotatingLog<Answered> {
    RotatingLog::new(&dirs.state, "answers")
}

pub fn add(dirs: &Dirs, decision_id: &str, time: u64, answer: Reply) -> io::Result<()> {
    log(dirs).append(&Answered { format: FORMAT, decision_id: decision_id.into(), time: clock::format(time), answer })
}
