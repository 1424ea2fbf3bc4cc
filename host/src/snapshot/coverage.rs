//! Tells a policy whether a loss would be covered, and remembers that it was told so.

use std::path::{Component, Path, PathBuf};
use std::time::Instant;

use super::Store;
use super::authorship::Authorship;
use super::format::{FileOrigin, SavedNode, SkipReason};
use super::save::{SaveAllowance, in_order_of_need};
use super::scope::{SaveReach, SaveScope, scopes_of};
use super::survey::{Moment, Seen, survey};
use crate::base::dirs::Dirs;
use crate::config::UndoSettings;
use crate::model::{Call, Environment, Problem, ProblemKind};

/// `wit/undo.wit` documents it.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Coverage {
    pub state: &'static str,
    pub files: u32,
    pub bytes: u64,
    pub reason: String,
}

/// What the policies were told of one call.
#[derive(Default)]
pub(crate) struct Reliance {
    pub settings: UndoSettings,
    /// Each was said to be covered, so the verdict stands only if it is saved.
    pub scopes: Vec<SaveScope>,
    at_risk: Option<Vec<SaveScope>>,
    authorship: Option<Authorship>,
}

impl Reliance {
    pub fn coverage(
        &mut self,
        call: &Call,
        environment: &Environment,
        dirs: &Dirs,
        asked: &str,
    ) -> Result<Coverage, Problem> {
        let scope = self.scope_at(call, environment, asked)?;
        if !self.settings.is_enabled() {
            return Ok(Coverage { state: "off", reason: "saving is switched off".into(), ..Coverage::default() });
        }
        let coverage = assess(&scope, dirs, &self.settings);
        if coverage.reason.is_empty() {
            self.scopes.push(scope);
        }
        Ok(coverage)
    }

    pub fn has_only_agent_edits(
        &mut self,
        call: &Call,
        environment: &Environment,
        dirs: &Dirs,
        session: &str,
        asked: &str,
    ) -> Result<bool, Problem> {
        let (scope, store) = (self.scope_at(call, environment, asked)?, Store::new(dirs));
        let authorship = self.authorship.get_or_insert_with(|| Authorship::of(&store, session));
        Ok(authorship.has_only_agent_edits(&store, &scope.path, Path::new(&environment.home)))
    }

    /// A policy may ask only about what the call puts at risk.
    fn scope_at(&mut self, call: &Call, environment: &Environment, asked: &str) -> Result<SaveScope, Problem> {
        let path = Path::new(asked);
        if !environment.live {
            return Err(ProblemKind::Unavailable.because("a recording has no files to save"));
        }
        if !path.is_absolute() || path.components().any(|part| part == Component::ParentDir) {
            return Err(ProblemKind::Invalid.because(format!("{asked} is not an absolute path without `..`")));
        }
        let at_risk = self.at_risk.get_or_insert_with(|| scopes_of(call, &environment.home));
        let around = at_risk.iter().filter(|scope| path.starts_with(&scope.path));
        let width = |scope: &&SaveScope| {
            (
                scope.reach != SaveReach::Checkpoint,
                scope.with_history,
                scope.matching.is_empty(),
                scope.last_origin.unwrap_or(FileOrigin::Output),
            )
        };
        let Some(widest) = around.max_by_key(width) else {
            return Err(ProblemKind::Denied.because(format!("the call does not put {asked} at risk")));
        };
        let matching = if widest.covers(path) { Vec::new() } else { widest.matching.clone() };
        Ok(SaveScope { path: path.to_owned(), reach: SaveReach::Full, matching, ..widest.clone() })
    }

    /// The first of these gaps that a verdict relied on.
    pub fn broken_by<'a>(&self, gaps: &'a [(PathBuf, SkipReason)]) -> Option<&'a (PathBuf, SkipReason)> {
        gaps.iter().find(|(path, _)| self.scopes.iter().any(|scope| path.starts_with(&scope.path)))
    }
}

fn assess(scope: &SaveScope, dirs: &Dirs, settings: &UndoSettings) -> Coverage {
    let survey = survey(std::slice::from_ref(scope), dirs, Moment::Before, Instant::now() + settings.max_time() / 2);
    let (mut coverage, mut allowance) =
        (Coverage { state: "covered", ..Coverage::default() }, SaveAllowance::new(settings));
    for (path, found) in in_order_of_need(survey.found) {
        let skipped = match &found.seen {
            Seen::Present(file) if file.is_file() => {
                (coverage.files, coverage.bytes) = (coverage.files + 1, coverage.bytes + file.len());
                allowance.spend(&found, file.len()).err()
            }
            Seen::Skipped(reason) => Some(*reason),
            Seen::Present(_) | Seen::Absent => None,
        };
        if let Some(reason) = skipped.and_then(|reason| SavedNode::Skipped(reason).gap()) {
            coverage.state = if reason == SkipReason::Unreadable { "unreadable" } else { "too-large" };
            coverage.reason = format!("{} cannot be saved: {}", path.display(), reason.in_words());
            break;
        }
    }
    coverage
}
