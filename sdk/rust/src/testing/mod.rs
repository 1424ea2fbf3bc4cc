//! Runs a policy natively against a stand-in for the host, so that `cargo test` needs no wasm toolchain.
//!
//! The stand-in parses no shell and finds no tokens: a test states the commands, effects and tokens itself. To test
//! with the real ones, write cases for `hookrein test`.
//!
//! ```
//! use hookrein_sdk::history::Filter;
//! use hookrein_sdk::testing::{self, Host};
//! use hookrein_sdk::{Outcome, files};
//!
//! let host = Host::new().file("VERSION", "1.2.0").ran(testing::shell(&["pytest -q"]), Outcome::Failed, "1 failed");
//! host.enter(|| {
//!     assert_eq!(files::read_text("VERSION").unwrap(), "1.2.0");
//!     assert_eq!(Filter::new().program("pytest").latest().unwrap().unwrap().outcome, Outcome::Failed);
//! });
//! ```

// Failing a test is this module's job.
#![allow(clippy::panic)]

mod calls;
pub(crate) mod imports;

use std::collections::BTreeMap;

pub use self::calls::{HOME, ROOT, call, command, edit, effect, read, shell, target};
use crate::details::{Change, Content, GuardedPath};
use crate::git::{Branches, Commit, Status, Unsaved};
use crate::history::{Event, PastFinding, Token};
use crate::undo::Coverage;
use crate::{Call, Configuration, Judgement, Kind, Need, Outcome, Policy, Problem, TokenKind, Trigger};
use crate::{CallResult, Level, Result, Turn, paths, policy};

/// The world that a policy sees. Set what has no method through its fields.
#[derive(Clone, Debug, Default)]
pub struct Host {
    /// A JSON object.
    pub settings: String,
    pub input: String,
    pub changes: Vec<Change>,
    pub attributes: BTreeMap<String, String>,
    pub guarded_paths: Vec<GuardedPath>,
    /// Oldest first.
    pub history: Vec<Past>,
    /// The values that count as tokens wherever they stand.
    pub tokens: Vec<Token>,
    /// By absolute path.
    pub files: BTreeMap<String, Vec<u8>>,
    /// By absolute path. Any other path is outside a repository.
    pub statuses: BTreeMap<String, Status>,
    pub staged: Vec<String>,
    /// None outside a repository.
    pub unsaved: Option<Vec<Unsaved>>,
    pub branches: Option<Branches>,
    /// What every question about the history is answered with.
    pub history_problem: Option<Problem>,
    /// What every question about files or git is answered with.
    pub files_problem: Option<Problem>,
    proposed_digest: u64,
    coverage: BTreeMap<String, Coverage>,
    edited_by_agent: Vec<String>,
    /// Oldest first, each with the files that it changes.
    commits: Vec<(Commit, BTreeMap<String, Vec<u8>>)>,
    /// How many of them the remote has.
    pushed: usize,
    remotes: Vec<(String, String)>,
}

/// An event with all that the host knows of it.
#[derive(Clone, Debug, Default)]
pub struct Past {
    pub event: Event,
    pub call: Call,
    pub input: String,
    pub text: String,
    pub findings: Vec<PastFinding>,
}

impl Host {
    /// An empty project at [`ROOT`], with no history and no settings.
    pub fn new() -> Self {
        let host = Self { settings: "{}".into(), input: "{}".into(), ..Self::default() };
        host.attribute("home", HOME).attribute("agent", "")
    }

    /// Sets the settings, as JSON text.
    pub fn settings(self, json: &str) -> Self {
        Self { settings: json.into(), ..self }
    }

    /// Sets an attribute of the proposed call.
    pub fn attribute(mut self, name: &str, value: &str) -> Self {
        self.attributes.insert(name.into(), value.into());
        self
    }

    /// Adds a file. The path may be relative to [`ROOT`].
    pub fn file(mut self, path: &str, content: impl Into<Vec<u8>>) -> Self {
        self.files.insert(paths::join(ROOT, path), content.into());
        self
    }

    /// Says that the proposed call turns one text into another.
    pub fn change(mut self, path: &str, before: &str, after: &str) -> Self {
        self.changes.push(Change {
            path: paths::join(ROOT, path),
            before: Content::Text(before.into()),
            after: Content::Text(after.into()),
            replacements: vec![(before.into(), after.into())],
        });
        self
    }

    /// Says what the host would save of a path and all below it. For any other path, saving is off.
    pub fn coverage(mut self, path: &str, coverage: Coverage) -> Self {
        self.coverage.insert(paths::join(ROOT, path), coverage);
        self
    }

    /// Says that all uncommitted changes of a file are the agent's.
    pub fn edited_by_agent(mut self, path: &str) -> Self {
        self.edited_by_agent.push(paths::join(ROOT, path));
        self
    }

    /// Adds a commit that changes these files to these texts. The files on the disk stay as they are.
    pub fn commit(mut self, message: &str, files: &[(&str, &str)]) -> Self {
        let (id, parents) =
            (format!("{:040x}", self.commits.len() + 1), self.commits.last().map(|(last, _)| last.id.clone()));
        let commit =
            Commit { id, parents: parents.into_iter().collect(), message: message.into(), ..Commit::default() };
        self.commits
            .push((commit, files.iter().map(|(path, text)| (paths::join(ROOT, path), (*text).into())).collect()));
        self
    }

    /// Adds a git remote.
    pub fn remote(mut self, name: &str, url: &str) -> Self {
        self.remotes.push((name.into(), url.into()));
        self
    }

    /// Says that every remote has the commits so far.
    pub fn pushed(self) -> Self {
        Self { pushed: self.commits.len(), ..self }
    }

    /// Makes a value count as a token.
    pub fn token(mut self, kind: TokenKind, value: &str) -> Self {
        self.tokens.push(Token { kind, value: value.into() });
        self
    }

    /// Adds a person's prompt to the history.
    pub fn prompt(self, text: &str) -> Self {
        self.remember(Event { kind: Kind::Prompt, human: true, ..Event::default() }, Call::default(), text)
    }

    /// Adds an earlier call to the history.
    pub fn ran(self, call: Call, outcome: Outcome, result: &str) -> Self {
        let (input_digest, result_digest) = (imports::hash(&format!("{call:?}")), imports::hash(result));
        let (kind, tool, time) = (call.kind, call.tool.clone(), call.time);
        self.remember(
            Event { kind, tool, time, outcome, input_digest, result_digest, ..Event::default() },
            call,
            result,
        )
    }

    fn remember(mut self, event: Event, call: Call, text: &str) -> Self {
        let event = Event { number: self.history.len() as u32, ..event };
        self.history.push(Past { event, call, input: "{}".into(), text: text.into(), findings: Vec::new() });
        self
    }

    /// Runs any code with this host behind the SDK's modules.
    pub fn enter<T>(&self, code: impl FnOnce() -> T) -> T {
        imports::with_host(self.clone(), code)
    }

    /// What the policy makes of the settings.
    pub fn configure<P: Policy>(&self) -> Result<Configuration, String> {
        self.enter(|| policy::configure::<P>(&self.settings))
    }

    /// Judges a call as the host would: only if a trigger matches, and with only the imports in `NEEDS`.
    ///
    /// # Panics
    /// If the settings are refused, or a finding names a rule that the policy did not declare.
    pub fn judge<P: Policy>(&self, call: &Call) -> Judgement {
        self.ask::<P>(&Trigger::BeforeCall, call, None, |settings, judgement| P::evaluate(call, settings, judgement))
    }

    /// Like [`Self::judge`], after the call has run. Every finding becomes context.
    pub fn after_call<P: Policy>(&self, call: &Call, result: &CallResult) -> Judgement {
        let mut judgement = self.ask::<P>(&Trigger::AfterCall, call, Some(result), |settings, judgement| {
            P::after_call(call, result, settings, judgement)
        });
        judgement.findings.iter_mut().for_each(|finding| finding.level = Level::Context);
        judgement
    }

    /// Like [`Self::judge`], at the end of a turn in which the agent said this last.
    pub fn end_of_turn<P: Policy>(&self, message: &str) -> Judgement {
        let turn = Turn { cwd: ROOT.into(), root: ROOT.into(), time: 0, message: message.into() };
        self.ask::<P>(&Trigger::EndOfTurn, &turn.as_call(), None, |settings, judgement| {
            P::end_of_turn(&turn, settings, judgement)
        })
    }

    fn ask<P: Policy>(
        &self,
        event: &Trigger,
        call: &Call,
        result: Option<&CallResult>,
        export: impl FnOnce(&P::Settings, &mut Judgement) -> Result,
    ) -> Judgement {
        let Configuration { rules, triggers } =
            self.configure::<P>().unwrap_or_else(|reason| panic!("the settings are refused: {reason}"));
        let triggers = if triggers.is_empty() { vec![Trigger::BeforeCall] } else { triggers };
        if !triggers.iter().any(|trigger| event_of(trigger) == event && self.fires(trigger, call, result)) {
            return Judgement::default();
        }
        let mut host = Self { proposed_digest: imports::hash(&format!("{call:?}")), ..self.clone() };
        for (need, problem) in [(Need::History, &mut host.history_problem), (Need::Files, &mut host.files_problem)] {
            if !P::NEEDS.contains(&need) {
                *problem = Some(Problem::new(crate::ProblemKind::Denied, format!("NEEDS lacks Need::{need:?}")));
            }
        }
        let judgement = imports::with_host(host, || policy::judge::<P>(&self.settings, export));
        for finding in &judgement.findings {
            assert!(rules.iter().any(|rule| rule.id == finding.rule), "the rule `{}` is not declared", finding.rule);
        }
        judgement
    }

    fn fires(&self, trigger: &Trigger, call: &Call, result: Option<&CallResult>) -> bool {
        match trigger {
            Trigger::Kind(kind) => call.kind == *kind,
            Trigger::Action(action) => call.effects_of(*action).next().is_some(),
            Trigger::Program(program) => call.commands_of(program).next().is_some(),
            Trigger::Subagent => self.attributes.get("agent").is_some_and(|agent| !agent.is_empty()),
            Trigger::File(path) => self.files.contains_key(&paths::join(&call.root, path)),
            Trigger::Attribute(name, value) => {
                call.effects.iter().any(|effect| effect.attributes.all(name).any(|own| own == *value))
            }
            Trigger::Target(prefix) => call.effects.iter().any(|effect| effect.target.resolved.starts_with(prefix)),
            Trigger::Word(prefix) => call.commands.iter().any(|command| {
                let mut words = command.argv.iter().map(String::as_str).chain(command.wrappers());
                words.any(|word| paths::name(word).starts_with(&**prefix))
            }),
            Trigger::Text(part) => call.effects.iter().any(|effect| {
                let values = effect.attributes.0.iter().map(|(_, value)| value);
                let mut texts = values.chain([&effect.target.written, &effect.target.resolved]);
                texts.any(|text| text.to_ascii_lowercase().contains(&part.to_ascii_lowercase()))
            }),
            Trigger::Guarded => call.effects.iter().filter_map(|effect| effect.path()).any(|path| {
                let meets =
                    |guarded: &GuardedPath| paths::within(path, &guarded.path) || paths::within(&guarded.path, path);
                path.is_empty() || self.guarded_paths.iter().any(meets)
            }),
            Trigger::All(parts) => parts.iter().all(|part| self.fires(part, call, result)),
            Trigger::BeforeCall | Trigger::AfterCall | Trigger::EndOfTurn => true,
            Trigger::Changed(part) => result.and_then(|result| result.changed.as_ref()).is_none_or(|files| {
                files.iter().any(|file| file.path.to_ascii_lowercase().contains(&part.to_ascii_lowercase()))
            }),
        }
    }
}

fn event_of(trigger: &Trigger) -> &Trigger {
    match trigger {
        Trigger::AfterCall | Trigger::EndOfTurn => trigger,
        Trigger::All(parts) => {
            parts.iter().map(event_of).find(|event| **event != Trigger::BeforeCall).unwrap_or(&Trigger::BeforeCall)
        }
        _ => &Trigger::BeforeCall,
    }
}

/// The JSON Schema that the policy gives for its settings.
pub fn schema<P: Policy>() -> String {
    P::settings_schema()
}
