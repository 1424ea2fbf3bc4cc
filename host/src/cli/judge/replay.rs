//! `hookrein replay`.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;
use serde_json::json;

use crate::base::dirs::Dirs;
use crate::base::project;
use crate::base::text;
use crate::chain::{Chain, CompileMode};
use crate::cli::output::{self, STRONG};
use crate::client::CLIENTS;
use crate::deploy;
use crate::log::{DecisionRecord, Row};
use crate::replay::{self, LoggedStops};
use crate::verdict::Enforcement;

#[derive(clap::Args)]
pub struct Args {
    /// Transcripts of any client; if left out, this project's recent sessions
    files: Vec<PathBuf>,
    /// Use this file in place of your config, and show what it would change
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// A .wasm file, a built-in's name, or a bundle or its folder, in place of the configured chain; may repeat
    #[arg(long, conflicts_with = "config")]
    policy: Vec<String>,
    /// How many recent sessions of each client to take when no file is given
    #[arg(long, default_value_t = 10, conflicts_with = "files")]
    recent: usize,
    /// Print one row of JSON for each call
    #[arg(long)]
    json: bool,
}

const UNSEEN: &str = "A replay sees no files, git status or variables. So it misses the stops that depend on them, such \
                      as those for unsaved work, locks and scripts, and it knows of no waiver or approval.";

#[derive(serde::Serialize)]
struct RowWithLog<'a> {
    #[serde(flatten)]
    row: &'a Row,
    #[serde(skip_serializing_if = "Option::is_none")]
    logged: Option<serde_json::Value>,
}

type Replayed = Vec<Result<Vec<Row>>>;

impl Args {
    pub fn run(self) -> Result<()> {
        let (dirs, root) = (Dirs::from_env(), project::current()?);
        let files = self.files(&dirs, &root)?;
        let current = || Chain::load(&dirs, &root, CompileMode::Patient);
        let chain = match &self.config {
            Some(file) => {
                file.metadata().with_context(|| format!("cannot read {}", file.display()))?;
                Chain::with_user_file(&dirs, &root, file)
            }
            None if self.policy.is_empty() => current(),
            None => deploy::chain_of(&dirs, &self.policy, None)?,
        };
        if let Some(mistake) = chain.mistakes().next() {
            return Err(mistake.clone().into());
        }
        let replayed = replay_all(&chain, &files);
        let rows = || replayed.iter().flatten().flatten();
        let out = &mut BufWriter::new(anstream::stdout().lock());
        let logged = LoggedStops::of(&dirs, &files)?;
        if self.json {
            for row in rows() {
                let logged = logged
                    .find(row)
                    .map(|record| json!({"decision_id": record.decision_id, "decision": record.row.decision}));
                output::json(out, &RowWithLog { row, logged })?;
            }
        } else if self.config.is_some() {
            show_changes(out, &replay_all(&current(), &files), &replayed)?;
        } else {
            for (file, rows) in files.iter().zip(&replayed).filter_map(|(file, rows)| Some((file, rows.as_ref().ok()?)))
            {
                show(out, rows.iter().flat_map(with_later).filter(|row| row.is_notable()).map(|row| (row, None)))?;
                show_logged(out, file, &logged.not_among(file, rows))?;
            }
        }
        if !self.json {
            summarise(out, &replayed)?;
            writeln!(out)?;
            if logged.count() > 0 {
                writeln!(out, "The log has {} from when these sessions ran.", output::count(logged.count(), "stop"))?;
            }
            output::paragraph(out, "", UNSEEN)?;
        }
        out.flush()?;
        let failures = files.iter().zip(&replayed).filter_map(|(file, rows)| Some((file, rows.as_ref().err()?)));
        let failures: Vec<_> =
            failures.map(|(file, why)| format!("cannot replay {}: {why:#}", file.display())).collect();
        ensure!(failures.is_empty(), failures.join("\n"));
        Ok(())
    }

    fn files(&self, dirs: &Dirs, root: &Path) -> Result<Vec<PathBuf>> {
        if !self.files.is_empty() {
            return Ok(self.files.clone());
        }
        let readers = CLIENTS.iter().filter_map(|client| client.transcript_reader());
        let recent = readers.flat_map(|reader| reader.project_files(&dirs.home, root).into_iter().take(self.recent));
        match recent.collect::<Vec<_>>() {
            files if files.is_empty() => {
                bail!("no client has a session of {}; name a transcript's file", root.display())
            }
            files => Ok(files),
        }
    }
}

fn replay_all(chain: &Chain, files: &[PathBuf]) -> Replayed {
    let bytes = files.iter().filter_map(|file| file.metadata().ok()).map(|file| file.len()).sum();
    let style = ProgressStyle::with_template("Replaying {wide_bar} {percent:>3}%");
    let bar = ProgressBar::new(bytes).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    let replayed =
        files.par_iter().with_max_len(1).map(|file| replay::replay(chain, file, |read| bar.inc(read))).collect();
    bar.finish_and_clear();
    replayed
}

fn with_later(row: &Row) -> impl Iterator<Item = &Row> {
    std::iter::once(row).chain(&row.later)
}

/// Rows of one file, each with the decision that it had before, if that is the point.
fn show<'a>(out: &mut impl Write, rows: impl Iterator<Item = (&'a Row, Option<&'a str>)>) -> io::Result<()> {
    let mut rows = rows.peekable();
    let Some((first, _)) = rows.peek() else { return Ok(()) };
    writeln!(out, "{STRONG}{}{STRONG:#}", text::one_line(&first.file))?;
    for (row, before) in rows {
        let before = before.map(|before| format!("{} -> ", output::level(before))).unwrap_or_default();
        output::line(out, &format!("{before}{} ", output::level(&row.decision)), &row.title())?;
        output::findings(out, row)?;
    }
    writeln!(out)
}

fn show_logged(out: &mut impl Write, file: &Path, stops: &[&DecisionRecord]) -> io::Result<()> {
    if stops.is_empty() {
        return Ok(());
    }
    writeln!(out, "{STRONG}{}{STRONG:#}, as logged when it ran", text::one_line(&file.to_string_lossy()))?;
    for DecisionRecord { row, .. } in stops {
        output::line(out, &format!("{} ", output::level(&row.decision)), &row.title())?;
        output::findings(out, row)?;
    }
    writeln!(out)
}

fn show_changes(out: &mut impl Write, before: &Replayed, after: &Replayed) -> io::Result<()> {
    let mut count = 0;
    for (before, after) in before.iter().flatten().zip(after.iter().flatten()) {
        let changed = after.iter().zip(before).filter(|(new, old)| new.decision != old.decision);
        show(out, changed.map(|(new, old)| (new, Some(old.decision.as_str()))).inspect(|_| count += 1))?;
        let is_new =
            |row: &Row, old: &Row| old.later.iter().all(|its| (its.event, &its.decision) != (row.event, &row.decision));
        let later =
            after.iter().zip(before).flat_map(|(new, old)| new.later.iter().filter(move |row| is_new(row, old)));
        show(out, later.map(|row| (row, None)))?;
    }
    writeln!(out, "This config changes the decision on {}.", output::count(count, "call"))
}

fn summarise(out: &mut impl Write, replayed: &Replayed) -> io::Result<()> {
    let rows = || replayed.iter().flatten().flatten();
    let with = |decision| rows().filter(|row| row.decision == decision).count();
    let (calls, sessions) =
        (output::count(rows().count(), "call"), output::count(replayed.iter().flatten().count(), "session"));
    writeln!(
        out,
        "{calls} in {sessions}: {} denied, {} asked, {} given context.",
        with("deny"),
        with("ask"),
        with("context")
    )?;
    if let held @ 1.. = rows().flat_map(|row| &row.later).filter(|row| row.is_stop()).count() {
        writeln!(out, "{} would have been held.", output::count(held, "turn"))?;
    }
    let mut by_rule = BTreeMap::<_, usize>::new();
    for (standing, finding) in rows().flat_map(with_later).flat_map(Row::all_findings) {
        *by_rule.entry((standing, &finding.policy, &finding.rule, finding.level)).or_default() += 1;
    }
    for ((standing, policy, rule, level), count) in by_rule {
        let aside = if standing == Enforcement::Enforced { String::new() } else { format!(" ({standing})") };
        output::line(
            out,
            &format!("{count:>6}  {} ", output::level(level.as_str())),
            &format!("{policy}/{rule}{aside}"),
        )?;
    }
    Ok(())
}
