//! Lasting waivers: exceptions that hold for one project until the person revokes them.
//!
//! Each is a file of its own, since the log of answers is rotated away.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::DecisionRecord;
use super::answers::{self, Reply, Subject};
use crate::base::dirs::Dirs;
use crate::base::{clock, disk, project};
use crate::model::Level;

/// The version of a waiver's file. A later release reads every earlier one.
const FORMAT: u32 = 1;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct LastingWaiver {
    format: u32,
    /// The stop that was waived.
    pub decision_id: String,
    /// RFC 3339.
    pub time: String,
    /// As [`project_of`] gives it.
    pub project: PathBuf,
    pub covers: Vec<Subject>,
}

/// All worktrees of a repository are one project.
pub(crate) fn project_of(root: &Path) -> PathBuf {
    project::main_worktree(root).unwrap_or_else(|| root.into())
}

/// What a lasting waiver of this call would cover, or why there can be none.
pub(crate) fn subjects(record: &DecisionRecord) -> Result<Vec<Subject>> {
    let row = &record.row;
    super::waiver::subjects(row)?;
    ensure!(!record.always_asks, "this kind of stop is always asked about; waive it for a while with --for");
    let stops = row.findings.iter().filter(|finding| finding.level > Level::Context);
    let covers: Option<Vec<_>> = stops.map(|finding| Subject::whole(finding, &row.summary)).collect();
    let mut covers = covers.context("its target is too long to be recognised again")?;
    ensure!(!covers.is_empty(), "a fault stopped it, and that needs mending; see `hookrein doctor`");
    covers.dedup();
    Ok(covers)
}

/// Keeps the exception for the project of a logged call.
pub(crate) fn grant(dirs: &Dirs, record: &DecisionRecord, since: u64) -> Result<LastingWaiver> {
    let id = &record.decision_id;
    let covers = subjects(record).with_context(|| format!("decision {id} cannot be waived for good"))?;
    let project = project_of(Path::new(&record.root));
    let waiver = LastingWaiver { format: FORMAT, decision_id: id.clone(), time: clock::format(since), project, covers };
    disk::replace_private(&file(dirs, id), &serde_json::to_vec_pretty(&waiver)?).context("cannot store the waiver")?;
    // This answer has expired already. It only records what the person did.
    let (session, until, covers) = (record.session.clone(), waiver.time.clone(), waiver.covers.clone());
    answers::add(dirs, id, since, Reply::Waived { session, until, covers })?;
    Ok(waiver)
}

/// Those of every project, oldest first. One that cannot be read is an error in its place.
pub(crate) fn all(dirs: &Dirs) -> Vec<Result<LastingWaiver>> {
    let files = fs::read_dir(folder(dirs)).into_iter().flatten().flatten().map(|file| file.path());
    let read = |path: PathBuf| read(&path).with_context(|| format!("cannot read {}", path.display()));
    let mut waivers: Vec<_> =
        files.filter(|path| path.extension().is_some_and(|end| end == "json")).map(read).collect();
    waivers.sort_by_key(|waiver| waiver.as_ref().ok().and_then(|waiver| clock::parse(&waiver.time)));
    waivers
}

/// Whether there was one.
pub(crate) fn revoke(dirs: &Dirs, id: &str) -> io::Result<bool> {
    match fs::remove_file(file(dirs, id)) {
        Err(error) if disk::is_absent(&error) => Ok(false),
        removed => removed.map(|()| true),
    }
}

fn read(path: &Path) -> Result<LastingWaiver> {
    let waiver: LastingWaiver = serde_json::from_str(&disk::read_text(path, 1 << 20)?)?;
    ensure!(waiver.format <= FORMAT, "a later hookrein wrote it, in format {}", waiver.format);
    Ok(waiver)
}

fn folder(dirs: &Dirs) -> PathBuf {
    dirs.state.join("waivers")
}

fn file(dirs: &Dirs, id: &str) -> PathBuf {
    folder(dirs).join(id.replace(|c: char| !c.is_ascii_alphanumeric(), "_") + ".json")
}
