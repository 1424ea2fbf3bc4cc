//! The commands in a skill's file. Claude Code runs them when the skill is loaded, and sends no shell event for them.

use std::fs;
use std::path::{Path, PathBuf};

use super::registration;
use crate::base::{disk, places, text};
use crate::client::tool::quoted;
use crate::model::{Dialect, Operation};

/// Bytes of a skill's file, and of its text once the arguments are filled in.
const SIZE_LIMIT: usize = 4 << 20;

/// Folders of the project that are searched for a skill which is in none of the usual places.
const FOLDER_LIMIT: usize = 2000;

/// Where a skill is looked for.
pub struct SkillSearch<'a> {
    pub home: &'a Path,
    pub project: &'a Path,
    pub cwd: &'a Path,
}

struct SkillFile {
    path: PathBuf,
    /// The plugin's folder, or the `.claude` folder, that holds it.
    base: PathBuf,
    /// None past the limit.
    text: Option<String>,
}

impl SkillSearch<'_> {
    /// A script of the commands of every skill that the name could mean. None if there are none.
    pub fn operation(&self, name: &str, arguments: &str) -> Option<Operation> {
        let (mut commands, mut dialect) = (Vec::new(), Dialect::Posix);
        for file in self.find(name.trim().trim_start_matches('/')) {
            match file.filled_in(arguments, self.project) {
                Some(text) => commands.extend(commands_in(&text).map(String::from)),
                None => commands.push(format!("eval \"$(cat {})\"", quoted(&file.path.to_string_lossy()))),
            }
            if file.field("shell") == ["powershell"] {
                dialect = Dialect::PowerShell;
            }
        }
        // Each has a shell of its own, so a `cd` or an open quote in one does not reach the next.
        if commands.len() > 1 && dialect == Dialect::Posix {
            commands.iter_mut().for_each(|command| *command = format!("(eval {})", quoted(command)));
        }
        (!commands.is_empty()).then(|| Operation::Shell { script: commands.join("\n"), dialect })
    }

    fn find(&self, name: &str) -> Vec<SkillFile> {
        let above = self.cwd.ancestors().chain(self.project.ancestors()).chain([registration::MANAGED_FOLDER.as_ref()]);
        let mut bases: Vec<_> = above.map(|folder| folder.join(".claude")).collect();
        bases.push(registration::user_folder(self.home));
        bases.sort();
        bases.dedup();
        let mut found: Vec<_> = bases.iter().flat_map(|base| named_in(base, name)).collect();
        // A prefix names a plugin or a subfolder of the project, and may be left out.
        let (prefix, rest) = name.split_once(':').unwrap_or(("", name));
        if found.is_empty() || !prefix.is_empty() {
            let mut plugins = registration::installed_plugins(self.home);
            plugins.retain(|(id, _)| prefix.is_empty() || id.split('@').next() == Some(prefix));
            found.extend(plugins.iter().flat_map(|(_, folder)| named_in(folder, rest)));
        }
        if found.is_empty() {
            let is_searched = |folder: &walkdir::DirEntry| {
                let name = folder.file_name().to_string_lossy();
                folder.file_type().is_dir() && name != ".git" && !places::is_generated(&name)
            };
            let folders = walkdir::WalkDir::new(self.project.join(prefix)).into_iter().filter_entry(is_searched);
            let nested = folders.flatten().take(FOLDER_LIMIT).filter(|folder| folder.file_name() == ".claude");
            found.extend(nested.flat_map(|base| named_in(base.path(), rest)));
        }
        found
    }
}

/// A skill answers to its folder's name and to the `name` in its file. A command answers to its file's path.
fn named_in(base: &Path, name: &str) -> Vec<SkillFile> {
    let skills = fs::read_dir(base.join("skills")).into_iter().flatten().flatten().filter_map(|folder| {
        let file = SkillFile::read(folder.path().join("SKILL.md"), base)?;
        (folder.file_name() == name || file.field("name").join(" ") == name).then_some(file)
    });
    let command = base.join("commands").join(name.replace(':', "/"));
    let commands = [command.with_added_extension("md"), command.join("SKILL.md")];
    skills.chain(commands.into_iter().filter_map(|path| SkillFile::read(path, base))).collect()
}

impl SkillFile {
    fn read(path: PathBuf, base: &Path) -> Option<Self> {
        let text = match disk::read_limited(&path, SIZE_LIMIT as u64) {
            Ok(bytes) => Some(text::decode(&bytes).replace("\r\n", "\n")),
            Err(error) if error.kind() == std::io::ErrorKind::FileTooLarge => None,
            Err(_) => return None,
        };
        Some(Self { path, base: base.into(), text })
    }

    /// The front matter, and the text below it.
    fn parts(&self) -> Option<(&str, &str)> {
        let text = self.text.as_deref()?;
        Some(text.strip_prefix("---").and_then(|rest| rest.split_once("\n---")).unwrap_or(("", text)))
    }

    /// The words of a field in the front matter, which Claude Code reads even where it is not valid YAML.
    fn field(&self, key: &str) -> Vec<&str> {
        let mut lines = self.parts().unwrap_or_default().0.lines();
        let first = lines.find_map(|line| line.strip_prefix(key)?.strip_prefix(':'));
        let value = first.into_iter().chain(lines.take_while(|line| line.starts_with([' ', '-'])));
        let words = value.flat_map(|line| line.split([' ', '\t', ',', '[', ']', '"', '\'']));
        words.filter(|word| !matches!(*word, "" | "-")).collect()
    }

    /// The text with each placeholder replaced. An argument goes in unquoted, so it can add commands to a line.
    fn filled_in(&self, arguments: &str, project: &Path) -> Option<String> {
        // An argument cannot open a command of its own.
        let arguments = arguments.replace("!`", "! `");
        let words = shlex::split(&arguments).unwrap_or_else(|| arguments.split_whitespace().map(Into::into).collect());
        let (names, folder) = (self.field("arguments"), self.path.parent()?);
        let folders =
            [("{CLAUDE_SKILL_DIR}", folder), ("{CLAUDE_PLUGIN_ROOT}", &self.base), ("{CLAUDE_PROJECT_DIR}", project)];
        let fill = |after: &str| -> Option<String> {
            if let Some((folder, rest)) = folders.iter().find_map(|(key, to)| Some((to, after.strip_prefix(key)?))) {
                return Some(format!("{}{rest}", folder.display()));
            }
            let end = after.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(after.len());
            let (name, rest) = after.split_at(end);
            let indexed = || rest.strip_prefix('[')?.split_once(']');
            let word = |index: &str| words.get(index.parse::<usize>().ok()?);
            Some(match (name, names.iter().position(|known| *known == name)) {
                ("ARGUMENTS", _) => match indexed() {
                    Some((index, rest)) => format!("{}{rest}", word(index)?),
                    None => format!("{arguments}{rest}"),
                },
                (_, Some(index)) => format!("{}{rest}", words.get(index).map_or("", String::as_str)),
                (index, None) => format!("{}{rest}", word(index)?),
            })
        };
        let mut pieces = self.parts()?.1.split('$');
        let mut text = pieces.next()?.to_owned();
        for after in pieces {
            text.push_str(&fill(after).unwrap_or_else(|| format!("${after}")));
            if text.len() > SIZE_LIMIT {
                return None;
            }
        }
        Some(text)
    }
}

/// The text of each block that opens with three backticks and `!`, and of each code span that follows a lone `!`.
fn commands_in(text: &str) -> impl Iterator<Item = &str> {
    let blocks = text.split("```!").skip(1).filter_map(|rest| rest.split_once("```"));
    let spans = text.match_indices("!`").filter_map(|(at, opening)| {
        let stands_alone = text.get(..at)?.chars().next_back().is_none_or(char::is_whitespace);
        text.get(at + opening.len()..).filter(|_| stands_alone)?.split_once('`')
    });
    blocks.chain(spans).map(|(command, _)| command.trim()).filter(|command| !command.is_empty())
}
