//! Lifts an ask where the person's latest prompt orders that very act.

use hookrein_sdk::{Action, Effect, FileClass, Finding, Level, ResourceClass, TargetKind};
use hookrein_sdk::{details, files, glob_match, paths};

use crate::context::Context;
use crate::prompt::{Order, Verb, is_in};
use crate::rules::{delete_data, delete_file, delete_outside, discard_work, drop_resource, drop_stash};
use crate::rules::{not_saved, replace_secrets};

/// Words of an object that do not change what it is.
const FILLERS: &str = "the my our this that these those all both of whole entire old stale unused obsolete empty now please too \
    again entirely completely afresh";

const FILE_NOUNS: &str = "file files folder folders directory directories dir";
const CHANGE_NOUNS: &str = "changes edits modifications work";

/// Without one of these, "the changes" may be only the agent's last ones.
const WHOLE_TREE_WORDS: &str = "all my local uncommitted unstaged";

const LOCAL_WORDS: &str = "local dev development docker compose";

/// The finding that is left once the prompt is taken into account.
pub fn weigh(context: &Context, effect: &Effect, finding: Finding) -> Option<Finding> {
    let is_of = |rules: &[hookrein_sdk::Rule]| rules.iter().any(|rule| rule.id == finding.rule);
    let file_rules =
        [discard_work::RULE, delete_file::RULE, delete_data::RULE, delete_outside::RULE, replace_secrets::RULE];
    let is_meant: fn(&Context, &Effect, &Order) -> bool = match effect.target.kind {
        TargetKind::Path if is_of(&file_rules) => is_about_files,
        TargetKind::Ref if is_of(&[drop_stash::RULE]) => is_about_stash,
        TargetKind::Resource
            if is_of(&[drop_resource::RULE]) && effect.resource_class() == Some(ResourceClass::Local) =>
        {
            is_about_resource
        }
        _ => return Some(finding),
    };
    let is_ordered = |order: &Order| match order.verb {
        Verb::Run => is_command(context, effect, &order.object),
        _ => is_meant(context, effect, order),
    };
    if !context.orders().iter().any(is_ordered) || details::configured_level(&finding.rule) == Some(Level::Deny) {
        return Some(finding);
    }
    let named = effect.path().filter(|_| effect.certain && !effect.has_only());
    named.and_then(|path| not_saved::check(context, path))
}

/// The words are the effect's command, run where the person would have run it.
fn is_command(context: &Context, effect: &Effect, words: &[String]) -> bool {
    context.call.command_of(effect).is_some_and(|command| command.argv == words && command.cwd == context.call.root)
}

/// The words of a phrase that say something.
fn telling<'a>(words: &'a [String], fillers: &'a str) -> impl Iterator<Item = &'a str> {
    words.iter().map(String::as_str).filter(move |word| !is_in(FILLERS, word) && !is_in(fillers, word))
}

fn is_about_files(context: &Context, effect: &Effect, order: &Order) -> bool {
    let reverts = effect.discards() || context.call.program_of(effect) == Some("git");
    let has = |list| order.object.iter().any(|word| is_in(list, word));
    if has(CHANGE_NOUNS) || has("untracked") {
        let is_fitting = match (effect.action, has("untracked")) {
            (Action::Modify, _) => reverts && has(CHANGE_NOUNS),
            (_, says_untracked) => {
                says_untracked && effect.has_only() && effect.only().all(|class| class == FileClass::Untracked)
            }
        };
        let says_no_more = telling(&order.object, FILE_NOUNS)
            .all(|word| [CHANGE_NOUNS, WHOLE_TREE_WORDS, "untracked"].iter().any(|list| is_in(list, word)));
        let is_in_scope = match order.rest.split_first() {
            None => {
                (has(WHOLE_TREE_WORDS) || has("untracked"))
                    && paths::within(&effect.target.resolved, &context.call.root)
            }
            Some((preposition, place)) => is_in("to in under inside", preposition) && names(context, effect, place),
        };
        return is_fitting && says_no_more && is_in_scope;
    }
    let fits_verb = match order.verb {
        Verb::Revert => effect.action == Action::Modify && reverts,
        Verb::Replace => effect.action == Action::Modify && !effect.tree,
        Verb::Delete | Verb::Discard | Verb::Run => true,
    };
    // "Remove a.md from the list" and "drop a.md into docs" are about something else.
    let leads_elsewhere = order.rest.first().is_some_and(|word| match order.verb {
        Verb::Revert | Verb::Replace => is_in("in inside under", word),
        _ => !is_in("because since as for", word),
    });
    fits_verb && !leads_elsewhere && names(context, effect, &order.object)
}

/// Whether the phrase is only paths, and one of them holds all that the effect takes.
fn names(context: &Context, effect: &Effect, phrase: &[String]) -> bool {
    let (root, target) = (&context.call.root, effect.target.resolved.as_str());
    let holds_target = |word: &str| {
        let named = paths::normalise(&match (word.strip_prefix("~/"), details::home()) {
            (Some(inside), Some(home)) => paths::join(&home, inside),
            _ => paths::join(root, word.trim_start_matches('@')),
        });
        let as_glob = || effect.glob().is_some_and(|glob| paths::join(target, glob) == named);
        // A bare name stands for a file further down only if the project's top has none of that name.
        let by_name = || {
            effect.certain
                && !effect.tree
                && paths::name(target) == word
                && word.contains('.')
                && paths::within(target, root)
                && files::stat(&named).is_err()
        };
        named != *root
            && (paths::within(target, &named)
                || (effect.certain && glob_match(&named, target))
                || as_glob()
                || by_name())
    };
    // A filler may be the name itself, as in "delete the old folder".
    let is_path = |word: &&str| word.contains(['/', '.']);
    match telling(phrase, FILE_NOUNS).collect::<Vec<_>>()[..] {
        [] => phrase.iter().rev().find(|word| !is_in(FILE_NOUNS, word)).is_some_and(|word| holds_target(word)),
        // "Remove the tests" may mean a few of them, so a plain word needs "folder" or the like beside it.
        [word] if !is_path(&word) => {
            (phrase.len() == 1 || phrase.iter().any(|word| is_in("folder directory dir file", word)))
                && holds_target(word)
        }
        ref words => words.iter().all(is_path) && words.iter().any(|word| holds_target(word)),
    }
}

fn is_about_stash(context: &Context, effect: &Effect, order: &Order) -> bool {
    let picks_one =
        context.call.command_of(effect).and_then(|git| git.operands().skip_while(|word| *word != "drop").nth(1));
    let is_meant = match telling(&order.object, "git").collect::<Vec<_>>()[..] {
        ["stashes"] => true,
        ["stash"] => !effect.tree && picks_one.is_none_or(|name| matches!(name, "0" | "stash@{0}")),
        [name] => picks_one == Some(name),
        _ => false,
    };
    // "Restore the stash" asks for the opposite, and "the old stash" need not be the newest.
    is_meant
        && order.verb != Verb::Revert
        && order.rest.is_empty()
        && !order.object.iter().any(|word| is_in("old stale", word))
}

fn is_about_resource(_: &Context, effect: &Effect, order: &Order) -> bool {
    let kind = effect.resource_type().unwrap_or_default();
    let is_kind = |word: &str| {
        word.strip_suffix('s').unwrap_or(word).eq_ignore_ascii_case(kind) || (kind == "database" && is_in("db", word))
    };
    let words: Vec<_> = telling(&order.object, LOCAL_WORDS).collect();
    let is_named = |word: &str| word == effect.target.written;
    // There is one "my local database", but there are many tables.
    let is_the_one = matches!(kind, "database" | "volume") && order.object.iter().any(|word| is_in(LOCAL_WORDS, word));
    !order.rest.first().is_some_and(|word| is_in("from to into with", word))
        && !words.is_empty()
        && words.iter().all(|word| is_kind(word) || is_named(word))
        && (is_the_one || (words.iter().any(|word| is_named(word)) && words.iter().any(|word| is_kind(word))))
}
