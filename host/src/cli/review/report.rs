//! `hookrein report`.

use std::fs::OpenOptions;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::log::{LogFiles, LogFilter};
use crate::base::disk;
use crate::cli::output;
use crate::report::Report;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    files: LogFiles,
    #[command(flatten)]
    filter: LogFilter,
    /// Where to write the page; - for standard output
    #[arg(long, short, value_name = "FILE", default_value = "hookrein-report.html")]
    output: PathBuf,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let page = Report::gather(&self.files.open()?, self.filter.test()?)?.html();
        if self.output == *"-" {
            return Ok(io::stdout().write_all(page.as_bytes())?);
        }
        // It quotes the log, so a new file is as private as the log.
        let file = disk::open_private(&self.output, OpenOptions::new().write(true).truncate(true));
        file.and_then(|mut file| file.write_all(page.as_bytes()))
            .with_context(|| format!("cannot write {}", self.output.display()))?;
        Ok(output::paragraph(
            &mut anstream::stdout(),
            "",
            &format!("Wrote {}", std::path::absolute(&self.output)?.display()),
        )?)
    }
}
