//! The text that a call adds to a file or takes from it.

use std::cell::OnceCell;

use hookrein_sdk::details::{self, Change, Content};
use hookrein_sdk::{Action, Call, Effect, ProblemKind, Result, files, paths};

use crate::patterns::Patterns;
use crate::rule::HouseRule;
use crate::{code, text};

/// The call's changes, asked for once and only if a rule needs them.
#[derive(Default)]
pub struct Files(OnceCell<Vec<Change>>);

impl Files {
    /// Whether the file would hold more of `adds` than it does now, and less of `removes`.
    pub fn text_matches(&self, rule: &HouseRule, call: &Call, effect: &Effect) -> Result<bool> {
        let Some((before, after)) = self.versions(rule, call, effect)? else { return Ok(false) };
        let name = paths::name(&effect.target.resolved);
        let relevant =
            |text: Vec<u8>| if rule.code_only { code::without_comments_and_strings(name, &text) } else { text };
        let (before, after) = (relevant(before), relevant(after));
        let grows = |patterns: &Patterns, from: &[u8], to: &[u8]| {
            let count = text::count(patterns, to);
            !patterns.is_set() || (count > 0 && count > text::count(patterns, from))
        };
        Ok(grows(&rule.adds, &before, &after) && grows(&rule.removes, &after, &before))
    }

    /// The file before and after, or only the part that changes. None if that is not known.
    fn versions(&self, rule: &HouseRule, call: &Call, effect: &Effect) -> Result<Option<(Vec<u8>, Vec<u8>)>> {
        let Some(path) = effect.path() else { return Ok(None) };
        let whole = |content: &Content| match content {
            Content::Text(text) => Some(text.as_bytes().to_vec()),
            Content::Absent => Some(Vec::new()),
            Content::Unknown => None,
        };
        let is_moved_in = call
            .effects_of(Action::Move)
            .any(|moved| moved.to() == Some(path) && rule.path.match_path(call, &moved.target.resolved));
        if is_moved_in || !matches!(effect.action, Action::Create | Action::Modify | Action::Delete) {
            return Ok(None);
        }
        let change = self.0.get_or_init(details::changes).iter().find(|change| change.path == path);
        let after = change.and_then(|change| whole(&change.after));
        if let Some(change) = change {
            if let (Some(before), Some(after)) = (whole(&change.before), &after) {
                return Ok(Some((before, after.clone())));
            }
            // Where the file is known and the result is not, the client would reject the edit.
            if !change.replacements.is_empty() {
                let (old, new): (Vec<_>, Vec<_>) = change.replacements.iter().cloned().unzip();
                return Ok((change.before == Content::Unknown).then(|| (old.join("\n").into(), new.join("\n").into())));
            }
        }
        let written = match (after, effect.data()) {
            _ if effect.action == Action::Delete => Some(Vec::new()),
            (Some(after), _) => Some(after),
            (None, Some(data)) => Some(data.into()),
            (None, None) => copied(call, effect).map(content).transpose()?.flatten(),
        };
        let Some(written) = written else { return Ok(None) };
        let before = if effect.is_append() || effect.is_partial() { None } else { content(path)? };
        Ok(Some((before.unwrap_or_default(), written)))
    }
}

/// None if the file is not there or out of reach. One that is too large to read could hold anything.
fn content(path: &str) -> Result<Option<Vec<u8>>> {
    match files::read(path) {
        Err(problem) if problem.kind == ProblemKind::TooLarge => Err(problem),
        read => Ok(read.ok()),
    }
}

/// The one file that the effect copies.
fn copied<'a>(call: &'a Call, effect: &Effect) -> Option<&'a str> {
    let [source] = call.sources_of(effect)[..] else { return None };
    let copies =
        call.command_of(source).is_some_and(|command| matches!(command.program(), "cp" | "mv" | "cat" | "install"));
    source.path().filter(|_| copies)
}
