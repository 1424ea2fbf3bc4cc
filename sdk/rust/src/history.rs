//! What happened earlier in the session, across its subagents and compactions. It needs [`Need::History`].
//!
//! The proposed call is not part of it. An unreadable history is a problem, never an empty list.
//!
//! [`Need::History`]: crate::Need::History

use crate::{Action, Attributes, Call, Kind, Level, Outcome, Result, TokenKind, host};

/// How many events [`Filter::iter`] asks for at a time.
const PAGE: u32 = 32;

/// A prompt or an earlier call, in brief. Its methods ask the host for the rest.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Event {
    /// Later events have higher numbers.
    pub number: u32,
    /// `Prompt`, or the kind of the call.
    pub kind: Kind,
    /// Empty for the main agent.
    pub agent: String,
    pub time: u64,
    /// For a prompt: the client says that a person typed it. Older clients and headless runs never say so.
    pub human: bool,
    pub tool: String,
    pub outcome: Outcome,
    /// Equal for two calls that ask for the same thing, whatever descriptions and timeouts came with them.
    pub input_digest: u64,
    /// Equal for two results with the same text.
    pub result_digest: u64,
    pub attributes: Attributes,
}

impl Event {
    /// The call, with its commands and effects.
    pub fn call(&self) -> Result<Call> {
        host::call_of(self.number)
    }

    /// The call's input, as JSON text.
    pub fn input(&self) -> Result<String> {
        host::input_of(self.number)
    }

    /// The prompt's text or the call's result.
    pub fn text(&self) -> Result<String> {
        host::text_of(self.number)
    }

    /// The enforced findings before and after the call, and those at the end of a turn whose last event it was.
    pub fn findings(&self) -> Result<Vec<PastFinding>> {
        host::findings_of(self.number)
    }
}

/// What a policy found on an earlier call.
#[derive(Clone, Debug, PartialEq)]
pub struct PastFinding {
    pub policy: String,
    pub rule: String,
    pub level: Level,
    pub target: String,
}

/// A value worth tracing, normalised the same way in results and in queries.
#[derive(Clone, Debug, PartialEq)]
pub struct Token {
    pub kind: TokenKind,
    pub value: String,
}

/// One place where a value stands in a prompt or a result.
#[derive(Clone, Debug, PartialEq)]
pub struct Hit {
    pub event: Event,
    /// The text before the value.
    pub before: String,
    /// The value as it stands there.
    pub matched: String,
    /// The text after the value.
    pub after: String,
}

/// Chooses events. An event must match one value of each name, so repeating a method widens the choice.
///
/// ```
/// use hookrein_sdk::history::Filter;
/// use hookrein_sdk::{Outcome, Result};
///
/// fn has_run_tests() -> Result<bool> {
///     Ok(Filter::new().program("pytest").program("tox").outcome(Outcome::Ok).latest()?.is_some())
/// }
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Filter(pub(crate) Attributes);

impl Filter {
    /// Every event.
    pub fn new() -> Self {
        Self::default()
    }

    /// Any name that the contract offers.
    pub fn with(mut self, name: &str, value: &str) -> Self {
        self.0.0.push((name.into(), value.into()));
        self
    }

    /// Prompts, or calls of one kind.
    pub fn kind(self, kind: Kind) -> Self {
        self.with("kind", kind.as_str())
    }

    /// One agent's events. The main agent is the empty name.
    pub fn agent(self, agent: &str) -> Self {
        self.with("agent", agent)
    }

    /// Calls that ended so.
    pub fn outcome(self, outcome: Outcome) -> Self {
        self.with("outcome", outcome.as_str())
    }

    /// Calls with such an effect.
    pub fn action(self, action: Action) -> Self {
        self.with("action", action.as_str())
    }

    /// Calls that run this program.
    pub fn program(self, program: &str) -> Self {
        self.with("program", program)
    }

    /// Calls that wrote, moved or deleted this resolved path.
    pub fn changed(self, path: &str) -> Self {
        self.with("changed", path)
    }

    /// Calls with a finding of this rule.
    pub fn rule(self, rule: &str) -> Self {
        self.with("rule", rule)
    }

    /// Events with a higher number.
    pub fn after(self, number: u32) -> Self {
        self.with("after", &number.to_string())
    }

    /// Makes [`events`](Self::events) and [`find_token`](Self::find_token) start at the oldest event.
    pub fn oldest_first(self) -> Self {
        self.with("order", "oldest")
    }

    /// At most `limit` events, newest first.
    pub fn events(&self, limit: u32) -> Result<Vec<Event>> {
        self.page(None, limit)
    }

    /// At most `limit` events numbered below `before`, newest first.
    pub fn page(&self, before: Option<u32>, limit: u32) -> Result<Vec<Event>> {
        host::events(self, before, limit)
    }

    /// The newest event.
    pub fn latest(&self) -> Result<Option<Event>> {
        Ok(self.events(1)?.pop())
    }

    /// All events, newest first, fetched a page at a time. Stop early: a session can be long.
    pub fn iter(&self) -> impl Iterator<Item = Result<Event>> + use<> {
        let (filter, mut page, mut before, mut more) = (self.clone(), Vec::new().into_iter(), None, true);
        std::iter::from_fn(move || {
            if page.len() == 0 && std::mem::take(&mut more) {
                match filter.page(before, PAGE) {
                    Ok(events) => (more, page) = (events.len() == PAGE as usize, events.into_iter()),
                    Err(problem) => return Some(Err(problem)),
                }
            }
            let event = page.next()?;
            before = Some(event.number);
            Some(Ok(event))
        })
    }

    /// Where a token's value stands, newest first. It covers the whole session at the same cost.
    pub fn find_token(&self, value: &str, limit: u32) -> Result<Vec<Hit>> {
        host::find_token(value, self, limit)
    }

    /// Where any text stands as whole words, ignoring ASCII case, newest first. It covers every prompt, but only
    /// recent results.
    pub fn find_text(&self, text: &str, limit: u32) -> Result<Vec<Hit>> {
        host::find_text(text, self, limit)
    }
}

/// The `input_digest` that the proposed call will have.
pub fn proposed_digest() -> u64 {
    host::proposed_digest()
}

/// [`Event::findings`] of the event with this number, such as [`CallResult::number`](crate::CallResult::number).
pub fn findings_of(number: u32) -> Result<Vec<PastFinding>> {
    host::findings_of(number)
}

/// The tokens in a text.
pub fn tokens(text: &str) -> Vec<Token> {
    host::tokens(text)
}
