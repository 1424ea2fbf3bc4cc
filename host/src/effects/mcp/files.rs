//! Tools that read and write this machine's files.

use serde_json::Value;

use super::commands::effects_of;
use super::tool::{Tool, arguments_of, texts_of};
use crate::base::paths;
use crate::client;
use crate::effects::edited;
use crate::effects::intent::Intent;
use crate::model::{Action, Disk, Edit, Effect, Environment, Node, Replacement, attribute};

#[rustfmt::skip]
const PATH_KEYS: &[&str] = &[
    "path", "paths", "filepath", "filepaths", "file", "files", "filename", "relativepath", "absolutepath", "pathinproject",
    "directory", "dir", "folder", "localpath",
];
const SOURCE_KEYS: &[&str] = &["source", "src", "sourcepath", "oldpath", "from"];
const DESTINATION_KEYS: &[&str] = &["destination", "dest", "destinationpath", "newpath", "target", "to"];
const ATTACHMENT_KEYS: &[&str] = &["attachment", "attachments", "attachmentpath"];

/// With one of these, a path is one in a repository, a bucket or a container.
#[rustfmt::skip]
const ELSEWHERE_KEYS: &[&str] = &[
    "repo", "repository", "projectid", "bucket", "bucketname", "container", "containerid", "pod", "host", "sandboxid",
];
/// Words in the names of servers whose relative paths are surely this machine's.
const LOCAL_SERVER_WORDS: &[&str] = &["filesystem", "fs", "desktop", "serena", "jetbrains", "ide", "editor"];
const SENDING_VERBS: &[&str] = &["upload", "attach", "send", "post", "share", "publish", "submit", "email", "mail"];

/// The reads of the files that the tool sends away.
pub fn attached(tool: &Tool, cwd: &str, environment: &Environment) -> Vec<Effect> {
    let sends = SENDING_VERBS.contains(&tool.purpose.verb.as_str());
    let is_attachment = |key: &str| ATTACHMENT_KEYS.contains(&key) || (sends && PATH_KEYS.contains(&key));
    let named = tool.arguments().filter(|(key, _)| is_attachment(key)).flat_map(|(_, value)| texts_of(value));
    let is_here = |path: &String| path.contains(['/', '.']) && node(path, cwd, environment) != Node::Missing;
    named.map(|path| plain(&path, environment)).filter(is_here).map(|path| read(&path, cwd, environment)).collect()
}

/// None if the tool names no local path.
pub fn effects(tool: &Tool, cwd: &str, environment: &Environment) -> Option<Vec<Effect>> {
    let verb = tool.purpose.verb.as_str();
    let resolved = |path: &String| environment.entry(cwd, &plain(path, environment)).resolved;
    if let ("move" | "rename" | "copy", [from], [to]) = (
        verb,
        local(tool, &[SOURCE_KEYS, PATH_KEYS].concat(), cwd, environment).as_slice(),
        tool.texts(DESTINATION_KEYS).as_slice(),
    ) {
        let program: &[&str] = if verb == "copy" { &["cp", "-r"] } else { &["mv"] };
        return Some(effects_of(&[program, &[&resolved(from), &resolved(to)]].concat(), cwd, environment));
    }
    let named = Some(local(tool, PATH_KEYS, cwd, environment)).filter(|named| !named.is_empty())?;
    let each = |program: &[&str]| {
        let named: Vec<String> = named.iter().map(resolved).collect();
        effects_of(&[program, &named.iter().map(String::as_str).collect::<Vec<_>>()].concat(), cwd, environment)
    };
    let is_on_folder = matches!(tool.purpose.object.as_str(), "directory" | "dir" | "folder");
    let shows_only_names =
        tool.has_word(&["list", "ls", "tree", "info", "stat", "exists"]) || tool.name == "search_files";
    let mut effects = Vec::new();
    match tool.purpose.intent {
        Intent::Read if shows_only_names => {}
        Intent::Read => effects.extend(named.iter().map(|path| read(path, cwd, environment))),
        Intent::Destroy => effects = each(&["rm", "-r"]),
        _ if is_on_folder && matches!(verb, "create" | "new" | "") => effects = each(&["mkdir", "-p"]),
        _ => {
            let edits = writes(tool, &named);
            if !edits.is_empty() {
                edited::add_effects(&edits, cwd, environment, &mut effects);
            }
            let marked = |effect: Effect| match appended(tool) {
                Some(text) => effect.with(attribute::APPEND, "true").with(attribute::DATA, text),
                None if matches!(edits.first(), Some(Edit::Write { .. })) => effect,
                None => effect.with(attribute::PARTIAL, "true"),
            };
            effects = effects.into_iter().map(marked).collect();
        }
    }
    Some(effects)
}

pub fn edits(tool: &Tool, cwd: &str, environment: &Environment) -> Vec<Edit> {
    writes(tool, &local(tool, PATH_KEYS, cwd, environment))
}

fn writes(tool: &Tool, named: &[String]) -> Vec<Edit> {
    let verb = tool.purpose.verb.as_str();
    let is_whole = matches!(verb, "write" | "create" | "save" | "new" | "put");
    let is_partial = matches!(verb, "edit" | "replace" | "insert" | "append" | "patch" | "update" | "modify")
        || (tool.purpose.intent == Intent::Change && matches!(verb, "delete" | "remove"));
    let edit = |path: &String| match (content(tool), replacements(tool)) {
        (_, replacements) if !replacements.is_empty() => Edit::Replace { path: path.clone(), replacements },
        (Some(content), _) if is_whole && appended(tool).is_none() => {
            Edit::Write { path: path.clone(), content: content.into() }
        }
        _ => Edit::Unknown { path: path.clone() },
    };
    // `create_issue` may be about a file, and does not write it.
    let is_on_file = is_partial || (is_whole && tool.has_word(&["file", "files"]));
    named.iter().filter(|_| is_on_file).map(edit).collect()
}

fn content(tool: &Tool) -> Option<&str> {
    tool.text(&["content", "contents", "text", "filetext", "data"])
}

fn appended(tool: &Tool) -> Option<&str> {
    let appends = tool.purpose.verb == "append" || tool.text(&["mode"]) == Some("append") || tool.is_set("append");
    content(tool).filter(|_| appends)
}

fn replacements(tool: &Tool) -> Vec<Replacement> {
    fn of<'a>(arguments: impl Iterator<Item = (&'a str, &'a Value)>) -> Option<Replacement> {
        let (mut old, mut new) = (None, None);
        for (key, value) in arguments {
            match key {
                "oldtext" | "oldstring" | "oldstr" => old = value.as_str(),
                "newtext" | "newstring" | "newstr" => new = value.as_str(),
                _ => {}
            }
        }
        Some(Replacement { old: old?.into(), new: new?.into(), all: false })
    }
    let listed = tool.value(&["edits"]).and_then(Value::as_array).into_iter().flatten();
    let listed = listed.filter_map(|edit| of(arguments_of(edit.clone()).iter().map(|(key, value)| (&**key, value))));
    listed.chain(of(tool.arguments())).collect()
}

/// The paths under these keys that lie on this machine. Other servers have paths too, so one counts only if its
/// top folder is here, or if it is relative and the file is.
fn local(tool: &Tool, keys: &[&str], cwd: &str, environment: &Environment) -> Vec<String> {
    if tool.value(ELSEWHERE_KEYS).is_some() {
        return Vec::new();
    }
    let is_local = |path: &String| match path.strip_prefix('/') {
        _ if path.contains("://") || path.contains('\n') => false,
        _ if tool.has_word(LOCAL_SERVER_WORDS) => true,
        Some(below) => {
            let top = ["/", below.split('/').next().unwrap_or_default()].concat();
            let is_own = [&environment.root, &environment.home].iter().any(|own| paths::within(path, own));
            is_own || (top != "/" && node(&top, cwd, environment) == Node::Folder)
        }
        None => tool.has_word(&["file", "files"]) && node(path, cwd, environment) == Node::File,
    };
    tool.texts(keys).iter().map(|path| plain(path, environment)).filter(is_local).collect()
}

fn plain(path: &str, environment: &Environment) -> String {
    client::with_home(path.trim_start_matches("file://"), &environment.home)
}

fn node(path: &str, cwd: &str, environment: &Environment) -> Node {
    Disk::new(environment).resolve("/", &environment.join(cwd, path), true).1
}

fn read(path: &str, cwd: &str, environment: &Environment) -> Effect {
    let tree = node(path, cwd, environment) == Node::Folder;
    Effect { tree, ..Effect::new(Action::Read, environment.path(cwd, path)) }
}
