//! What an undo needs of git: the files that were left to a commit, and refs for commits that have none.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::base::platform::{self, RealPath};
use crate::snapshot::{
    self, Observer, Orphan, Plan, SavedNode, SavedRepository, SkipReason, StagedVersion, Store, UndoSelection,
    UndoStep, UndoVerb,
};

/// Puts a copy in the place of each of the plan's [`SavedNode::Committed`].
pub(super) fn fetch_committed(store: &Store, plan: &mut Plan, selection: &UndoSelection) {
    for repository in &plan.record.repositories {
        let is_its = |step: &&mut UndoStep| matches!(&step.wanted, SavedNode::Committed(own) if own == repository);
        let mut steps: Vec<_> = plan.steps.iter_mut().filter(is_its).collect();
        if !steps.is_empty() && check_out(store, repository, &mut steps).is_err() {
            steps.iter_mut().for_each(|step| step.wanted = SavedNode::Skipped(SkipReason::Unreadable));
        }
    }
    plan.steps.retain_mut(|step| {
        match (&step.wanted, step.verb) {
            (SavedNode::Absent, _) if !selection.delete => return false,
            (SavedNode::Absent, UndoVerb::Restore) => step.verb = UndoVerb::Delete,
            (SavedNode::Skipped(_) | SavedNode::Committed(_), UndoVerb::Restore) => step.verb = UndoVerb::Lost,
            _ => {}
        }
        step.wanted != step.found
    });
}

/// Through an index and a folder of its own, so that line ends and filters apply and the repository stays as it is.
fn check_out(store: &Store, repository: &SavedRepository, steps: &mut [&mut UndoStep]) -> io::Result<()> {
    let scratch = tempfile::tempdir()?;
    let folder = scratch.path().real_path()?;
    let (files, list) = (folder.join("files/"), folder.join("list"));
    let inside = |path: &Path| path.strip_prefix(&repository.top).unwrap_or(path).to_owned();
    let names =
        steps.iter().flat_map(|step| [&platform::path_bytes(inside(&step.path).as_os_str()), &b"\0"[..]].concat());
    fs::write(&list, Vec::from_iter(names))?;
    let with_index = || {
        let mut git = git(&repository.top);
        git.env("GIT_INDEX_FILE", folder.join("index")).args(["-c", "core.splitIndex=false"]);
        git
    };
    run(with_index().args(["read-tree", "--end-of-options", repository.head.as_deref().unwrap_or_default()]))?;
    let held = run(with_index().args(["ls-files", "-z"]))?;
    let held: std::collections::HashSet<_> = held.split(|byte| *byte == 0).collect();
    // It fails for the paths that the commit lacks, and writes the others.
    let _ =
        run(with_index().args(["checkout-index", "-z", "--stdin", "--prefix"]).arg(&files).stdin(File::open(list)?));
    let mut observer = Observer::default();
    for step in steps {
        let name = inside(&step.path);
        step.wanted = match snapshot::capture(store, &mut observer, &files.join(&name)) {
            Ok(SavedNode::Absent) if held.contains(&*platform::path_bytes(name.as_os_str())) => {
                SavedNode::Skipped(SkipReason::Unreadable)
            }
            captured => captured.unwrap_or_else(SavedNode::Skipped),
        };
        // Of a mode, git keeps only whether the file can be run. Unless the call changed that, it left the mode alone.
        if let (SavedNode::File { mode, .. }, SavedNode::File { mode: found, .. }) = (&mut step.wanted, &step.found)
            && (*mode ^ found) & 0o100 == 0
        {
            *mode = *found;
        }
    }
    Ok(())
}

/// Commits that get a ref again. No branch that exists is moved.
pub(crate) struct Recovery {
    pub orphan: Orphan,
    /// The ref to make, in full. None for a stash.
    pub new_ref: Option<String>,
    pub state: RecoveryState,
}

pub(crate) enum RecoveryState {
    Planned,
    Done,
    Failed(String),
}

impl Recovery {
    /// None if the ref is there and the commits are not lost. `id` is that of the call.
    pub(super) fn of(orphan: &Orphan, id: &str) -> Option<Self> {
        let ask = |args: &[&str]| {
            run(git(&orphan.repository).args(args)).map(|out| String::from_utf8_lossy(&out).into_owned())
        };
        let planned = |new_ref| Self { orphan: orphan.clone(), new_ref, state: RecoveryState::Planned };
        if orphan.reference == "refs/stash" {
            let is_listed = ask(&["stash", "list", "--format=%H"]).is_ok_and(|listed| listed.contains(&orphan.tip));
            return (!is_listed).then(|| planned(None));
        }
        let reference = &orphan.reference;
        if reference != "HEAD" && ask(&["show-ref", "--verify", "--quiet", reference]).is_err() {
            return Some(planned(Some(reference.clone())));
        }
        let holders =
            ask(&["for-each-ref", "--count=1", &format!("--contains={}", orphan.tip), "refs/heads", "refs/tags"]);
        let branch = reference.strip_prefix("refs/heads/").unwrap_or("commits");
        let is_held = holders.is_ok_and(|holders| !holders.is_empty());
        (!is_held).then(|| planned(Some(format!("refs/heads/{branch}-before-{id}"))))
    }

    pub(super) fn carry_out(&mut self) {
        let Orphan { repository, tip, .. } = &self.orphan;
        let made = match &self.new_ref {
            // With an empty old value, git refuses to replace a ref.
            Some(new_ref) => run(git(repository).args(["update-ref", "--", new_ref, tip, ""])),
            None => {
                run(git(repository).args(["log", "-1", "--format=%s", "--end-of-options", tip])).and_then(|subject| {
                    run(git(repository).args(["stash", "store", "-m", String::from_utf8_lossy(&subject).trim(), tip]))
                })
            }
        };
        self.state = made.map_or_else(|error| RecoveryState::Failed(error.to_string()), |_| RecoveryState::Done);
    }
}

/// A staged version that goes back into the index. It never takes the place of another that is only staged.
pub(crate) struct Restaging {
    pub version: StagedVersion,
    pub state: RecoveryState,
}

impl Restaging {
    /// None if it is still staged, or if commits were made since, which it would seem to take back.
    pub(super) fn of(version: &StagedVersion) -> Option<Self> {
        let StagedVersion { repository: SavedRepository { top, head }, path, blob, .. } = version;
        let text = |out: Vec<u8>| String::from_utf8_lossy(&out).trim().to_owned();
        let about_file = |args: &[&str]| run(git(top).arg("--literal-pathspecs").args(args).arg("--").arg(path));
        let head_now = run(git(top).args(["rev-parse", "--verify", "--quiet", "HEAD"])).ok().map(text);
        let is_ancestor = |then: &String| {
            run(git(top).args(["merge-base", "--is-ancestor", "--end-of-options", then, "HEAD"])).is_ok()
        };
        let is_superseded = head_now != *head && head.as_ref().is_none_or(is_ancestor);
        if is_superseded || about_file(&["ls-files", "--stage"]).is_ok_and(|staged| text(staged).contains(blob)) {
            return None;
        }
        let state = match about_file(&["diff", "--cached", "--name-only"]) {
            Ok(staged) if staged.is_empty() => RecoveryState::Planned,
            Ok(_) => RecoveryState::Failed(format!("another version is staged; `git show {blob}` prints this one")),
            Err(error) => RecoveryState::Failed(error.to_string()),
        };
        Some(Self { version: version.clone(), state })
    }

    pub(super) fn carry_out(&mut self) {
        let StagedVersion { repository: SavedRepository { top, .. }, path, mode, blob } = &self.version;
        if let RecoveryState::Planned = self.state {
            let inside = path.strip_prefix(top).unwrap_or(path);
            // `update-index` would take an id whose blob is gone.
            let staged = run(git(top).args(["cat-file", "-s", "--end-of-options", blob])).and_then(|_| {
                run(git(top).args(["update-index", "--add", "--cacheinfo", &format!("{mode:o}"), blob]).arg(inside))
            });
            self.state = staged.map_or_else(|error| RecoveryState::Failed(error.to_string()), |_| RecoveryState::Done);
        }
    }
}

fn git(top: &Path) -> Command {
    let mut git = Command::new("git");
    git.current_dir(top).env("GIT_CEILING_DIRECTORIES", top.parent().unwrap_or(top)).stdin(Stdio::null());
    git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
    // A repository's config can name any program as either.
    git.args(["-c", "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null"]);
    git
}

fn run(git: &mut Command) -> io::Result<Vec<u8>> {
    let output = git.output()?;
    let complaint = || io::Error::other(String::from_utf8_lossy(&output.stderr).trim().to_owned());
    if output.status.success() { Ok(output.stdout) } else { Err(complaint()) }
}
