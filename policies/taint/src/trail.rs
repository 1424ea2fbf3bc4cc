//! Follows data back through a call's effects, and through the files that earlier calls wrote.
//!
//! It goes back through the session once, newest call first, and keeps a list of the reads that it has still to
//! explain. So each earlier call is opened at most once, however many paths lead to it.

use std::collections::{BTreeMap, BTreeSet};

use hookrein_sdk::history::{Event, Filter};
use hookrein_sdk::{Action, Call, Effect, Kind, Outcome, Result, paths};

use crate::describe;
use crate::trees::Selection;

/// How many earlier calls are asked for at a time.
const PAGE: u32 = 64;
/// How many paths go into one query. The host takes 1,000 values.
const PATHS_IN_FILTER: usize = 900;

/// What lies at the start of a trail, and the files through which it came.
pub struct Found<T> {
    pub origin: T,
    /// The earlier call that first wrote it to a file, if it is not the proposed one.
    pub written_by: Option<String>,
}

/// Says whether an effect is the origin that is looked for.
pub type Test<'a, T> = &'a dyn Fn(&Call, &Effect) -> Result<Option<T>>;

pub struct Trail<'a, T> {
    test: Test<'a, T>,
    /// Which earlier calls are looked at.
    writers: Filter,
    readers: Vec<Reader>,
    /// How often a reader was added, or needed explaining again.
    reopened: usize,
    /// The effects of earlier calls that are no origin, by the call's input, their index and their target.
    tested: BTreeSet<(u64, usize, String)>,
}

/// A read whose data earlier writes may have put there.
struct Reader {
    selection: Selection,
    /// Whether an earlier write to a path matters. It does not if the read leaves the path out, or if the file was
    /// replaced in between.
    matters: BTreeMap<String, bool>,
}

impl<'a, T> Trail<'a, T> {
    pub fn new(test: Test<'a, T>) -> Self {
        let writers = Filter::new().outcome(Outcome::Ok).outcome(Outcome::Failed).outcome(Outcome::Pending);
        Self { test, writers, readers: Vec::new(), reopened: 0, tested: BTreeSet::new() }
    }

    /// Passes over the edit tools, whose text comes from no other file.
    pub fn shell_only(self) -> Self {
        Self { writers: self.writers.kind(Kind::Shell), ..self }
    }

    /// An origin of the data that reaches an effect of the proposed call.
    pub fn reaching(self, call: &Call, sink: &Effect) -> Result<Option<Found<T>>> {
        self.at(call, None, &call.sources_of(sink))
    }

    /// An origin of what these effects read. `number` is the call's, if it is an earlier one.
    pub fn at(mut self, call: &Call, number: Option<u32>, sources: &[&Effect]) -> Result<Option<Found<T>>> {
        match self.through_call(call, None, sources)? {
            None => self.through_history(&call.root, number, 0),
            found => Ok(found),
        }
    }

    /// Goes back through one call, and from now on also follows what `sources` read. `event` is the call's, if it is
    /// an earlier one.
    pub fn through_call(
        &mut self,
        call: &Call,
        event: Option<&Event>,
        sources: &[&Effect],
    ) -> Result<Option<Found<T>>> {
        let mut flows: BTreeSet<usize> =
            sources.iter().filter_map(|source| call.effects.element_offset(*source)).collect();
        let has_run = event.is_none_or(|event| event.outcome == Outcome::Ok);
        for (index, effect) in call.effects.iter().enumerate().rev() {
            let is_read_later =
                !self.readers.is_empty() && self.is_read_later(call, effect, event.is_some(), has_run)?;
            if !flows.remove(&index) && !is_read_later {
                continue;
            }
            flows.extend(effect.sources.iter().map(|source| *source as usize));
            let linked = effect.to().filter(|_| effect.action == Action::Link).map(|to| read_of(effect, to));
            let effect = linked.as_ref().unwrap_or(effect);
            let is_new = event
                .is_none_or(|event| self.tested.insert((event.input_digest, index, effect.target.resolved.clone())));
            if is_new && let Some(origin) = (self.test)(call, effect)? {
                return Ok(Some(Found { origin, written_by: None }));
            }
            self.add_reader(call, effect);
        }
        Ok(None)
    }

    /// Goes back through the calls that are numbered below `before` and above `after`.
    pub fn through_history(&mut self, root: &str, mut before: Option<u32>, after: u32) -> Result<Option<Found<T>>> {
        loop {
            let events = self.next_writers(root, before, after)?;
            if events.is_empty() {
                return Ok(None);
            }
            for event in events {
                before = Some(event.number);
                let (writer, reopened) = (event.call()?, self.reopened);
                if let Some(found) = self.through_call(&writer, Some(&event), &[])? {
                    return Ok(Some(Found { written_by: Some(describe::call(&writer)), ..found }));
                }
                // Other calls may matter now.
                if self.reopened != reopened || self.readers.iter().all(Reader::is_explained) {
                    break;
                }
            }
        }
    }

    /// The next calls that may have written what is read, newest first and with none left out between them.
    fn next_writers(&self, root: &str, before: Option<u32>, after: u32) -> Result<Vec<Event>> {
        let open = || self.readers.iter().filter(|reader| !reader.is_explained()).map(|reader| &reader.selection);
        let changed: BTreeSet<&str> = open().flat_map(|selection| holders(selection.top(), root)).collect();
        let writers = self.writers.clone().after(after);
        let by_path = |paths: &[&str]| paths.iter().fold(writers.clone(), |filter, path| filter.changed(path));
        let mut filters: Vec<Filter> = Vec::from_iter(changed).chunks(PATHS_IN_FILTER).map(by_path).collect();
        if open().any(Selection::is_many) {
            let actions = [Action::Create, Action::Modify, Action::Link, Action::Delete];
            filters.push(actions.into_iter().fold(writers.kind(Kind::Shell), Filter::action));
        }
        let (mut events, mut complete_from) = (BTreeMap::new(), 0);
        for filter in filters {
            let page = filter.page(before, PAGE)?;
            let last = page.get(PAGE as usize - 1).map_or(0, |event| event.number);
            complete_from = complete_from.max(last);
            events.extend(page.into_iter().map(|event| (event.number, event)));
        }
        Ok(events.split_off(&complete_from).into_values().rev().collect())
    }

    fn add_reader(&mut self, call: &Call, effect: &Effect) {
        let takes_content = match effect.action {
            Action::Read | Action::Move => true,
            // A test run or an unknown program does not pass on all of the folder that it is given.
            Action::Execute | Action::Opaque => !effect.tree,
            _ => false,
        };
        if !takes_content || effect.path().is_none_or(str::is_empty) {
            return;
        }
        let selection = Selection::of(call, effect);
        let known = self.readers.iter_mut().find(|reader| reader.selection == selection);
        self.reopened += usize::from(known.as_deref().is_none_or(Reader::is_explained));
        match known {
            // What replaced a file later makes no difference to this earlier read.
            Some(reader) => reader.matters.retain(|_, matters| *matters),
            None => self.readers.push(Reader { selection, matters: BTreeMap::new() }),
        }
    }

    /// Whether this effect writes what a reader takes in. If it replaces the file, older writes stop mattering.
    fn is_read_later(&mut self, call: &Call, write: &Effect, is_earlier: bool, has_run: bool) -> Result<bool> {
        let writes = matches!(write.action, Action::Create | Action::Modify | Action::Link | Action::Delete);
        let Some(path) = write.path().filter(|path| writes && !path.is_empty()) else { return Ok(false) };
        let brings_data = write.action != Action::Delete;
        // Or one archive that was unpacked in the project would be the origin of every file.
        let fills_folder =
            brings_data && (write.tree || !write.certain) && !(is_earlier && paths::within(&call.root, path));
        let mut is_read = false;
        for reader in &mut self.readers {
            if !paths::within(path, reader.selection.top()) {
                is_read |= fills_folder && !reader.is_explained() && write.may_cover(reader.selection.top());
                continue;
            }
            let matters = match reader.matters.get(path) {
                Some(known) => *known,
                None if write.tree || !write.certain => reader.selection.overlaps(path)?,
                None => reader.selection.includes(path)?,
            };
            is_read |= matters && brings_data;
            reader.matters.insert(path.into(), matters && !(has_run && replaces(call, write)));
        }
        Ok(is_read)
    }
}

impl Reader {
    /// It reads one file, and the write that made that file has been passed.
    fn is_explained(&self) -> bool {
        self.matters.get(self.selection.top()) == Some(&false)
    }
}

/// The path, and the folders above it with which it may have been copied or unpacked.
fn holders<'a>(path: &'a str, root: &'a str) -> impl Iterator<Item = &'a str> {
    paths::ancestors(path).take_while(move |folder| *folder == path || !paths::within(root, folder))
}

/// A link passes on what it points to.
fn read_of(link: &Effect, to: &str) -> Effect {
    let mut read = Effect { action: Action::Read, ..link.clone() };
    read.target.resolved = to.into();
    read
}

/// Whether nothing older is left in the file, if the call succeeds.
fn replaces(call: &Call, write: &Effect) -> bool {
    let is_whole = call.kind == Kind::Write
        || call.command_of(write).is_some_and(|command| {
            command.decisive && matches!(command.program(), "cp" | "mv" | "rm" | "echo" | "printf" | "cat")
        });
    is_whole && write.certain && !write.tree && !write.is_append()
}
