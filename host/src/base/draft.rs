//! A file that is written beside its place and then renamed into it. One whose process is killed leaves nothing for long.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::time::Duration;

use tempfile::TempPath;

use super::disk::folder_of;
use super::platform::{self, unnamed};

const PREFIX: &str = ".hookrein-draft-";

/// A named draft that has not changed for this long belongs to no running process.
const ABANDONED_AFTER: Duration = Duration::from_mins(10);

pub struct Draft {
    /// Only the user can read it.
    pub file: File,
    /// None while it has no name, so that the system removes it with its process.
    name: Option<TempPath>,
}

impl Draft {
    pub fn beside(path: &Path) -> io::Result<Self> {
        let folder = folder_of(path);
        if let Some(file) = unnamed::create(folder) {
            return Ok(Self { file, name: None });
        }
        remove_abandoned(folder);
        let (file, name) = tempfile::Builder::new().prefix(PREFIX).tempfile_in(folder)?.into_parts();
        Ok(Self { file, name: Some(name) })
    }

    /// Replaces whatever file is there, in one step.
    pub fn put_in_place(self, path: &Path) -> io::Result<()> {
        let name = match self.name {
            Some(name) => name,
            None if unnamed::link(&self.file, path).is_ok() => return Ok(()),
            None => {
                let link = |name: &Path| unnamed::link(&self.file, name);
                tempfile::Builder::new().prefix(PREFIX).make_in(folder_of(path), link)?.into_temp_path()
            }
        };
        platform::persist(name, path)
    }
}

fn remove_abandoned(folder: &Path) {
    let files = fs::read_dir(folder).into_iter().flatten().flatten();
    for draft in files.filter(|file| file.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes())) {
        let age = draft.metadata().and_then(|found| found.modified()).ok().and_then(|time| time.elapsed().ok());
        if age > Some(ABANDONED_AFTER) {
            let _ = fs::remove_file(draft.path());
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;
    use std::time::SystemTime;

    use super::*;

    fn names(folder: &Path) -> Vec<String> {
        fs::read_dir(folder).unwrap().map(|file| file.unwrap().file_name().into_string().unwrap()).collect()
    }

    #[test]
    fn a_draft_makes_or_replaces_a_file_and_leaves_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        for text in ["first", "second"] {
            let mut draft = Draft::beside(&path).unwrap();
            draft.file.write_all(text.as_bytes()).unwrap();
            draft.put_in_place(&path).unwrap();
            assert_eq!((fs::read_to_string(&path).unwrap(), names(folder.path())), (text.into(), vec!["file".into()]));
        }
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_draft_that_is_never_finished_leaves_nothing() {
        let folder = tempfile::tempdir().unwrap();
        std::mem::forget(Draft::beside(&folder.path().join("file")).unwrap());
        assert_eq!(names(folder.path()), [] as [String; 0]);
    }

    #[test]
    fn only_old_named_drafts_are_removed() {
        let folder = tempfile::tempdir().unwrap();
        let old = SystemTime::now() - 2 * ABANDONED_AFTER;
        for (name, time) in
            [(format!("{PREFIX}old"), old), (format!("{PREFIX}new"), SystemTime::now()), ("a".into(), old)]
        {
            File::create(folder.path().join(name)).unwrap().set_modified(time).unwrap();
        }
        remove_abandoned(folder.path());
        let mut left = names(folder.path());
        left.sort();
        assert_eq!(left, [format!("{PREFIX}new"), "a".into()]);
    }
}
