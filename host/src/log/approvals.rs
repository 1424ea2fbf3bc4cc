//! An ask that the person approved is not asked again in that session, for the same rule and the same whole target.
//!
//! No client reports an approval. A call that runs after an ask was approved.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::answers::{self, Reply, Subject};
use super::{Row, lasting, waiver};
use crate::base::dirs::Dirs;
use crate::base::platform::MetadataExt;
use crate::base::{clock, disk, paths, places};
use crate::chain::Chain;
use crate::model::{Action, Call, Effect, Level, TargetKind, attribute, resource};
use crate::runtime::EvaluationContext;
use crate::verdict::{Enforcement, Finding, Outcome};

/// After this long, an ask whose call never ran is forgotten.
const ASK_KEPT_FOR: Duration = Duration::from_hours(48);

/// After this long without use, a session's approvals are forgotten.
const APPROVALS_KEPT_FOR: Duration = Duration::from_hours(30 * 24);

/// Files and folders that are looked at for new work. A target with more is asked about again.
const ENTRY_LIMIT: usize = 20_000;

/// Milliseconds by which a file's time may lag the clock, since the system reads the clock only once a tick.
const CLOCK_TICK: u64 = 10;

/// One ask, as it waits for its call to run and as it is then remembered.
#[derive(Default, Serialize, Deserialize)]
struct Asked {
    decision_id: String,
    /// Milliseconds since 1970.
    time: u64,
    covers: Vec<Subject>,
}

/// The call that was judged, and what is needed to tell whether it is one that was approved.
pub(crate) struct Judged<'a> {
    dirs: &'a Dirs,
    session: &'a str,
    chain: &'a Chain,
    call: &'a Call,
    /// The call in a line, as the log has it.
    summary: String,
}

impl<'a> Judged<'a> {
    pub fn new(dirs: &'a Dirs, chain: &'a Chain, context: &'a EvaluationContext) -> Self {
        let summary = Row::of(String::new(), &context.request).summary;
        Self { dirs, session: &context.circumstances.session, chain, call: &context.call, summary }
    }

    /// Sets aside each ask that the person has already approved. With no ask, it reads nothing.
    pub fn apply_approvals(&self, outcome: &mut Outcome) {
        if !outcome.enforced().any(|finding| finding.level == Level::Ask) {
            return;
        }
        // Where these cannot be read, the person is asked again.
        let stored = fs::read_to_string(approved_file(self.dirs, self.session)).unwrap_or_default();
        let approved: Vec<Asked> = stored.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
        for finding in &mut outcome.findings {
            let Some(subject) = self.subject(finding) else { continue };
            let latest = approved.iter().rfind(|asked| asked.covers.contains(&subject));
            if latest.is_some_and(|asked| !self.loses_work_newer_than(asked.time, &finding.target)) {
                finding.standing = Enforcement::Waived;
            }
        }
    }

    /// Notes that the person is being asked about this call.
    pub fn note_asked(&self, decision_id: &str, outcome: &Outcome) -> io::Result<()> {
        let covers = outcome.findings.iter().filter_map(|finding| self.subject(finding)).collect();
        store_asked(
            self.dirs,
            self.session,
            &self.call.id,
            &Asked { decision_id: decision_id.into(), time: clock::now(), covers },
        )
    }

    /// Sets aside the stops that a lasting waiver of this project covers.
    pub fn apply_lasting_waivers(&self, outcome: &mut Outcome) {
        if outcome.level() < Some(Level::Ask) {
            return;
        }
        let project = lasting::project_of(Path::new(&self.call.root));
        let waivers = lasting::all(self.dirs).into_iter().flatten().filter(|waiver| waiver.project == project);
        let covered: Vec<_> = waivers.flat_map(|waiver| waiver.covers).collect();
        waiver::set_aside(outcome, |finding| {
            self.may_last(finding)
                && Subject::whole(finding, &self.summary).is_some_and(|subject| covered.contains(&subject))
        });
    }

    /// Whether a waiver of this stop may outlast its session. What git discards is new work each time.
    pub fn may_last(&self, finding: &Finding) -> bool {
        let discards = |effect: &&Effect| effect.attribute(attribute::DISCARDS).is_some();
        !self.always_asks(finding)
            && !self.call.effects.iter().filter(discards).any(|effect| effect.target.resolved == finding.target)
    }

    /// None unless it is an ask whose approval may be remembered.
    fn subject(&self, finding: &Finding) -> Option<Subject> {
        let is_remembered = (finding.level, finding.standing) == (Level::Ask, Enforcement::Enforced)
            && !self.session.is_empty()
            && !self.always_asks(finding);
        is_remembered.then(|| Subject::whole(&finding.masked(), &self.summary)).flatten()
    }

    fn always_asks(&self, finding: &Finding) -> bool {
        let policies = self.chain.policies().filter(|policy| policy.name == finding.policy);
        let mut rules = policies.flat_map(|policy| &policy.ready).flat_map(|loaded| &loaded.rules);
        let is_production =
            |effect: &Effect| effect.attribute(attribute::CLASS) == Some(resource::Class::Production.as_str());
        self.call.effects.iter().any(is_production) || rules.any(|rule| rule.id == finding.rule && rule.always_asks)
    }

    /// Whether the call would delete or discard, at this target, a file that the person could not have seen when asked.
    fn loses_work_newer_than(&self, asked: u64, target: &str) -> bool {
        let lost =
            self.call.effects.iter().filter(|effect| destroys(effect)).map(|effect| effect.target.resolved.as_str());
        let mut places = lost.filter_map(|path| match (paths::within(path, target), paths::within(target, path)) {
            (true, _) => Some(path),
            (_, true) => Some(target),
            _ => None,
        });
        places.any(|place| has_changed_since(Path::new(place), asked.saturating_sub(CLOCK_TICK)))
    }
}

fn destroys(effect: &Effect) -> bool {
    let replaces = effect.attribute(attribute::DISCARDS).is_some() || effect.attribute(attribute::DATA) == Some("");
    effect.target.kind == TargetKind::Path && (effect.action == Action::Delete || replaces)
}

fn has_changed_since(place: &Path, time: u64) -> bool {
    let is_work = |entry: &walkdir::DirEntry| {
        entry.depth() == 0
            || entry.file_name().to_str().is_none_or(|name| name != ".git" && !places::is_generated(name))
    };
    let entries = walkdir::WalkDir::new(place).follow_root_links(false).into_iter().filter_entry(is_work);
    entries.enumerate().any(|(count, entry)| {
        match entry.map_err(io::Error::from).and_then(|entry| entry.path().symlink_metadata()) {
            // A folder changes when something is moved into it, which leaves the times of what is further down as they were.
            Ok(found) => count >= ENTRY_LIMIT || found.ctime() * 1_000 + found.ctime_nsec() / 1_000_000 >= time as i64,
            Err(error) => !disk::is_absent(&error),
        }
    })
}

fn store_asked(dirs: &Dirs, session: &str, call: &str, asked: &Asked) -> io::Result<()> {
    disk::remove_older_than(&dirs.state.join("asked"), ASK_KEPT_FOR);
    disk::replace_private(&asked_file(dirs, session, call), &serde_json::to_vec(asked)?)
}

/// Notes that the person is being asked about a call, with nothing to remember if they approve.
pub fn note_asked(dirs: &Dirs, session: &str, call: &str, decision_id: &str) -> io::Result<()> {
    store_asked(dirs, session, call, &Asked { decision_id: decision_id.into(), ..Asked::default() })
}

/// Notes that a call has run. If the person was asked about it, they approved.
pub fn note_ran(dirs: &Dirs, session: &str, call: &str) -> io::Result<()> {
    let file = asked_file(dirs, session, call);
    // Of two hooks that see the same event, only one removes it.
    let Ok(line) = fs::read_to_string(&file).and_then(|line| fs::remove_file(file).map(|()| line)) else {
        return Ok(());
    };
    let asked: Asked = serde_json::from_str(&line)?;
    if !asked.covers.is_empty() {
        disk::remove_older_than(&dirs.state.join("approved"), APPROVALS_KEPT_FOR);
        let mut approved = disk::open_private(&approved_file(dirs, session), OpenOptions::new().append(true))?;
        approved.write_all((line + "\n").as_bytes())?;
    }
    answers::add(dirs, &asked.decision_id, clock::now(), Reply::Approved)
}

fn asked_file(dirs: &Dirs, session: &str, call: &str) -> PathBuf {
    dirs.state.join("asked").join(disk::sha256(format!("{session}\0{call}").as_bytes()))
}

fn approved_file(dirs: &Dirs, session: &str) -> PathBuf {
    dirs.state.join("approved").join(disk::sha256(session.as_bytes()))
}
