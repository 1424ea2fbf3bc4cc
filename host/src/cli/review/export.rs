//! `hookrein log export`.

use std::io::Write;

use anyhow::{Context, Result};

use crate::base::dirs::Dirs;
use crate::cli::output;
use crate::log::export::{ExportSettings, Exporter};
use crate::log::{self, answers};

#[derive(clap::Args)]
pub struct Args {
    /// The collector's OTLP/HTTP address, to which /v1/logs is added [default: as OTEL_EXPORTER_OTLP_* say]
    #[arg(long, value_name = "URL")]
    otlp: Option<Option<String>>,
    /// Also send your approvals and waivers
    #[arg(long)]
    answers: bool,
    /// Give up on records that the collector calls invalid, and go on with the rest
    #[arg(long)]
    skip_rejected: bool,
}

impl Args {
    pub fn run(&self) -> Result<()> {
        let (dirs, mut warnings) = (Dirs::from_env(), Vec::new());
        let base = self.otlp.as_ref().and_then(Option::as_deref);
        let settings = ExportSettings::read(base, &|name| std::env::var(name).ok(), &mut warnings)?;
        let destination = settings.destination();
        let mut exporter = Exporter::new(settings, self.skip_rejected)?;
        let exported = exporter.export(&log::decisions(&dirs));
        let exported =
            exported.and_then(|()| if self.answers { exporter.export(&answers::log(&dirs)) } else { Ok(()) });

        warnings.append(&mut exporter.warnings);
        warnings.dedup();
        warnings.extend(
            (exporter.damaged > 0).then(|| format!("left out {}", output::count(exporter.damaged, "damaged line"))),
        );
        warnings.iter().try_for_each(|warning| output::paragraph(&mut anstream::stderr(), "warning: ", warning))?;
        let sent = output::count(exporter.sent, "record");
        exported.with_context(|| format!("sent {sent} to {destination}, and the next export sends the rest"))?;
        Ok(writeln!(anstream::stdout(), "Sent {sent} to {destination}")?)
    }
}
