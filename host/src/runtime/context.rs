//! Everything that policies may learn at one event.

use std::cell::OnceCell;
use std::path::PathBuf;

use super::bindings;
use crate::base::dirs::Dirs;
use crate::effects;
use crate::history::{Event, History};
use crate::model::{
    Call, CallResult, ChangedFile, EndOfTurn, Environment, EventDetails, GuardedPath, Level, PastFinding, Request,
};
use crate::snapshot::{self, Reliance};
use crate::workspace::{self, Files, Git};

/// What the calls of one session share.
#[derive(Clone, Debug, Default)]
pub struct SessionContext {
    pub client: &'static str,
    pub session: String,
    pub permission_mode: Option<String>,
    pub site: Environment,
    pub dirs: Dirs,
    /// The files of the chain's own components.
    pub components: Vec<PathBuf>,
}

pub struct EvaluationContext {
    pub circumstances: SessionContext,
    pub request: Request,
    pub call: Call,
    pub history: History,
    pub files: Files,
    pub git: Git,
    pub(crate) details: EventDetails,
    pub(crate) reliance: Reliance,
    /// The levels that the config or the profile gives the rules of the policy that is being asked.
    pub(crate) configured_levels: Vec<(String, Level)>,
    guarded: OnceCell<Vec<GuardedPath>>,
    /// `call` in the contract's types, converted once for all policies.
    pub(super) offered: Option<bindings::Call>,
}

impl EvaluationContext {
    /// Proposes the request to the history, and works out what it would do.
    pub fn new(circumstances: SessionContext, mut request: Request, mut history: History) -> Box<Self> {
        history.propose(&mut request);
        let SessionContext { site: environment, dirs, .. } = &circumstances;
        let mut call = effects::understand(&request, environment);
        snapshot::add_undo_effects(&mut call, environment, dirs);
        Self::at(EventDetails::BeforeCall, circumstances, request, call, history)
    }

    /// After the call that is `event` in the history. Its effects are those from before it ran, where the history has them.
    pub(crate) fn after_call(
        circumstances: SessionContext,
        request: Request,
        mut history: History,
        event: &Event,
        changed: Option<Vec<ChangedFile>>,
    ) -> Box<Self> {
        history.look_back(&request);
        let call = history.call_of(event.number).unwrap_or_else(|_| effects::understand(&request, &circumstances.site));
        // The policies do not pay for that.
        history.take_work();
        // Nothing is saved for a call that puts nothing at risk.
        let changed =
            changed.or_else(|| snapshot::scopes_of(&call, &circumstances.site.home).is_empty().then(Vec::new));
        let result = CallResult { number: event.number, outcome: event.outcome, changed };
        Self::at(EventDetails::AfterCall(result), circumstances, request, call, history)
    }

    pub(crate) fn end_of_turn(circumstances: SessionContext, turn: EndOfTurn, mut history: History) -> Box<Self> {
        let request = turn.request();
        history.look_back(&request);
        let call = effects::understand(&request, &circumstances.site);
        Self::at(EventDetails::EndOfTurn(turn), circumstances, request, call, history)
    }

    fn at(
        details: EventDetails,
        circumstances: SessionContext,
        request: Request,
        call: Call,
        history: History,
    ) -> Box<Self> {
        let SessionContext { site: environment, dirs, .. } = &circumstances;
        let (files, git) = (Files::new(&call, environment, dirs), Git::new(&call, environment, dirs));
        Box::new(Self {
            circumstances,
            request,
            call,
            history,
            files,
            git,
            details,
            reliance: Reliance::default(),
            configured_levels: Vec::new(),
            guarded: OnceCell::new(),
            offered: None,
        })
    }

    /// Keeps the findings of an event after a call, or at the end of a turn, in the history.
    pub(crate) fn keep_findings(&mut self, findings: impl IntoIterator<Item = impl Into<PastFinding>>) {
        let number = if let EventDetails::AfterCall(result) = &self.details { Some(result.number) } else { None };
        self.history.add_findings(number, &findings.into_iter().map(Into::into).collect::<Vec<_>>());
    }

    pub fn guarded_paths(&self) -> &[GuardedPath] {
        let SessionContext { site: environment, dirs, components, .. } = &self.circumstances;
        self.guarded.get_or_init(|| workspace::guarded_paths_near(Some(&self.call), environment, dirs, components))
    }

    /// What a policy sees while it describes or configures itself: no call, no history and no disk.
    pub(super) fn empty() -> Box<Self> {
        let request = Request { input: "{}".into(), ..Request::default() };
        Self::new(SessionContext::default(), request, History::in_memory(&Environment::default()))
    }
}
