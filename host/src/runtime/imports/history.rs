//! `wit/history.wit`.

use crate::base::tokens;
use crate::history::{self as host, Filter, History};
use crate::model;
use crate::model::{Need, Problem};
use crate::runtime::bindings;
use crate::runtime::bindings::history::{self, Event, Hit, PastFinding, Token};
use crate::runtime::bindings::types::{Attribute, Call};
use crate::runtime::state::{Served, State};

impl State {
    /// Answers from the history, and charges what that took.
    fn recall<T>(&mut self, answer: impl FnOnce(&History) -> Result<T, Problem>) -> Served<T> {
        self.serve(Need::History, |context, work| {
            // What the host asked for itself is no policy's to pay.
            context.history.take_work();
            let answered = answer(&context.history);
            work.add(context.history.take_work());
            answered
        })
    }

    /// Like [`Self::recall`], for a list. `asked` is the bytes of what is looked for.
    fn select<Found, T: From<Found>>(
        &mut self,
        filter: &[Attribute],
        asked: usize,
        answer: impl FnOnce(&History, &Filter) -> Result<Vec<Found>, Problem>,
    ) -> Served<Vec<T>> {
        self.work.add(asked + filter.iter().map(|pair| pair.name.len() + pair.value.len()).sum::<usize>());
        self.recall(|history| {
            let filter = Filter::new(filter.iter().map(|pair| (pair.name.as_str(), pair.value.as_str())))?;
            Ok(answer(history, &filter)?.into_iter().map(T::from).collect())
        })
    }
}

impl history::Host for State {
    fn events(&mut self, filter: Vec<Attribute>, before: Option<u32>, limit: u32) -> Served<Vec<Event>> {
        self.select(&filter, 0, |history, filter| history.events(filter, before, limit))
    }

    fn proposed_digest(&mut self) -> wasmtime::Result<u64> {
        self.tell(|context, _| context.history.proposed_digest())
    }

    fn call_of(&mut self, number: u32) -> Served<Call> {
        self.recall(|history| Ok(Call::from(&history.call_of(number)?)))
    }

    fn input_of(&mut self, number: u32) -> Served<String> {
        self.recall(|history| history.input_of(number))
    }

    fn text_of(&mut self, number: u32) -> Served<String> {
        self.recall(|history| history.text_of(number))
    }

    fn findings_of(&mut self, number: u32) -> Served<Vec<PastFinding>> {
        self.recall(|history| Ok(history.findings_of(number)?.into_iter().map(Into::into).collect()))
    }

    fn tokens(&mut self, text: String) -> wasmtime::Result<Vec<Token>> {
        self.tell(|_, work| {
            work.add(text.len() * 4);
            let mut found = Vec::new();
            tokens::scan_likely(&text, |token| {
                found.push(Token { kind: token.kind.as_str().into(), value: token.value.into() })
            });
            found
        })
    }

    fn find_token(&mut self, value: String, filter: Vec<Attribute>, limit: u32) -> Served<Vec<Hit>> {
        self.select(&filter, value.len(), |history, filter| history.find_token(&value, filter, limit))
    }

    fn find_text(&mut self, text: String, filter: Vec<Attribute>, limit: u32) -> Served<Vec<Hit>> {
        self.select(&filter, text.len(), |history, filter| history.find_text(&text, filter, limit))
    }
}

impl From<host::Event> for Event {
    fn from(event: host::Event) -> Self {
        Self {
            number: event.number,
            kind: event.kind_name().into(),
            time: event.time,
            human: event.human,
            outcome: event.outcome_name().into(),
            input_digest: event.input_digest,
            result_digest: event.result_digest,
            attributes: bindings::attributes(&event.attributes()),
            agent: event.agent.id,
            tool: event.tool,
        }
    }
}

impl From<host::Hit> for Hit {
    fn from(host::Hit { event, before, matched, after }: host::Hit) -> Self {
        Self { event: event.into(), before, matched, after }
    }
}

impl From<model::PastFinding> for PastFinding {
    fn from(model::PastFinding { policy, rule, level, target }: model::PastFinding) -> Self {
        Self { policy, rule, level: level.into(), target }
    }
}
