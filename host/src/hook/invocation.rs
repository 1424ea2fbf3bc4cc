//! What is known of a hook call so far, so that it can be answered at any moment: at its own end, after a panic, or by
//! the watchdog.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError, mpsc};
use std::time::Duration;
use std::{env, thread};

use super::{CLIENT_TIMEOUT, PAYLOAD_LIMIT, Response};
use crate::base::dirs::Dirs;
use crate::base::{identity, project};
use crate::chain::{Chain, Policy};
use crate::client::{Client, Session};
use crate::config;
use crate::log::{self, DecisionRecord, Row, waiver};
use crate::model::{Answer, Fault, OnFault, PolicyEvent, Request};
use crate::verdict::{AnswerOptions, Outcome};

/// When the watchdog ends the call, which is before the client would.
const DEADLINE: Duration = CLIENT_TIMEOUT.saturating_sub(Duration::from_secs(2));

/// How long an early answer waits for the log, whose disk may be what is stuck.
const LOG_WAIT: Duration = Duration::from_millis(500);

pub(super) struct Invocation {
    pub client: &'static dyn Client,
    pub dirs: Dirs,
    pub decision_id: String,
    known: Mutex<Known>,
    /// It answers in this one's stead, since another client sent the payload.
    successor: OnceLock<&'static Self>,
}

#[derive(Default)]
struct Known {
    record: DecisionRecord,
    phase: Phase,
    can_ask: bool,
    /// The config's top-level `on_fault`, once it is known.
    floor: Option<OnFault>,
    outcome: Outcome,
    /// The fault of each policy that has not finished, should it never.
    unfinished: Vec<Fault>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Phase {
    #[default]
    Reading,
    Loading,
    Judging,
    /// After a call or at the end of a turn, where a fault stops nothing.
    Later,
}

impl Invocation {
    /// It lasts as long as the process, since other threads share it.
    pub fn begin(client: &'static dyn Client, dirs: Dirs) -> &'static Self {
        let record = DecisionRecord::begin(client.name());
        let decision_id = record.decision_id.clone();
        let known = Mutex::new(Known { record, ..Known::default() });
        Box::leak(Box::new(Self { client, dirs, decision_id, known, successor: OnceLock::new() }))
    }

    /// The invocation that answers the payload's sender.
    pub fn hand_over(&'static self, sender: &'static dyn Client) -> &'static Self {
        if sender.name() == self.client.name() {
            return self;
        }
        self.successor.get_or_init(|| Self::begin(sender, self.dirs.clone()))
    }

    pub fn start_watchdog(&'static self) {
        let deadline = deadline();
        // Without a thread to spare, the budgets still end each policy.
        let _ = thread::Builder::new().spawn(move || {
            thread::sleep(deadline);
            self.give_up(&format!("the call was not judged within {deadline:.1?}")).send_and_exit()
        });
    }

    fn known(&self) -> MutexGuard<'_, Known> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The payload is a call to judge.
    pub fn set_call(&self, session: &Session, request: &Request, root: &Path) {
        let file = session.transcript.as_deref().unwrap_or(Path::new("")).to_string_lossy();
        let row = Row::of(file.into_owned(), request);
        let mut known = self.known();
        (known.phase, known.can_ask) = (Phase::Loading, session.can_ask);
        let record = &mut known.record;
        (record.session, record.agent) = (session.id.clone(), request.agent.id.clone());
        (record.root, record.row) = (root.to_string_lossy().into_owned(), row);
    }

    /// The payload reports a call that has run, or the end of a turn.
    pub fn set_later_event(&self, event: PolicyEvent, session: &Session, request: &Request, root: &Path) {
        self.set_call(session, request, root);
        let mut known = self.known();
        known.phase = Phase::Later;
        known.record.row = std::mem::take(&mut known.record.row).at(event);
    }

    pub fn set_chain(&self, chain: &Chain) {
        let mut known = self.known();
        known.floor = Some(chain.on_fault());
        (known.record.user, known.record.bundles) = (chain.user().into(), chain.bundles().cloned().collect());
    }

    pub fn progress(&self, so_far: &Outcome, waiting: &[&Policy]) {
        let unfinished = waiting.iter().map(|policy| policy.fault("did not finish")).collect();
        let mut known = self.known();
        (known.phase, known.outcome, known.unfinished) = (Phase::Judging, so_far.clone(), unfinished);
    }

    pub fn answer(&self, outcome: &Outcome) -> Answer {
        outcome.answer(AnswerOptions { decision_id: &self.decision_id, can_ask: self.known().can_ask })
    }

    pub fn log(&self, outcome: &Outcome, complete: impl FnOnce(&mut DecisionRecord)) -> Result<(), Fault> {
        let mut record = self.known().record.clone();
        record = DecisionRecord { row: record.row.judged(outcome), timings: outcome.timings.clone(), ..record };
        complete(&mut record);
        if matches!(self.known().phase, Phase::Reading | Phase::Loading) && record.user.is_empty() {
            record.user = identity::user().into();
        }
        let decisions = log::decisions(&self.dirs);
        let unwritten = |error| Fault::notice(format!("cannot write the log {}: {error}", decisions.path(0).display()));
        decisions.append(&record).map_err(unwritten)
    }

    /// Answers with the findings so far, when judging cannot go on.
    pub fn give_up(&'static self, why: &str) -> Response {
        if let Some(successor) = self.successor.get() {
            return successor.give_up(why);
        }
        let phase = self.known().phase;
        let on_fault = match phase {
            Phase::Later => None,
            // Every policy is unfinished, and otherwise a call could get past them all by being slow to understand.
            // A user who stalls their own cache must not turn a managed deny into a question.
            Phase::Loading if config::is_enforcing() => Some(OnFault::Deny),
            Phase::Loading => Some(OnFault::Ask),
            Phase::Reading | Phase::Judging => Some(OnFault::Warn),
        };
        let outcome = self.conclude(Fault { draws: on_fault, ..Fault::notice(why.into()) });
        let notice = Some(fault_lines(&outcome));
        match phase {
            // It is not even known which event this is, so only the exit status can block.
            Phase::Reading if self.floor() == OnFault::Deny => Response::Block(fault_lines(&outcome)),
            Phase::Reading => Response::before_call(self.client, &Answer { notice, ..Answer::default() }),
            _ => Response::before_call(self.client, &Answer { notice, ..self.answer(&outcome) }),
        }
    }

    pub fn refuse_oversized(&'static self, can_ask: bool) -> Response {
        self.known().can_ask = can_ask;
        let message = format!("the call is larger than the limit of {} MiB, so it was not judged", PAYLOAD_LIMIT >> 20);
        let outcome = self.conclude(Fault { draws: Some(OnFault::Ask), ..Fault::notice(message) });
        Response::before_call(self.client, &Answer { notice: Some(fault_lines(&outcome)), ..self.answer(&outcome) })
    }

    /// The outcome so far with this fault, and with one for each policy that has not finished. It is logged.
    fn conclude(&'static self, fault: Fault) -> Outcome {
        let (mut outcome, unfinished, session) = {
            let known = self.known();
            (known.outcome.clone(), known.unfinished.clone(), known.record.session.clone())
        };
        let floor = self.floor();
        std::iter::once(fault).chain(unfinished).for_each(|fault| outcome.add_fault(fault, floor));
        waiver::apply(&self.dirs, &session, None, &mut outcome);
        let ((done, logged), copy) = (mpsc::channel(), outcome.clone());
        let _ = thread::Builder::new().spawn(move || done.send(self.log(&copy, |_| {}).is_ok()));
        let _ = logged.recv_timeout(LOG_WAIT);
        outcome
    }

    /// The config's top-level `on_fault`, read from the files if the chain was not loaded.
    fn floor(&self) -> OnFault {
        let known = self.known().floor;
        let floor = known.unwrap_or_else(|| Chain::on_fault_as_written(&self.dirs, &self.root()));
        self.known().floor = Some(floor);
        floor
    }

    fn root(&self) -> PathBuf {
        let root = self.known().record.root.clone();
        if root.is_empty() { project::current().unwrap_or_default() } else { root.into() }
    }
}

fn fault_lines(outcome: &Outcome) -> String {
    outcome.faults.iter().map(Fault::line).collect::<Vec<_>>().join("\n")
}

/// `HOOKREIN_DEADLINE_MS` suits it to another timeout. Under a managed config it has no effect: a shorter deadline
/// would cut managed policies short, and a longer one would let the client give up first.
fn deadline() -> Duration {
    let asked = env::var("HOOKREIN_DEADLINE_MS").ok().and_then(|ms| ms.parse().ok()).map(Duration::from_millis);
    asked.filter(|_| !config::is_managed()).unwrap_or(DEADLINE)
}
