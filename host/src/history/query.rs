//! The questions of `wit/history.wit`.

use std::ops::Range;

use memchr::memmem::Finder;

use super::event::{Event, KeptRequest};
use super::filter::{Filter, Walk};
use super::journal::Stored;
use super::store::EventStore;
use super::{History, key};
use crate::base::tokens;
use crate::model::{Call, Kind, PastFinding, Problem, ProblemKind};

/// Events in one answer.
const PAGE_LIMIT: u32 = 1000;

/// Hits in one answer.
const HIT_LIMIT: u32 = 100;

/// Hits in one event, so that one noisy result does not hide the others.
const HITS_PER_EVENT: usize = 4;

/// Bytes on each side of a hit.
const AROUND: usize = 600;

/// How many results `find_text` reads, and how many bytes of them.
const RECENT_RESULTS: usize = 64;
const RECENT_RESULT_BYTES: usize = 4 << 20;

/// Units of work, each about a nanosecond: for a step through the index or an event, for a byte of text, and for a
/// byte of a shell line that has to be parsed.
const STEP_WORK: usize = 1000;
const TEXT_WORK: usize = 4;
const PARSE_WORK: usize = 100;

/// One place where a value stands in a prompt or a result.
#[derive(Clone, Debug)]
pub struct Hit {
    pub event: Event,
    pub before: String,
    pub matched: String,
    pub after: String,
}

impl History {
    /// Newest first.
    pub fn events(&self, filter: &Filter, before: Option<u32>, limit: u32) -> Result<Vec<Event>, Problem> {
        self.query(|store| {
            let mut walk = Walk::new(store, filter, self.hidden(), None)?.before(before);
            let events = std::iter::from_fn(|| walk.next(store).transpose());
            let events = events.take(limit.min(PAGE_LIMIT) as usize).collect::<Stored<Vec<_>>>()?;
            self.worked((walk.steps + events.len()) * STEP_WORK);
            Ok(events)
        })
    }

    /// The `input_digest` that the proposed call will have.
    pub fn proposed_digest(&self) -> u64 {
        self.proposal.borrow().input_digest
    }

    pub fn call_of(&self, number: u32) -> Result<Call, Problem> {
        let (call, event) = self.about(number, |store, event| Ok((store.call(&event)?, event)))?;
        let (size, is_kept) = (event.call_size(), event.call.is_some() || event.kind != Some(Kind::Shell));
        self.worked(size * if is_kept { TEXT_WORK } else { PARSE_WORK });
        call.ok_or_else(|| not_a_call(number))
    }

    pub fn input_of(&self, number: u32) -> Result<String, Problem> {
        self.about(number, |store, event| {
            self.worked(event.call_size() * TEXT_WORK);
            Ok(match (store.request(&event)?, event.request) {
                (Some(request), _) => Ok(request.input),
                (_, Some(KeptRequest::TooLarge)) => Err(ProblemKind::TooLarge.because("the input is over 1 MiB")),
                _ if event.kind.is_some() => Ok("{}".into()),
                _ => Err(not_a_call(number)),
            })
        })?
    }

    pub fn text_of(&self, number: u32) -> Result<String, Problem> {
        self.about(number, |store, event| store.text(&event)).inspect(|text| self.worked(text.len() * TEXT_WORK))
    }

    pub fn findings_of(&self, number: u32) -> Result<Vec<PastFinding>, Problem> {
        self.about(number, |_, event| Ok(event.findings))
    }

    pub fn find_token(&self, value: &str, filter: &Filter, limit: u32) -> Result<Vec<Hit>, Problem> {
        let value = tokens::normalise(value);
        self.query(|store| {
            store.finish_scanning()?;
            let keys = filter.kinds().map(|kind| key::token(&value, kind)).collect();
            let walk = Walk::new(store, filter, self.hidden(), Some(keys))?;
            let places = |text: &str| {
                let mut spans = Vec::new();
                tokens::scan(text, |token| spans.extend((token.value == value).then_some(token.span)));
                spans
            };
            self.hits(store, walk, limit, |_, text| {
                let spans = places(text);
                let Some(plain) = spans.is_empty().then(|| tokens::undisguised(text)).flatten() else {
                    return Some(spans);
                };
                *text = plain;
                Some(places(text))
            })
        })
    }

    pub fn find_text(&self, text: &str, filter: &Filter, limit: u32) -> Result<Vec<Hit>, Problem> {
        let wanted = text.to_ascii_lowercase();
        let finder = Finder::new(&wanted);
        let places = |text: &str| {
            let lower = text.to_ascii_lowercase();
            let spans = finder.find_iter(lower.as_bytes()).map(|at| at..at + wanted.len());
            spans.filter(|span| is_whole(text, span)).take(HITS_PER_EVENT).collect::<Vec<_>>()
        };
        let limit = if wanted.is_empty() { 0 } else { limit };
        self.query(|store| {
            let (mut results, mut bytes, mut oldest) = (0, 0, None);
            let walk = Walk::new(store, filter, self.hidden(), None)?;
            let mut hits = self.hits(store, walk, limit, |event, text| {
                if event.kind.is_some() {
                    if results >= RECENT_RESULTS || bytes >= RECENT_RESULT_BYTES {
                        oldest = Some(event.number);
                        return None;
                    }
                    (results, bytes) = (results + 1, bytes + text.len());
                }
                Some(places(text))
            })?;
            if oldest.is_some() && filter.kinds().any(|kind| kind.is_none()) {
                let prompts = Some(vec![key::Field::Kind.key("prompt")]);
                let walk = Walk::new(store, filter, self.hidden(), prompts)?.before(oldest);
                let left = limit.min(HIT_LIMIT) - hits.len() as u32;
                hits.extend(self.hits(store, walk, left, |_, text| Some(places(text)))?);
            }
            Ok(hits)
        })
    }

    /// The work done for queries since this was last asked. Catching up with a transcript is not counted: no policy asked for it.
    pub fn take_work(&self) -> usize {
        self.work.take()
    }

    fn worked(&self, work: usize) {
        self.work.set(self.work.get().saturating_add(work));
    }

    /// Reads the text of each event until there are enough hits, or `places` gives None. It may change the text.
    fn hits(
        &self,
        store: &mut EventStore,
        mut walk: Walk,
        limit: u32,
        mut places: impl FnMut(&Event, &mut String) -> Option<Vec<Range<usize>>>,
    ) -> Stored<Vec<Hit>> {
        let (mut hits, limit) = (Vec::new(), limit.min(HIT_LIMIT) as usize);
        while hits.len() < limit
            && let Some(event) = walk.next(store)?
        {
            let mut text = store.text(&event)?;
            self.worked(STEP_WORK + text.len() * TEXT_WORK);
            let Some(spans) = places(&event, &mut text) else { break };
            let room = HITS_PER_EVENT.min(limit - hits.len());
            hits.extend(spans.into_iter().take(room).map(|span| hit(&event, &text, span)));
        }
        self.worked(walk.steps * STEP_WORK);
        Ok(hits)
    }

    fn about<T>(&self, number: u32, answer: impl Fn(&EventStore, Event) -> Stored<T>) -> Result<T, Problem> {
        let found = self.query(|store| {
            if !(1..store.head.table.next()).contains(&number) || self.hidden().hides(number) {
                return Ok(None);
            }
            let event = store.event(number)?;
            answer(store, event).map(Some)
        })?;
        found.ok_or_else(|| ProblemKind::NotFound.because(format!("there is no event {number}")))
    }
}

fn not_a_call(number: u32) -> Problem {
    ProblemKind::Invalid.because(format!("event {number} is a prompt"))
}

fn hit(event: &Event, text: &str, span: Range<usize>) -> Hit {
    let part = |range: Range<usize>| text.get(range).unwrap_or_default().to_owned();
    Hit {
        event: event.clone(),
        before: part(text.ceil_char_boundary(span.start.saturating_sub(AROUND))..span.start),
        after: part(span.end..text.floor_char_boundary(span.end + AROUND)),
        matched: part(span),
    }
}

/// Neither end lies inside a word.
fn is_whole(text: &str, span: &Range<usize>) -> bool {
    let in_word = |c: Option<char>| c.is_some_and(|c| c.is_alphanumeric() || c == '_');
    let splits =
        |at| text.split_at_checked(at).is_none_or(|(a, b)| in_word(a.chars().next_back()) && in_word(b.chars().next()));
    !splits(span.start) && !splits(span.end)
}
