//! Whether a call lies within a `when`, and outside an `unless`. Nothing is looked up until a condition asks for it.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use crate::base::{clock, identity, os_text};
use crate::config::{AssumedScope, Condition, Scope};
use crate::git::{self, Repository};
use crate::model::TargetKind;
use crate::runtime::EvaluationContext;

#[derive(Clone, Copy, PartialEq)]
pub enum Coverage {
    Within,
    /// No `when` holds.
    Outside,
    /// An `unless` holds.
    Excepted,
}

/// The facts about one call that conditions ask for.
pub struct ScopeFacts<'a> {
    assumed: Option<&'a AssumedScope>,
    /// The remotes of each repository that the call works in. None for one that cannot be read.
    repositories: OnceCell<Vec<Option<Vec<String>>>>,
}

/// Which way a call falls that works in several repositories, or in one that cannot be read: always into the rule.
#[derive(Clone, Copy)]
enum Purpose {
    When,
    Unless,
}

impl<'a> ScopeFacts<'a> {
    pub fn new(assumed: Option<&'a AssumedScope>) -> Self {
        Self { assumed, repositories: OnceCell::new() }
    }

    pub fn coverage(&self, scope: &Scope, context: &EvaluationContext) -> Coverage {
        let any = |conditions: &[Condition], purpose| conditions.iter().any(|it| self.holds(it, purpose, context));
        if !scope.when.is_empty() && !any(&scope.when, Purpose::When) {
            return Coverage::Outside;
        }
        if any(&scope.unless, Purpose::Unless) { Coverage::Excepted } else { Coverage::Within }
    }

    /// The cheapest keys go first.
    fn holds(&self, condition: &Condition, purpose: Purpose, context: &EvaluationContext) -> bool {
        let assumed = self.assumed;
        condition.expires.is_none_or(|end| assumed.and_then(|it| it.time).unwrap_or_else(clock::now) < end)
            && condition.ci.is_none_or(|ci| ci == assumed.map_or_else(identity::is_ci, |it| it.ci))
            && condition.host.as_ref().is_none_or(|globs| {
                let host = assumed.map_or_else(identity::host, |it| it.host.clone());
                // A machine's domain changes with the network that it is on.
                matches(globs, &host) || host.split_once('.').is_some_and(|(short, _)| matches(globs, short))
            })
            && condition.user.as_ref().is_none_or(|globs| {
                matches(globs, if let Some(assumed) = assumed { &assumed.user } else { identity::user() })
            })
            && condition.repository.as_ref().is_none_or(|globs| self.is_in(globs, purpose, context))
    }

    fn is_in(&self, globs: &[String], purpose: Purpose, context: &EvaluationContext) -> bool {
        let repositories = self.repositories.get_or_init(|| match self.assumed {
            Some(assumed) => assumed.repository.iter().map(|url| Some(vec![git::remote_name(url)])).collect(),
            None => repositories_of(context),
        });
        let globs: Vec<_> = globs.iter().map(|glob| git::remote_name(glob)).collect();
        let is_named = |remotes: &Vec<String>| remotes.iter().any(|remote| matches(&globs, remote));
        match purpose {
            Purpose::When => repositories.iter().any(|remotes| remotes.as_ref().is_none_or(is_named)),
            Purpose::Unless => {
                !repositories.is_empty() && repositories.iter().all(|remotes| remotes.as_ref().is_some_and(is_named))
            }
        }
    }
}

/// Those of the project, of the folders in which commands run, and of the files that the call names.
fn repositories_of(context: &EvaluationContext) -> Vec<Option<Vec<String>>> {
    let (call, site) = (&context.call, &context.circumstances.site);
    if !site.live {
        return Vec::new();
    }
    let files = call.effects.iter().filter(|effect| effect.target.kind == TargetKind::Path);
    let places = [&call.root, &call.cwd].into_iter().chain(call.commands.iter().map(|command| &command.cwd));
    let places = places.chain(files.map(|effect| &effect.target.resolved));
    let places: BTreeSet<_> = places.map(|place| os_text::to_path(place)).collect();
    let (home, root) = (&*os_text::to_path(&site.home), &*os_text::to_path(&call.root));
    let tops = places.iter().filter(|path| path.is_absolute()).filter_map(|path| git::work_tree_of(path, home));
    // A home that is a repository of dotfiles does not hold everyone's files.
    let tops: BTreeSet<_> = tops.filter(|top| *top != home || *top == root).collect();
    tops.into_iter().map(|top| Some(Repository::open(top, home).ok()?.remote_names())).collect()
}

/// Case is ignored, and a slash is a character like any other.
fn matches(globs: &[String], name: &str) -> bool {
    let plain = |text: &str| text.to_lowercase().replace('/', "\u{1}");
    let name = plain(name);
    globs.iter().any(|glob| fast_glob::glob_match(plain(glob), &name))
}
