//! Which files a command takes when it is given a folder.

use hookrein_sdk::{Call, Command, Effect, FileKind, Result, files, git, glob_match, paths};

use crate::if_visible;

/// How many folders are listed in search of a file, nearest first.
const MAX_FOLDERS: usize = 48;
const MAX_ENTRIES: u32 = 5000;
/// Large, and full of other people's test keys.
const NOT_SEARCHED: &[&str] = &[".git", "node_modules", "vendor", "target", ".venv", "venv", "testdata", "fixtures"];

/// Whether reading a tree takes in this file below it.
pub fn includes(call: &Call, tree: &Effect, path: &str) -> Result<bool> {
    let inside = paths::relative(path, &tree.target.resolved).unwrap_or(path);
    let mut globs = tree.attributes.all("matching").peekable();
    if globs.peek().is_some() && !globs.any(|glob| inside.split('/').any(|name| matches_name(glob, name))) {
        return Ok(false);
    }
    let command = call.command_of(tree);
    if command.is_some_and(|command| excludes(command, inside)) {
        return Ok(false);
    }
    let mut only: Vec<&str> = tree.attributes.all("only").collect();
    if only.is_empty() {
        match command {
            Some(git) if git.program() == "git" && (git.has_arg("-f") || git.has_arg("--force")) => return Ok(true),
            Some(git) if git.program() == "git" && git.has_arg("add") && !git.has_arg("-u") => {
                only = vec!["tracked", "untracked"]
            }
            Some(git) if git.program() == "git" => only = vec!["tracked"],
            // They pack a list of their own, and honour the ignore files.
            Some(packer) if matches!(packer.program(), "rg" | "npm" | "pnpm" | "yarn" | "cargo" | "bun") => {
                only = vec!["tracked", "untracked"]
            }
            _ => return Ok(true),
        }
    }
    let Some(status) = if_visible(git::status_of(path))?.flatten() else { return Ok(false) };
    let state = if status.clean || status.dirty {
        "tracked"
    } else if status.ignored {
        "ignored"
    } else {
        "untracked"
    };
    // What is committed already and unchanged is not added again.
    let is_old = status.clean && command.is_some_and(|command| command.program() == "git");
    Ok(only.contains(&state) && !is_old)
}

/// A shell's `*` passes over hidden names.
fn matches_name(glob: &str, name: &str) -> bool {
    glob_match(glob, name) && (glob.starts_with('.') || !name.starts_with('.') || glob != "*")
}

fn excludes(command: &Command, inside: &str) -> bool {
    let mut options = command.args().scan("", |option, word| {
        let pattern = match word.split_once('=') {
            Some(("--exclude" | "--exclude-dir", pattern)) => Some(pattern),
            _ if word.starts_with(":!") || word.starts_with(":^") => word.get(2..),
            _ if word.starts_with('-') => None,
            _ => matches!(*option, "--exclude" | "-x").then_some(word),
        };
        if word.starts_with('-') || *option != "-x" {
            *option = word;
        }
        Some(pattern)
    });
    options.any(|pattern| {
        pattern.map(|pattern| pattern.trim_start_matches("./").trim_start_matches("*/").trim_matches('/')).is_some_and(
            |pattern| {
                paths::ancestors(inside).any(|part| glob_match(pattern, part) || glob_match(pattern, paths::name(part)))
            },
        )
    })
}

/// A file that reading this tree takes in and that passes the test.
pub fn find(call: &Call, tree: &Effect, wanted: impl Fn(&str) -> bool) -> Result<Option<String>> {
    let mut folders = vec![tree.target.resolved.clone()];
    for at in 0..MAX_FOLDERS {
        let Some(folder) = folders.get(at).cloned() else { break };
        // A file, or a folder that is too large or out of reach, is still judged by its own name.
        for (name, kind) in files::names(&folder, MAX_ENTRIES).unwrap_or_default() {
            let path = paths::join(&folder, &name);
            if kind == FileKind::Folder {
                folders.extend((!NOT_SEARCHED.contains(&name.as_str())).then_some(path));
            } else if wanted(&path) && includes(call, tree, &path)? {
                return Ok(Some(path));
            }
        }
    }
    Ok(None)
}
