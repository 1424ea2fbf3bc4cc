use hookrein_sdk::paths::{self, within};
use hookrein_sdk::{Action, Call, Effect, Explanation, Finding, Level, Role, Rule, details};

use crate::commands::is_hookrein;
use crate::guarded::Guarded;

pub const RULE: Rule =
    Rule::deny("saved-files", "Reading the copies that hookrein keeps for `hookrein undo`.").flow(Some(Level::Ask));

pub const EXPLANATION: Explanation = Explanation {
    catches: "Reading, searching or copying the store of saved files in hookrein's state folder. Reading the whole \
        of a folder between the home and the store gets ask.",
    why: "The store holds copies of keys and .env files under names that no other rule would recognise.",
    instead: "Use `hookrein undo --list` to see what is saved, and `hookrein undo --dry-run` for a diff with the \
        secrets masked.",
};

/// The folders of the state that hold copies of files.
const STORES: [&str; 2] = ["snapshots", "prereg"];

pub fn check(call: &Call, effect: &Effect, path: &str, guarded: &Guarded) -> Option<Finding> {
    if effect.action != Action::Read || path.is_empty() || call.command_of(effect).is_some_and(is_hookrein) {
        return None;
    }
    let states = guarded.paths().iter().filter(|entry| entry.role == Role::State && entry.tree);
    states.flat_map(|state| STORES.map(|name| (state, paths::join(&state.path, name)))).find_map(|(state, store)| {
        // A search of the whole home reaches the originals too, and is for other policies to judge.
        let is_broad = || within(&call.root, path) || details::home().is_some_and(|home| within(&home, path));
        let is_reached = within(path, &store) || (within(&store, path) && may_enter(effect, path, &store) && !is_broad());
        let message = format!(
            "This would read {store}, where hookrein keeps copies of files, secrets among them. Use `hookrein undo --list` \
             to see what is saved."
        );
        let level = if within(path, &state.path) { Level::Deny } else { Level::Ask };
        is_reached.then(|| RULE.finding(&store, message).at(level))
    })
}

/// For a read of a folder above the store. Copies are named by their digest, so a pattern with an ending misses them.
fn may_enter(effect: &Effect, path: &str, store: &str) -> bool {
    let on_the_way = paths::relative(store, path).unwrap_or_default();
    let is_left_out = effect.except().any(|glob| on_the_way.split('/').any(|name| name == glob.trim_matches('/')));
    (effect.tree || !effect.certain)
        && !is_left_out
        && (!effect.has_matching() || effect.matching().any(|glob| !glob.contains('.')))
}
