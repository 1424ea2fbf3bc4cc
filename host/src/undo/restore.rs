//! Writes a plan's files back. Each appears whole, by rename, and only once its digest has been checked.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::{Done, is_folder};
use crate::base::draft::Draft;
use crate::base::platform::{self, symlink};
use crate::snapshot::{Plan, SavedNode, Store, UndoStep, UndoVerb};

/// `id` is the undo's own.
pub(super) fn apply(store: &Store, plan: &Plan, id: &str, Done { failures, moved_aside, .. }: &mut Done) {
    let mut attempt = |step: &UndoStep, action: &mut dyn FnMut() -> io::Result<()>| {
        if !failures.contains_key(&step.path) {
            failures.extend(action().err().map(|error| (step.path.clone(), error.to_string())));
        }
    };
    let with = |verb| plan.steps.iter().filter(move |step| step.verb == verb);
    with(UndoVerb::Delete).rev().for_each(|step| attempt(step, &mut || delete(step)));
    with(UndoVerb::Restore).for_each(|step| attempt(step, &mut || restore(store, step, id, moved_aside)));
    // Last, since a folder's mode may forbid writing in it.
    for step in with(UndoVerb::Restore).rev() {
        if let SavedNode::Folder { mode } = step.wanted {
            attempt(step, &mut || platform::set_mode_at(&step.path, mode));
        }
    }
}

/// A folder goes only if nothing is left in it.
fn delete(step: &UndoStep) -> io::Result<()> {
    match if is_folder(&step.found) { fs::remove_dir(&step.path) } else { fs::remove_file(&step.path) } {
        Err(error) if error.kind() == io::ErrorKind::DirectoryNotEmpty => Ok(()),
        result => result,
    }
}

fn restore(store: &Store, step: &UndoStep, id: &str, moved_aside: &mut Vec<PathBuf>) -> io::Result<()> {
    let path = &step.path;
    make_folders(path.parent().unwrap_or(path))?;
    let found = path.symlink_metadata().ok();
    if let SavedNode::Folder { mode } = step.wanted {
        if !found.as_ref().is_some_and(fs::Metadata::is_dir) {
            found.map_or(Ok(()), |_| fs::remove_file(path))?;
            fs::create_dir(path)?;
        }
        return platform::set_mode_at(path, mode | 0o700);
    }
    let draft = if let SavedNode::File { digest, mode, .. } = &step.wanted {
        let draft = Draft::beside(path)?;
        store.objects.copy_to(digest, &draft.file)?;
        platform::set_mode(&draft.file, *mode)?;
        // What replaces a file reaches the disk first, or a power cut could leave neither.
        found.as_ref().map_or(Ok(()), |_| draft.file.sync_all())?;
        Some(draft)
    } else {
        None
    };
    if found.is_some_and(|found| found.is_dir()) && fs::remove_dir(path).is_err() {
        let aside = path.with_added_extension(format!("undo-{id}"));
        fs::rename(path, &aside)?;
        moved_aside.push(aside);
    }
    match (draft, &step.wanted) {
        (Some(draft), _) => draft.put_in_place(path),
        (None, SavedNode::Link(to)) => {
            // What is there has been saved.
            let _ = fs::remove_file(path);
            symlink(to, path)
        }
        (None, _) => Err(io::Error::other("there is no copy")),
    }
}

/// Every folder on the way was a real one when the file was saved. A symlink there now would lead to another file.
fn make_folders(folder: &Path) -> io::Result<()> {
    for step in folder.ancestors().collect::<Vec<_>>().into_iter().rev() {
        match step.symlink_metadata() {
            Ok(found) if found.is_dir() => {}
            Ok(_) => return Err(io::Error::other(format!("{} is no longer a folder", step.display()))),
            Err(_) => fs::create_dir(step)?,
        }
    }
    Ok(())
}
