//! What `ExitWorktree` removes. Its input names no worktree: it means the one that the session entered.

use std::path::{Path, PathBuf};

use crate::base::project;
use crate::client::tool::{self, quoted};
use crate::model::Operation;

/// Where Claude Code makes worktrees, in the main one.
const FOLDER: &str = ".claude/worktrees";

/// The git commands that remove the worktree and its branch along with any work in them.
pub fn forced_removal(cwd: &Path, project: &Path) -> Option<Operation> {
    let top = cwd.ancestors().find(|folder| folder.join(".git").exists());
    let (main, worktrees) = match top.and_then(|top| Some((project::main_worktree(top)?, top))) {
        Some((main, top)) => (main, vec![top.to_owned()]),
        // The session has left its worktree's folder, so it could be any of them.
        None => {
            let main = project.ancestors().find(|folder| folder.join(FOLDER).is_dir())?;
            (main.into(), std::fs::read_dir(main.join(FOLDER)).ok()?.flatten().map(|entry| entry.path()).collect())
        }
    };
    let git = format!("git -C {}", quoted(&main.to_string_lossy()));
    let removal = |worktree: &PathBuf| {
        let branch = format!("worktree-{}", worktree.file_name().unwrap_or_default().to_string_lossy());
        format!(
            "{git} worktree remove --force {}; {git} branch -D {}",
            quoted(&worktree.to_string_lossy()),
            quoted(&branch)
        )
    };
    let lines: Vec<_> = worktrees.iter().map(removal).collect();
    (!lines.is_empty()).then(|| tool::shell(lines.join("\n")))
}
