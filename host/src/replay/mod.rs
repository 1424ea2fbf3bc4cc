//! Judges each call of a recording by what preceded it. It runs nothing, records nothing, and never looks at the disk.

mod logged;

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result};
pub(crate) use logged::LoggedStops;

use crate::base::text;
use crate::chain::Chain;
use crate::client::{CLIENTS, Client, ReaderState};
use crate::history::History;
use crate::log::Row;
use crate::model::{CallOutcome, EndOfTurn, Environment, HistoryEntry, PastFinding, Request};
use crate::runtime::{EvaluationContext, SessionContext};
use crate::verdict;

/// Bytes at the start of a file by which its format is told.
const OPENING_BYTES: u64 = 64 << 10;

const BUFFER_BYTES: usize = 256 << 10;

/// One row for each call, in order, with what was found after it and at the end of its turn.
/// `progress` is told each count of bytes read.
pub fn replay(chain: &Chain, path: &Path, mut progress: impl FnMut(u64)) -> Result<Vec<Row>> {
    let mut file = File::open(path)?;
    let mut opening = Vec::new();
    file.by_ref().take(OPENING_BYTES).read_to_end(&mut opening)?;
    let start = text::decode(&opening);
    if start.trim_ascii().is_empty() {
        return Ok(Vec::new());
    }
    let mut readers = CLIENTS.iter().filter_map(|client| Some((client, client.transcript_reader()?)));
    let (client, reader) =
        readers.find(|(_, reader)| reader.recognises(&start)).context("it is no known client's transcript")?;
    let mut replayer = Replayer {
        chain,
        client: *client,
        path,
        phase: ReplayPhase::BeforeFirstCall(Vec::new()),
        seen: HashSet::new(),
        rows: Vec::new(),
        running: HashMap::new(),
        last_call: None,
    };
    let (mut state, mut entries) = (ReaderState::default(), Vec::new());
    for line in BufReader::with_capacity(BUFFER_BYTES, opening.as_slice().chain(file)).split(b'\n') {
        let line = line?;
        progress(line.len() as u64 + 1);
        reader.read_row(&line, &mut state, &mut entries);
        replayer = entries.drain(..).fold(replayer, Replayer::add);
    }
    Ok(replayer.end_turn().rows)
}

struct Replayer<'a> {
    chain: &'a Chain,
    client: &'static dyn Client,
    path: &'a Path,
    phase: ReplayPhase,
    /// The ids of the calls judged.
    seen: HashSet<String>,
    rows: Vec<Row>,
    /// By id: the calls that have no result yet, each with the place of its row.
    running: HashMap<String, (usize, Request)>,
    /// The folder and the time of the main agent's last call, if it has made one in this turn.
    last_call: Option<EndOfTurn>,
}

enum ReplayPhase {
    /// What came before the first call, which tells where the session took place.
    BeforeFirstCall(Vec<HistoryEntry>),
    Judging(Box<SessionContext>, Box<History>),
}

impl Replayer<'_> {
    fn add(mut self, entry: HistoryEntry) -> Self {
        match entry {
            HistoryEntry::Call(request) if request.id.is_empty() || self.seen.insert(request.id.clone()) => {
                self.judge(request)
            }
            HistoryEntry::Result { ref id, .. } if self.running.contains_key(id) => {
                let id = id.clone();
                self.ingest(entry).after_call(&id)
            }
            HistoryEntry::Prompt { ref agent, .. } if agent.is_empty() && !entry.is_hold() => {
                self.end_turn().ingest(entry)
            }
            entry => self.ingest(entry),
        }
    }

    fn ingest(mut self, entry: HistoryEntry) -> Self {
        match &mut self.phase {
            ReplayPhase::BeforeFirstCall(entries) => entries.push(entry),
            ReplayPhase::Judging(_, history) => history.ingest(entry),
        }
        self
    }

    fn after_call(mut self, id: &str) -> Self {
        let ReplayPhase::Judging(_, history) = &self.phase else { return self };
        let ran = history.event_with_id(id).filter(|event| event.outcome != CallOutcome::Refused);
        let Some(((place, request), event)) = self.running.remove(id).zip(ran) else { return self };
        self.judge_later(place, |session, history| {
            EvaluationContext::after_call(session, request, history, &event, None)
        })
    }

    /// A recording does not mark the end of a turn. The next prompt shows it, or the end of the file.
    fn end_turn(mut self) -> Self {
        let Some(turn) = self.last_call.take() else { return self };
        let place = self.rows.len() - 1;
        self.judge_later(place, |session, history| EvaluationContext::end_of_turn(session, turn, history))
    }

    fn judge_later(
        mut self,
        place: usize,
        context: impl FnOnce(SessionContext, History) -> Box<EvaluationContext>,
    ) -> Self {
        let ReplayPhase::Judging(session, history) = self.phase else { return self };
        let (mut context, outcome) = verdict::decide(self.chain, context(*session, *history), |_, _| {});
        context.keep_findings(outcome.enforced());
        if let Some(row) =
            self.rows.get_mut(place).filter(|_| !(outcome.findings.is_empty() && outcome.faults.is_empty()))
        {
            row.later.push(Row::of(row.file.clone(), &context.request).at(context.details.event()).judged(&outcome));
        }
        Self { phase: ReplayPhase::Judging(context.circumstances.into(), context.history.into()), ..self }
    }

    fn judge(mut self, request: Request) -> Self {
        let (circumstances, history) = match self.phase {
            ReplayPhase::Judging(session, history) => (*session, *history),
            ReplayPhase::BeforeFirstCall(entries) => {
                let root = Environment::recorded(&request.cwd, "").root;
                let environment = self.chain.site(root.clone(), home_above(&root).into(), false);
                let mut history = History::in_memory(&environment);
                entries.into_iter().for_each(|entry| history.ingest(entry));
                (SessionContext { client: self.client.name(), site: environment, ..SessionContext::default() }, history)
            }
        };
        let (context, outcome) =
            verdict::decide(self.chain, EvaluationContext::new(circumstances, request, history), |_, _| {});
        let EvaluationContext { circumstances, request, call, mut history, .. } = *context;
        history.record(&request, &call, &outcome.enforced().map(PastFinding::from).collect::<Vec<_>>(), false);
        self.rows.push(Row::of(self.path.to_string_lossy().into_owned(), &request).judged(&outcome));
        if request.agent.id.is_empty() {
            self.last_call = Some(EndOfTurn { cwd: request.cwd.clone(), time: request.time, ..EndOfTurn::default() });
        }
        self.running.insert(request.id.clone(), (self.rows.len() - 1, request));
        Self { phase: ReplayPhase::Judging(circumstances.into(), history.into()), ..self }
    }
}

/// The home folder that a recorded path lies in, by the usual layouts. Empty if it lies in none.
fn home_above(path: &str) -> &str {
    let depth = match path.split('/').nth(1) {
        Some("home" | "Users") => 3,
        Some("root") => 2,
        _ => return "",
    };
    path.match_indices('/').nth(depth - 1).and_then(|(end, _)| path.get(..end)).unwrap_or(path)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_home_is_told_from_the_recorded_folder() {
        let homes = ["/home/a/b", "/Users/a", "C:/Users/a/b/c", "/root/b", "/srv/a"].map(super::home_above);
        assert_eq!(homes, ["/home/a", "/Users/a", "C:/Users/a", "/root", ""]);
    }
}
