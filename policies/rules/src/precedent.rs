//! What must have happened before a call: a command that succeeded, a tool that was used or a subagent that ran.

use hookrein_sdk::history::{Event, Filter};
use hookrein_sdk::{Action, Call, Command, Effect, Kind, Outcome, Result};

use crate::rule::HouseRule;
use crate::{command, matching, uncertain};

/// Earlier calls that are looked through for a precedent, and for changes after it. Past either, there is none.
const CALL_LIMIT: usize = 1_000;

/// With one of these, a command succeeds without doing its work.
const IDLE_OPTIONS: &[&str] = &[
    "--help",
    "-h",
    "--version",
    "--dry-run",
    "--no-run",
    "--list",
    "--collect-only",
    "--co",
    "--listTests",
    "--if-present",
];

const WRITES: [Action; 5] = [Action::Create, Action::Modify, Action::Delete, Action::Move, Action::Link];

pub struct Search<'a> {
    rule: &'a HouseRule<'a>,
    call: &'a Call,
    in_history: Option<Precedent>,
}

#[derive(Clone)]
enum Precedent {
    Holds,
    Missing,
    /// It ran, but in a line whose success says nothing of its own.
    Masked,
    /// This path has changed since.
    Stale(String),
}

impl<'a> Search<'a> {
    pub fn new(rule: &'a HouseRule<'a>, call: &'a Call) -> Self {
        Self { rule, call, in_history: None }
    }

    /// Why there is no precedent for the command with this index, or for the whole call.
    pub fn lacking(&mut self, index: Option<u32>) -> Result<Option<String>> {
        let command = index.and_then(|index| self.call.commands.get(index as usize));
        let required = command.into_iter().flat_map(|command| command.requires.iter().copied());
        let in_line =
            required.filter(|at| self.call.commands.get(*at as usize).is_some_and(|it| self.is_wanted(it))).max();
        let between = |effect: &Effect| effect.command > in_line && effect.command < index;
        let precedent = match (self.change_in(self.call, &between), in_line) {
            (Some(path), _) => Precedent::Stale(path),
            (None, Some(_)) => Precedent::Holds,
            (None, None) => match &self.in_history {
                Some(known) => known.clone(),
                None => self.in_history.insert(self.search_history()?).clone(),
            },
        };
        let HouseRule { requires, requires_tool, requires_subagent, .. } = self.rule;
        let names = [&*requires.wanted, &requires_tool.wanted, &requires_subagent.wanted].concat().join("` or `");
        Ok(match precedent {
            Precedent::Holds => None,
            Precedent::Missing => Some(format!("(`{names}` has not succeeded in this session.)")),
            Precedent::Masked => {
                Some(format!("(`{names}` counts only with no pipe, `;` or `||` after it to hide a failure.)"))
            }
            Precedent::Stale(path) => Some(format!("(`{names}` has not succeeded since {path} changed.)")),
        })
    }

    /// Whether there is something to require a precedent for: since the last prompt, a path of `since_change` has changed.
    pub fn is_due_at_end_of_turn(&self) -> Result<bool> {
        let prompt = Filter::new().kind(Kind::Prompt).latest()?.map_or(0, |prompt| prompt.number);
        Ok(!self.rule.since_change.is_set() || self.change_after(prompt)?.is_some())
    }

    fn is_wanted(&self, candidate: &Command) -> bool {
        let requires = &self.rule.requires;
        let is_asked_for =
            |option: &str| requires.wanted.iter().any(|pattern| pattern.split(' ').any(|word| word == option));
        requires.is_set()
            && command::matches(requires, candidate)
            && !IDLE_OPTIONS.iter().any(|option| candidate.has_arg(option) && !is_asked_for(option))
    }

    fn search_history(&self) -> Result<Precedent> {
        let mut filter = Filter::new().outcome(Outcome::Ok);
        if !self.rule.requires_tool.is_set() {
            let kinds = [(&self.rule.requires, Kind::Shell), (&self.rule.requires_subagent, Kind::Spawn)];
            filter = kinds.iter().filter(|(key, _)| key.is_set()).fold(filter, |filter, (_, kind)| filter.kind(*kind));
        }
        let mut masked = false;
        for event in filter.iter().take(CALL_LIMIT) {
            let event = event?;
            let mut stale = None;
            if !self.is_wanted_tool(&event)? {
                if event.kind != Kind::Shell || !self.rule.requires.is_set() {
                    continue;
                }
                let call = event.call()?;
                let runs: Vec<_> = (0..).zip(&call.commands).filter(|(_, command)| self.is_wanted(command)).collect();
                let Some((at, _)) = runs.iter().rfind(|(_, command)| command.decisive) else {
                    masked |= !runs.is_empty();
                    continue;
                };
                stale = self.change_in(&call, &|effect| effect.command > Some(*at));
            }
            return Ok(match stale.map_or_else(|| self.change_after(event.number), |path| Ok(Some(path)))? {
                None => Precedent::Holds,
                Some(_) if masked => Precedent::Masked,
                Some(path) => Precedent::Stale(path),
            });
        }
        Ok(if masked { Precedent::Masked } else { Precedent::Missing })
    }

    fn is_wanted_tool(&self, event: &Event) -> Result<bool> {
        let HouseRule { requires_tool, requires_subagent, .. } = self.rule;
        let is_kind = |effect: &Effect| requires_subagent.hold(&|kind| kind == effect.target.resolved);
        Ok((requires_tool.is_set() && requires_tool.match_name(&event.tool))
            || (requires_subagent.is_set()
                && event.kind == Kind::Spawn
                && event.call()?.effects_of(Action::Spawn).any(is_kind)))
    }

    fn change_after(&self, number: u32) -> Result<Option<String>> {
        if !self.rule.since_change.is_set() {
            return Ok(None);
        }
        let later = Filter::new().after(number).outcome(Outcome::Ok).outcome(Outcome::Failed).outcome(Outcome::Pending);
        for (count, event) in WRITES.into_iter().fold(later, Filter::action).iter().enumerate() {
            let event = event?;
            if count == CALL_LIMIT {
                return Ok(Some("many files".into()));
            }
            // A shell line that failed may have done part of its work; an edit that failed did nothing.
            if (event.outcome != Outcome::Failed || event.kind == Kind::Shell)
                && let Some(path) = self.change_in(&event.call()?, &|_| true)
            {
                return Ok(Some(path));
            }
        }
        Ok(None)
    }

    fn change_in(&self, call: &Call, counts: &dyn Fn(&Effect) -> bool) -> Option<String> {
        let watched = &self.rule.since_change;
        let is_watched = |effect: &&Effect| {
            let in_project = effect.path().is_some_and(|path| hookrein_sdk::paths::within(path, &call.root));
            let names_outside = watched.wanted.iter().any(|pattern| pattern.starts_with(['/', '~']));
            let may_reach = || {
                uncertain::stands_for_files(call, effect)
                    && !uncertain::files(watched, call, effect, 1, &|_| Ok(true)).is_ok_and(|found| found.is_empty())
            };
            (in_project || names_outside) && (matching::touches(watched, call, effect, true) || may_reach())
        };
        let writes = call.effects.iter().filter(|effect| watched.is_set() && WRITES.contains(&effect.action));
        let changed = writes.filter(|effect| counts(effect)).find(is_watched)?;
        Some(call.display_path(&changed.target.resolved).into())
    }
}
