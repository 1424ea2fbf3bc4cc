//! Which files the agent itself made or changed in this session. Where the history cannot be read, none.
//!
//! A file that was moved keeps its author, so the person's files stay theirs in a folder that the agent made.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;

use hookrein_sdk::git::Unsaved;
use hookrein_sdk::history::{Event, Filter};
use hookrein_sdk::paths::{self, within};
use hookrein_sdk::{Action, Call, Effect, Kind, Outcome, details};

use crate::earlier_moves::{self, EarlierMove};

/// Questions about the history for one call. Past it, no file is the agent's.
const LOOKUP_LIMIT: usize = 40_000;

/// A pass over this many earlier moves counts as one question.
const MOVES_PER_LOOKUP: usize = 32;

/// Earlier calls that are opened for one path.
const CALLS_PER_PATH: u32 = 16;

/// Shell calls and prompts against which a file's time of creation is compared.
const TIMELINE_EVENTS: u32 = 1_000;

/// How long a command is taken to run at most.
const RUN_TIME_MS: u64 = 10 * 60_000;

/// The same for the last command of a turn, after which the person may be at work.
const LAST_RUN_TIME_MS: u64 = 30_000;

/// How far the clock of file times may lag.
const CLOCK_LAG_MS: u64 = 10;

pub struct AgentFiles<'a> {
    call: &'a Call,
    /// The actions that make a file. A recording does not tell a new file from an old one.
    creating: &'static [Action],
    in_this_call: OnceCell<Creations>,
    /// By the number of an earlier call.
    in_earlier_calls: RefCell<BTreeMap<u32, Creations>>,
    /// Newest first. None if they are not all known.
    moves: OnceCell<Option<Vec<EarlierMove>>>,
    /// Newest first.
    timeline: OnceCell<Vec<Event>>,
    lookups: Cell<usize>,
}

/// What one call brought into being.
#[derive(Default)]
struct Creations {
    /// Each path that it created, other than by a move, with the first command that did.
    created: BTreeMap<String, Option<u32>>,
    /// It can make files that its effects do not name.
    writes_unseen: bool,
}

impl Creations {
    fn of(call: &Call, creating: &[Action]) -> Self {
        let mut creations = Self::default();
        for effect in &call.effects {
            let is_creation = effect.certain && creating.contains(&effect.action);
            if let Some(path) = effect.path().filter(|_| is_creation && earlier_moves::ended_by(call, effect).is_none())
            {
                creations.created.entry(path.into()).or_insert(effect.command);
            }
            creations.writes_unseen |= matches!(effect.action, Action::Opaque | Action::Execute)
                || (effect.action.is_change() && effect.tree && effect.action != Action::Delete);
        }
        creations
    }

    /// A command before `before` created one of the paths.
    fn include(&self, paths: &[&str], before: Option<u32>) -> bool {
        paths.iter().any(|path| self.created.get(*path).is_some_and(|command| *command < before))
    }
}

/// Where the file that is now at a path came from.
struct Origin {
    /// Where it lay before the session's moves.
    path: String,
    /// The call that created it or a folder above it.
    creation: Option<Event>,
    /// A move put it in the place of another file, so it may hold that file's content.
    has_replaced: bool,
}

pub fn calls_that_ran() -> Filter {
    Filter::new().outcome(Outcome::Ok).outcome(Outcome::Failed).outcome(Outcome::Pending)
}

impl<'a> AgentFiles<'a> {
    pub fn new(call: &'a Call) -> Self {
        Self {
            call,
            creating: if details::is_recording() { &[Action::Create, Action::Modify] } else { &[Action::Create] },
            in_this_call: OnceCell::new(),
            in_earlier_calls: RefCell::default(),
            moves: OnceCell::new(),
            timeline: OnceCell::new(),
            lookups: Cell::new(0),
        }
    }

    /// An earlier call, or a command before that of `effect`, created the path or a folder above it.
    pub fn made(&self, path: &str, effect: &Effect) -> bool {
        let in_this_call = self.in_this_call.get_or_init(|| Creations::of(self.call, self.creating));
        in_this_call.include(&self.own_folders(path), effect.command)
            || self.origin(path).is_some_and(|origin| origin.creation.is_some() && !origin.has_replaced)
    }

    /// Whether the agent made this entry of the disk, by a call that names it or by a program that it ran.
    pub fn owns(&self, entry: &Unsaved) -> bool {
        let Some(origin) = self.origin(&entry.path).filter(|origin| !origin.has_replaced) else { return false };
        // A file that is older than its folder was moved there, perhaps by a script.
        let is_as_new = |creation: &Event| entry.created.is_none_or(|created| created + CLOCK_LAG_MS >= creation.time);
        origin.creation.as_ref().is_some_and(is_as_new)
            || entry.created.is_some_and(|created| self.appeared(&origin.path, created))
    }

    /// Where the files came from that earlier calls moved to or into the path, and that the agent did not make.
    pub fn moved_in_from(&self, path: &str) -> impl Iterator<Item = String> {
        let moves = self.moves().unwrap_or_default();
        let is_there = move |(at, moved): &(usize, &EarlierMove)| {
            (within(&moved.to, path) || within(path, &moved.to))
                && !moves.iter().take(*at).any(|later| within(&moved.to, &later.from))
        };
        moves.iter().enumerate().filter(is_there).filter_map(move |(_, moved)| {
            match self.origin(if within(path, &moved.to) { path } else { &moved.to }) {
                Some(origin) => origin.creation.is_none().then_some(origin.path),
                None => Some(moved.from.clone()),
            }
        })
    }

    /// An earlier call wrote to this file.
    pub fn changed(&self, path: &str) -> bool {
        self.look_up(&calls_that_ran().changed(path), None, 1).is_some_and(|events| !events.is_empty())
    }

    /// The path and the folders above it that the agent could have made.
    fn own_folders<'p>(&self, path: &'p str) -> Vec<&'p str> {
        paths::ancestors(path).take_while(|folder| !within(&self.call.root, folder)).collect()
    }

    /// None if the history does not tell.
    fn origin(&self, path: &str) -> Option<Origin> {
        let mut moves = self.moves()?.iter();
        let (mut path, mut before, mut has_replaced) = (path.to_owned(), None, false);
        loop {
            let creation = self.creation(&path, before);
            let came_later = |moved: &&EarlierMove| creation.as_ref().is_none_or(|event| event.number <= moved.event);
            let Some(moved) = moves.find(|moved| within(&path, &moved.to)).filter(came_later) else {
                return Some(Origin { path, creation, has_replaced });
            };
            path = [&moved.from, path.strip_prefix(&moved.to)?].concat();
            (before, has_replaced) = (Some(moved.event + 1), has_replaced || moved.replaces);
        }
    }

    fn creation(&self, path: &str, before: Option<u32>) -> Option<Event> {
        let folders = Some(self.own_folders(path)).filter(|folders| !folders.is_empty())?;
        let changes = folders.iter().fold(calls_that_ran(), |filter, folder| filter.changed(folder));
        let events =
            self.look_up(&self.creating.iter().copied().fold(changes, Filter::action), before, CALLS_PER_PATH)?;
        events.into_iter().find(|event| self.holds_for(event, |it| it.include(&folders, Some(u32::MAX))))
    }

    fn moves(&self) -> Option<&[EarlierMove]> {
        let moves = self.moves.get_or_init(earlier_moves::all).as_deref()?;
        self.spend(moves.len() / MOVES_PER_LOOKUP).then_some(moves)
    }

    /// The file came to be while one of the agent's commands was running, as a compiler's output does.
    fn appeared(&self, path: &str, created: u64) -> bool {
        // An edit may replace the person's file with a new one, which makes it no more the agent's.
        let edits = calls_that_ran().changed(path).action(Action::Modify);
        self.command_running_at(created).is_some_and(|event| self.holds_for(event, |it| it.writes_unseen))
            && self.look_up(&edits, None, 1).is_some_and(|events| events.is_empty())
    }

    fn command_running_at(&self, time: u64) -> Option<&Event> {
        let timeline = self.timeline.get_or_init(|| {
            let filter = Filter::new().kind(Kind::Shell).kind(Kind::Prompt);
            let mut events = filter.events(TIMELINE_EVENTS).unwrap_or_default();
            events.sort_unstable_by_key(|event| std::cmp::Reverse((event.time, event.number)));
            events
        });
        let later = timeline.partition_point(|event| event.time > time + CLOCK_LAG_MS);
        let ends_turn =
            later.checked_sub(1).and_then(|next| timeline.get(next)).is_some_and(|next| next.kind == Kind::Prompt);
        let run_time = if ends_turn { LAST_RUN_TIME_MS } else { RUN_TIME_MS };
        timeline.get(later).filter(|event| {
            event.kind == Kind::Shell && event.outcome != Outcome::Refused && time < event.time + run_time
        })
    }

    /// None if the history gives no answer.
    fn look_up(&self, filter: &Filter, before: Option<u32>, limit: u32) -> Option<Vec<Event>> {
        self.spend(1).then(|| filter.page(before, limit).ok())?
    }

    fn spend(&self, lookups: usize) -> bool {
        self.lookups.replace(self.lookups.get() + lookups) < LOOKUP_LIMIT
    }

    fn holds_for(&self, event: &Event, test: impl FnOnce(&Creations) -> bool) -> bool {
        let read = || event.call().map(|call| Creations::of(&call, self.creating)).unwrap_or_default();
        test(self.in_earlier_calls.borrow_mut().entry(event.number).or_insert_with(read))
    }
}
