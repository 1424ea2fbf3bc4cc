//! Collects the commands and effects of a line, and keeps count of what they cost.

use std::collections::BTreeMap;

use super::groups::{Group, Groups, Likeness};
use crate::model::{Action, Attributes, Command, Effect, Target, TargetKind, attribute};
use crate::shell::value::{Flow, Value, folder_name, shown};
use crate::shell::{Analysis, limits};

#[derive(Default)]
pub struct Recorder {
    pub commands: Vec<Command>,
    pub effects: Vec<Effect>,
    /// The command that new effects belong to.
    pub current: Option<u32>,
    steps: usize,
    bytes: usize,
    /// The file on disk whose text is being walked.
    pub file: Option<String>,
    /// The first limit that was passed, and the file in which that happened.
    exceeded: Option<(&'static str, Option<String>)>,
    many: ManyPaths,
}

/// The paths of the current command, once the line has so many effects that like ones are grouped.
#[derive(Default)]
struct ManyPaths {
    count: usize,
    groups: Groups,
    /// The effect that stands for each group.
    effects: BTreeMap<Group, Flow>,
}

impl Recorder {
    pub fn exceed(&mut self, reason: &'static str) {
        self.exceeded.get_or_insert_with(|| (reason, self.file.clone()));
    }

    /// How many percent are used of the limit that is nearest.
    pub fn load(&self) -> usize {
        let bytes = self.bytes / (limits::WORK_BYTES / 100);
        bytes.max(self.steps * 100 / limits::COMMANDS).max(self.effects.len() * 100 / limits::EFFECTS)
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
        (self.current, self.many) = (Some(index), ManyPaths::default());
        index
    }

    /// Gives the effects from `first` on that have no command yet to this one.
    pub fn assign_to_command(&mut self, first: usize, command: Option<u32>) {
        for effect in self.effects.iter_mut().skip(first) {
            effect.command = effect.command.or(command);
        }
    }

    /// Notes on each tree from the effect `first` on that it leaves out what these globs match.
    pub fn exclude(&mut self, first: usize, globs: &[Value]) {
        let trees = self.effects.len().saturating_sub(first);
        if self.spend(trees * globs.iter().map(Value::size).sum::<usize>()) {
            for effect in self.effects.iter_mut().skip(first).filter(|effect| effect.tree) {
                effect.attributes.extend(globs.iter().map(|glob| (attribute::EXCEPT.into(), shown(&glob.text))));
            }
        }
    }

    /// Adds an effect with these sources. The result is the flow of what comes out of it.
    pub fn add(&mut self, mut effect: Effect, sources: &[u32]) -> Flow {
        let Some(group) = self.group_of(&effect, sources) else {
            return self.push(effect, sources);
        };
        if let Some(flow) = self.many.effects.get(&group) {
            return flow.clone();
        }
        effect.target.written = format!("{}{}", group.folder, group.glob());
        effect.target.resolved = folder_name(&format!("{}*", group.folder)).to_owned();
        (effect.tree, effect.certain, effect.attributes) = (true, false, shared_attributes(&effect));
        effect.attributes.extend((group.name != "*").then(|| (attribute::MATCHING.into(), group.name.clone())));
        let flow = self.push(effect.with(attribute::GLOB, group.glob()), sources);
        self.many.effects.insert(group, flow.clone());
        flow
    }

    fn group_of(&mut self, effect: &Effect, sources: &[u32]) -> Option<Group> {
        let likeness = Likeness::at(self.effects.len() * 100 / limits::EFFECTS)?;
        let is_one_path =
            effect.certain || (effect.action == Action::Opaque && effect.attribute(attribute::MATCHING).is_none());
        self.many.count += 1;
        if !(is_one_path && effect.target.kind == TargetKind::Path && self.many.count > limits::TURNS) {
            return None;
        }
        let class = format!("{} {} {sources:?} {:?}", effect.action, effect.tree, shared_attributes(effect));
        self.spend(class.len()).then(|| self.many.groups.of(&effect.target.resolved, &class, likeness))?
    }

    fn push(&mut self, mut effect: Effect, sources: &[u32]) -> Flow {
        if self.effects.len() >= limits::EFFECTS {
            self.exceed("it has too many effects");
            return Flow::new();
        }
        let Target { written, resolved, host, .. } = &mut effect.target;
        let texts = effect.attributes.iter_mut().map(|(_, value)| value);
        let mut bytes = size_of_val(sources);
        for text in texts.chain([written, resolved]).chain(host).chain(&mut effect.reason) {
            bytes += text.len();
            if !crate::shell::value::is_known(text) {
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

    /// These effects' data reaches what the line prints.
    pub fn mark_printed(&mut self, flow: &[u32]) {
        for index in flow {
            let effect = self.effects.get_mut(*index as usize);
            if let Some(effect) = effect.filter(|effect| effect.attribute(attribute::PRINTED).is_none()) {
                effect.attributes.push((attribute::PRINTED.into(), "true".into()));
            }
        }
    }

    pub fn finish(mut self, decisive: &[u32]) -> Analysis {
        let count = index(self.commands.len());
        for effect in &mut self.effects {
            effect.command = effect.command.filter(|command| *command < count);
        }
        match self.exceeded {
            Some((reason, file)) => {
                let mut effect =
                    Effect::opaque("limit", format!("part of the line is unread: {reason}"), Target::none());
                effect.attributes.extend(file.map(|file| (attribute::FILE.into(), shown(&file))));
                self.effects.push(effect);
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

/// An effect's attributes as they hold for its group: each member has a destination of its own, in one folder.
fn shared_attributes(effect: &Effect) -> Attributes {
    let shared = |(name, value): &(String, String)| {
        (name.clone(), if name == attribute::TO { folder_name(value) } else { value }.to_owned())
    };
    effect.attributes.iter().map(shared).collect()
}

/// An effect on something that is known by its name, which may have holes.
pub fn named(action: Action, kind: TargetKind, name: &str) -> Effect {
    Effect { certain: crate::shell::value::is_known(name), ..Effect::new(action, Target::named(kind, name)) }
}

fn index(position: usize) -> u32 {
    u32::try_from(position).unwrap_or(u32::MAX)
}
