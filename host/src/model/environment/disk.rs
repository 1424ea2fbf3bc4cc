//! The one way in which the analysis of a call reads the machine: its files, and the variables of the hook's process.

use std::collections::BTreeMap;
use std::fs;
use std::io::Read;
use std::time::{Duration, SystemTime};

use unicode_normalization::UnicodeNormalization;

use super::Environment;
use crate::base::os_text::{from_os, to_path};
use crate::base::paths::{self, step};
use crate::base::platform::{self, MetadataExt};
use crate::base::{disk, text};
use crate::git::Repository;

/// Linux gives up on a path after this many symlinks.
const MAX_LINKS: usize = 40;
/// No system opens a longer path, so the disk is not asked about one.
const MAX_PATH_BYTES: usize = 4096;

/// A NUL among this many bytes at its start shows that a file is not text.
const SNIFFED_BYTES: u64 = 4096;

const CACHED_BYTES: u64 = 8 << 20;
const CACHE_AGE: Duration = Duration::from_secs(30 * 24 * 3600);

/// The text of a file, or of its start.
pub(crate) struct FileText {
    pub text: String,
    pub is_whole: bool,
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
    environment: &'a Environment,
    nodes: BTreeMap<String, Node>,
    /// The last device that was seen to tell upper from lower case.
    case_sensitive: Option<u64>,
}

impl<'a> Disk<'a> {
    pub fn new(environment: &'a Environment) -> Self {
        Self { environment, nodes: BTreeMap::new(), case_sensitive: None }
    }

    /// The resolved path, and what is there. A dangling link leads to the file that a write would make.
    pub fn resolve(&mut self, cwd: &str, written: &str, follow_last: bool) -> (String, Node) {
        let mut pending = self.environment.join(cwd, written);
        if pending.len() > MAX_PATH_BYTES {
            pending = self.environment.normalise(&pending);
            if pending.len() > MAX_PATH_BYTES {
                return (pending, Node::Unknown);
            }
        }
        let (mut path, mut node) = (String::with_capacity(pending.len()), Node::Folder);
        path.push_str(self.environment.top_of(&pending));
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
                if paths::is_absolute(to) {
                    path = self.environment.top_of(to).into();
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
        for entry in fs::read_dir(to_path(folder)).into_iter().flatten().flatten().take(limit + 1) {
            let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
            entries.insert(from_os(&entry.file_name()).into_owned(), is_folder);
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

    /// The first `limit` bytes of a text file at a resolved path. None for a file that is empty, binary or not regular.
    pub(crate) fn read_text(&self, path: &str, limit: u64) -> Option<FileText> {
        // Opening a pipe or a device may do something, and a file that the kernel makes up has no size and could block.
        self.size(path).filter(|size| *size > 0)?;
        let (mut file, metadata) = disk::open_regular(&to_path(path)).ok()?;
        let mut bytes = Vec::new();
        file.by_ref().take(limit.min(SNIFFED_BYTES)).read_to_end(&mut bytes).ok()?;
        // Windows PowerShell writes files in UTF-16.
        let is_wide = bytes.starts_with(b"\xff\xfe");
        if bytes.contains(&0) && !is_wide {
            return None;
        }
        file.take(limit.saturating_sub(SNIFFED_BYTES)).read_to_end(&mut bytes).ok()?;
        let text = if is_wide { text::decode_wide(&bytes) } else { text::decode(&bytes).into_owned() };
        Some(FileText { text, is_whole: metadata.len() <= limit })
    }

    /// The bytes in a regular file.
    pub(crate) fn size(&self, path: &str) -> Option<u64> {
        let metadata = self.environment.live.then(|| fs::metadata(to_path(path)).ok())??;
        metadata.is_file().then_some(metadata.len())
    }

    /// The git repository whose work tree starts at this resolved path, as it is before the call.
    pub(crate) fn repository(&self, top: &str) -> Option<Repository> {
        self.environment.live.then(|| Repository::open(&to_path(top), &to_path(&self.environment.home)).ok())?
    }

    pub(crate) fn modified(&self, path: &str) -> Option<SystemTime> {
        self.environment.live.then(|| fs::metadata(to_path(path)).ok()?.modified().ok())?
    }

    pub(crate) fn cached(&self, key: &str) -> Option<Vec<u8>> {
        disk::read_limited(&self.environment.cache.as_ref()?.join(key), CACHED_BYTES).ok()
    }

    /// A cache that cannot be written only costs time.
    pub(crate) fn keep_in_cache(&self, key: &str, bytes: &[u8]) {
        let Some(folder) = &self.environment.cache else { return };
        // Keys are digests, so one write in sixteen clears out what is old.
        if key.starts_with('0') {
            disk::remove_older_than(folder, CACHE_AGE);
        }
        _ = disk::replace_private(&folder.join(key), bytes);
    }

    /// A variable of the hook's process, which starts from the same environment as the client's shell.
    pub(crate) fn variable(&self, name: &str) -> Option<String> {
        let value = self.environment.live.then(|| std::env::var_os(name))??;
        Some(from_os(&value).into_owned())
    }

    /// Where a program lies: on the `PATH`, or it is this one.
    pub(crate) fn find_program(&self, name: &str) -> Option<String> {
        let (folders, ending) = (self.variable("PATH").unwrap_or_default(), std::env::consts::EXE_SUFFIX);
        let name = &format!("{}{ending}", name.strip_suffix(ending).unwrap_or(name));
        let mut on_path =
            std::env::split_paths(&folders).map(|folder| from_os(folder.join(name).as_os_str()).into_owned());
        on_path.find(|path| self.size(path).is_some()).or_else(|| {
            let this = self.environment.live.then(std::env::current_exe)?.ok().filter(|path| path.ends_with(name))?;
            Some(from_os(this.as_os_str()).into_owned())
        })
    }

    /// What is at `path`, whose last name is put into the case that the file system has.
    fn look_up(&mut self, path: &mut String, parent: &Node) -> Node {
        if let Some(node) = self.nodes.get(path.as_str()) {
            return node.clone();
        }
        if paths::within(&self.environment.root, path) || paths::within(&self.environment.home, path) {
            return Node::Folder;
        }
        // Links in these places would lead to this process's own files, not to the call's.
        let per_process = ["/proc", "/dev/fd", "/dev/stdin", "/dev/stdout", "/dev/stderr"];
        // Asking a server about a share that a call merely names would send it the person's login.
        let is_other_share = self.environment.is_windows()
            && path.starts_with("//")
            && paths::volume(path) != paths::volume(&self.environment.root);
        if !self.environment.live || is_other_share || per_process.iter().any(|folder| paths::within(path, folder)) {
            return Node::Unknown;
        }
        if matches!(parent, Node::Missing | Node::File) {
            return Node::Missing;
        }
        let node = match fs::symlink_metadata(to_path(path)) {
            Ok(found) => {
                self.correct_case(path, &found);
                match found.is_symlink().then(|| fs::read_link(to_path(path))) {
                    Some(to) => to.map_or(Node::Unknown, |to| Node::Link(from_os(to.as_os_str()).into_owned())),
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
        if let Some(stored) = platform::stored_name(&to_path(path)) {
            *path = format!("{folder}/{stored}");
            return;
        }
        if self.case_sensitive == Some(found.dev()) {
            return;
        }
        let other = if name.contains(char::is_uppercase) { name.to_lowercase() } else { name.to_uppercase() };
        if other == name {
            return;
        }
        if !fs::symlink_metadata(to_path(&format!("{folder}/{other}"))).is_ok_and(|twin| twin.ino() == found.ino()) {
            self.case_sensitive = Some(found.dev());
            return;
        }
        let entries = fs::read_dir(to_path(&format!("{folder}/"))).into_iter().flatten().flatten();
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
    use super::*;

    #[test]
    fn a_name_takes_the_case_and_form_that_is_stored() {
        let stored = |name| stored_name(name, ["PLAN.md", "cafe\u{301}", "a", "A"].into_iter().map(String::from));
        assert_eq!(stored("plan.MD").as_deref(), Some("PLAN.md"));
        assert_eq!(stored("CAFÉ").as_deref(), Some("cafe\u{301}"));
        assert_eq!(stored("A"), None);
    }
}
