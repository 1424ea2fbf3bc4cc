//! The calls that this agent has made since the last prompt, and what each of them achieved.

use std::cell::OnceCell;

use hookrein_sdk::history::{self, Event, Filter};
use hookrein_sdk::{Action, Call, Kind, Outcome, Result, TargetKind, details};

use crate::digest::normalised_digest;
use crate::settings::Settings;
use crate::{escalation, wording};

/// Calls that every judgement looks at. A call that is not among them has not been repeated lately.
const RECENT_CALLS: u32 = 12;

/// Calls that are loaded for each repeat that `stop_after` allows: the longest cycle, and one to spare.
const CALLS_PER_REPEAT: usize = 6;

/// The most calls that are compared, however high the thresholds are.
const MAX_CALLS: usize = 600;

/// Lines at each end of a long result that are compared once its whole text is known to differ.
const COMPARED_LINES: usize = 50;

/// Bytes at each end that are compared if it has too few lines.
const COMPARED_BYTES: usize = 4 << 10;

/// Programs that change nothing, but that the host may not know.
const NO_EFFECT_PROGRAMS: &str = "sleep wait true echo date ps pgrep which";

pub struct Step {
    pub event: Event,
    text: OnceCell<String>,
    normalised_digest: OnceCell<u64>,
    call: OnceCell<Call>,
}

fn cached<T>(cell: &OnceCell<T>, load: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(known) => Ok(known),
        None => load().map(|value| cell.get_or_init(|| value)),
    }
}

/// The two ends of a long result, and the size of what lies between. It is cut and measured in lines where it has
/// them, since a duration with one more digit moves every byte after it.
fn without_middle(text: String) -> String {
    if text.len() <= 2 * COMPARED_BYTES {
        return text;
    }
    let lines = text.bytes().filter(|byte| *byte == b'\n').count();
    let (start, end, size) = if lines > 2 * COMPARED_LINES {
        let start = text.match_indices('\n').nth(COMPARED_LINES).map_or(0, |(at, _)| at);
        (start, text.rmatch_indices('\n').nth(COMPARED_LINES).map_or(0, |(at, _)| at), lines)
    } else {
        (COMPARED_BYTES, text.len() - COMPARED_BYTES, text.len())
    };
    let start = text.get(..text.floor_char_boundary(start.min(2 * COMPARED_BYTES))).unwrap_or_default();
    let end = text.get(text.ceil_char_boundary(end.max(text.len() - 2 * COMPARED_BYTES))..).unwrap_or_default();
    format!("{start} {size} {end}")
}

impl Step {
    /// A long result loses its middle.
    pub fn text(&self) -> Result<&str> {
        cached(&self.text, || self.event.text().map(without_middle)).map(String::as_str)
    }

    pub fn call(&self) -> Result<&Call> {
        cached(&self.call, || self.event.call())
    }

    pub fn is(&self, outcome: Outcome) -> bool {
        self.event.outcome == outcome
    }

    pub fn has_same_input(&self, other: &Self) -> bool {
        self.event.input_digest == other.event.input_digest
    }

    /// The same outcome, once times, ids and durations are ignored. In a file, every character counts.
    pub fn has_same_outcome(&self, other: &Self) -> Result<bool> {
        let digest_of =
            |step: &Self| cached(&step.normalised_digest, || Ok(normalised_digest(step.text()?, &[]))).copied();
        Ok(self.is(other.event.outcome)
            && (self.event.result_digest == other.event.result_digest
                || self.event.kind != Kind::Read && digest_of(self)? == digest_of(other)?))
    }

    /// Whether it may have changed what later calls meet.
    fn acts(&self) -> Result<bool> {
        if self.event.kind != Kind::Shell {
            return Ok(self.is(Outcome::Ok) && matches!(self.event.kind, Kind::Edit | Kind::Write | Kind::Spawn));
        }
        if self.is(Outcome::Refused) {
            return Ok(false);
        }
        let call = self.call()?;
        let succeeded = self.is(Outcome::Ok) && !wording::tells_of_failure(self.text()?);
        Ok(call.effects.iter().any(|effect| {
            let program = call.command_of(effect).map_or("", |command| command.program());
            let may_act = match effect.action {
                Action::Opaque => !NO_EFFECT_PROGRAMS.split(' ').any(|listed| listed == program),
                Action::Execute | Action::Send => true,
                _ => effect.target.kind == TargetKind::Package,
            };
            // A line that edits and then fails its tests has still edited.
            (effect.action.is_change() && !effect.target.resolved.starts_with("/dev/")) || may_act && succeeded
        }))
    }
}

pub struct Turn<'a> {
    pub call: &'a Call,
    digest: u64,
    filter: Filter,
    prompt: Option<Event>,
    /// The calls with a result, newest first, without those that this policy stopped.
    pub steps: Vec<Step>,
    /// The calls that this policy stopped, newest first.
    pub stopped: Vec<Event>,
    oldest: Option<u32>,
    /// The place of the newest step that changed something in a new way.
    progress: OnceCell<usize>,
}

impl<'a> Turn<'a> {
    /// None for nearly every call, at the cost of one short query.
    pub fn if_suspect(call: &'a Call, settings: &Settings) -> Result<Option<Self>> {
        let (filter, digest) = (Filter::new().agent(&details::agent()), history::proposed_digest());
        let recent = filter.events(RECENT_CALLS)?;
        let recent = recent.split(|event| event.kind == Kind::Prompt).next().unwrap_or_default();
        let alike = || recent.iter().filter(|event| event.tool == call.tool && has_result(event));
        let may_have_failed = |event: &&Event| match event.outcome {
            Outcome::Ok if matches!(call.kind, Kind::Shell | Kind::Mcp | Kind::Fetch) => {
                alike().any(|other| other.number != event.number && other.result_digest == event.result_digest)
            }
            outcome => matches!(outcome, Outcome::Failed | Outcome::Refused),
        };
        if !alike().any(|event| event.input_digest == digest) && alike().filter(may_have_failed).count() < 2 {
            return Ok(None);
        }
        let prompt = Filter::new().kind(Kind::Prompt).latest()?;
        let filter = filter.after(prompt.as_ref().map_or(0, |prompt| prompt.number));
        let (steps, stopped, progress) = (Vec::new(), Vec::new(), OnceCell::new());
        let mut turn = Self { call, digest, filter, prompt, steps, stopped, oldest: None, progress };
        turn.reach(settings.stop_after * CALLS_PER_REPEAT)?;
        Ok(Some(turn))
    }

    /// Looks further back, until this many calls are loaded.
    pub fn reach(&mut self, calls: usize) -> Result {
        let missing = calls.min(MAX_CALLS).saturating_sub(self.steps.len());
        for event in self.filter.page(self.oldest, missing as u32)? {
            self.oldest = Some(event.number);
            let refused = event.outcome == Outcome::Refused;
            // The client's own bookkeeping is neither progress nor a repeat of anything else.
            let counts = has_result(&event) && (event.kind != Kind::Other || event.tool == self.call.tool);
            if refused && escalation::was_stopped(&event)? {
                self.stopped.push(event);
            } else if counts && !(refused && wording::tells_of_being_dropped(&event.text()?)) {
                self.steps.push(Step {
                    event,
                    text: OnceCell::new(),
                    normalised_digest: OnceCell::new(),
                    call: OnceCell::new(),
                });
            }
        }
        self.progress.take();
        Ok(())
    }

    /// The text of the last prompt.
    pub fn prompt(&self) -> Result<String> {
        self.prompt.as_ref().map_or(Ok(String::new()), Event::text)
    }

    pub fn is_proposed(&self, step: &Step) -> bool {
        step.event.input_digest == self.digest
    }

    pub fn before(&self, place: usize) -> &[Step] {
        self.steps.get(place + 1..).unwrap_or_default()
    }

    /// The steps since something was last changed in a new way, by this agent or another. Doing again what was done
    /// before is no progress, and nor is an earlier run of the proposed call itself.
    pub fn since_progress(&self) -> Result<&[Step]> {
        let find = || {
            let edits = Filter::new().kind(Kind::Edit).kind(Kind::Write).outcome(Outcome::Ok).latest()?;
            let agent = details::agent();
            let by_another = edits.filter(|edit| edit.agent != agent).map_or(0, |edit| edit.number);
            for (place, step) in self.steps.iter().enumerate() {
                let is_new =
                    || !self.before(place).iter().any(|old| old.has_same_input(step) && old.is(step.event.outcome));
                // Reading a file is the cure for most edits that fail.
                let helps = matches!(self.call.kind, Kind::Edit | Kind::Write) && step.event.kind == Kind::Read;
                let is_progress =
                    !self.is_proposed(step) && if helps { !self.is_stale(place)? } else { is_new() && step.acts()? };
                if is_progress || step.event.number < by_another {
                    return Ok(place);
                }
            }
            Ok(self.steps.len())
        };
        Ok(self.steps.get(..*cached(&self.progress, find)?).unwrap_or_default())
    }

    /// The latest runs of the proposed call that all ended the same way with no progress between, as places.
    pub fn runs(&self) -> Result<Vec<(usize, &Step)>> {
        let mut runs: Vec<(usize, &Step)> = Vec::new();
        if self.steps.iter().any(|step| self.is_proposed(step)) {
            for (place, step) in self.since_progress()?.iter().enumerate().filter(|(_, step)| self.is_proposed(step)) {
                if !runs.first().map_or(Ok(true), |(_, latest)| step.has_same_outcome(latest))? {
                    break;
                }
                runs.push((place, step));
            }
        }
        Ok(runs)
    }

    /// Whether a step told the agent nothing new: the same call had ended the same way before.
    pub fn is_stale(&self, place: usize) -> Result<bool> {
        let Some(step) = self.steps.get(place) else { return Ok(false) };
        // A call may have two results by turns, as a test does between two edits that undo each other.
        for earlier in self.before(place).iter().filter(|earlier| earlier.has_same_input(step)).take(2) {
            if earlier.has_same_outcome(step)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// How many of the newest `calls` steps are stale.
    pub fn stale_among(&self, calls: usize) -> Result<usize> {
        let places = 0..calls.min(self.since_progress()?.len());
        places.map(|place| self.is_stale(place).map(usize::from)).sum()
    }
}

fn has_result(event: &Event) -> bool {
    event.outcome != Outcome::Pending || event.result_digest != 0
}
