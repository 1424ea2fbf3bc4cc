//! Runs a policy's cases through the chain and the decision function that the hook uses.

mod file;
mod stage;
mod step;

use anyhow::{Context, Result};
pub use file::{Case, CasesFile};

use self::file::Setup;
use self::stage::Stage;
use self::step::{Act, Step};
use crate::chain::Chain;
use crate::clock;
use crate::config::{ConfigFile, Entry, OnFault};
use crate::dirs::Dirs;
use crate::history::{self, History};
use crate::runtime::{Circumstances, Scene};
use crate::verdict::{self, Finding, Outcome};

/// Milliseconds between a case's events.
const PACE: u64 = 1_000;

/// Runs cases against one policy.
pub struct Runner {
    dirs: Dirs,
    /// As a config entry's `source`.
    source: String,
    /// Most cases share their setup, and loading a large component takes a while.
    loaded: Option<(Setup, Chain)>,
}

/// A case, and what the policy made of it.
pub struct Trial {
    pub case: Case,
    pub outcome: Outcome,
}

impl Runner {
    pub fn new(dirs: Dirs, source: String) -> Self {
        Self { dirs, source, loaded: None }
    }

    pub fn run(&mut self, file: &CasesFile, index: usize) -> Result<Trial> {
        let stage = Stage::new(&self.dirs)?;
        let case = file.case(index, &[("{{root}}", &stage.root), ("{{home}}", &stage.home)])?;
        stage.lay_out(&case.layout).with_context(|| case.written_at.clone())?;
        let chain = self.chain(&case.setup);
        let circumstances = Circumstances {
            client: "test",
            session: "test".into(),
            permission_mode: None,
            site: chain.site(stage.root.clone(), stage.home.clone(), true),
            dirs: stage.dirs.clone(),
            components: chain.components(),
        };
        let mut history = History::in_memory(&circumstances.site);
        let mut outcome = Outcome::default();
        let start = clock::now() - PACE * case.history.len() as u64;
        for (number, step) in case.history.iter().chain([&case.call]).enumerate() {
            let time = start + PACE * number as u64;
            tell(&mut history, step, time);
            let Some(request) = step.request(&stage, number, time) else { continue };
            let scene;
            (scene, outcome) = verdict::decide(chain, Scene::new(circumstances.clone(), request, history), |_, _| {});
            history = conclude(*scene, step, &outcome);
        }
        Ok(Trial { case, outcome })
    }

    fn chain(&mut self, setup: &Setup) -> &Chain {
        self.loaded.take_if(|(loaded, _)| loaded != setup);
        let load = || {
            let Setup { settings, levels, profile } = setup.clone();
            // A fault must never pass for the ask that a case expects.
            let (source, on_fault) = (Some(self.source.clone()), Some(OnFault::Warn));
            let entry = Entry { source, settings, levels, on_fault, ..Entry::default() };
            let file = ConfigFile { profile, policy: [(String::new(), entry)].into(), ..ConfigFile::default() };
            (setup.clone(), Chain::of_file(&self.dirs, file))
        };
        &self.loaded.get_or_insert_with(load).1
    }
}

/// Adds what a transcript would have said by this step.
fn tell(history: &mut History, step: &Step, time: u64) {
    let agent = || step.agent.clone();
    if let Some(context_tokens) = step.context_tokens {
        history.ingest(history::Entry::Usage { agent: agent(), context_tokens });
    }
    if let Act::Prompt { text, human } = &step.act {
        history.ingest(history::Entry::Prompt { agent: agent(), time, text: text.clone(), human: *human });
    }
}

/// An earlier call keeps its findings, but ends as the case says.
fn conclude(Scene { request, call, mut history, .. }: Scene, step: &Step, outcome: &Outcome) -> History {
    let findings: Vec<_> = outcome.enforced().map(Into::into).collect();
    history.record(&request, &call, &findings, step.result.outcome == Some(history::Outcome::Refused));
    history.finish(&request, step.result.clone());
    history
}

impl Trial {
    pub fn passed(&self) -> bool {
        let Self { case, outcome } = self;
        let is_expected = |finding: &Finding| {
            Some(finding.level) == case.expect.level()
                && case.rule.as_ref().is_none_or(|rule| *rule == finding.rule)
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
