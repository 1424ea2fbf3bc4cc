//! MCP tools and unknown tools. Where the host gives no effect on a path, their names and arguments have to do.

use hookrein_sdk::serde_json::{self, Value};
use hookrein_sdk::{Call, Judgement, Kind, details, names, paths};

use crate::locks::Locks;
use crate::reach;
use crate::rules::{frozen, unclear};

/// Words in the name of an MCP tool, or of one that the host does not know.
const CHANGES: &str =
    "write edit create update delete remove move rename replace insert patch append save apply overwrite";
const READS: &str =
    "read get list search find view show grep open run execute info stat tree diff log blame status add commit copy";

/// Words in the name of an argument that holds a path.
const PATH_KEYS: &str = "path paths file files filename filepath directory dir folder source destination target uri";

pub fn check(call: &Call, locks: &Locks, judgement: &mut Judgement) {
    if !matches!(call.kind, Kind::Mcp | Kind::Other) {
        return;
    }
    let name = call.mcp().map_or(call.tool.as_str(), |(_, tool)| tool);
    let changes = has_word(name, CHANGES);
    if !changes && (call.kind == Kind::Other || has_word(name, READS)) {
        return;
    }
    let input: Value = serde_json::from_str(&details::input()).unwrap_or_default();
    let mut named = Vec::new();
    collect_paths(&input, false, &mut named);
    for written in named.into_iter().map(|written| written.trim_start_matches("file://")) {
        let path = paths::normalise(&paths::join(&call.cwd, written));
        let Some(inside) = paths::relative(&path, &locks.root) else { continue };
        // What the host worked out has been judged already.
        if call.path_changes().any(|change| change.target.resolved == path) {
            continue;
        }
        let takes_folders = has_word(name, "delete remove move rename");
        let holder = locks
            .holder(inside, false)
            .or_else(|| reach::pattern_below(locks, inside).filter(|_| takes_folders && !inside.is_empty()));
        match holder {
            // A relative path may well be one on the server's side.
            Some((lock, pattern)) if changes && written.starts_with('/') && !pattern.append_only => {
                judgement.add(frozen::finding(call, &path, lock, "change it"));
            }
            Some((lock, _)) => judgement.add(unclear::finding(call, &path, lock, &format!("{name} may change it"))),
            None => {}
        }
    }
}

fn collect_paths<'a>(value: &'a Value, is_path: bool, found: &mut Vec<&'a str>) {
    match value {
        Value::String(text) if is_path && !text.is_empty() => found.push(text),
        Value::Array(items) => items.iter().for_each(|item| collect_paths(item, is_path, found)),
        Value::Object(fields) => {
            fields.iter().for_each(|(key, item)| collect_paths(item, has_word(key, PATH_KEYS), found))
        }
        _ => {}
    }
}

/// Whether a name in snake, kebab or camel case has one of these words.
fn has_word(name: &str, words: &str) -> bool {
    names::words(name).iter().any(|part| words.split(' ').any(|word| word == part))
}
