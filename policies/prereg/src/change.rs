//! Finds the effects that reach a registered path, and the rule under which each falls.

use std::cell::LazyCell;

use hookrein_sdk::details::{self, Change};
use hookrein_sdk::{Action, Call, Effect, Judgement, Level, Result, paths};

use crate::lock::Shape;
use crate::locks::Locks;
use crate::reach::{self, Hit};
use crate::rules::{REPORT, append_only, frozen, unclear};

/// A line that is denied for so many paths gains nothing from more.
const MAX_DENIES: usize = 20;

pub fn check(call: &Call, locks: &Locks, judgement: &mut Judgement) -> Result {
    let changes: LazyCell<Vec<Change>> = LazyCell::new(details::changes);
    for effect in call.path_changes() {
        if judgement.findings.iter().filter(|finding| finding.level == Level::Deny).count() >= MAX_DENIES {
            break;
        }
        let Some(Hit { path: held, lock, append_only, certain }) = reach::hit(call, effect, locks)? else {
            let new_file = effect.path().filter(|_| effect.ignores_case());
            if let Some((lock, _)) =
                new_file.and_then(|path| locks.holder_in_any_case(paths::relative(path, &locks.root)?))
            {
                judgement.add(frozen::finding(call, &effect.target.resolved, lock, verb(effect.action)));
            }
            continue;
        };
        let held = locks.absolute(&held);
        if append_only && append_only::only_adds(call, effect, &changes) {
            continue;
        }
        let what = verb(effect.action);
        let mut finding = match (certain, append_only) {
            (false, _) => unclear::finding(call, &held, lock, &format!("this call may {what}")),
            (true, false) => frozen::finding(call, &held, lock, what),
            (true, true) => append_only::finding(call, &held, lock, what),
        };
        // The call is about other files too, so the way on is to leave this one out.
        if let Some(advice) = how_to_leave_out(call, effect, locks, &held) {
            finding.message = finding.message.replacen(REPORT, &[advice.as_str(), " ", REPORT].concat(), 1);
        }
        judgement.add(finding);
    }
    Ok(())
}

/// For an effect on more than the lock holds, such as a formatter's on the whole project.
fn how_to_leave_out(call: &Call, effect: &Effect, locks: &Locks, held: &str) -> Option<String> {
    let target = effect.target.resolved.as_str();
    let (_, pattern) = locks.holder(paths::relative(held, &locks.root)?, false)?;
    let is_by_find = call.commands_of("find").next().is_some();
    let base = locks.absolute(pattern.base());
    let is_whole_part = pattern.shape != Shape::Glob && !pattern.text.is_empty();
    if !is_by_find && (!effect.tree || target == held || (is_whole_part && paths::within(target, &base))) {
        return None;
    }
    let frozen = if is_whole_part { base } else { held.to_owned() };
    let shown = call.display_path(&frozen);
    Some(match is_by_find {
        true => format!("To leave it out, add `-not -path '*/{shown}*'` to the tests of `find`."),
        false => format!("To leave {shown} out, name only the other files and folders."),
    })
}

fn verb(action: Action) -> &'static str {
    match action {
        Action::Create => "create it",
        Action::Delete => "delete it",
        Action::Move => "move it",
        Action::Link => "replace it with a link",
        Action::Chmod => "change its mode",
        _ => "change it",
    }
}
