//! What the guard did over a stretch of time: the counts of `stats`, and the HTML page of `report`.

mod machines;
mod page;
mod rules;
mod timeline;

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::path::PathBuf;

use anyhow::Result;
pub(crate) use machines::Machines;
use rules::OTHERS;
pub(crate) use rules::{RuleTallies, RuleTally};
use timeline::Timeline;

use crate::base::clock;
use crate::log::{AnswerKind, DecisionRecord, Logs, lasting};
use crate::{snapshot, undo};

/// Projects that are told apart. The rest are counted as one.
const PROJECT_LIMIT: usize = 20_000;

/// Stops that are shown one by one. The counts cover all of them.
const STOPS_SHOWN: usize = 500;

/// Calls that are listed as ones that can be undone.
const UNDOABLE_SHOWN: usize = 100;

#[derive(Default)]
pub(crate) struct Report {
    total: Counts,
    timeline: Timeline,
    by_rule: RuleTallies,
    by_project: BTreeMap<String, Counts>,
    machines: Machines,
    /// The latest, by time and then as they were read.
    stops: BTreeMap<(Option<u64>, usize), StoppedCall>,
    /// Newest first.
    undoable: Vec<UndoableCall>,
    /// Lines of the log that were no record.
    damaged: usize,
    /// The logs are from other machines.
    is_collected: bool,
    /// Without them, it is not known what became of a stop.
    has_answers: bool,
}

#[derive(Clone, Copy, Default)]
struct Counts {
    calls: usize,
    asked: usize,
    denied: usize,
    remarked: usize,
    faults: usize,
}

struct StoppedCall {
    record: DecisionRecord,
    resolution: StopResolution,
}

/// What became of a stop.
#[derive(Clone, Copy, PartialEq)]
enum StopResolution {
    Approved,
    Waived,
    WaivedForGood,
    /// The person refused, or has not answered.
    NotRun,
    Denied,
}

struct UndoableCall {
    id: String,
    time: u64,
    root: PathBuf,
    summary: String,
    /// What the call changed, or what was saved if that is not known.
    files: Vec<PathBuf>,
    is_compared: bool,
    commits: usize,
}

impl Report {
    /// Of the logged calls that `is_wanted` accepts.
    pub fn gather(logs: &Logs, is_wanted: impl Fn(&DecisionRecord) -> bool) -> Result<Self> {
        let store = logs.own().map(snapshot::Store::new);
        let mut saved: HashMap<_, _> =
            store.iter().flat_map(undo::all_with_changes).map(|record| (record.id.clone(), record)).collect();
        let lasting: HashSet<_> =
            logs.own().into_iter().flat_map(lasting::all).flatten().map(|it| it.decision_id).collect();
        let (mut report, mut undoable) = (Self { is_collected: store.is_none(), ..Self::default() }, VecDeque::new());
        let read = logs.read(|record, answer| {
            if is_wanted(&record) {
                undoable.extend(saved.remove(&record.decision_id));
                undoable.drain(..undoable.len().saturating_sub(UNDOABLE_SHOWN));
                let is_lasting = lasting.contains(&record.decision_id);
                report.add(record, answer.or(is_lasting.then_some(AnswerKind::Waived)), is_lasting);
            }
        })?;
        (report.damaged, report.has_answers) = (read.damaged, read.answers > 0 || !report.is_collected);
        let describe = |record| UndoableCall::of(undo::describe(store.as_ref()?, record));
        report.undoable = undoable.into_iter().rev().filter_map(describe).collect();
        Ok(report)
    }

    pub fn html(&self) -> String {
        page::render(self).into_string()
    }

    fn add(&mut self, record: DecisionRecord, answer: Option<AnswerKind>, is_lasting: bool) {
        let (row, time) = (&record.row, clock::parse(&record.time));
        let has_room = self.by_project.len() < PROJECT_LIMIT || self.by_project.contains_key(&record.root);
        let project = self.by_project.entry(if has_room { record.root.clone() } else { OTHERS.into() }).or_default();
        let hour = time.map(|time| self.timeline.hour(time));
        for counts in [&mut self.total, project].into_iter().chain(hour) {
            counts.calls += usize::from(row.event.is_before_call());
            counts.asked += usize::from(row.decision == "ask");
            counts.denied += usize::from(row.decision == "deny");
            counts.remarked += usize::from(row.decision == "context");
            counts.faults += usize::from(!row.faults.is_empty());
        }
        self.by_rule.add(row, answer, self.machines.add(&record));
        let resolution = match answer {
            _ if is_lasting => StopResolution::WaivedForGood,
            Some(AnswerKind::Approved) => StopResolution::Approved,
            Some(AnswerKind::Waived) => StopResolution::Waived,
            None if row.decision == "ask" => StopResolution::NotRun,
            None => StopResolution::Denied,
        };
        if row.is_stop() {
            self.stops.insert((time, self.total.stops()), StoppedCall { record, resolution });
            if self.stops.len() > STOPS_SHOWN {
                self.stops.pop_first();
            }
        }
    }
}

impl Counts {
    fn stops(self) -> usize {
        self.asked + self.denied
    }
}

impl UndoableCall {
    /// None if there is nothing to bring back.
    fn of(undo::Listed { record, saved, changed, is_damaged, .. }: undo::Listed) -> Option<Self> {
        let (is_compared, commits) = (changed.is_some(), record.orphans.len());
        let files = changed.unwrap_or(saved);
        let call = Self {
            id: record.id,
            time: record.time,
            root: record.root,
            summary: record.summary,
            files,
            is_compared,
            commits,
        };
        (!is_damaged && (commits > 0 || !call.files.is_empty())).then_some(call)
    }
}
