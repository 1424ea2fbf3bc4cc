//! Follows data back through a call's effects, and through the files that earlier calls wrote.

use hookrein_sdk::history::Filter;
use hookrein_sdk::{Action, Call, Effect, Kind, Outcome, Problem, Result, paths};

use crate::trees::includes;

/// How many earlier calls one judgement may open while it follows files back.
const MAX_CALLS: usize = 512;
/// How many of the latest writes are searched for what was put into a folder.
const FOLDER_WRITES: u32 = 64;
/// How many files one judgement may follow back.
const MAX_LOOKUPS: usize = 2048;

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
    opened: usize,
    /// Each path is followed once from each point in the session.
    followed: Vec<(String, Option<u32>)>,
}

impl<'a, T> Trail<'a, T> {
    pub fn new(test: Test<'a, T>) -> Self {
        let writers = Filter::new().outcome(Outcome::Ok).outcome(Outcome::Failed).outcome(Outcome::Pending);
        Self { test, writers, opened: 0, followed: Vec::new() }
    }

    /// Passes over the edit tools, whose text comes from no other file.
    pub fn shell_only(self) -> Self {
        Self { writers: self.writers.kind(Kind::Shell), ..self }
    }

    /// The first origin of the data that reaches an effect. `number` is the call's, if it is an earlier one.
    pub fn reaching(&mut self, call: &Call, number: Option<u32>, effect: &Effect) -> Result<Option<Found<T>>> {
        for source in call.sources_of(effect) {
            if let Some(found) = self.at(call, number, source)? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// The same for an effect that is a source itself.
    pub fn at(&mut self, call: &Call, number: Option<u32>, source: &Effect) -> Result<Option<Found<T>>> {
        if let Some(origin) = (self.test)(call, source)? {
            return Ok(Some(Found { origin, written_by: None }));
        }
        let reads = matches!(source.action, Action::Read | Action::Move | Action::Execute | Action::Opaque);
        let Some(path) = source.path().filter(|_| reads) else { return Ok(None) };
        let place = (path.to_owned(), number);
        if self.followed.contains(&place) {
            return Ok(None);
        }
        self.followed.push(place);
        let earlier = call.effects.iter().take_while(|effect| !std::ptr::eq(*effect, source));
        match self.through_writes(call, number, earlier.collect(), (call, source))? {
            Step::Found(found) => return Ok(Some(found)),
            Step::Overwritten => return Ok(None),
            Step::GoOn => {}
        }
        let ran = self.writers.clone();
        let mut writes = Vec::new();
        if self.followed.len() > MAX_LOOKUPS {
            return Err(too_long());
        }
        // A file may have come with a folder that was copied or unpacked.
        let holders = paths::ancestors(path).take_while(|folder| *folder == path || !paths::within(&call.root, folder));
        let by_path = holders.fold(ran.clone(), |filter, holder| filter.changed(holder));
        writes.extend(by_path.page(number, MAX_CALLS as u32 + 1)?);
        if source.tree {
            let by_action = ran.kind(Kind::Shell).action(Action::Create).action(Action::Modify).action(Action::Link);
            writes.extend(by_action.page(number, FOLDER_WRITES)?);
        }
        for event in writes {
            self.opened += 1;
            if self.opened > MAX_CALLS {
                return Err(too_long());
            }
            let writer = event.call()?;
            match self.through_writes(&writer, Some(event.number), writer.effects.iter().collect(), (call, source))? {
                Step::Found(found) => {
                    let written_by = found.written_by.or_else(|| Some(crate::describe::call(&writer)));
                    return Ok(Some(Found { origin: found.origin, written_by }));
                }
                Step::Overwritten if event.outcome == Outcome::Ok => break,
                _ => {}
            }
        }
        Ok(None)
    }

    /// Looks at what these effects wrote to the place that `reader` reads, latest first.
    fn through_writes(
        &mut self,
        call: &Call,
        number: Option<u32>,
        effects: Vec<&Effect>,
        (reading, reader): (&Call, &Effect),
    ) -> Result<Step<T>> {
        let path = reader.target.resolved.as_str();
        for write in effects.into_iter().rev() {
            let touches = write.path().is_some_and(|written| reader.covers(written) || write.covers(path));
            if !touches || !matches!(write.action, Action::Create | Action::Modify | Action::Link) {
                continue;
            }
            if let Some(found) = self.written(call, number, write)?
                && (!reader.tree || write.covers(path) || includes(reading, reader, &write.target.resolved)?)
            {
                return Ok(Step::Found(found));
            }
            let is_whole = call.kind == Kind::Write
                || call.command_of(write).is_some_and(|command| {
                    command.decisive && matches!(command.program(), "cp" | "mv" | "echo" | "printf" | "cat")
                });
            let rereads = call.sources_of(write).iter().any(|source| source.covers(path));
            if is_whole && !rereads && write.certain && !write.tree && !reader.tree && !write.attributes.flag("append")
            {
                return Ok(Step::Overwritten);
            }
        }
        Ok(Step::GoOn)
    }

    fn written(&mut self, call: &Call, number: Option<u32>, write: &Effect) -> Result<Option<Found<T>>> {
        let mut own = write.clone();
        if let (Action::Link, Some(to)) = (write.action, write.attributes.get("to")) {
            (own.action, own.target.resolved) = (Action::Read, to.into());
        }
        match (self.test)(call, &own)? {
            Some(origin) => Ok(Some(Found { origin, written_by: None })),
            None => self.reaching(call, number, write),
        }
    }
}

enum Step<T> {
    Found(Found<T>),
    /// Nothing older is left in the file.
    Overwritten,
    GoOn,
}

fn too_long() -> Problem {
    crate::too_large(format!("its data comes through more than {MAX_LOOKUPS} files or {MAX_CALLS} earlier calls"))
}
