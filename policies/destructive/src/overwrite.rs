//! Hands a write to a file that exists to the rule for what it would replace.

use hookrein_sdk::details::{self, Content};
use hookrein_sdk::git::{self, Unsaved};
use hookrein_sdk::{Action, Effect, Finding, GitState, Kind, Result, files, paths, places};

use crate::context::Context;
use crate::loss::{self, selects_only};
use crate::rules::{overwrite_work, replace_secrets};
use crate::zones::{self, Zone};

/// Commands before a write among which a test for its file is looked for.
const TEST_DISTANCE: usize = 3;

/// A write that replaces one whole file.
pub struct Replacement<'a> {
    pub path: &'a str,
    /// The file's text before and after, if both are known.
    pub texts: Option<(&'a str, &'a str)>,
}

impl Replacement<'_> {
    /// The lines that the file has and will no longer have, blank ones aside. None if the texts are not known.
    pub fn lost_lines(&self) -> Option<Vec<&str>> {
        let (before, after) = self.texts?;
        let mut kept: Vec<_> = lines(after).collect();
        kept.sort_unstable();
        Some(lines(before).filter(|line| kept.binary_search(line).is_err()).collect())
    }
}

pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    files::without_bom(text).lines().map(str::trim).filter(|line| !line.is_empty())
}

pub fn judge(context: &Context, effect: &Effect) -> Result<Option<Finding>> {
    if effect.discards() {
        return loss::picked_by_git(context, effect);
    }
    let (path, is_shell) = (effect.target.resolved.as_str(), !context.call.commands.is_empty());
    let keeps_content = effect.is_append() || effect.is_partial() || (effect.tree && effect.certain);
    let is_output = match effect.certain {
        true => places::is_output(paths::name(path)) && !context.zones.is_listed_as_precious(path),
        false => selects_only(effect, places::is_output),
    };
    if keeps_content
        || is_output
        || !(is_shell || matches!(context.call.kind, Kind::Write | Kind::Mcp))
        || details::is_recording()
    {
        return Ok(None);
    }
    let sources = context.call.sources_of(effect);
    let reads = |file: &str| sources.iter().any(|source| source.path() == Some(file));
    let empties = effect.data().is_some_and(|data| data.trim().is_empty() && sources.is_empty())
        || ["/dev/zero", "/dev/random", "/dev/urandom"].into_iter().any(reads);
    let restores =
        context.call.command_of(effect).is_some_and(|git| git.program() == "git" && git.has_subcommand(&["show"]));
    if is_shell && (empties || restores) {
        return loss::judge(context, effect);
    }
    // A name that is made up while the line runs is a new one, and an unpacked archive has no pattern.
    let has_pattern = effect.glob().is_some() || effect.has_matching();
    let hits_existing = effect.certain || (effect.tree && (has_pattern || effect.data().is_some()));
    // A program that writes from nothing may only touch the file, but a key that it generates replaces the old one.
    let is_generated_key = || is_shell && zones::is_irreplaceable(paths::name(path));
    let has_content = effect.data().is_some() || !sources.is_empty() || is_generated_key();
    if !hits_existing || !has_content || reads(path) {
        return Ok(None);
    }
    replaced(context, effect, path)
}

fn replaced(context: &Context, effect: &Effect, path: &str) -> Result<Option<Finding>> {
    if context.zones.of(path) == Zone::Scratch
        || context.zones.is_only_output(path)
        || runs_only_if_missing(context, effect)
    {
        return Ok(None);
    }
    let change = effect.data().and_then(|_| context.changes().iter().find(|change| change.path == path));
    let texts = change.and_then(|change| match (&change.before, &change.after) {
        (Content::Text(before), Content::Text(after)) => Some((before.as_str(), after.as_str())),
        _ => None,
    });
    let replacement = Replacement { path, texts };
    if replacement.lost_lines().is_some_and(|lost| lost.is_empty()) {
        return Ok(None);
    }
    let is_document = effect.command.is_some() && context.zones.is_document(path);
    if zones::is_login_file(path) || (is_document && !context.agent_files.changed(path)) {
        return loss::judge(context, effect);
    }
    let is_precious = replace_secrets::applies(context, &replacement);
    if !effect.certain || !(is_precious || overwrite_work::applies(&replacement)) {
        return Ok(None);
    }
    Ok(match persons_unsaved_file(context, effect, path)? {
        Some(_) if is_copied_first(context, effect) => None,
        Some(_) if is_precious => Some(replace_secrets::finding(context, path)),
        Some(file) => overwrite_work::check(context, &file),
        None => None,
    })
}

/// None if a commit holds the file, or the agent made it.
fn persons_unsaved_file(context: &Context, effect: &Effect, path: &str) -> Result<Option<Unsaved>> {
    let untracked = |created| Unsaved { path: path.into(), state: GitState::Untracked, folder: false, created };
    if !context.may_ask() {
        return Ok(Some(untracked(None)));
    }
    let (file, saved) = (git::unsaved(path)?, context.saved_before(effect));
    let is_persons = |file: &Unsaved| match file.state {
        _ if context.zones.is_listed_as_precious(path) => true,
        GitState::Dirty => !saved.tracked,
        GitState::Untracked if saved.untracked => false,
        _ => !context.agent_files.owns(file),
    };
    Ok(match file {
        Some(mut entries) => entries.pop().filter(is_persons),
        None if context.agent_files.made(path, effect) => None,
        None => Some(untracked(files::stat(path).ok().map(|file| file.modified))).filter(is_persons),
    })
}

/// The command just before copies the file elsewhere, as in `cp .env .env.old && cp .env.example .env`.
fn is_copied_first(context: &Context, effect: &Effect) -> bool {
    let call = context.call;
    let Some(previous) = effect.command.and_then(|index| index.checked_sub(1)) else { return false };
    call.commands.get(previous as usize).is_some_and(|command| matches!(command.program(), "cp" | "Copy-Item" | "copy"))
        && call.effects_of(Action::Read).any(|read| read.command == Some(previous) && read.path() == effect.path())
}

/// The line first tests that there is no such file, as in `[ -f .env ] || cp .env.example .env`.
fn runs_only_if_missing(context: &Context, effect: &Effect) -> bool {
    let Some((index, write)) = effect.command.zip(context.call.command_of(effect)) else { return false };
    (0..index).rev().take(TEST_DISTANCE).any(|earlier| {
        let test = context.call.commands.get(earlier as usize);
        let Some(test) = test.filter(|test| matches!(test.program(), "test" | "[" | "[[")) else { return false };
        let words: Vec<_> = test.args().filter(|word| !matches!(*word, "]" | "]]")).collect();
        let must_succeed = write.requires.contains(&earlier);
        match words[..] {
            ["!", "-e" | "-f" | "-s", file] => file == effect.target.written && must_succeed,
            ["-e" | "-f" | "-s", file] => file == effect.target.written && !must_succeed && !write.decisive,
            _ => false,
        }
    })
}
