//! The commands that describe bundles.

use std::io::Write;

use serde_json::json;

use super::Located;
use crate::bundle::{Bundle, Loaded, Shelf, Signature};
use crate::cli::output;
use crate::text;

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
        let (bundles, mut out) = (Shelf::open()?.load_all()?, anstream::stdout());
        if self.json {
            return bundles.iter().try_for_each(|bundle| Ok(output::json(&mut out, &as_json(bundle))?));
        }
        if bundles.is_empty() {
            writeln!(out, "No bundle is active. `hookrein bundle add` adds one.")?;
        }
        for bundle in bundles {
            writeln!(out, "{bundle}")?;
            if let Some(active) = &bundle.active {
                output::paragraph(&mut out, "  from ", &active.source.to_string())?;
            }
            bundle.problems().try_for_each(|problem| output::paragraph(&mut out, "  ! ", problem))?;
        }
        Ok(())
    }
}

fn as_json(bundle: &Loaded) -> serde_json::Value {
    let active = bundle.active.as_ref();
    let header = active.map(|active| &active.manifest.header);
    json!({
        "name": bundle.name, "required": bundle.is_required,
        "serial": header.map(|header| header.serial), "expires": header.map(|header| header.expires),
        "source": active.map(|active| active.source.to_string()),
        "signed_by": active.iter().flat_map(|active| &active.signatures).map(Signature::by).collect::<Vec<_>>(),
        "problems": bundle.problems().collect::<Vec<_>>(),
    })
}
