//! Collects the commands and effects of a line, and keeps count of what they cost.

use super::value::{Flow, Value, shown};
use super::{Analysis, limits};
use crate::call::{Action, Command, Effect, Target, TargetKind};

#[derive(Default)]
pub struct Record {
    pub commands: Vec<Command>,
    pub effects: Vec<Effect>,
    /// The command that new effects belong to.
    pub current: Option<u32>,
    steps: usize,
    bytes: usize,
    /// The first limit that was passed.
    exceeded: Option<&'static str>,
}

impl Record {
    pub fn exceed(&mut self, reason: &'static str) {
        self.exceeded.get_or_insert(reason);
    }

    /// Counts work on this much text. False once too much has been done.
    pub fn spend(&mut self, bytes: usize) -> bool {
        self.bytes = self.bytes.saturating_add(bytes);
        if self.bytes > limits::WORK_BYTES {
            self.exceed("it expands to too much text");
        }
        self.bytes <= limits::WORK_BYTES
    }

    /// Counts one command. False once the walk must end.
    pub fn step(&mut self) -> bool {
        self.steps += 1;
        if self.steps > limits::COMMANDS {
            self.exceed("it runs too many commands");
        }
        self.steps <= limits::COMMANDS && self.spend(0)
    }

    pub fn begin(&mut self, command: Command) -> u32 {
        let text = command.argv.iter().chain(&command.stdin).chain([&command.cwd]);
        let attributes = command.attributes.iter().map(|(_, value)| value);
        self.spend(text.chain(attributes).map(|text| text.len() + size_of::<String>()).sum());
        self.spend(command.requires.len());
        let index = index(self.commands.len());
        self.commands.push(command);
        self.current = Some(index);
        index
    }

    /// Gives the effects from `first` on that have no command yet to this one.
    pub fn adopt(&mut self, first: usize, command: Option<u32>) {
        for effect in self.effects.iter_mut().skip(first) {
            effect.command = effect.command.or(command);
        }
    }

    /// Notes on each tree from the effect `first` on that it leaves out what these globs match.
    pub fn exclude(&mut self, first: usize, globs: &[Value]) {
        let trees = self.effects.len().saturating_sub(first);
        if self.spend(trees * globs.iter().map(Value::size).sum::<usize>()) {
            for effect in self.effects.iter_mut().skip(first).filter(|effect| effect.tree) {
                effect.attributes.extend(globs.iter().map(|glob| ("except".into(), shown(&glob.text))));
            }
        }
    }

    /// Adds an effect with these sources. The result is the flow of what comes out of it.
    pub fn add(&mut self, mut effect: Effect, sources: &[u32]) -> Flow {
        if self.effects.len() >= limits::EFFECTS {
            self.exceed("it has too many effects");
            return Flow::new();
        }
        let Target { written, resolved, host, .. } = &mut effect.target;
        let texts = effect.attributes.iter_mut().map(|(_, value)| value);
        let mut bytes = size_of_val(sources);
        for text in texts.chain([written, resolved]).chain(host).chain(&mut effect.reason) {
            bytes += text.len();
            if !super::value::is_known(text) {
                *text = shown(text);
            }
        }
        if !self.spend(bytes) {
            return Flow::new();
        }
        self.effects.push(Effect { command: self.current, sources: sources.to_vec(), ..effect });
        vec![index(self.effects.len() - 1)]
    }

    /// Adds an effect on something that is known by its name.
    pub fn named(&mut self, action: Action, kind: TargetKind, name: &str, sources: &[u32]) -> Flow {
        self.add(named(action, kind, name), sources)
    }

    pub fn finish(mut self, decisive: &[u32]) -> Analysis {
        let count = index(self.commands.len());
        for effect in &mut self.effects {
            effect.command = effect.command.filter(|command| *command < count);
        }
        match self.exceeded {
            Some(reason) => {
                self.effects.push(Effect::opaque(
                    "limit",
                    format!("part of the line is unread: {reason}"),
                    Target::none(),
                ));
            }
            None => decisive.iter().for_each(|index| {
                if let Some(command) = self.commands.get_mut(*index as usize) {
                    command.decisive = true;
                }
            }),
        }
        Analysis { commands: self.commands, effects: self.effects }
    }
}

/// An effect on something that is known by its name, which may have holes.
pub fn named(action: Action, kind: TargetKind, name: &str) -> Effect {
    Effect { certain: super::value::is_known(name), ..Effect::new(action, Target::named(kind, name)) }
}

fn index(position: usize) -> u32 {
    u32::try_from(position).unwrap_or(u32::MAX)
}
