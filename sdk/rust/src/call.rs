//! The neutral record of a tool call.

use crate::{Action, Kind, TargetKind, paths};

/// A tool call that an agent proposes, or proposed earlier. It is the same whichever client made it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Call {
    pub id: String,
    pub kind: Kind,
    /// The client's own name for the tool. An MCP tool is `mcp__SERVER__TOOL` in every client.
    pub tool: String,
    pub cwd: String,
    /// The project's folder. A `cd` by the agent does not change it.
    pub root: String,
    /// Milliseconds since 1970, UTC. It is the only clock that a policy has.
    pub time: u64,
    pub commands: Vec<Command>,
    pub effects: Vec<Effect>,
}

/// One simple command of a shell line.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Command {
    /// Its words, with quotes, wrappers such as `sudo` and known variables resolved.
    pub argv: Vec<String>,
    pub cwd: String,
    /// Its standard input, where that is literal text.
    pub stdin: Option<String>,
    /// The indexes of the earlier commands that must succeed for it to run.
    pub requires: Vec<u32>,
    /// If the whole line succeeded, then this command ran and succeeded.
    pub decisive: bool,
    pub attributes: Attributes,
}

/// One thing that a call would do. An edit tool, a patch, `sed -i` and `tee` all arrive as the same `Modify`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Effect {
    pub action: Action,
    pub target: Target,
    /// It covers everything below the target too.
    pub tree: bool,
    /// False if the target depends on something unknown. It is then the folder that the known part names.
    pub certain: bool,
    /// For `Opaque`: why, in words for a person.
    pub reason: Option<String>,
    /// The index of the command that causes it. See [`Call::command_of`].
    pub command: Option<u32>,
    /// The indexes of the earlier effects whose data flows into this one. See [`Call::sources_of`].
    pub sources: Vec<u32>,
    pub attributes: Attributes,
}

/// What an effect acts on.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Target {
    pub kind: TargetKind,
    /// As the call spelled it.
    pub written: String,
    /// A path is absolute and leads through symlinks; a URL is whole.
    pub resolved: String,
    /// The machine that it lies on, in lower case, if that is known and is not this file system.
    pub host: Option<String>,
}

/// Names and values, for what only some records have. A name may repeat.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Attributes(pub Vec<(String, String)>);

impl Attributes {
    /// The first value of a name.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    /// Every value of a name.
    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(move |(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    /// Whether a flag, such as `append`, is set.
    pub fn flag(&self, name: &str) -> bool {
        self.get(name) == Some("true")
    }
}

impl Call {
    /// The effects with this action.
    pub fn effects_of(&self, action: Action) -> impl Iterator<Item = &Effect> {
        self.effects.iter().filter(move |effect| effect.action == action)
    }

    /// The effects that change something on this file system.
    pub fn path_changes(&self) -> impl Iterator<Item = &Effect> {
        self.effects.iter().filter(|effect| effect.action.is_change() && effect.path().is_some())
    }

    /// The commands that run this program, from whatever folder.
    pub fn commands_of<'a>(&'a self, program: &'a str) -> impl Iterator<Item = &'a Command> {
        self.commands.iter().filter(move |command| command.program() == program)
    }

    /// The command that causes an effect.
    pub fn command_of(&self, effect: &Effect) -> Option<&Command> {
        self.commands.get(effect.command? as usize)
    }

    /// The program that causes an effect.
    pub fn program_of(&self, effect: &Effect) -> Option<&str> {
        self.command_of(effect).map(Command::program)
    }

    /// The effects whose data reaches this one, directly or through others, in the call's order.
    pub fn sources_of(&self, effect: &Effect) -> Vec<&Effect> {
        let mut is_reached = vec![false; self.effects.len()];
        let (mut reached, mut pending) = (Vec::new(), effect.sources.clone());
        while let Some(index) = pending.pop() {
            if let (Some(seen @ false), Some(source)) =
                (is_reached.get_mut(index as usize), self.effects.get(index as usize))
            {
                *seen = true;
                reached.push(index);
                pending.extend(&source.sources);
            }
        }
        reached.sort_unstable();
        reached.into_iter().filter_map(|index| self.effects.get(index as usize)).collect()
    }

    /// A path as a message should show it: relative to the project if it lies inside.
    pub fn display_path<'a>(&self, path: &'a str) -> &'a str {
        match paths::relative(path, &self.root) {
            Some("") => ".",
            Some(inside) => inside,
            None => path,
        }
    }

    /// The server and the tool of an MCP call.
    pub fn mcp(&self) -> Option<(&str, &str)> {
        self.tool.strip_prefix("mcp__")?.split_once("__")
    }
}

impl Command {
    /// The program's name without its folder: `git` for `/usr/bin/git`.
    pub fn program(&self) -> &str {
        self.argv.first().map_or("", |first| paths::name(first))
    }

    /// The words after the program.
    pub fn args(&self) -> impl DoubleEndedIterator<Item = &str> + Clone {
        self.argv.iter().skip(1).map(String::as_str)
    }

    /// Whether one of the arguments is exactly this.
    pub fn has_arg(&self, word: &str) -> bool {
        self.args().any(|arg| arg == word)
    }

    /// Whether the option is given: `-f` also within `-rf`, and `--force` also as `--force=yes`.
    pub fn has_option(&self, option: &str) -> bool {
        let letter = option.strip_prefix('-').filter(|letter| letter.len() == 1 && *letter != "-");
        let holds = |arg: &str| match (letter, arg.strip_prefix('-')) {
            (Some(letter), Some(letters)) => {
                letters.split(|c: char| !c.is_ascii_alphanumeric()).take(1).any(|run| run.contains(letter))
            }
            _ => arg.split('=').next() == Some(option),
        };
        self.args().take_while(|arg| *arg != "--").any(holds) || (option == "--" && self.has_arg("--"))
    }

    /// Whether its first operands match these globs: `["stash", "drop"]` for `git -C app stash drop -q`, but not
    /// `["commit"]` for `git log --grep commit`. A word after an option may be that option's value.
    pub fn has_subcommand(&self, words: &[&str]) -> bool {
        let (mut wanted, mut may_be_value) = (words, false);
        for arg in self.args() {
            let Some((word, rest)) = wanted.split_first() else { break };
            if *word == arg || (!arg.starts_with('-') && (*word == "*" || crate::glob_match(word, arg))) {
                (wanted, may_be_value) = (rest, false);
            } else if arg.starts_with(['-', '+']) {
                may_be_value = arg.starts_with('-') && !arg.contains('=') && arg != "--";
            } else if !std::mem::take(&mut may_be_value) {
                return false;
            }
        }
        wanted.is_empty()
    }

    /// The arguments that do not start with a dash, and all after `--`. An option's separate value is among them.
    pub fn operands(&self) -> impl Iterator<Item = &str> {
        let before = self.args().take_while(|arg| *arg != "--").filter(|arg| !arg.starts_with('-'));
        before.chain(self.args().skip_while(|arg| *arg != "--").skip(1))
    }
}

impl Effect {
    /// The resolved path, if the target is on this file system.
    pub fn path(&self) -> Option<&str> {
        (self.target.kind == TargetKind::Path).then_some(&self.target.resolved)
    }

    /// Whether it acts on this absolute path, itself or as part of a tree.
    pub fn covers(&self, path: &str) -> bool {
        self.path().is_some_and(|own| own == path || self.tree && paths::within(path, own))
    }

    /// Whether it could act on this absolute path. Unlike [`covers`](Self::covers) it heeds `glob` and `matching`, and
    /// takes an unknown name for any entry of the target folder. A target that is wholly unknown covers nothing.
    pub fn may_cover(&self, path: &str) -> bool {
        let inside = self.path().filter(|own| !own.is_empty()).and_then(|own| paths::relative(path, own));
        let Some(inside) = inside.filter(|inside| !inside.is_empty()) else { return inside.is_some() };
        if !self.tree && (self.certain || inside.contains('/')) {
            return false;
        }
        // A shell's wildcard passes over a hidden name.
        let is_seen = |glob, part| paths::name(glob).starts_with('.') || !paths::name(part).starts_with('.');
        let has_name = |glob| inside.split('/').any(|name| crate::glob_match(glob, name));
        match self.glob().map(|glob| glob.trim_end_matches('/')) {
            Some(glob) => paths::ancestors(inside).any(|part| crate::glob_match(glob, part) && is_seen(glob, part)),
            None => !self.has_matching() || self.matching().any(has_name),
        }
    }
}

impl Action {
    /// The actions that change their target.
    pub const CHANGES: [Self; 6] = [Self::Create, Self::Modify, Self::Delete, Self::Move, Self::Link, Self::Chmod];

    /// Whether it is one of [`Action::CHANGES`].
    pub fn is_change(self) -> bool {
        Self::CHANGES.contains(&self)
    }
}
