//! Finds the events that match a filter, newest first, by leaping through the index.

use super::event::{Event, kind_name};
use super::journal::Stored;
use super::key::Field;
use super::proposal::Hidden;
use super::store::EventStore;
use crate::model::{Kind, Problem, ProblemKind};

/// Values in one filter. Each is a look-up, and a query is only charged for once it is answered.
const VALUE_LIMIT: usize = 1000;

const NAMES: [(&str, Field); 7] = [
    ("kind", Field::Kind),
    ("agent", Field::Agent),
    ("outcome", Field::Outcome),
    ("action", Field::Action),
    ("program", Field::Program),
    ("changed", Field::Changed),
    ("rule", Field::Rule),
];

/// Which events a query is about. `wit/history.wit` documents the names.
#[derive(Clone, Default)]
pub struct Filter {
    /// An event must have one of the values of each field.
    wanted: Vec<(Field, Vec<String>)>,
    after: Option<u32>,
    oldest_first: bool,
}

impl Filter {
    pub fn new<'a>(pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> Result<Self, Problem> {
        let mut filter = Self::default();
        for (count, (name, value)) in pairs.into_iter().enumerate() {
            if count == VALUE_LIMIT {
                return Err(ProblemKind::TooLarge.because(format!("a filter has at most {VALUE_LIMIT} values")));
            }
            if (name, value) == ("order", "oldest") {
                filter.oldest_first = true;
                continue;
            }
            if name == "after" {
                let invalid = |_| ProblemKind::Invalid.because(format!("`after` takes a number, not `{value}`"));
                let after = value.parse().map_err(invalid)?;
                filter.after = Some(filter.after.map_or(after, |other| other.min(after)));
                continue;
            }
            let Some((_, field)) = NAMES.into_iter().find(|(known, _)| *known == name) else {
                let known = NAMES.map(|(name, _)| name).join(", ");
                return Err(ProblemKind::Invalid.because(format!("`{name}` is not one of {known}, after")));
            };
            match filter.wanted.iter_mut().find(|(known, _)| *known == field) {
                Some((_, values)) => values.push(value.into()),
                None => filter.wanted.push((field, vec![value.into()])),
            }
        }
        Ok(filter)
    }

    /// The kinds of event that it lets through. None is a prompt.
    pub(super) fn kinds(&self) -> impl Iterator<Item = Option<Kind>> {
        let all = Kind::ALL.iter().copied().map(Some).chain([None]);
        all.filter(|kind| self.allows(Field::Kind, kind_name(*kind)))
    }

    fn allows(&self, field: Field, value: &str) -> bool {
        self.wanted.iter().all(|(name, values)| *name != field || values.iter().any(|wanted| wanted == value))
    }

    /// The index remembers what these fields once were, too.
    fn still_matches(&self, event: &Event) -> bool {
        self.allows(Field::Kind, event.kind_name())
            && self.allows(Field::Agent, &event.agent.id)
            && self.allows(Field::Outcome, event.outcome_name())
    }
}

/// A key, and its highest event below the last bound that it was asked about.
type Lane = (u64, Option<u32>);

pub struct Walk<'a> {
    filter: &'a Filter,
    hidden: Hidden,
    /// An event must be in one lane of each group.
    groups: Vec<Vec<Lane>>,
    below: u32,
    /// All that is left, newest first, once a walk from the oldest event has begun.
    collected: Option<Vec<Event>>,
    /// Steps through the index so far.
    pub steps: usize,
}

impl<'a> Walk<'a> {
    /// With `keys`, only the events that have one of them. They must then imply the filter's kinds.
    pub fn new(store: &mut EventStore, filter: &'a Filter, hidden: Hidden, keys: Option<Vec<u64>>) -> Stored<Self> {
        if filter.wanted.iter().any(|(field, _)| matches!(field, Field::Action | Field::Program | Field::Changed)) {
            store.understand_after(filter.after.unwrap_or_default())?;
        }
        let fields = filter.wanted.iter().filter(|(field, _)| keys.is_none() || *field != Field::Kind);
        let fields = fields.map(|(field, values)| values.iter().map(|value| field.key(value)).collect());
        let lanes = |keys: Vec<u64>| keys.into_iter().map(|key| (key, Some(u32::MAX))).collect();
        let groups = keys.clone().into_iter().chain(fields).map(lanes).collect();
        Ok(Self {
            below: hidden.from.unwrap_or(store.head.table.next()),
            filter,
            hidden,
            groups,
            collected: None,
            steps: 0,
        })
    }

    pub fn before(self, before: Option<u32>) -> Self {
        Self { below: self.below.min(before.unwrap_or(u32::MAX)), ..self }
    }

    pub fn next(&mut self, store: &mut EventStore) -> Stored<Option<Event>> {
        if !self.filter.oldest_first {
            return self.next_older(store);
        }
        // The index leads only backwards.
        if self.collected.is_none() {
            let all = std::iter::from_fn(|| self.next_older(store).transpose()).collect::<Stored<Vec<_>>>()?;
            self.steps += all.len();
            self.collected = Some(all);
        }
        Ok(self.collected.as_mut().and_then(Vec::pop))
    }

    fn next_older(&mut self, store: &mut EventStore) -> Stored<Option<Event>> {
        'candidates: while let Some(candidate) = self.below.checked_sub(1) {
            if candidate <= self.filter.after.unwrap_or_default() {
                break;
            }
            for group in &mut self.groups {
                for (key, last) in group.iter_mut().filter(|(_, last)| *last > Some(candidate)) {
                    *last = store.head.index.last(&store.journal, *key, self.below)?;
                    self.steps += 1;
                }
                let highest = group.iter().filter_map(|(_, last)| *last).max().unwrap_or_default();
                if highest < candidate {
                    self.below = highest + 1;
                    continue 'candidates;
                }
            }
            self.below = candidate;
            if !self.hidden.hides(candidate) {
                let event = store.event(candidate)?;
                if self.filter.still_matches(&event) {
                    return Ok(Some(event));
                }
            }
        }
        Ok(None)
    }
}
