//! `hookrein replay`.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;

use crate::chain::{Chain, Pace};
use crate::cli::output::{self, STRONG};
use crate::client::CLIENTS;
use crate::dirs::{self, Dirs};
use crate::log::Row;
use crate::{replay, text};

#[derive(clap::Args)]
pub struct Args {
    /// Transcripts of any client; if left out, this project's recent sessions
    files: Vec<PathBuf>,
    /// Use this file in place of your config, and show what it would change
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// How many recent sessions of each client to take when no file is given
    #[arg(long, default_value_t = 10, conflicts_with = "files")]
    recent: usize,
    /// Print one row of JSON for each call
    #[arg(long)]
    json: bool,
}

type Replayed = Vec<Result<Vec<Row>>>;

impl Args {
    pub fn run(self) -> Result<()> {
        let (dirs, root) = (Dirs::from_env(), dirs::current_project()?);
        let files = self.files(&dirs, &root)?;
        let current = || Chain::load(&dirs, &root, Pace::Patient);
        let chain = match &self.config {
            Some(file) => {
                file.metadata().with_context(|| format!("cannot read {}", file.display()))?;
                Chain::with_user_file(&dirs, &root, file)
            }
            None => current(),
        };
        if let Some(mistake) = chain.mistakes().next() {
            return Err(mistake.clone().into());
        }
        let replayed = replay_all(&chain, &files);
        let rows = || replayed.iter().flatten().flatten();
        let out = &mut BufWriter::new(anstream::stdout().lock());
        if self.json {
            rows().try_for_each(|row| output::json(out, row))?;
        } else if self.config.is_some() {
            show_changes(out, &replay_all(&current(), &files), &replayed)?;
        } else {
            for rows in replayed.iter().flatten() {
                show(out, rows.iter().filter(|row| row.is_notable()).map(|row| (row, None)))?;
            }
        }
        if !self.json {
            summarise(out, &replayed)?;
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
        let recent =
            CLIENTS.iter().flat_map(|client| client.recent_transcripts(&dirs.home, root).into_iter().take(self.recent));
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

/// Rows of one file, each with the decision that it had before, if that is the point.
fn show<'a>(out: &mut impl Write, rows: impl Iterator<Item = (&'a Row, Option<&'a str>)>) -> io::Result<()> {
    let mut rows = rows.peekable();
    let Some((first, _)) = rows.peek() else { return Ok(()) };
    writeln!(out, "{STRONG}{}{STRONG:#}", text::one_line(&first.file))?;
    for (row, before) in rows {
        let before = before.map(|before| format!("{} -> ", output::level(before))).unwrap_or_default();
        output::line(
            out,
            &format!("{before}{} ", output::level(&row.decision)),
            &format!("{} {}", row.tool, row.summary),
        )?;
        output::findings(out, row)?;
    }
    writeln!(out)
}

fn show_changes(out: &mut impl Write, before: &Replayed, after: &Replayed) -> io::Result<()> {
    let mut count = 0;
    for (before, after) in before.iter().flatten().zip(after.iter().flatten()) {
        let changed = after.iter().zip(before).filter(|(new, old)| new.decision != old.decision);
        show(out, changed.map(|(new, old)| (new, Some(old.decision.as_str()))).inspect(|_| count += 1))?;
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
    let mut by_rule = BTreeMap::<_, usize>::new();
    for finding in rows().flat_map(|row| &row.findings) {
        *by_rule.entry((&finding.policy, &finding.rule, finding.level)).or_default() += 1;
    }
    for ((policy, rule, level), count) in by_rule {
        output::line(out, &format!("{count:>6}  {} ", output::level(level.as_str())), &format!("{policy}/{rule}"))?;
    }
    Ok(())
}
