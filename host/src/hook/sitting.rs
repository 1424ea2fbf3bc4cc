//! What is known of a hook call so far, so that it can be concluded at any moment: by its own end, by a panic, or by
//! the watchdog. Whichever comes first ends the process.

use std::io::{self, Write};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{env, thread};

use super::CLIENT_TIMEOUT;
use crate::call::Request;
use crate::chain::{Chain, Policy};
use crate::client::{Client, Session};
use crate::config::{self, OnFault};
use crate::dirs::{self, Dirs};
use crate::log::{self, Record, Row};
use crate::verdict::{Answer, Fault, Outcome, Voice};
use crate::waiver;

/// When the watchdog ends the call, which is before the client would.
const DEADLINE: Duration = CLIENT_TIMEOUT.saturating_sub(Duration::from_secs(2));

/// How long an early conclusion waits for the log, whose lock a stuck process may hold.
const LOG_PATIENCE: Duration = Duration::from_millis(500);

pub struct Sitting {
    client: &'static dyn Client,
    pub dirs: Dirs,
    pub decision_id: String,
    known: Mutex<Known>,
    /// Held by whoever is printing the answer.
    speaking: Mutex<()>,
}

#[derive(Default)]
struct Known {
    record: Record,
    stage: Stage,
    can_ask: bool,
    /// The config's top-level `on_fault`, once it is known.
    floor: Option<OnFault>,
    outcome: Outcome,
    /// The fault of each policy that has not finished, should it never.
    unfinished: Vec<Fault>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Stage {
    #[default]
    Reading,
    Preparing,
    Judging,
    /// The call has run already, so there is nothing to stop.
    Afterwards,
}

impl Sitting {
    pub fn begin(client: &'static dyn Client, dirs: Dirs) -> Arc<Self> {
        let record = Record::begin(client.name());
        let decision_id = record.decision_id.clone();
        let known = Mutex::new(Known { record, ..Known::default() });
        Arc::new(Self { client, dirs, decision_id, known, speaking: Mutex::default() })
    }

    /// Starts the watchdog.
    pub fn watch(self: Arc<Self>) {
        let deadline = deadline();
        // Without a thread to spare, the budgets still end each policy.
        let _ = thread::Builder::new().spawn(move || {
            thread::sleep(deadline);
            self.give_up(&format!("the call was not judged within {deadline:.1?}"))
        });
    }

    fn known(&self) -> MutexGuard<'_, Known> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The payload is a call to judge.
    pub fn hear(&self, session: &Session, request: &Request, root: &Path) {
        let file = session.transcript.as_deref().unwrap_or(Path::new("")).to_string_lossy();
        let row = Row::of(file.into_owned(), request);
        let mut known = self.known();
        (known.stage, known.can_ask) = (Stage::Preparing, session.can_ask);
        let record = &mut known.record;
        (record.session, record.agent) = (session.id.clone(), request.agent.id.clone());
        (record.root, record.row) = (root.to_string_lossy().into_owned(), row);
    }

    /// The payload reports a call that has run.
    pub fn excuse(&self) {
        self.known().stage = Stage::Afterwards;
    }

    pub fn set_floor(&self, floor: OnFault) {
        self.known().floor = Some(floor);
    }

    pub fn progress(&self, so_far: &Outcome, waiting: &[&Policy]) {
        let unfinished = waiting.iter().map(|policy| Fault::of(policy, "did not finish")).collect();
        let mut known = self.known();
        (known.stage, known.outcome, known.unfinished) = (Stage::Judging, so_far.clone(), unfinished);
    }

    pub fn answer(&self, outcome: &Outcome) -> Answer {
        Answer::of(outcome, Voice { decision_id: &self.decision_id, can_ask: self.known().can_ask })
    }

    pub fn log(&self, outcome: &Outcome, complete: impl FnOnce(&mut Record)) -> Result<(), Fault> {
        let mut record = self.known().record.clone();
        record = Record { row: record.row.judged(outcome), timings: outcome.timings.clone(), ..record };
        complete(&mut record);
        let decisions = log::decisions(&self.dirs);
        let unwritten = |error| Fault::notice(format!("cannot write the log {}: {error}", decisions.path(0).display()));
        decisions.append(&record).map_err(unwritten)
    }

    /// Concludes with the findings so far, when judging cannot go on.
    pub fn give_up(&self, why: &str) -> ! {
        let Known { stage, can_ask, .. } = *self.known();
        let draws = match stage {
            Stage::Afterwards => None,
            // Every policy is unfinished, and otherwise a call could get past them all by being slow to understand.
            // A user who stalls their own cache must not turn a managed deny into a question.
            Stage::Preparing if config::managed_file().exists() => Some(OnFault::Deny),
            Stage::Preparing => Some(OnFault::Ask),
            Stage::Reading | Stage::Judging => Some(OnFault::Warn),
        };
        self.conclude_early(Fault { draws, ..Fault::notice(why.into()) }, can_ask)
    }

    pub fn conclude_early(&self, fault: Fault, can_ask: bool) -> ! {
        let (stage, floor, mut outcome, unfinished) = {
            let mut known = self.known();
            known.can_ask = can_ask;
            (known.stage, known.floor, known.outcome.clone(), known.unfinished.clone())
        };
        let floor = floor.unwrap_or_else(|| Chain::on_fault_as_written(&self.dirs, &self.root()));
        let is_oversized = fault.draws == Some(OnFault::Ask);
        std::iter::once(fault).chain(unfinished).for_each(|fault| outcome.add_fault(fault, floor));
        let session = self.known().record.session.clone();
        waiver::apply(&self.dirs, &session, None, &mut outcome);
        let lines = outcome.faults.iter().map(Fault::line).collect::<Vec<_>>().join("\n");
        thread::scope(|scope| {
            let (done, logged) = std::sync::mpsc::channel();
            let outcome = &outcome;
            let _ = thread::Builder::new().spawn_scoped(scope, move || done.send(self.log(outcome, |_| {}).is_ok()));
            let _ = logged.recv_timeout(LOG_PATIENCE);
            if stage == Stage::Reading && !is_oversized {
                // It is not even known which event this is, so only the exit status can block.
                if floor == OnFault::Deny {
                    self.exit(2, &lines, &mut io::stderr());
                }
                self.tell(&Answer { notice: Some(lines), ..Answer::default() });
            }
            self.tell(&Answer { notice: Some(lines), ..self.answer(outcome) })
        })
    }

    fn root(&self) -> std::path::PathBuf {
        let root = self.known().record.root.clone();
        if root.is_empty() { dirs::current_project().unwrap_or_default() } else { root.into() }
    }

    pub fn tell(&self, answer: &Answer) -> ! {
        self.print(&if *answer == Answer::default() { String::new() } else { self.client.answer_before(answer) })
    }

    pub fn print(&self, json: &str) -> ! {
        self.exit(0, json, &mut io::stdout())
    }

    #[allow(unsafe_code)]
    fn exit(&self, status: i32, text: &str, out: &mut dyn Write) -> ! {
        let _only_answer = self.speaking.lock();
        if !text.is_empty() {
            // If the client has gone, there is no one left to tell.
            let _ = out.write_all(format!("{text}\n").as_bytes()).and_then(|()| out.flush());
        }
        // SAFETY: `_exit` has no preconditions. Unlike `exit`, it is safe while another thread is running.
        unsafe { libc::_exit(status) }
    }
}

/// `HOOKREIN_DEADLINE_MS` suits it to another timeout. Under a managed config it has no effect: a shorter deadline
/// would cut managed policies short, and a longer one would let the client give up first.
fn deadline() -> Duration {
    let asked = env::var("HOOKREIN_DEADLINE_MS").ok().and_then(|ms| ms.parse().ok()).map(Duration::from_millis);
    asked.filter(|_| !config::managed_file().exists()).unwrap_or(DEADLINE)
}
