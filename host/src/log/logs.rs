//! The logs that `stats` and `report` read: this person's own, or files that were collected from many machines.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;
use xxhash_rust::xxh3::xxh3_64;

use super::DecisionRecord;
use super::answers::{self, Answered, Reply};
use super::lines::Lines;
use crate::base::dirs::Dirs;

/// Answers that are held in memory, at 16 bytes each.
const ANSWER_LIMIT: usize = 3_000_000;

pub(crate) enum Logs {
    Own(Dirs),
    Collected(Vec<LogFile>),
}

pub(crate) struct LogFile {
    path: PathBuf,
    /// The copy of a pipe, since the files are read twice.
    copy: Option<NamedTempFile>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum AnswerKind {
    Approved,
    Waived,
}

/// What was met beside the records.
pub(crate) struct ReadSummary {
    pub damaged: usize,
    pub answers: usize,
}

impl Logs {
    /// With no path, the person's own. A folder stands for the `.jsonl` files below it, and `-` for the standard input.
    pub fn open(paths: &[PathBuf], dirs: &Dirs) -> Result<Self> {
        if paths.is_empty() {
            return Ok(Self::Own(dirs.clone()));
        }
        let mut files = Vec::new();
        for path in paths {
            files.extend(files_at(path).with_context(|| format!("cannot read {}", path.display()))?);
        }
        Ok(Self::Collected(files))
    }

    pub fn own(&self) -> Option<&Dirs> {
        if let Self::Own(dirs) = self { Some(dirs) } else { None }
    }

    /// Shows each decision with what the person then answered.
    pub fn read(&self, mut visit: impl FnMut(DecisionRecord, Option<AnswerKind>)) -> Result<ReadSummary> {
        let answers = self.answers()?;
        let mut visit = |record: DecisionRecord| {
            let answer = answers.get(&xxh3_64(record.decision_id.as_bytes())).copied();
            visit(record, answer);
        };
        let damaged = match self {
            Self::Own(dirs) => {
                let mut records = super::decisions(dirs).follow()?;
                records.by_ref().try_for_each(|record| record.map(&mut visit))?;
                records.damaged
            }
            Self::Collected(files) => files.iter().map(|file| file.decisions(&mut visit)).sum::<Result<_>>()?,
        };
        Ok(ReadSummary { damaged, answers: answers.len() })
    }

    /// By the hash of the decision's id.
    fn answers(&self) -> Result<HashMap<u64, AnswerKind>> {
        let mut kinds = HashMap::new();
        let mut add = |Answered { decision_id, answer, .. }| {
            let kind = if answer == Reply::Approved { AnswerKind::Approved } else { AnswerKind::Waived };
            kinds.insert(xxh3_64(decision_id.as_bytes()), kind);
            ensure!(kinds.len() <= ANSWER_LIMIT, "the logs hold more than {ANSWER_LIMIT} answers; read fewer at once");
            Ok(())
        };
        match self {
            Self::Own(dirs) => answers::log(dirs).follow()?.try_for_each(|answered| add(answered?))?,
            Self::Collected(files) => {
                files.iter().try_for_each(|file| file.each_line(|line| as_answer(line).map_or(Ok(()), &mut add)))?;
            }
        }
        Ok(kinds)
    }
}

impl LogFile {
    fn each_line(&self, mut visit: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let unreadable = || format!("cannot read {}", self.path.display());
        let file = File::open(self.copy.as_ref().map_or(self.path.as_path(), NamedTempFile::path));
        let mut lines = Lines::new(BufReader::with_capacity(256 << 10, file.with_context(unreadable)?));
        while let Some(line) = lines.next().with_context(unreadable)? {
            if !line.text.is_empty() {
                visit(line.text)?;
            }
        }
        Ok(())
    }

    /// Returns the number of lines that are no record.
    fn decisions(&self, visit: &mut impl FnMut(DecisionRecord)) -> Result<usize> {
        let (mut is_log, mut damaged) = (false, 0);
        self.each_line(|line| {
            // Even a log's only line may have been cut short while it was collected.
            is_log = is_log || memchr::memmem::find(line, b"\"decision_id\"").is_some();
            match serde_json::from_slice::<DecisionRecord>(line) {
                Ok(record) if !(record.decision_id.is_empty() || record.row.decision.is_empty()) => visit(record),
                _ => damaged += usize::from(as_answer(line).is_none()),
            }
            Ok(())
        })?;
        let advice = "a log is JSON Lines in UTF-8, and not compressed";
        ensure!(is_log || damaged == 0, "{} holds no record; {advice}", self.path.display());
        Ok(damaged)
    }
}

fn as_answer(line: &[u8]) -> Option<Answered> {
    memchr::memmem::find(line, b"\"answer\"").and_then(|_| serde_json::from_slice(line).ok())
}

fn files_at(path: &Path) -> Result<Vec<LogFile>> {
    let in_place = |path: &Path| LogFile { path: path.into(), copy: None };
    if path.is_file() {
        return Ok(vec![in_place(path)]);
    }
    if path.is_dir() {
        let all = walkdir::WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
        let all = all.collect::<Result<Vec<_>, _>>()?;
        let logs =
            all.iter().map(|found| found.path()).filter(|path| path.extension().is_some_and(|end| end == "jsonl"));
        let files: Vec<_> = logs.filter(|path| path.is_file()).map(in_place).collect();
        ensure!(!files.is_empty(), "it holds no .jsonl file");
        return Ok(files);
    }
    let mut copy = NamedTempFile::new()?;
    if path == Path::new("-") {
        io::copy(&mut io::stdin(), &mut copy)
    } else {
        io::copy(&mut File::open(path)?, &mut copy)
    }?;
    Ok(vec![LogFile { path: path.into(), copy: Some(copy) }])
}
