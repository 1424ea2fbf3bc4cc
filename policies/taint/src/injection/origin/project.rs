//! What the project's files on the disk say: its configuration, its manifests, and its instructions for agents.

use std::collections::VecDeque;

use hookrein_sdk::{FileKind, files, git, paths, places};

use super::standing::{Standing, line_around};
use super::{Pattern, normalise};
use crate::wording::among;

/// How many entries of the project are looked at for configuration, nearest to the root first.
const MAX_ENTRIES: usize = 4000;
/// Bytes of one file that are read.
const MAX_BYTES: u32 = 2 << 20;

const CONFIG_ENDINGS: &str = "yml yaml toml ini cfg conf properties tf tfvars env npmrc yarnrc gitmodules gradle mod";
const NOT_SEARCHED: &str = "vendor third_party fixtures testdata skills";

/// Clients put these into the agent's context with no call that would show it.
const INSTRUCTION_FILES: &str = "AGENTS.md CLAUDE.md CLAUDE.local.md .claude/CLAUDE.md GEMINI.md QWEN.md .cursorrules \
    .windsurfrules .clinerules .github/copilot-instructions.md";
const INSTRUCTION_FOLDERS: &str = ".cursor/rules .claude/rules .github/instructions";

pub fn is_instruction_file(path: &str) -> bool {
    INSTRUCTION_FILES.split_whitespace().any(|name| path.strip_suffix(name).is_some_and(|rest| rest.ends_with('/')))
        || INSTRUCTION_FOLDERS.split(' ').any(|folder| path.contains(folder))
        || paths::name(path) == "SKILL.md"
}

/// Each file's path from the root, with its text.
pub fn instructions() -> Vec<(String, String)> {
    let listed = INSTRUCTION_FOLDERS.split(' ').flat_map(|folder| {
        files::names(folder, MAX_ENTRIES as u32).into_iter().flatten().map(move |(name, _)| paths::join(folder, &name))
    });
    let all = INSTRUCTION_FILES.split_whitespace().map(String::from).chain(listed);
    all.filter_map(|path| Some((text_of(&path)?, path))).map(|(text, path)| (path, text)).collect()
}

/// The configuration files, git's among them, in which a party stands as a value.
pub fn configuring(root: &str, party: &Pattern) -> impl Iterator<Item = String> {
    let is_config = |path: &str| {
        let name = paths::name(path);
        let ending = name.rsplit('.').next().unwrap_or_default();
        // JSON deep in a project is more often data.
        let is_settings = paths::parent(path) == Some(root) || name.contains("config") || name.contains("settings");
        !places::is_lock_file(name)
            && (among(ending, CONFIG_ENDINGS)
                || name.starts_with(".env")
                || name == "package.json"
                || (ending == "json" && is_settings))
    };
    let sets_it = move |path: &String| {
        let text = text_of(path).or_else(|| remotes_of(path)).map(|text| normalise(&text)).unwrap_or_default();
        party.spans(&text).iter().any(|span| {
            let (before, after) = line_around(&text, span);
            Standing::in_code(before, after) == Standing::Config
        })
    };
    std::iter::once(paths::join(root, ".git/config")).chain(walk(root, is_config)).filter(sets_it)
}

/// The manifests and lock files that list a package.
pub fn depending(root: &str, package: &Pattern) -> impl Iterator<Item = String> {
    let is_list = |path: &str| {
        places::is_lock_file(paths::name(path))
            || crate::injection::packages::ecosystem_of(path).is_some()
            || paths::name(path) == "go.sum"
    };
    let lists_it = move |path: &String| {
        let text = text_of(path).map(|text| normalise(&text)).unwrap_or_default();
        package.spans(&text).iter().any(|span| !line_around(&text, span).0.contains('#'))
    };
    walk(root, is_list).into_iter().filter(lists_it)
}

/// In a linked worktree, or below the top of a repository, git's config lies out of a policy's reach.
fn remotes_of(config: &str) -> Option<String> {
    let remotes = git::remotes(config.strip_suffix("/.git/config")?).ok()?;
    Some(remotes.iter().map(|(_, url)| format!("url = {url}\n")).collect())
}

fn text_of(path: &str) -> Option<String> {
    files::read_range(path, 0, MAX_BYTES).ok().map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
}

/// A file that is not found vouches for nothing, so the limit errs towards asking.
fn walk(root: &str, is_wanted: impl Fn(&str) -> bool) -> Vec<String> {
    let (mut folders, mut found, mut seen) = (VecDeque::from([root.to_owned()]), Vec::new(), 0);
    while let Some(folder) = folders.pop_front().filter(|_| seen < MAX_ENTRIES) {
        for (name, kind) in files::names(&folder, MAX_ENTRIES as u32).unwrap_or_default() {
            let path = paths::join(&folder, &name);
            seen += 1;
            if kind != FileKind::Folder {
                found.extend(is_wanted(&path).then_some(path));
            } else if name != ".git" && !places::is_output(&name) && !among(&name, NOT_SEARCHED) {
                folders.push_back(path);
            }
        }
    }
    found
}
