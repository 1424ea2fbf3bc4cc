//! Where a call takes place, and how its paths resolve there.

mod disk;

pub use self::disk::{Disk, Node};
use super::{Target, TargetClasses, TargetKind, TaughtProgram};
use crate::base::paths::{self, has_drive};

#[derive(Clone, Debug, Default)]
pub struct Environment {
    /// The project's folder, resolved.
    pub root: String,
    /// The person's home folder, resolved; empty if there is none.
    pub home: String,
    /// The disk may be consulted. False for a recording, whose paths are only text.
    pub live: bool,
    /// Commands that the config says run the rest of their line, such as `["doppler", "run", "--"]`.
    pub wrappers: Vec<Vec<String>>,
    /// The programs that the config describes.
    pub programs: Vec<TaughtProgram>,
    /// How the config classes resources.
    pub targets: TargetClasses,
    /// The folder in which the parsed forms of files are kept.
    pub cache: Option<std::path::PathBuf>,
}

impl Environment {
    /// The environment of a recording. Windows folders take the form `C:/a/b`.
    pub fn recorded(root: &str, home: &str) -> Self {
        let text = Self { root: paths::from_windows(root), ..Self::default() };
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

    /// Whether the call takes place on Windows, wherever it is judged.
    pub fn is_windows(&self) -> bool {
        paths::volume(&self.root).is_some()
    }

    /// An absolute path without `.`, `..` and doubled slashes, but for the two that start a share.
    pub fn normalise(&self, absolute: &str) -> String {
        format!("{}{}", self.top_of(absolute), paths::normalise(absolute))
    }

    /// What a path starts with before its first slash and name.
    fn top_of(&self, absolute: &str) -> &'static str {
        if self.is_windows() && absolute.starts_with("//") && paths::volume(absolute).is_some() { "/" } else { "" }
    }

    /// `written` as an absolute path with `/`, its `.` and `..` still in place.
    pub fn join(&self, cwd: &str, written: &str) -> String {
        if self.is_windows() || (!self.live && (has_drive(cwd) || has_drive(written))) {
            return self.join_on_windows(cwd, written);
        }
        if written.starts_with('/') { written.to_owned() } else { format!("{cwd}/{written}") }
    }

    fn join_on_windows(&self, cwd: &str, written: &str) -> String {
        let mut path = paths::from_windows(written);
        if !paths::is_absolute(&path) {
            path = paths::join(&paths::from_windows(cwd), &path);
        }
        let path = paths::from_drive_folder(&path).unwrap_or(path);
        // Windows drops the dots and spaces that end a name, and `::$DATA` is the file itself.
        let stored = |name| match str::trim_end_matches(name, ['.', ' ']) {
            "" => name,
            trimmed => trimmed.split_once("::$").map_or(trimmed, |(name, _)| name),
        };
        let mut path = path.split('/').map(stored).collect::<Vec<_>>().join("/");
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

#[cfg(test)]
mod tests {
    use std::fs;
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
        let environment = Environment { root: root.clone(), live: true, ..Environment::default() };
        for (written, path, entry) in [
            ("deep", "a/b", "deep"),
            ("deep/", "a/b", "a/b"),
            ("deep/../x", "a/x", "a/x"),
            ("dangling", "a/new", "dangling"),
            ("./missing/../deep/x", "a/b/x", "a/b/x"),
            ("loop", "loop", "loop"),
        ] {
            assert_eq!(environment.path(&root, written).resolved, format!("{root}/{path}"), "{written}");
            assert_eq!(environment.entry(&root, written).resolved, format!("{root}/{entry}"), "{written}");
        }
        assert_eq!(environment.path(&root, "top/..").resolved, "/");
        assert_eq!(Environment::recorded(&root, "").path(&root, "deep/../x").resolved, format!("{root}/x"));
    }

    #[test]
    fn windows_paths_compare_with_their_root() {
        let environment = Environment::recorded(r"c:\Users\Dev\app\", r"C:\Users\Dev");
        assert_eq!(environment.root, "C:/Users/Dev/app");
        for written in [r"src\a.rs", r"c:\users\dev\APP\src\a.rs", "/c/Users/Dev/app/src/a.rs", "../app/src/a.rs"] {
            assert_eq!(
                environment.path(r"C:\Users\Dev\app", written).resolved,
                "C:/Users/Dev/app/src/a.rs",
                "{written}"
            );
        }
        assert_eq!(environment.path(&environment.root, "/tmp/x").resolved, "/tmp/x");
        for (written, resolved) in [
            ("../../../../..", "C:"),
            (r"\\?\c:\Users\Dev\app\a.rs", "C:/Users/Dev/app/a.rs"),
            (r"\\?\UNC\nas\team\x", "//nas/team/x"),
            (r"\\nas\team\a\..\x", "//nas/team/x"),
            (r"src.\a.rs. ", "C:/Users/Dev/app/src/a.rs"),
            ("a.rs::$DATA", "C:/Users/Dev/app/a.rs"),
        ] {
            assert_eq!(environment.path(&environment.root, written).resolved, resolved, "{written}");
        }
        let shared = Environment::recorded(r"\\nas\team\app", "");
        assert_eq!(shared.path(&shared.root, "a.rs").resolved, "//nas/team/app/a.rs");
    }
}
