//! Where a call takes place, and how its paths resolve there.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::MetadataExt;

use unicode_normalization::UnicodeNormalization;

use super::{Target, TargetKind};

/// Linux gives up on a path after this many symlinks.
const MAX_LINKS: usize = 40;
/// No system opens a longer path, so the disk is not asked about one.
const MAX_PATH_BYTES: usize = 4096;

#[derive(Clone, Debug, Default)]
pub struct Site {
    /// The project's folder, resolved.
    pub root: String,
    /// The person's home folder, resolved; empty if there is none.
    pub home: String,
    /// The disk may be consulted. False for a recording, whose paths are only text.
    pub live: bool,
    /// Commands that the config says run the rest of their line, such as `["doppler", "run", "--"]`.
    pub wrappers: Vec<Vec<String>>,
}

impl Site {
    /// The site of a recording. Windows folders take the form `C:/a/b`.
    pub fn recorded(root: &str, home: &str) -> Self {
        let text = Self::default();
        let home = if home.is_empty() { String::new() } else { text.folder(home) };
        Self { root: text.folder(root), home, ..text }
    }

    /// An absolute folder in the form that resolved paths have.
    pub fn folder(&self, absolute: &str) -> String {
        self.path(absolute, ".").resolved
    }

    /// The file that opening `written` from `cwd` would reach.
    pub fn path(&self, cwd: &str, written: &str) -> Target {
        path_target(written, Disk::new(self).resolve(cwd, written, true).0)
    }

    /// Like [`Self::path`], but a symlink in the last place is itself the target, as for `rm` and `mv`.
    pub fn entry(&self, cwd: &str, written: &str) -> Target {
        path_target(written, Disk::new(self).resolve(cwd, written, false).0)
    }

    /// `written` as an absolute path with `/`, its `.` and `..` still in place.
    pub fn join(&self, cwd: &str, written: &str) -> String {
        if !self.live && [cwd, written, &self.root].into_iter().any(has_drive) {
            return self.join_on_windows(cwd, written);
        }
        if written.starts_with('/') { written.to_owned() } else { format!("{cwd}/{written}") }
    }

    fn join_on_windows(&self, cwd: &str, written: &str) -> String {
        let absolute = has_drive(written) || written.starts_with(['/', '\\']);
        let mut path = if absolute { written.to_owned() } else { format!("{cwd}/{written}") }.replace('\\', "/");
        // Git Bash spells `C:/a` as `/c/a`.
        if let [b'/', drive, rest @ ..] = path.as_bytes()
            && drive.is_ascii_alphabetic()
            && matches!(rest, [] | [b'/', ..])
        {
            path = format!("{}:{}", char::from(*drive), path.get(2..).unwrap_or_default());
        }
        if has_drive(&path)
            && let Some(drive) = path.get_mut(..1)
        {
            drive.make_ascii_uppercase();
        }
        // Windows ignores case, so the known folders lend theirs.
        for known in [&self.home, &self.root] {
            if let Some((start, rest)) = path.split_at_checked(known.len())
                && start.eq_ignore_ascii_case(known)
                && (rest.is_empty() || rest.starts_with('/'))
            {
                path = format!("{known}{rest}");
            }
        }
        path
    }
}

fn path_target(written: &str, resolved: String) -> Target {
    Target { kind: TargetKind::Path, written: written.into(), resolved, host: None }
}

fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [drive, b':'] | [drive, b':', b'/' | b'\\', ..] if drive.is_ascii_alphabetic())
}

/// Whether `path` is `folder` or lies below it.
pub fn is_within(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/') || folder == "/")
}

/// An absolute path without its `.` and `..`, judged by the text alone.
pub fn tidy(absolute: &str) -> String {
    let mut path = String::with_capacity(absolute.len());
    for name in absolute.split('/') {
        step(&mut path, name);
    }
    if path.is_empty() { "/".into() } else { path }
}

/// Moves `path`, in which the top folder is the empty text, by one component. True if it went down.
fn step(path: &mut String, name: &str) -> bool {
    match name {
        "" | "." => return false,
        ".." => {
            path.truncate(path.rfind('/').unwrap_or(path.len()));
            return false;
        }
        _ if path.is_empty() && has_drive(name) => {}
        _ => path.push('/'),
    }
    path.push_str(name);
    true
}

/// What lies at a path.
#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    /// The disk cannot be asked.
    Unknown,
    Missing,
    File,
    Folder,
    Link(String),
}

/// The file system as one call sees it. Each path is looked up once, and the call's own changes lie on top.
pub struct Disk<'a> {
    site: &'a Site,
    nodes: BTreeMap<String, Node>,
    /// The last device that was seen to tell upper from lower case.
    case_sensitive: Option<u64>,
}

impl<'a> Disk<'a> {
    pub fn new(site: &'a Site) -> Self {
        Self { site, nodes: BTreeMap::new(), case_sensitive: None }
    }

    /// The resolved path, and what is there. A dangling link leads to the file that a write would make.
    pub fn resolve(&mut self, cwd: &str, written: &str, follow_last: bool) -> (String, Node) {
        let mut pending = self.site.join(cwd, written);
        if pending.len() > MAX_PATH_BYTES {
            pending = tidy(&pending);
            if pending.len() > MAX_PATH_BYTES {
                return (pending, Node::Unknown);
            }
        }
        let (mut path, mut node) = (String::with_capacity(pending.len()), Node::Folder);
        let (mut at, mut links) = (0, 0);
        while let Some(rest) = pending.get(at..) {
            let name = rest.split('/').next().unwrap_or_default();
            at += name.len() + 1;
            if !step(&mut path, name) {
                if name == ".." {
                    node = Node::Folder;
                }
                continue;
            }
            node = self.look_up(&mut path, &node);
            if let Node::Link(to) = &node
                && (follow_last || at <= pending.len())
                && links < MAX_LINKS
            {
                step(&mut path, "..");
                if to.starts_with('/') || has_drive(to) {
                    path.clear();
                }
                pending = pending.get(at..).map_or_else(|| to.clone(), |rest| format!("{to}/{rest}"));
                (at, links, node) = (0, links + 1, Node::Folder);
            }
        }
        (if path.is_empty() { "/".into() } else { path }, node)
    }

    /// Notes a change that the call makes at a resolved path.
    pub fn assume(&mut self, path: &str, node: Node) {
        if node == Node::Missing {
            let below = format!("{path}/")..format!("{path}0");
            self.nodes.range_mut(below).for_each(|(_, node)| *node = Node::Missing);
        }
        self.nodes.insert(path.to_owned(), node);
    }

    /// The entries of a resolved folder by name, with whether each is a folder itself. None past `limit` entries.
    pub fn list(&self, folder: &str, limit: usize) -> Option<BTreeMap<String, bool>> {
        let mut entries = BTreeMap::new();
        for entry in fs::read_dir(folder).into_iter().flatten().flatten().take(limit + 1) {
            let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
            entries.insert(entry.file_name().to_string_lossy().into_owned(), is_folder);
        }
        let prefix = format!("{}/", folder.trim_end_matches('/'));
        let below = self.nodes.range(prefix.clone()..);
        for (name, node) in below.map_while(|(path, node)| Some((path.strip_prefix(&prefix)?, node))) {
            match node {
                _ if name.contains('/') => {}
                Node::Unknown => {}
                Node::Missing => _ = entries.remove(name),
                _ => _ = entries.insert(name.to_owned(), *node == Node::Folder),
            }
        }
        (entries.len() <= limit).then_some(entries)
    }

    /// What is at `path`, whose last name is put into the case that the file system has.
    fn look_up(&mut self, path: &mut String, parent: &Node) -> Node {
        if let Some(node) = self.nodes.get(path.as_str()) {
            return node.clone();
        }
        if is_within(&self.site.root, path) || is_within(&self.site.home, path) {
            return Node::Folder;
        }
        // Links in these places would lead to this process's own files, not to the call's.
        let per_process = ["/proc", "/dev/fd", "/dev/stdin", "/dev/stdout", "/dev/stderr"];
        if !self.site.live || per_process.iter().any(|folder| is_within(path, folder)) {
            return Node::Unknown;
        }
        if matches!(parent, Node::Missing | Node::File) {
            return Node::Missing;
        }
        let node = match fs::symlink_metadata(&path) {
            Ok(found) => {
                self.correct_case(path, &found);
                match found.is_symlink().then(|| fs::read_link(&path)) {
                    Some(to) => to.map_or(Node::Unknown, |to| Node::Link(to.to_string_lossy().into_owned())),
                    None if found.is_dir() => Node::Folder,
                    None => Node::File,
                }
            }
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Node::Missing,
            Err(_) => Node::Unknown,
        };
        self.nodes.entry(path.clone()).or_insert(node).clone()
    }

    fn correct_case(&mut self, path: &mut String, found: &fs::Metadata) {
        let Some((folder, name)) = path.rsplit_once('/') else {
            return;
        };
        if self.case_sensitive == Some(found.dev()) {
            return;
        }
        let other = if name.contains(char::is_uppercase) { name.to_lowercase() } else { name.to_uppercase() };
        if other == name {
            return;
        }
        if !fs::symlink_metadata(format!("{folder}/{other}")).is_ok_and(|twin| twin.ino() == found.ino()) {
            self.case_sensitive = Some(found.dev());
            return;
        }
        let entries = fs::read_dir(format!("{folder}/")).into_iter().flatten().flatten();
        if let Some(stored) = stored_name(name, entries.filter_map(|entry| entry.file_name().into_string().ok())) {
            *path = format!("{folder}/{stored}");
        }
    }
}

/// The entry that a file system which ignores case and Unicode form takes `name` for, unless that is `name` itself.
fn stored_name(name: &str, entries: impl Iterator<Item = String>) -> Option<String> {
    let fold = |name: &str| name.nfd().flat_map(char::to_lowercase).collect::<String>();
    let (wanted, mut alike) = (fold(name), None);
    for entry in entries {
        if entry == name {
            return None;
        }
        if fold(&entry) == wanted {
            alike = Some(entry);
        }
    }
    alike
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn links_are_followed_as_the_kernel_follows_them() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap().to_str().unwrap().to_owned();
        fs::create_dir_all(format!("{root}/a/b")).unwrap();
        for (link, to) in [("deep", "a/b"), ("dangling", "a/new"), ("loop", "loop"), ("top", "/")] {
            symlink(to, format!("{root}/{link}")).unwrap();
        }
        let site = Site { root: root.clone(), live: true, ..Site::default() };
        for (written, path, entry) in [
            ("deep", "a/b", "deep"),
            ("deep/", "a/b", "a/b"),
            ("deep/../x", "a/x", "a/x"),
            ("dangling", "a/new", "dangling"),
            ("./missing/../deep/x", "a/b/x", "a/b/x"),
            ("loop", "loop", "loop"),
        ] {
            assert_eq!(site.path(&root, written).resolved, format!("{root}/{path}"), "{written}");
            assert_eq!(site.entry(&root, written).resolved, format!("{root}/{entry}"), "{written}");
        }
        assert_eq!(site.path(&root, "top/..").resolved, "/");
        assert_eq!(Site::recorded(&root, "").path(&root, "deep/../x").resolved, format!("{root}/x"));
    }

    #[test]
    fn windows_paths_compare_with_their_root() {
        let site = Site::recorded(r"c:\Users\Dev\app\", r"C:\Users\Dev");
        assert_eq!(site.root, "C:/Users/Dev/app");
        for written in [r"src\a.rs", r"c:\users\dev\APP\src\a.rs", "/c/Users/Dev/app/src/a.rs", "../app/src/a.rs"] {
            assert_eq!(site.path(r"C:\Users\Dev\app", written).resolved, "C:/Users/Dev/app/src/a.rs", "{written}");
        }
        assert_eq!(site.path(&site.root, "/tmp/x").resolved, "/tmp/x");
        assert_eq!(site.path(&site.root, "../../../../..").resolved, "C:");
    }

    #[test]
    fn a_name_takes_the_case_and_form_that_is_stored() {
        let stored = |name| stored_name(name, ["PLAN.md", "cafe\u{301}", "a", "A"].into_iter().map(String::from));
        assert_eq!(stored("plan.MD").as_deref(), Some("PLAN.md"));
        assert_eq!(stored("CAFÉ").as_deref(), Some("cafe\u{301}"));
        assert_eq!(stored("A"), None);
    }
}
