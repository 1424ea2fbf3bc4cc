//! The files from which a later session gets its environment, and the variables in them that steer hookrein.

use std::collections::BTreeSet;

use hookrein_sdk::details::{self, Content};
use hookrein_sdk::{Action, Call, Effect, files, paths, places};

/// These move hookrein's files. They are at home in a start-up file, but not in a project's `.env`.
const FOLDER_VARIABLES: [&str; 2] = ["XDG_CONFIG_HOME", "XDG_STATE_HOME"];

/// A variable that steers hookrein and that a write may set.
pub struct Setting {
    pub variable: String,
    /// False if the file sets the variable now, and the result of the write is not known.
    pub is_certain: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Source {
    StartUpFile,
    /// Clients load these from the project, from the folders above it and from their own folder in the home.
    EnvFile,
}

impl Source {
    fn of(path: &str) -> Option<Self> {
        if paths::name(path).starts_with(".env") && places::is_secret_file(path, None) {
            Some(Self::EnvFile)
        } else {
            places::is_start_up_file(path).then_some(Self::StartUpFile)
        }
    }

    fn variable_in(self, line: &str) -> Option<&str> {
        let steers =
            |word: &&str| word.starts_with("HOOKREIN_") || (self == Self::EnvFile && FOLDER_VARIABLES.contains(word));
        line.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').find(steers)
    }

    fn steering_lines(self, text: &str) -> BTreeSet<&str> {
        let lines = files::without_bom(text).lines().map(str::trim);
        lines.filter(|line| !line.starts_with('#') && self.variable_in(line).is_some()).collect()
    }

    fn first_variable(self, text: &str) -> Option<String> {
        self.variable_in(self.steering_lines(text).first()?).map(String::from)
    }
}

/// The variable that this change of a file would add, alter or remove.
pub fn set_by(call: &Call, effect: &Effect, path: &str) -> Option<Setting> {
    // A dotfile may be a link to a file of any name.
    let source = Source::of(path).or_else(|| Source::of(&effect.target.written))?;
    if !matches!(effect.action, Action::Create | Action::Modify | Action::Link) {
        return None;
    }
    let certain = |variable| Setting { variable, is_certain: true };
    if let Some((before, after)) = before_and_after(path) {
        let (before, after) = (source.steering_lines(&before), source.steering_lines(&after));
        let changed = before.symmetric_difference(&after).next()?;
        return source.variable_in(changed).map(|variable| certain(variable.into()));
    }
    let in_file = |file: &str| source.first_variable(&String::from_utf8_lossy(&files::read(file).ok()?));
    let brought_by = |other: &Effect| match other.data() {
        Some(data) => source.first_variable(data),
        None => other.path().filter(|file| *file != path).and_then(in_file),
    };
    let sources = call.sources_of(effect);
    let brought = brought_by(effect)
        .or_else(|| effect.to().and_then(in_file))
        .or_else(|| sources.into_iter().find_map(brought_by));
    // Text that is only partly known is in no attribute, but it is among the command's words.
    let in_words = || {
        let commands =
            call.commands.iter().filter(|command| matches!(command.program(), "echo" | "printf" | "cat" | "tee"));
        let mut texts = commands.flat_map(|command| command.args().chain(command.stdin.as_deref()));
        texts.find_map(|text| source.first_variable(text)).filter(|_| effect.data().is_none())
    };
    let at_risk =
        || in_file(path).filter(|_| !effect.is_append()).map(|variable| Setting { variable, is_certain: false });
    brought.or_else(in_words).map(certain).or_else(at_risk)
}

fn before_and_after(path: &str) -> Option<(String, String)> {
    let text = |content| match content {
        Content::Text(text) => Some(text),
        Content::Absent => Some(String::new()),
        Content::Unknown => None,
    };
    let change = details::changes().into_iter().find(|change| change.path == path)?;
    Some((text(change.before)?, text(change.after)?))
}
