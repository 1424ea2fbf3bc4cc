//! Calls for tests.

use crate::{Action, Call, Command, Effect, Kind, Target, TargetKind, paths};

/// The project root in tests.
pub const ROOT: &str = "/home/dev/project";
/// The home folder in tests.
pub const HOME: &str = "/home/dev";

/// A call with these effects and no commands.
pub fn call(kind: Kind, effects: impl Into<Vec<Effect>>) -> Call {
    let (cwd, root, tool) = (ROOT.into(), ROOT.into(), kind.as_str().into());
    Call { kind, tool, cwd, root, effects: effects.into(), ..Call::default() }
}

/// A shell line of these commands, joined by `&&`, with no effects.
pub fn shell(commands: &[&str]) -> Call {
    let chained =
        commands.iter().zip(0..).map(|(text, index)| Command { requires: (0..index).collect(), ..command(text) });
    Call { commands: chained.collect(), ..call(Kind::Shell, []) }
}

/// An edit of a file.
pub fn edit(path: &str) -> Call {
    call(Kind::Edit, [effect(Action::Modify, path)])
}

/// A read of a file.
pub fn read(path: &str) -> Call {
    call(Kind::Read, [effect(Action::Read, path)])
}

/// A command whose words are separated by white space.
pub fn command(text: &str) -> Command {
    let argv = text.split_whitespace().map(String::from).collect();
    Command { argv, cwd: ROOT.into(), decisive: true, ..Command::default() }
}

/// A certain effect on a [`target`].
pub fn effect(action: Action, written: &str) -> Effect {
    Effect { action, target: target(written), certain: true, ..Effect::default() }
}

/// A URL, or else a path: absolute, below `~/`, or relative to [`ROOT`].
pub fn target(written: &str) -> Target {
    let (kind, resolved, host) = match (written.split_once("://"), written.strip_prefix("~/")) {
        (Some((_, rest)), _) => (TargetKind::Url, written.into(), rest.split(['/', ':', '?']).next()),
        (None, Some(rest)) => (TargetKind::Path, paths::join(HOME, rest), None),
        (None, None) => (TargetKind::Path, paths::join(ROOT, written), None),
    };
    Target { kind, written: written.into(), resolved, host: host.map(str::to_lowercase) }
}

impl Call {
    /// For tests: adds an effect of the last command.
    pub fn causing(mut self, effect: Effect) -> Self {
        let command = (self.commands.len() as u32).checked_sub(1);
        self.effects.push(Effect { command, ..effect });
        self
    }
}

impl Effect {
    /// For tests: adds an attribute.
    pub fn with(mut self, name: &str, value: &str) -> Self {
        self.attributes.0.push((name.into(), value.into()));
        self
    }
}
