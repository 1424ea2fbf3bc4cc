//! The commands that describe bundles.

use std::io::Write;

use serde_json::json;

use super::Located;
use crate::base::text;
use crate::bundle::{Bundle, Signature};
use crate::cli::output;
use crate::deploy::{BundleStatus, InstalledBundles};

#[derive(clap::Args)]
pub struct Inspect {
    #[command(flatten)]
    located: Located,
    /// Print the manifest alone: the exact bytes that are signed
    #[arg(long, conflicts_with = "json")]
    manifest: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Inspect {
    pub fn run(self) -> anyhow::Result<()> {
        let bundle = self.located.source.fetch()?;
        let (manifest, mut out) = (&bundle.manifest, std::io::stdout());
        if self.manifest {
            let is_terminal = std::io::IsTerminal::is_terminal(&out);
            let shown = if is_terminal { text::printable(&manifest.text) } else { manifest.text.as_str().into() };
            return Ok(write!(out, "{shown}")?);
        }
        if self.json {
            let header = &manifest.header;
            let described = json!({
                "name": header.name, "serial": header.serial, "expires": header.expires,
                "signed_by": bundle.signatures.iter().map(Signature::by).collect::<Vec<_>>(),
                "signers": header.signers, "threshold": header.threshold, "revoked": header.revoked,
                "components": header.components, "config": toml::from_str::<toml::Table>(&manifest.entries)?,
                "cases": manifest.cases(),
            });
            return Ok(output::json(&mut out, &described)?);
        }
        describe(&bundle)
    }
}

fn describe(bundle: &Bundle) -> anyhow::Result<()> {
    let (header, mut out) = (&bundle.manifest.header, anstream::stdout());
    let mut row = |label: &str, value: &dyn std::fmt::Display| writeln!(out, "{label:<12}{value}");
    row("name", &header.name)?;
    row("serial", &header.serial)?;
    match header.expires {
        Some(expiry) if expiry.has_passed() => row("expired", &expiry)?,
        Some(expiry) => row("expires", &expiry)?,
        None => row("expires", &"never")?,
    }
    if bundle.signatures.is_empty() {
        row("signed by", &"nobody")?;
    }
    bundle.signatures.iter().try_for_each(|signature| row("signed by", &signature.by()))?;
    header.signers.iter().try_for_each(|signer| row("next signer", signer))?;
    header.threshold.iter().try_for_each(|threshold| row("threshold", threshold))?;
    header.revoked.iter().try_for_each(|key| row("revokes", key))?;
    header.components.iter().try_for_each(|digest| row("component", digest))?;
    if let Some(cases) = bundle.manifest.cases().and_then(|text| text.parse::<toml::Table>().ok()) {
        row("cases", &cases.get("case").and_then(toml::Value::as_array).map_or(0, Vec::len))?;
    }
    Ok(writeln!(out, "\n{}", text::printable(bundle.manifest.entries.trim()))?)
}

#[derive(clap::Args)]
pub struct List {
    /// Print a line of JSON for each bundle
    #[arg(long)]
    json: bool,
}

impl List {
    pub fn run(self) -> anyhow::Result<()> {
        let (bundles, mut out) = (InstalledBundles::open()?.statuses()?, anstream::stdout());
        if self.json {
            return bundles.iter().try_for_each(|bundle| Ok(output::json(&mut out, bundle)?));
        }
        if bundles.is_empty() {
            writeln!(out, "No bundle is active. `hookrein bundle add` adds one.")?;
        }
        Ok(bundles.iter().try_for_each(|bundle| show_status(&mut out, bundle))?)
    }
}

pub fn show_status(out: &mut impl Write, bundle: &BundleStatus) -> std::io::Result<()> {
    writeln!(out, "{}", bundle.title)?;
    bundle.source.iter().try_for_each(|source| output::paragraph(out, "  from ", source))?;
    if let Some(attempt) = bundle.last_update.as_ref().filter(|attempt| attempt.error.is_none()) {
        output::paragraph(out, "  last fetched at ", &attempt.time)?;
    }
    bundle.weakened.iter().try_for_each(|change| output::paragraph(out, "  this version may weaken ", change))?;
    bundle.problems.iter().try_for_each(|problem| output::paragraph(out, "  ! ", problem))
}
