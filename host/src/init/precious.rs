//! Finds what git ignores although it could not be made again.

use indicatif::HumanBytes;
use walkdir::WalkDir;

use super::project_files::{ProjectFiles, is_made_by_tools};
use super::{ConfigList, Suggestion};
use crate::base::{os_text, paths, places, text};

/// Entries that are looked at in one ignored folder, and ignored paths that are looked into.
const ENTRY_LIMIT: usize = 2000;
const PATH_LIMIT: usize = 2000;

/// Bytes from which a folder of unknown files is worth a mention.
const LARGE: u64 = 10 << 20;

pub(super) fn find(files: &ProjectFiles) -> Vec<Suggestion> {
    let mut found: Vec<_> = files.ignored.iter().take(PATH_LIMIT).filter_map(|path| examine(files, path)).collect();
    found.sort_by_key(|(bytes, _)| std::cmp::Reverse(*bytes));
    found.into_iter().map(|(_, suggestion)| suggestion).collect()
}

fn examine(files: &ProjectFiles, path: &str) -> Option<(u64, Suggestion)> {
    let entries = WalkDir::new(files.root.join(path)).into_iter().filter_entry(|entry| !is_made_by_tools(entry));
    let entries: Vec<_> = entries.flatten().take(ENTRY_LIMIT).collect();
    let (mut count, mut bytes, mut holds_data) = (0, 0, false);
    for file in entries.iter().filter(|entry| entry.file_type().is_file()) {
        let size = file.metadata().map_or(0, |metadata| metadata.len());
        (count, bytes) = (count + 1, bytes + size);
        holds_data |=
            size > 0 && places::is_data(&os_text::from_path(file.path().strip_prefix(&files.root).ok()?), false);
    }
    let amount = if entries.len() == ENTRY_LIMIT { "over " } else { "" };
    let source = format!("{amount}{}, {}", text::count(count, "ignored file"), HumanBytes(bytes));
    let suggestion = Suggestion::new(ConfigList::Precious, &format!("./{path}"), source);
    let (is_output, is_hidden) = (path.split('/').any(places::is_output), paths::name(path).starts_with('.'));
    match () {
        () if holds_data && !is_output => Some((bytes, suggestion)),
        // Builds copy data into their output, but results are often kept there too.
        () if holds_data || (bytes >= LARGE && count > 1 && !is_output && !is_hidden) => {
            Some((bytes, suggestion.guess()))
        }
        () => None,
    }
}
