//! The text that a call adds to a file or takes from it.

use std::cell::OnceCell;

use hookrein_sdk::details::{self, Change, Content};
use hookrein_sdk::{Action, Call, Effect, files, paths};

use crate::patterns::Patterns;
use crate::rule::HouseRule;
use crate::{code, text};

/// The call's changes, asked for once and only if a rule needs them.
#[derive(Default)]
pub struct Files(OnceCell<Vec<Change>>);

impl Files {
    /// Whether the file would hold more of `adds` than it does now, and less of `removes`.
    pub fn text_matches(&self, rule: &HouseRule, call: &Call, effect: &Effect) -> bool {
        let Some((before, after)) = self.versions(rule, call, effect) else { return false };
        let name = paths::name(&effect.target.resolved);
        let relevant =
            |text: Vec<u8>| if rule.code_only { code::without_comments_and_strings(name, &text) } else { text };
        let (before, after) = (relevant(before), relevant(after));
        let grows = |patterns: &Patterns, from: &[u8], to: &[u8]| {
            let count = text::count(patterns, to);
            !patterns.is_set() || (count > 0 && count > text::count(patterns, from))
        };
        grows(&rule.adds, &before, &after) && grows(&rule.removes, &after, &before)
    }

    /// The file before and after, or only the part that changes. None if that is not known.
    fn versions(&self, rule: &HouseRule, call: &Call, effect: &Effect) -> Option<(Vec<u8>, Vec<u8>)> {
        let path = effect.path()?;
        let whole = |content: &Content| match content {
            Content::Text(text) => Some(text.as_bytes().to_vec()),
            Content::Absent => Some(Vec::new()),
            Content::Unknown => None,
        };
        let is_moved_in = call.effects_of(Action::Move).any(|moved| {
            moved.attributes.get("to") == Some(path) && rule.path.match_path(call, &moved.target.resolved)
        });
        if is_moved_in || !matches!(effect.action, Action::Create | Action::Modify | Action::Delete) {
            return None;
        }
        if let Some(change) = self.0.get_or_init(details::changes).iter().find(|change| change.path == path) {
            if let Some(both) = whole(&change.before).zip(whole(&change.after)) {
                return Some(both);
            }
            // Where the file is known and the result is not, the client would reject the edit.
            if !change.replacements.is_empty() {
                let (old, new): (Vec<_>, Vec<_>) = change.replacements.iter().cloned().unzip();
                return (change.before == Content::Unknown).then(|| (old.join("\n").into(), new.join("\n").into()));
            }
        }
        let now = || files::read(path).unwrap_or_default();
        let is_addition = effect.attributes.flag("append") || effect.attributes.flag("partial");
        let written = match effect.attributes.get("data") {
            _ if effect.action == Action::Delete => Vec::new(),
            Some(data) => data.into(),
            None => copied(call, effect)?,
        };
        Some((if is_addition { Vec::new() } else { now() }, written))
    }
}

/// The content of the one file that the effect copies.
fn copied(call: &Call, effect: &Effect) -> Option<Vec<u8>> {
    let [source] = call.sources_of(effect)[..] else { return None };
    let copies =
        call.command_of(source).is_some_and(|command| matches!(command.program(), "cp" | "mv" | "cat" | "install"));
    files::read(source.path().filter(|_| copies)?).ok()
}
