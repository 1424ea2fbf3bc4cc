//! What the agent itself made in this session. Where the history cannot be read, nothing is.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;

use hookrein_sdk::history::{Event, Filter};
use hookrein_sdk::paths::{self, within};
use hookrein_sdk::{Action, Call, Effect, Kind, Outcome, details};

/// Earlier calls that are opened for one path.
const CHANGES_READ: u32 = 16;

/// Shell calls and prompts against which a file's time of creation is compared.
const TIMELINE: u32 = 2_000;

/// Milliseconds that a command is taken to run at most.
const RUN_TIME: u64 = 10 * 60_000;

/// The same for the last command of a turn, after which the person may be at work.
const LAST_RUN_TIME: u64 = 30_000;

/// Milliseconds by which the clock of file times may lag.
const CLOCK_LAG: u64 = 10;

pub struct Own<'a> {
    call: &'a Call,
    timeline: OnceCell<Vec<Event>>,
    /// By the number of a shell call: whether it can make files that its effects do not name.
    writers: RefCell<BTreeMap<u32, bool>>,
}

fn calls_that_ran() -> Filter {
    Filter::new().outcome(Outcome::Ok).outcome(Outcome::Failed).outcome(Outcome::Pending)
}

impl<'a> Own<'a> {
    pub fn new(call: &'a Call) -> Self {
        Self { call, timeline: OnceCell::new(), writers: RefCell::default() }
    }

    /// An earlier call, or a command before that of `doomed`, created the path or a folder above it.
    pub fn made(&self, path: &str, doomed: &Effect) -> bool {
        let folders: Vec<_> = paths::ancestors(path).take_while(|folder| !within(&self.call.root, folder)).collect();
        if folders.is_empty() {
            return false;
        }
        // A recording does not tell a new file from an old one.
        let creations: &[_] =
            if details::is_recording() { &[Action::Create, Action::Modify] } else { &[Action::Create] };
        let makes = |call: &Call, before: Option<u32>| {
            let is_moved_in = |to: &str| within(to, path) || within(path, to);
            let is_creation =
                |effect: &&Effect| creations.contains(&effect.action) && effect.certain && effect.command < before;
            call.effects.iter().filter(is_creation).filter_map(Effect::path).any(|new| folders.contains(&new))
                && !call.effects_of(Action::Move).filter_map(|effect| effect.attributes.get("to")).any(is_moved_in)
        };
        let earlier = || {
            let changes = folders.iter().fold(calls_that_ran(), |filter, folder| filter.changed(folder));
            creations.iter().copied().fold(changes, Filter::action).events(CHANGES_READ).unwrap_or_default()
        };
        makes(self.call, doomed.command)
            || earlier().iter().filter_map(|event| event.call().ok()).any(|call| makes(&call, Some(u32::MAX)))
    }

    /// An earlier call wrote to this file.
    pub fn changed(&self, path: &str) -> bool {
        calls_that_ran().changed(path).latest().is_ok_and(|event| event.is_some())
    }

    /// The file came to be while one of the agent's commands was running, as a compiler's output does.
    pub fn was_running_at(&self, created: u64) -> bool {
        let timeline = self.timeline.get_or_init(|| {
            let mut events = Filter::new().kind(Kind::Shell).kind(Kind::Prompt).events(TIMELINE).unwrap_or_default();
            events.sort_unstable_by_key(|event| std::cmp::Reverse((event.time, event.number)));
            events
        });
        let later = timeline.partition_point(|event| event.time > created + CLOCK_LAG);
        let ends_turn =
            later.checked_sub(1).and_then(|next| timeline.get(next)).is_some_and(|next| next.kind == Kind::Prompt);
        let run_time = if ends_turn { LAST_RUN_TIME } else { RUN_TIME };
        let is_running = |event: &&Event| {
            event.kind == Kind::Shell && event.outcome != Outcome::Refused && created < event.time + run_time
        };
        let Some(event) = timeline.get(later).filter(is_running) else { return false };
        let is_unforeseen = |effect: &Effect| {
            matches!(effect.action, Action::Opaque | Action::Execute)
                || (effect.action.is_change() && effect.tree && effect.action != Action::Delete)
        };
        let writes_unseen = || event.call().is_ok_and(|call| call.effects.iter().any(is_unforeseen));
        *self.writers.borrow_mut().entry(event.number).or_insert_with(writes_unseen)
    }

    /// The latest prompt names this file, so the person knows that it is in play.
    pub fn was_asked_about(&self, path: &str) -> bool {
        let prompts = Filter::new().kind(Kind::Prompt).agent("");
        let (Ok(Some(latest)), Ok(hits)) = (prompts.latest(), prompts.find_text(paths::name(path), 1)) else {
            return false;
        };
        hits.iter().any(|hit| hit.event.number == latest.number)
    }
}
