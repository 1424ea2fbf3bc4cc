//! Turns a path or a glob, as the person typed it, into a pattern of the lock.

use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};

use super::Project;
use super::lock::{GLOB_MARKS, Pattern, Shape, escape_glob, join};
use crate::base::platform::{self, RealPath};

impl Project {
    /// A name that exists is never a glob, whatever its characters. The path need not exist.
    pub(super) fn select(&self, typed: &str) -> Result<Pattern> {
        ensure!(!typed.is_empty(), "a path cannot be empty");
        let whole = self.cwd.join(typed);
        let mark = typed.find(GLOB_MARKS).filter(|_| whole.symlink_metadata().is_err());
        let (text, shape) = match mark {
            Some(mark) => {
                let start = typed.get(..mark).and_then(|literal| literal.rfind('/')).map_or(0, |slash| slash + 1);
                let (folder, glob) = typed.split_at(start);
                let folder = self.relative(&resolve(&self.cwd.join(folder)), typed)?;
                let parts: Vec<&str> = glob.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
                ensure!(!parts.contains(&".."), "{typed}: `..` cannot follow a wildcard");
                let glob = join(&escape_glob(&folder), &parts.join("/"));
                ensure!(!glob.starts_with('!'), "{typed}: a glob cannot start with `!`");
                fast_glob::validate(&glob).map_err(|error| anyhow!("{typed} is not a glob: {error}"))?;
                (glob, Shape::Glob)
            }
            None => {
                let whole: PathBuf = whole.components().collect();
                let real = match (whole.parent(), whole.file_name()) {
                    (Some(folder), Some(name)) if whole.is_symlink() && resolve(&whole) != self.root => {
                        resolve(folder).join(name)
                    }
                    _ => resolve(&whole),
                };
                let shape = if real.is_dir() && !real.is_symlink() { Shape::Folder } else { Shape::File };
                (self.relative(&real, typed)?, shape)
            }
        };
        ensure!(!text.split('/').any(|part| part.eq_ignore_ascii_case(".git")), "{typed} belongs to git");
        Ok(Pattern { text, shape, append_only: false })
    }

    fn relative(&self, path: &Path, typed: &str) -> Result<String> {
        let outside = || format!("{typed} is outside the project, {}", self.root.display());
        let rest = path.strip_prefix(&self.root).ok().with_context(outside)?;
        String::from_utf8(platform::path_bytes(rest.as_os_str()).into())
            .with_context(|| format!("{typed}: its path is not UTF-8"))
    }
}

/// Through symlinks, as far as the path exists.
fn resolve(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut real, part| {
        if part == Component::ParentDir {
            real.pop();
        } else {
            real.push(part);
        }
        real.real_path().unwrap_or(real)
    })
}
