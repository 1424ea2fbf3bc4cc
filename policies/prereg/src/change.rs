//! `frozen`, `append-only` and `damaged-lock`: an effect that would change what is registered.
//!
//! An agent that cannot meet a target is tempted to move it. It should say so instead.

use std::cell::LazyCell;

use hookrein_sdk::details::{self, Change, Content};
use hookrein_sdk::{Action, Call, Effect, Finding, Judgement, Level, Result, Rule, paths};

use crate::commands::UNLOCK;
use crate::lock::format::Damage;
use crate::lock::{LOCK_PATH, parent};
use crate::locks::Locks;
use crate::reach::{self, Hit};
use crate::{REPORT, mention};

const fn firm(id: &'static str, meaning: &'static str) -> Rule {
    Rule::deny(id, meaning).flow(Some(Level::Deny)).strict(Some(Level::Deny))
}

pub const FROZEN: Rule =
    firm("frozen", "A change to a frozen path or a folder above it, or a new file in a frozen folder.");
pub const APPEND_ONLY: Rule = firm("append-only", "A change to an append-only file other than at its end.");
pub const DAMAGED_LOCK: Rule =
    Rule::ask("damaged-lock", "Any change while the lock file is too damaged to say what is frozen.")
        .flow(Some(Level::Ask))
        .strict(Some(Level::Deny));

/// A line that is stopped for so many paths gains nothing from more.
const MOST_FINDINGS: usize = 20;

pub fn judge(call: &Call, locks: &Locks, judgement: &mut Judgement) -> Result {
    let changes: LazyCell<Vec<Change>> = LazyCell::new(details::changes);
    let file = locks.absolute(LOCK_PATH);
    // Both sides of a conflict are still there to be enforced.
    let damage =
        locks.damage.as_ref().filter(|damage| !matches!(damage, Damage::Conflict { .. }) || locks.scopes.is_empty());
    for effect in call.path_changes() {
        let path = effect.target.resolved.as_str();
        if judgement.findings.iter().filter(|finding| finding.level == Level::Deny).count() >= MOST_FINDINGS {
            break;
        }
        let takes_folder = path == parent(&file) && matches!(effect.action, Action::Delete | Action::Move);
        if effect.certain && (path == file || takes_folder) {
            let message = format!(
                "{} holds the locks, and only `hookrein prereg` changes it. {REPORT}",
                call.display_path(&file)
            );
            judgement.add(UNLOCK.finding(&file, message).at(Level::Ask));
        }
        if let Some(damage) = damage.filter(|_| paths::within(path, &locks.root) || effect.covers(&locks.root)) {
            let message = format!(
                "{} {damage}, so any file may be frozen. Tell the person: {}",
                call.display_path(&file),
                damage.remedy()
            );
            judgement.add(DAMAGED_LOCK.finding(&file, message));
        }
        let Some(Hit { path: held, lock, append_only, certain }) = reach::hit(call, effect, locks)? else { continue };
        let held = locks.absolute(&held);
        if append_only && only_adds(call, effect, &changes) {
            continue;
        }
        let through =
            if held == path { String::new() } else { format!(" along with more of {}", call.display_path(path)) };
        let what = format!("{}{through}", verb(effect.action));
        judgement.add(match (certain, append_only) {
            (false, _) => mention::unclear(call, &held, lock, &format!("this call may {what}")),
            (true, false) => frozen(call, &held, lock, &what),
            (true, true) => APPEND_ONLY.finding(
                &held,
                format!(
                    "{} is append-only in the lock `{lock}`, and this call would {what}. Add to its end instead, as with \
                     `>>`; correct an old entry with a new one. {REPORT}",
                    call.display_path(&held)
                ),
            ),
        });
    }
    Ok(())
}

pub fn frozen(call: &Call, path: &str, lock: &str, what: &str) -> Finding {
    let shown = call.display_path(path);
    FROZEN.finding(path, format!("{shown} is frozen by the lock `{lock}`, and this call would {what}. {REPORT}"))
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

fn only_adds(call: &Call, effect: &Effect, changes: &LazyCell<Vec<Change>>) -> bool {
    let path = &effect.target.resolved;
    let grows = |change: &Change| match (&change.before, &change.after) {
        (Content::Text(before), Content::Text(after)) => after.starts_with(before.as_str()),
        _ => false,
    };
    // The after-state does not show what else a shell line does to the file.
    let is_alone = || call.path_changes().filter(|other| other.target.resolved == *path).count() == 1;
    match effect.action {
        Action::Create => effect.certain,
        Action::Modify if effect.attributes.flag("append") => true,
        Action::Modify => {
            !effect.tree && is_alone() && changes.iter().find(|change| change.path == *path).is_some_and(grows)
        }
        _ => false,
    }
}
