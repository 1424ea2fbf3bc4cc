//! Runs a policy's cases through the chain and the decision function that the hook uses.

mod file;
mod stage;
mod step;

use anyhow::{Context, Result, ensure};
pub use file::{Case, CasesFile};

use self::file::Setup;
use self::stage::Stage;
use self::step::{Act, Step};
use super::triggers;
use crate::base::clock;
use crate::base::dirs::Dirs;
use crate::chain::{Chain, Policy};
use crate::config::{ConfigFile, Layer, LayerKind, PolicyEntry};
use crate::deploy::BundleVersion;
use crate::history::History;
use crate::model::{CallOutcome, ChangedFile, EndOfTurn, HistoryEntry, ToolResult};
use crate::runtime::{EvaluationContext, SessionContext};
use crate::verdict::{self, Finding, Outcome};

/// Milliseconds between a case's events.
const PACE: u64 = 1_000;

/// Milliseconds from making a case's files to its history. A file's times of birth and change cannot be set back, so
/// the history lies ahead.
const FILES_AGE: u64 = 60_000;

/// Runs cases against one policy, or one bundle.
pub struct Runner {
    dirs: Dirs,
    subject: Subject,
    /// Most cases share their setup, and loading a large component takes a while.
    loaded: Option<(Setup, Chain)>,
}

enum Subject {
    /// As a config entry's `source`.
    Policy(String),
    Bundle(Box<BundleVersion>),
}

/// A case, and what the policy made of it.
pub struct Trial {
    pub case: Case,
    pub outcome: Outcome,
}

impl Runner {
    pub fn new(dirs: Dirs, source: String) -> Self {
        Self { dirs, subject: Subject::Policy(source), loaded: None }
    }

    pub(crate) fn of_bundle(dirs: Dirs, version: BundleVersion) -> Self {
        Self { dirs, subject: Subject::Bundle(version.into()), loaded: None }
    }

    pub fn run(&mut self, file: &CasesFile, index: usize) -> Result<Trial> {
        let stage = Stage::new(&self.dirs)?;
        let case = file.case(index, &[("{{root}}", &stage.root), ("{{home}}", &stage.home)])?;
        stage.lay_out(&case.layout).with_context(|| case.written_at.clone())?;
        let chain = self.chain(&case.setup).with_context(|| case.written_at.clone())?;
        let circumstances = SessionContext {
            client: "test",
            session: "test".into(),
            permission_mode: None,
            site: chain.site(stage.root.clone(), stage.home.clone(), true),
            dirs: stage.dirs.clone(),
            components: chain.components(),
        };
        let mut history = History::in_memory(&circumstances.site);
        let mut outcome = Outcome::default();
        let start = clock::now() + if case.history.is_empty() { 0 } else { FILES_AGE };
        for (number, step) in case.history.iter().chain([&case.call]).enumerate() {
            let time = start + PACE * number as u64;
            tell(&mut history, step, time);
            let context = if let Act::EndOfTurn(message) = &step.act {
                let turn = EndOfTurn { cwd: stage.root.clone(), time, message: message.clone(), continued: false };
                EvaluationContext::end_of_turn(circumstances.clone(), turn, history)
            } else if let Some(request) = step.request(&stage, number, time) {
                EvaluationContext::new(circumstances.clone(), request, history)
            } else {
                continue;
            };
            let mut context = decide(chain, context, &mut outcome);
            if context.details.event().is_before_call() {
                if number < case.history.len() {
                    context = after_call(chain, *context, &step.result, None, &mut outcome);
                } else if let Some(after) = &case.after {
                    let changed = stage.carry_out(after, time).with_context(|| case.written_at.clone())?;
                    let result =
                        ToolResult { outcome: after.outcome.or(Some(CallOutcome::Ok)), text: after.result.clone() };
                    context = after_call(chain, *context, &result, Some(changed), &mut outcome);
                }
            }
            history = context.history;
        }
        Ok(Trial { case, outcome })
    }

    /// What is wrong with the triggers under the settings of the case that ran last.
    pub fn warnings(&self) -> Vec<String> {
        let policies = self.loaded.iter().flat_map(|(_, chain)| chain.policies());
        let configure = |policy: &Policy| {
            let ready = policy.ready.as_ref().ok()?;
            ready.guest().ok()?.configure(&ready.grants, &ready.settings).result.ok()?.ok()
        };
        policies.filter_map(configure).flat_map(|configuration| triggers::warnings(&configuration)).collect()
    }

    fn chain(&mut self, setup: &Setup) -> Result<&Chain> {
        let loaded = match self.loaded.take().filter(|(loaded, _)| loaded == setup) {
            Some(loaded) => loaded,
            None => (setup.clone(), Chain::for_cases(&self.dirs, self.layer(setup.clone())?, setup.scope.clone())),
        };
        Ok(&self.loaded.insert(loaded).1)
    }

    fn layer(&self, Setup { settings, levels, profile, undo, .. }: Setup) -> Result<Layer> {
        let mut layer = match &self.subject {
            Subject::Policy(source) => {
                let entry = PolicyEntry { source: Some(source.clone()), settings, levels, ..PolicyEntry::default() };
                let file = ConfigFile { policy: [(String::new(), entry)].into(), ..ConfigFile::default() };
                Layer::unwritten(LayerKind::User, file)
            }
            Subject::Bundle(version) => {
                ensure!(settings.is_empty() && levels.is_empty(), "a bundle has its own `settings` and `levels`");
                // As a bundle it would have no say in what is saved.
                Layer { bundle: None, ..version.layer.clone() }
            }
        };
        (layer.file.profile, layer.file.undo) = (profile.or(layer.file.profile), undo);
        Ok(layer)
    }
}

/// Adds what a transcript would have said by this step.
fn tell(history: &mut History, step: &Step, time: u64) {
    let agent = || step.agent.clone();
    if let Some(context_tokens) = step.context_tokens {
        history.ingest(HistoryEntry::Usage { agent: agent(), context_tokens });
    }
    if let Act::Prompt { text, human } = &step.act {
        history.ingest(HistoryEntry::Prompt { agent: agent(), time, text: text.clone(), human: *human });
    }
}

fn decide(chain: &Chain, mut context: Box<EvaluationContext>, outcome: &mut Outcome) -> Box<EvaluationContext> {
    (context, *outcome) = verdict::decide(chain, context, |_, _| {});
    if !context.details.event().is_before_call() {
        context.keep_findings(outcome.enforced());
    }
    context
}

/// A call keeps its findings, but ends as the case says. `outcome` then becomes that of the event after it.
fn after_call(
    chain: &Chain,
    mut context: EvaluationContext,
    result: &ToolResult,
    changed: Option<Vec<ChangedFile>>,
    outcome: &mut Outcome,
) -> Box<EvaluationContext> {
    let findings: Vec<_> = std::mem::take(outcome).enforced().map(Into::into).collect();
    let is_refused = result.outcome == Some(CallOutcome::Refused);
    context.history.record(&context.request, &context.call, &findings, is_refused);
    let Some(event) = context.history.report(&context.request, result).filter(|_| !is_refused) else {
        return context.into();
    };
    let EvaluationContext { circumstances, request, history, .. } = context;
    decide(chain, EvaluationContext::after_call(circumstances, request, history, &event, changed), outcome)
}

impl Trial {
    pub fn passed(&self) -> bool {
        let Self { case, outcome } = self;
        let is_expected = |finding: &Finding| {
            Some(finding.level) == case.expect.level()
                && case
                    .rule
                    .as_ref()
                    .is_none_or(|rule| [&finding.rule, &format!("{}/{}", finding.policy, finding.rule)].contains(&rule))
                && case.message.as_ref().is_none_or(|part| finding.message.contains(part))
        };
        let names_a_finding = case.rule.is_some() || case.message.is_some();
        let faults_agree = match &case.fault {
            Some(part) => outcome.faults.iter().any(|fault| fault.message.contains(part)),
            None => outcome.faults.is_empty(),
        };
        outcome.level() == case.expect.level()
            && (!names_a_finding || outcome.enforced().any(is_expected))
            && faults_agree
    }
}
