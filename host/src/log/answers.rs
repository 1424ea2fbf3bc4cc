//! What the person did about a stop: approved the call when asked, or waived the rule.

use std::path::PathBuf;
use std::time::Duration;
use std::{fs, io};

use serde::{Deserialize, Serialize};

use super::{FORMAT, Roll};
use crate::dirs::Dirs;
use crate::{clock, disk};

/// After this long, an ask whose call never ran is forgotten.
const ASK_KEPT_FOR: Duration = Duration::from_hours(48);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Answered {
    pub format: u32,
    pub decision_id: String,
    /// RFC 3339.
    pub time: String,
    #[serde(flatten)]
    pub answer: Answer,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "answer", rename_all = "lowercase")]
pub enum Answer {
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

pub fn roll(dirs: &Dirs) -> Roll<Answered> {
    Roll::new(&dirs.state, "answers")
}

pub fn add(dirs: &Dirs, decision_id: &str, time: u64, answer: Answer) -> io::Result<()> {
    roll(dirs).append(&Answered { format: FORMAT, decision_id: decision_id.into(), time: clock::format(time), answer })
}

/// Notes that the person is being asked about this call.
pub fn note_asked(dirs: &Dirs, session: &str, call: &str, decision_id: &str) -> io::Result<()> {
    disk::remove_older_than(&dirs.state.join("asked"), ASK_KEPT_FOR);
    disk::replace_private(&marker(dirs, session, call), decision_id.as_bytes())
}

/// A call that ran after an ask was approved.
pub fn note_ran(dirs: &Dirs, session: &str, call: &str) -> io::Result<()> {
    let marker = marker(dirs, session, call);
    let Ok(decision_id) = fs::read_to_string(&marker) else { return Ok(()) };
    // Of two hooks that see the same event, only one removes it.
    if fs::remove_file(marker).is_ok() { add(dirs, &decision_id, clock::now(), Answer::Approved) } else { Ok(()) }
}

fn marker(dirs: &Dirs, session: &str, call: &str) -> PathBuf {
    dirs.state.join("asked").join(disk::sha256(format!("{session}\0{call}").as_bytes()))
}
