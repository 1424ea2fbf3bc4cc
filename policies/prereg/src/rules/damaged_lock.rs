//! A change while nobody can say what is frozen.

use hookrein_sdk::{Call, Explanation, Judgement, Level, Rule, paths};

use crate::lock::LOCK_PATH;
use crate::lock::format::Damage;
use crate::locks::Locks;

pub const RULE: Rule =
    Rule::ask("damaged-lock", "Any change while the lock file is too damaged to say what is frozen.")
        .flow(Some(Level::Ask))
        .strict(Some(Level::Deny));

pub const EXPLANATION: Explanation = Explanation {
    catches: "Any change in the project while its lock file is cut off, edited by hand, unreadable or from a newer \
        release. If the file only has merge-conflict markers, both sides are enforced instead.",
    why: "Any file might be frozen, and damaging the lock file must not be a way to unlock it.",
    instead: "Tell the person. `hookrein prereg restore .hookrein/prereg.lock` brings back the last good version.",
};

pub fn check(call: &Call, locks: &Locks, judgement: &mut Judgement) {
    // Both sides of a conflict are still there to be enforced.
    let hides_locks = |damage: &&Damage| !matches!(damage, Damage::Conflict { .. }) || locks.scopes.is_empty();
    let Some(damage) = locks.damage.as_ref().filter(hides_locks) else { return };
    let root = &locks.root;
    if call.path_changes().any(|effect| paths::within(&effect.target.resolved, root) || effect.covers(root)) {
        let file = locks.absolute(LOCK_PATH);
        let shown = call.display_path(&file);
        let message = format!("{shown} {damage}, so any file may be frozen. Tell the person: {}", damage.remedy());
        judgement.add(RULE.finding(&file, message));
    }
}
