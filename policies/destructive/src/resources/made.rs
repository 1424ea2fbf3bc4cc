//! The resources that this session made. Where the history cannot be read, none.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use hookrein_sdk::history::{Event, Filter};
use hookrein_sdk::{Action, Call, Effect, Outcome, TargetKind};

/// The latest calls that made anything, files included, among which resources are looked for.
const CALLS: u32 = 200;

#[derive(Default)]
pub struct Made {
    in_earlier_calls: OnceCell<Resources>,
}

#[derive(Default)]
struct Resources {
    /// Each by its type and its whole name.
    named: BTreeSet<(String, String)>,
    /// The databases and namespaces among them, as locations, each with whether it is a database.
    locations: BTreeSet<(bool, String)>,
}

impl Made {
    /// Whether the session made the resource, or the database or namespace that holds it.
    pub fn includes(&self, call: &Call, effect: &Effect) -> bool {
        let required = call.command_of(effect).map(|command| command.requires.as_slice()).unwrap_or_default();
        // Making a volume succeeds if it is there already, and a line has no reason to do that and then remove it.
        let surely_ran = |made: &&Effect| {
            made.resource_type() != Some("volume")
                && (made.command == effect.command || made.command.is_some_and(|command| required.contains(&command)))
        };
        let before = call.effects.iter().take_while(|other| !std::ptr::eq(*other, effect));
        let is_same = |made: &Effect| made.target == effect.target && made.resource_type() == effect.resource_type();
        effect.certain
            && (before.filter(|other| makes(other)).filter(surely_ran).any(is_same)
                || self.in_earlier_calls.get_or_init(earlier).include(effect))
    }
}

impl Resources {
    fn include(&self, effect: &Effect) -> bool {
        let in_database = match effect.resource_type() {
            Some("table" | "column" | "schema") => Some(true),
            Some("infrastructure" | "release") => Some(false),
            _ => None,
        };
        let holder = in_database.zip(effect.location().map(String::from));
        self.named.contains(&key(effect)) || holder.is_some_and(|holder| self.locations.contains(&holder))
    }

    fn add_from(&mut self, event: &Event) -> Option<()> {
        let call = event.call().ok()?;
        let made: Vec<_> = call.effects.iter().filter(|effect| makes(effect)).collect();
        made.first()?;
        let result = event.text().ok()?.to_ascii_lowercase();
        if result.contains("already") || result.contains("exists") {
            return None;
        }
        // A failure that neither ends the line nor is shown may mean that it was there before.
        let hides_errors = event.input().ok()?.contains("/dev/null");
        for effect in made {
            if hides_errors && call.command_of(effect).is_some_and(|command| !command.decisive) {
                continue;
            }
            let name = &effect.target.written;
            let is_database = effect.resource_type() == Some("database");
            if let Some(name) = if is_database { Some(&**name) } else { name.strip_prefix("namespace ") } {
                let location = effect.location().map_or_else(|| name.into(), |outer| format!("{outer}/{name}"));
                self.locations.insert((is_database, location));
            }
            self.named.insert(key(effect));
        }
        Some(())
    }
}

fn earlier() -> Resources {
    let mut resources = Resources::default();
    for event in Filter::new().action(Action::Create).outcome(Outcome::Ok).events(CALLS).unwrap_or_default() {
        resources.add_from(&event);
    }
    resources
}

fn makes(effect: &Effect) -> bool {
    effect.action == Action::Create && effect.target.kind == TargetKind::Resource && effect.certain
}

fn key(effect: &Effect) -> (String, String) {
    (effect.resource_type().unwrap_or_default().into(), effect.target.resolved.clone())
}
