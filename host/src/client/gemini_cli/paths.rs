//! The file that Gemini CLI opens for a path. It corrects what the model wrote, and the hook is not told the result.

use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};

use crate::client::tool;

/// Folders searched for a file that is named by the end of its path. Gemini CLI stops at 50 that git does not ignore.
const FOLDER_LIMIT: usize = 1000;

/// `project` is None for a recording.
pub fn corrected(written: &str, project: Option<&Path>) -> String {
    let path = written.replace('\0', "");
    let first = path.split('/').next().unwrap_or_default();
    // A leading `@` is taken for the mark of a mention, unless something has that name.
    let path = match path.strip_prefix('@') {
        Some(rest) if !project.is_some_and(|project| project.join(first).exists()) => rest.trim_start_matches('/'),
        _ => &path,
    };
    let path = tool::collapsed(path);
    percent_encoding::percent_decode_str(&path)
        .decode_utf8()
        .map_or_else(|_| path.clone(), |path| tool::collapsed(&path))
}

/// The files that an edit could reach. Where there is none at a relative path, it takes one whose path ends that way.
pub fn candidates(path: String, project: &Path) -> Vec<String> {
    if path.starts_with('/') || project.join(&path).exists() {
        return vec![path];
    }
    let (mut queue, mut found) = (VecDeque::from([project.to_owned()]), Vec::new());
    let name = Path::new(&path).file_name();
    for _ in 0..FOLDER_LIMIT {
        let Some(folder) = queue.pop_front() else { break };
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let place: PathBuf = entry.path();
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                queue.extend((!place.ends_with(".git") && !place.ends_with("node_modules")).then_some(place));
            } else if place.file_name() == name {
                found.extend(place.into_os_string().into_string().ok().filter(|place| place.ends_with(&path)));
            }
        }
    }
    found.sort();
    if found.is_empty() { vec![path] } else { found }
}
