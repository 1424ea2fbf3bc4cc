//! What is kept of one decision. Secrets are masked before anything gets here.

use serde::{Deserialize, Serialize};

use super::FORMAT;
use crate::base::{clock, identity, text, tokens};
use crate::config::BundleId;
use crate::model::{Action, Call, Effect, Fault, Operation, PolicyEvent, Request, Target, TargetKind};
use crate::verdict::{self, Enforcement, Finding, Outcome, Timing};

/// Bytes kept of a call's text, and of each effect's.
const TEXT_LIMIT: usize = 600;

/// Effects kept of one call.
const EFFECT_LIMIT: usize = 24;

/// The summary of a call that holds a secret.
pub(super) const WITHHELD: &str = "[withheld: it holds a secret]";

/// One call's verdict, as `run`, `replay` and `log` print it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Row {
    /// The transcript.
    pub file: String,
    pub id: String,
    pub tool: String,
    /// `none`, `context`, `ask` or `deny`.
    pub decision: String,
    /// Those that counted.
    pub findings: Vec<Finding>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub shadow: Vec<Finding>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub waived: Vec<Finding>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub faults: Vec<Fault>,
    /// The call in a line.
    pub summary: String,
    #[serde(skip_serializing_if = "PolicyEvent::is_before_call")]
    pub event: PolicyEvent,
    /// In a replay: what was found after this call, and at the end of a turn whose last call it was.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub later: Vec<Row>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct DecisionRecord {
    pub format: u32,
    pub decision_id: String,
    /// RFC 3339.
    pub time: String,
    /// Empty in a record of the first release, as are `user` and `version`.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub host: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub user: String,
    /// Of hookrein.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub version: String,
    /// Those that were active.
    pub bundles: Vec<BundleId>,
    pub client: String,
    pub session: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub agent: String,
    pub root: String,
    #[serde(flatten)]
    pub row: Row,
    pub effects: Vec<String>,
    pub timings: Vec<Timing>,
    /// The stop is of a kind that cannot be waived for good.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub always_asks: bool,
}

impl Row {
    /// With no verdict yet.
    pub fn of(file: String, request: &Request) -> Self {
        let (id, tool) = (text::shorten(&request.id, TEXT_LIMIT), text::shorten(&request.tool, TEXT_LIMIT));
        Self { file, id: id.into(), tool: tool.into(), summary: summary(request), ..Self::default() }
    }

    /// The row of an event after the request's call, or at the end of a turn.
    pub(crate) fn at(self, event: PolicyEvent) -> Self {
        let summary = if event == PolicyEvent::EndOfTurn { String::new() } else { self.summary };
        Self { event, summary, ..self }
    }

    /// What the row is about, in a line.
    pub(crate) fn title(&self) -> String {
        match self.event {
            PolicyEvent::BeforeCall => format!("{} {}", self.tool, self.summary),
            PolicyEvent::AfterCall => format!("after {} {}", self.tool, self.summary),
            PolicyEvent::EndOfTurn => "the end of a turn".into(),
        }
    }

    pub fn judged(self, outcome: &Outcome) -> Self {
        let with = |standing| {
            outcome.findings.iter().filter(|finding| finding.standing == standing).map(Finding::masked).collect()
        };
        let masked = |fault: &Fault| Fault { message: tokens::mask_secrets(&fault.message).into(), ..fault.clone() };
        Self {
            summary: if holds_secret(outcome) { WITHHELD.into() } else { self.summary },
            decision: verdict::decision(outcome.level()).into(),
            findings: with(Enforcement::Enforced),
            shadow: with(Enforcement::Shadow),
            waived: with(Enforcement::Waived),
            faults: outcome.faults.iter().map(masked).collect(),
            ..self
        }
    }

    pub fn is_stop(&self) -> bool {
        matches!(self.decision.as_str(), "ask" | "deny")
    }

    /// Whether there is anything to say about the call.
    pub fn is_notable(&self) -> bool {
        !(self.findings.is_empty() && self.shadow.is_empty() && self.waived.is_empty() && self.faults.is_empty())
    }

    /// Every finding, with whether it counted.
    pub fn all_findings(&self) -> impl Iterator<Item = (Enforcement, &Finding)> {
        let lists = [
            (Enforcement::Enforced, &self.findings),
            (Enforcement::Shadow, &self.shadow),
            (Enforcement::Waived, &self.waived),
        ];
        lists.into_iter().flat_map(|(standing, findings)| findings.iter().map(move |finding| (standing, finding)))
    }
}

impl DecisionRecord {
    /// A record of now, with a new decision id.
    pub fn begin(client: &str) -> Self {
        let seed = format!("{:?} {}", std::time::SystemTime::now(), std::process::id());
        let decision_id = format!("{:08x}", xxhash_rust::xxh3::xxh3_64(seed.as_bytes()) >> 32);
        Self {
            format: FORMAT,
            decision_id,
            time: clock::format(clock::now()),
            host: identity::host(),
            version: env!("CARGO_PKG_VERSION").into(),
            client: client.into(),
            ..Self::default()
        }
    }

    pub fn effects_of(call: &Call, outcome: &Outcome) -> Vec<String> {
        let in_words = |effect| in_words(effect, holds_secret(outcome));
        let mut lines: Vec<_> = call.effects.iter().take(EFFECT_LIMIT).map(|effect| brief(&in_words(effect))).collect();
        lines.extend(
            call.effects
                .get(EFFECT_LIMIT..)
                .filter(|rest| !rest.is_empty())
                .map(|rest| format!("and {} more", rest.len())),
        );
        lines
    }
}

/// Not every secret can be told by its shape, so a policy marks a call that holds one by its rule's name.
fn holds_secret(outcome: &Outcome) -> bool {
    outcome.findings.iter().any(|finding| finding.rule.starts_with("secret-"))
}

/// `discreet` leaves out all of a URL but its host.
fn in_words(effect: &Effect, discreet: bool) -> String {
    let Target { kind, resolved, host, .. } = &effect.target;
    let target = if discreet && *kind == TargetKind::Url { host.as_deref().unwrap_or_default() } else { resolved };
    let tree = if effect.tree { " and all below" } else { "" };
    let doubt = if effect.certain || effect.action == Action::Opaque { "" } else { " (uncertain)" };
    let reason = effect.reason.as_ref().map(|reason| format!(" ({reason})")).unwrap_or_default();
    format!("{} {target}{tree}{doubt}{reason}", effect.action)
}

fn summary(request: &Request) -> String {
    match &request.operation {
        Operation::Shell { script, .. } => brief(script),
        Operation::Read { paths: targets } | Operation::Fetch { urls: targets } => brief(&targets.join(" ")),
        Operation::Change { edits } => brief(&edits.iter().map(|edit| edit.path()).collect::<Vec<_>>().join(" ")),
        Operation::Search { path: text } | Operation::WebSearch { query: text } | Operation::Spawn { kind: text } => {
            brief(text)
        }
        Operation::Mcp { .. } | Operation::Other => brief(&request.input),
    }
}

/// Masks before it cuts, since half a secret no longer looks like one.
fn brief(said: &str) -> String {
    let masked = tokens::mask_secrets(&text::shorten(said, 8 * TEXT_LIMIT)).into_owned();
    // Joined by a space, a script's second line could read as part of a comment on its first.
    let lines: Vec<_> = masked.lines().map(text::one_line).filter(|line| !line.is_empty()).collect();
    text::shorten(&lines.join(" ↵ "), TEXT_LIMIT).into()
}
