//! A prompt or a call, as the journal keeps it.

use serde::{Deserialize, Serialize};

use super::journal::Span;
use crate::model::{Agent, Attributes, CallOutcome, Kind, PastFinding, attribute};

/// `wit/history.wit` documents the public fields.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Event {
    pub number: u32,
    /// None for a prompt.
    pub kind: Option<Kind>,
    pub id: String,
    pub agent: Agent,
    pub time: u64,
    pub human: bool,
    pub tool: String,
    pub outcome: CallOutcome,
    pub input_digest: u64,
    pub result_digest: u64,
    pub findings: Vec<PastFinding>,
    pub(super) request_digest: u64,
    pub(super) spawn: Option<String>,
    pub(super) parent: Option<String>,
    /// The hook has decided on it.
    pub(super) judged: bool,
    /// A post-tool event has told of it.
    pub(super) reported: bool,
    /// None while only its result is known.
    pub(super) request: Option<KeptRequest>,
    /// Its commands and effects, as they were when it was judged.
    pub(super) call: Option<Span>,
    /// The prompt or the result.
    pub(super) text: Option<KeptText>,
    /// For a prompt: where it stands.
    pub(super) source: Option<RowLocation>,
}

/// A line of a transcript. Large texts are not copied, but read from there again.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct RowLocation {
    pub transcript: u32,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum KeptText {
    Here(Span),
    There(RowLocation),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum KeptRequest {
    Here(Span),
    There { row: RowLocation, cwd: String },
    TooLarge,
}

impl Event {
    pub(super) fn blank(number: u32, kind: Option<Kind>) -> Self {
        Self {
            number,
            kind,
            id: String::new(),
            agent: Agent::default(),
            time: 0,
            human: false,
            tool: String::new(),
            outcome: CallOutcome::Pending,
            input_digest: 0,
            result_digest: 0,
            findings: Vec::new(),
            request_digest: 0,
            spawn: None,
            parent: None,
            judged: false,
            reported: false,
            request: None,
            call: None,
            text: None,
            source: None,
        }
    }

    /// `prompt`, or the kind of the call.
    pub fn kind_name(&self) -> &'static str {
        kind_name(self.kind)
    }

    /// Empty for a prompt.
    pub fn outcome_name(&self) -> &'static str {
        if self.kind.is_some() { self.outcome.as_str() } else { "" }
    }

    pub fn attributes(&self) -> Attributes {
        let agent_kind = Some(&self.agent.kind).filter(|kind| !kind.is_empty());
        let all = [
            (attribute::AGENT_KIND, agent_kind),
            (attribute::SPAWN, self.spawn.as_ref()),
            (attribute::PARENT, self.parent.as_ref()),
        ];
        all.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?.clone()))).collect()
    }

    /// Bytes that are read to recall the call.
    pub(super) fn call_size(&self) -> usize {
        let request = match &self.request {
            Some(KeptRequest::Here(span) | KeptRequest::There { row: RowLocation { span, .. }, .. }) => span.len,
            Some(KeptRequest::TooLarge) | None => 0,
        };
        request.max(self.call.map_or(0, |span| span.len)) as usize
    }

    /// A call that no source has a result for. The hook's own refusal is no result.
    pub(super) fn is_open(&self) -> bool {
        self.kind.is_some() && self.text.is_none()
    }
}

pub fn kind_name(kind: Option<Kind>) -> &'static str {
    kind.map_or("prompt", Kind::as_str)
}
