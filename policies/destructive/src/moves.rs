//! Where the files that a line moves are now.

use std::collections::BTreeMap;

use hookrein_sdk::{Action, Effect, paths};

/// The line's moves so far, by the path at which their files lie.
#[derive(Default)]
pub struct Moves<'a>(BTreeMap<String, Vec<&'a Effect>>);

impl<'a> Moves<'a> {
    /// Takes the call's effects in order. Returns the earlier moves whose files this one deletes.
    pub fn follow(&mut self, effect: &'a Effect) -> Vec<&'a Effect> {
        let Some(path) = effect.path().filter(|path| !path.is_empty()) else { return Vec::new() };
        match (effect.action, effect.to()) {
            (Action::Move, Some(to)) => {
                for (place, moves) in if effect.certain { self.take(path, true) } else { Vec::new() } {
                    let below = place.strip_prefix(path).unwrap_or_default();
                    self.0.entry([to, below].concat()).or_default().extend(moves);
                }
                self.0.entry(to.into()).or_default().push(effect);
                Vec::new()
            }
            (Action::Delete, _) if !effect.has_only() && (effect.certain || !effect.has_matching()) => {
                self.take(path, effect.tree || !effect.certain).into_iter().flat_map(|(_, moves)| moves).collect()
            }
            _ => Vec::new(),
        }
    }

    fn take(&mut self, path: &str, tree: bool) -> Vec<(String, Vec<&'a Effect>)> {
        let mut places = vec![path.to_owned()];
        if tree {
            let later = self.0.range(paths::join(path, "")..).map(|(place, _)| place);
            places.extend(later.take_while(|place| paths::within(place, path)).cloned());
        }
        places.iter().filter_map(|place| self.0.remove_entry(place)).collect()
    }
}
