//! Makes one event of what transcripts, decisions and post-tool events each say about a call.

use std::borrow::Cow;

use super::event::{Event, KeptRequest, KeptText, Row};
use super::journal::Stored;
use super::key::{self, Field};
use super::store::Store;
use super::{Entry, Outcome, PastFinding, ToolResult};
use crate::call::{Call, Kind, Operation, Request};

/// Bytes of a prompt or a result that are kept. A longer one keeps its start and its last quarter of this.
const TEXT_LIMIT: usize = 1 << 20;

/// Bytes of input above which a call that no transcript holds keeps only its commands and effects.
const INPUT_LIMIT: usize = 1 << 20;

/// Bytes above which a text that stands in a transcript is not copied.
const COPY_LIMIT: usize = 1 << 10;

/// How many events back a call without an id is looked for.
const UNNAMED_WINDOW: u32 = 64;

/// How the ids start that the history makes up.
const MADE_UP: &str = "hookrein-";

impl Store {
    /// Adds what a transcript records. `row` is where, if it can be read there again.
    pub fn ingest(&mut self, entry: &Entry, row: Option<Row>) -> Stored<()> {
        match entry {
            Entry::Prompt { agent, time, text, human } => self.add_prompt(agent, *time, text, *human, row),
            Entry::Call(request) => self.add_call(request, row),
            Entry::Result { id, result } => {
                let known = self.call_with_id(id)?;
                // A result may come before its call, or without one. What it brought in counts all the same.
                let event = known.clone().unwrap_or_else(|| Event { id: id.clone(), ..self.next_call() });
                self.add_result(known.as_ref(), event, result, row, false)
            }
            Entry::Usage { agent, context_tokens } => {
                self.usage_of(agent).context_tokens = Some(*context_tokens);
                Ok(())
            }
        }
    }

    fn next_call(&self) -> Event {
        Event::blank(self.head.table.next(), Some(Kind::Other))
    }

    fn add_prompt(&mut self, agent: &str, time: u64, text: &str, human: bool, row: Option<Row>) -> Stored<()> {
        let text = within_limit(text);
        let digest = key::digest(&text);
        // A resumed session may go on in another file, which starts with a copy of the first.
        let identity = Field::Prompt.key(&format!("{agent} {time} {digest}"));
        let is_copy =
            |(earlier, row): (Row, Row)| earlier.transcript != row.transcript || earlier.span.at >= row.span.at;
        if self.latest(identity)?.and_then(|earlier| earlier.source.zip(row)).is_some_and(is_copy) {
            return Ok(());
        }
        let mut event = Event { time, human, source: row, ..Event::blank(self.head.table.next(), None) };
        (event.agent.id, event.result_digest) = (agent.into(), digest);
        event.text = Some(KeptText::Here(self.journal.append(text.as_bytes())));
        self.post(identity, event.number)?;
        if human {
            self.post(Field::Human.key(""), event.number)?;
        }
        self.scan(event.number, event.kind, &text)?;
        self.save(None, event)
    }

    fn add_call(&mut self, request: &Request, row: Option<Row>) -> Stored<()> {
        let known = self.call_with_id(&request.id)?;
        if known.as_ref().is_some_and(|event| event.request.is_some()) {
            return Ok(());
        }
        let likeness = key::likeness(request);
        if let Some(place) = self.head.unnamed.iter().position(|(unnamed, _)| *unnamed == likeness) {
            let (_, number) = self.head.unnamed.remove(place);
            let before = self.event(number)?;
            let named = Event { id: request.id.clone(), agent: request.agent.clone(), ..before.clone() };
            return self.save(Some(&before), named);
        }
        let event = self.with_request(known.clone(), request, likeness, row)?;
        self.save(known.as_ref(), event)
    }

    /// The known event, or a new one, as this request describes it.
    fn with_request(&mut self, known: Option<Event>, request: &Request, like: u64, row: Option<Row>) -> Stored<Event> {
        let kept = match row {
            Some(row) if request.input.len() > COPY_LIMIT => KeptRequest::There { row, cwd: request.cwd.clone() },
            None if request.input.len() > INPUT_LIMIT => KeptRequest::TooLarge,
            _ => KeptRequest::Here(self.journal.put(request)),
        };
        let before = known.unwrap_or_else(|| self.next_call());
        let kind_before = before.kind;
        let event = Event {
            kind: Some(request.operation.kind()),
            id: request.id.clone(),
            agent: request.agent.clone(),
            time: request.time,
            tool: request.tool.clone(),
            input_digest: key::input_digest(request, like),
            likeness: like,
            spawn: if let Operation::Spawn { kind } = &request.operation { Some(kind.clone()) } else { None },
            parent: request.parent.clone(),
            request: Some(kept),
            ..before
        };
        self.head.understood = self.head.understood.min(event.number - 1);
        if event.kind != kind_before && event.text.is_some() {
            let text = self.text(&event)?;
            self.scan(event.number, event.kind, &text)?;
        }
        Ok(event)
    }

    fn add_result(
        &mut self,
        before: Option<&Event>,
        mut event: Event,
        result: &ToolResult,
        row: Option<Row>,
        reported: bool,
    ) -> Stored<()> {
        // A post-tool event's wording stays, or the same result would differ with how far the transcript lags.
        let settled = event.reported && event.outcome != Outcome::Pending && event.result_digest != key::digest("");
        event.outcome = match (event.outcome, result.outcome) {
            // Clients record a refusal as one more error.
            (Outcome::Refused, Some(Outcome::Failed)) if !reported => Outcome::Refused,
            (Outcome::Pending, None) => Outcome::Ok,
            (Outcome::Refused, None) if reported => Outcome::Ok,
            (known, None | Some(Outcome::Pending)) => known,
            (_, Some(told)) => told,
        };
        let text = within_limit(&result.text);
        let digest = key::digest(&text);
        if event.text.is_none() || !((settled && !reported) || text.is_empty() || digest == event.result_digest) {
            event.result_digest = digest;
            event.text = Some(match row {
                Some(row) if text.len() > COPY_LIMIT => KeptText::There(row),
                _ => KeptText::Here(self.journal.append(text.as_bytes())),
            });
            self.scan(event.number, event.kind, &text)?;
        }
        event.reported |= reported;
        let state = |event: &Event| (event.outcome, event.result_digest, event.reported, event.text.is_some());
        if before.map(state) == Some(state(&event)) { Ok(()) } else { self.save(before, event) }
    }

    /// The event that stands for a proposed call, if there is one. A request with no id gets one.
    pub fn identify(&mut self, request: &mut Request, likeness: u64) -> Stored<Option<Event>> {
        if !request.id.is_empty() {
            return self.call_with_id(&request.id);
        }
        let mut alike = self.alike(likeness)?;
        alike.retain(|event| event.is_open() && !event.id.starts_with(MADE_UP));
        let Some(event) = alike.iter().find(|event| !event.judged).or(alike.last()) else {
            request.id = format!("{MADE_UP}{}", self.head.table.next());
            return Ok(None);
        };
        // Such a client does not say which agent is calling, but its transcripts do.
        (request.id, request.agent) = (event.id.clone(), event.agent.clone());
        Ok(Some(event.clone()))
    }

    /// The recent calls since the last prompt that ask for the same thing, oldest first.
    fn alike(&mut self, likeness: u64) -> Stored<Vec<Event>> {
        let mut alike = Vec::new();
        for number in (1..self.head.table.next()).rev().take(UNNAMED_WINDOW as usize) {
            match self.event(number)? {
                event if event.kind.is_none() => break,
                event if event.likeness == likeness => alike.insert(0, event),
                _ => {}
            }
        }
        Ok(alike)
    }

    /// Adds the hook's decision on a call.
    pub fn record(&mut self, known: Option<Event>, request: &Request, likeness: u64, decided: &Decided) -> Stored<()> {
        let understood = self.head.understood;
        let mut event = self.with_request(known.clone(), request, likeness, None)?;
        let number = event.number;
        self.head.understood = if understood + 1 == number { number } else { understood };
        event.call = Some(self.journal.put(decided.call));
        key::of_call(decided.call).try_for_each(|key| self.post(key, number))?;
        if known.is_none() && request.id.starts_with(MADE_UP) {
            self.await_name(&event);
        }
        self.judge(known.as_ref(), event, decided.findings, decided.refused)
    }

    pub fn judge(&mut self, old: Option<&Event>, mut event: Event, all: &[PastFinding], refused: bool) -> Stored<()> {
        for finding in all {
            self.post(Field::Rule.key(&finding.rule), event.number)?;
            self.post(Field::Rule.key(&format!("{}/{}", finding.policy, finding.rule)), event.number)?;
        }
        (event.judged, event.findings) = (true, all.to_vec());
        if refused {
            event.outcome = Outcome::Refused;
        }
        self.save(old, event)
    }

    fn await_name(&mut self, event: &Event) {
        self.head.unnamed.retain(|(_, number)| number + UNNAMED_WINDOW > event.number);
        self.head.unnamed.push((event.likeness, event.number));
    }

    /// Adds what a post-tool event reports.
    pub fn finish(&mut self, request: &Request, result: &ToolResult) -> Stored<()> {
        let known = if request.id.is_empty() {
            let mut alike = self.alike(key::likeness(request))?;
            alike.retain(|event| !event.reported && event.outcome != Outcome::Refused);
            alike.iter().find(|event| event.is_open()).or(alike.last()).cloned()
        } else {
            self.call_with_id(&request.id)?
        };
        let event = match known.clone() {
            Some(event) if event.request.is_some() => event,
            stub => self.with_request(stub, request, key::likeness(request), None)?,
        };
        if event.id.is_empty() && known.is_none() {
            self.await_name(&event);
        }
        self.add_result(known.as_ref(), event, result, None, true)
    }
}

/// What the hook made of a call.
pub struct Decided<'a> {
    pub call: &'a Call,
    pub findings: &'a [PastFinding],
    pub refused: bool,
}

pub fn within_limit(text: &str) -> Cow<'_, str> {
    if text.len() <= TEXT_LIMIT {
        return text.into();
    }
    const GAP: &str = "\n…\n";
    let start = text.get(..text.floor_char_boundary(TEXT_LIMIT / 4 * 3 - GAP.len()));
    let end = text.get(text.ceil_char_boundary(text.len() - TEXT_LIMIT / 4)..);
    [start.unwrap_or_default(), end.unwrap_or_default()].join(GAP).into()
}
