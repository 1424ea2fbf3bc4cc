//! Makes one event of what transcripts, decisions and post-tool events each say about a call.

use std::borrow::Cow;

use super::event::{Event, KeptRequest, KeptText, RowLocation};
use super::journal::Stored;
use super::key::{self, Field};
use super::store::EventStore;
use crate::model::{Call, CallOutcome, HistoryEntry, Kind, Operation, PastFinding, Request, ToolResult};

/// Bytes of a prompt or a result that are kept. A longer one keeps its start and its last quarter of this.
const TEXT_LIMIT: usize = 1 << 20;

/// Bytes of input above which a call that no transcript holds keeps only its commands and effects.
const INPUT_LIMIT: usize = 1 << 20;

/// Bytes above which a text that stands in a transcript is not copied.
const COPY_LIMIT: usize = 1 << 10;

/// How many events back a call without an id is looked for.
const UNNAMED_WINDOW: u32 = 64;

/// Milliseconds within which the same prompt, with nothing between, is one prompt.
const REPEAT_WINDOW: u64 = 2_000;

/// How the ids start that the history makes up.
const GENERATED_ID_PREFIX: &str = "hookrein-";

impl EventStore {
    /// Adds what a transcript records. `row` is where, if it can be read there again.
    pub fn ingest(&mut self, entry: &HistoryEntry, row: Option<RowLocation>) -> Stored<()> {
        match entry {
            HistoryEntry::Prompt { .. } if entry.is_hold() => Ok(()),
            HistoryEntry::Prompt { agent, time, text, human } => self.add_prompt(agent, *time, text, *human, row),
            HistoryEntry::Call(request) => self.add_call(request, row),
            HistoryEntry::Result { id, result } => {
                let known = self.call_with_id(id)?;
                // A result may come before its call, or without one. What it brought in counts all the same.
                let event = known.clone().unwrap_or_else(|| Event { id: id.clone(), ..self.next_call() });
                self.add_result(known.as_ref(), event, result, row, false)
            }
            HistoryEntry::Usage { agent, context_tokens } => {
                self.usage_of(agent).context_tokens = Some(*context_tokens);
                Ok(())
            }
        }
    }

    fn next_call(&self) -> Event {
        Event::blank(self.head.table.next(), Some(Kind::Other))
    }

    fn add_prompt(&mut self, agent: &str, time: u64, text: &str, human: bool, row: Option<RowLocation>) -> Stored<()> {
        let text = within_limit(text);
        let digest = key::digest(&text);
        // A prompt that an event reports may reach the hook through two registrations.
        let latest = self.head.table.next() - 1;
        if row.is_none() && latest > 0 {
            let latest = self.event(latest)?;
            if latest.kind.is_none() && latest.result_digest == digest && latest.time.abs_diff(time) < REPEAT_WINDOW {
                return Ok(());
            }
        }
        // A resumed session may go on in another file, which starts with a copy of the first.
        let identity = Field::Prompt.key(&format!("{agent} {time} {digest}"));
        let is_copy = |(earlier, row): (RowLocation, RowLocation)| {
            earlier.transcript != row.transcript || earlier.span.at >= row.span.at
        };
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

    fn add_call(&mut self, request: &Request, row: Option<RowLocation>) -> Stored<()> {
        let known = self.call_with_id(&request.id)?;
        if known.as_ref().is_some_and(|event| event.request.is_some()) {
            return Ok(());
        }
        let request_digest = key::request_digest(request);
        if let Some(place) = self.head.unnamed.iter().position(|(unnamed, _)| *unnamed == request_digest) {
            let (_, number) = self.head.unnamed.remove(place);
            let before = self.event(number)?;
            let named = Event { id: request.id.clone(), agent: request.agent.clone(), ..before.clone() };
            return self.save(Some(&before), named);
        }
        let event = self.with_request(known.clone(), request, request_digest, row)?;
        self.save(known.as_ref(), event)
    }

    /// The known event, or a new one, as this request describes it.
    fn with_request(
        &mut self,
        known: Option<Event>,
        request: &Request,
        request_digest: u64,
        row: Option<RowLocation>,
    ) -> Stored<Event> {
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
            input_digest: key::input_digest(request, request_digest),
            request_digest,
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
        row: Option<RowLocation>,
        reported: bool,
    ) -> Stored<()> {
        // A post-tool event's wording stays, or the same result would differ with how far the transcript lags.
        let settled = event.reported && event.outcome != CallOutcome::Pending && event.result_digest != key::digest("");
        event.outcome = match (event.outcome, result.outcome) {
            // Clients record a refusal as one more error.
            (CallOutcome::Refused, Some(CallOutcome::Failed)) if !reported => CallOutcome::Refused,
            (CallOutcome::Pending, None) => CallOutcome::Ok,
            (CallOutcome::Refused, None) if reported => CallOutcome::Ok,
            (known, None | Some(CallOutcome::Pending)) => known,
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
    pub fn identify(&mut self, request: &mut Request, request_digest: u64) -> Stored<Option<Event>> {
        if !request.id.is_empty() {
            return self.call_with_id(&request.id);
        }
        let mut same_requests = self.same_requests(request_digest)?;
        // Where the client dates its events, a second registration is sent the same time as the first.
        let is_repeat = |event: &Event| event.judged && event.time == request.time;
        same_requests
            .retain(|event| event.is_open() && (is_repeat(event) || !event.id.starts_with(GENERATED_ID_PREFIX)));
        let repeated = same_requests.iter().find(|event| is_repeat(event));
        let Some(event) = repeated.or(same_requests.iter().find(|event| !event.judged)).or(same_requests.last()) else {
            request.id = format!("{GENERATED_ID_PREFIX}{}", self.head.table.next());
            return Ok(None);
        };
        // Such a client does not say which agent is calling, but its transcripts do.
        (request.id, request.agent) = (event.id.clone(), event.agent.clone());
        Ok(Some(event.clone()))
    }

    /// The recent calls since the last prompt that ask for the same thing, oldest first.
    fn same_requests(&mut self, request_digest: u64) -> Stored<Vec<Event>> {
        let (mut same_requests, mut prompted) = (Vec::new(), None);
        for number in (1..self.head.table.next()).rev().take(UNNAMED_WINDOW as usize) {
            match self.event(number)? {
                event if event.kind.is_none() => prompted = prompted.or(Some(event.time)),
                // A transcript that lags brings a prompt after the first calls that it led to.
                event if prompted.is_some_and(|time| time == 0 || event.time <= time) => break,
                event if event.request_digest == request_digest => same_requests.insert(0, event),
                _ => {}
            }
        }
        Ok(same_requests)
    }

    /// Adds the hook's decision on a call.
    pub fn record(
        &mut self,
        known: Option<Event>,
        request: &Request,
        request_digest: u64,
        decided: &Decided,
    ) -> Stored<()> {
        let understood = self.head.understood;
        let mut event = self.with_request(known.clone(), request, request_digest, None)?;
        let number = event.number;
        self.head.understood = if understood + 1 == number { number } else { understood };
        event.call = Some(self.journal.put(decided.call));
        key::of_call(decided.call).try_for_each(|key| self.post(key, number))?;
        if known.is_none() && request.id.starts_with(GENERATED_ID_PREFIX) {
            self.await_name(&event);
        }
        self.judge(known.as_ref(), event, decided.findings, decided.refused)
    }

    pub fn judge(&mut self, old: Option<&Event>, mut event: Event, all: &[PastFinding], refused: bool) -> Stored<()> {
        self.index_findings(event.number, all)?;
        (event.judged, event.findings) = (true, all.to_vec());
        if refused {
            event.outcome = CallOutcome::Refused;
        }
        self.save(old, event)
    }

    pub fn index_findings(&mut self, number: u32, findings: &[PastFinding]) -> Stored<()> {
        findings.iter().try_for_each(|finding| {
            self.post(Field::Rule.key(&finding.rule), number)?;
            self.post(Field::Rule.key(&format!("{}/{}", finding.policy, finding.rule)), number)
        })
    }

    fn await_name(&mut self, event: &Event) {
        self.head.unnamed.retain(|(_, number)| number + UNNAMED_WINDOW > event.number);
        self.head.unnamed.push((event.request_digest, event.number));
    }

    /// Adds what a post-tool event reports, and returns the call's number. None if another registration has added it.
    pub fn finish(&mut self, request: &Request, result: &ToolResult) -> Stored<Option<u32>> {
        let known = if request.id.is_empty() {
            let mut same_requests = self.same_requests(key::request_digest(request))?;
            let repeated = same_requests.last().filter(|event| event.judged && has_reported(event, result)).cloned();
            same_requests.retain(|event| !event.reported && event.outcome != CallOutcome::Refused);
            same_requests.iter().find(|event| event.is_open()).cloned().or(repeated).or(same_requests.pop())
        } else {
            self.call_with_id(&request.id)?
        };
        if known.as_ref().is_some_and(|event| has_reported(event, result)) {
            return Ok(None);
        }
        let event = match known.clone() {
            Some(event) if event.request.is_some() => event,
            stub => self.with_request(stub, request, key::request_digest(request), None)?,
        };
        if event.id.is_empty() && known.is_none() {
            self.await_name(&event);
        }
        let number = event.number;
        self.add_result(known.as_ref(), event, result, None, true).map(|()| Some(number))
    }
}

/// Whether a post-tool event has already told this result.
fn has_reported(event: &Event, result: &ToolResult) -> bool {
    event.reported
        && result.outcome.is_none_or(|outcome| outcome == event.outcome)
        && (result.text.is_empty() || event.result_digest == key::digest(&within_limit(&result.text)))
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
