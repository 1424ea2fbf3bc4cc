//! `hookrein bundle diff`.

use std::io::Write;
use std::process::ExitCode;

use anyhow::{Context, Result};

use crate::cli::output;
use crate::config::DEFAULT_POLICIES;
use crate::deploy::{self, BundleVersion, Difference, Impact, InstalledBundles};
use crate::runtime::CodeCache;

#[derive(clap::Args)]
#[command(allow_missing_positional = true)]
pub struct Diff {
    /// A bundle's folder, file, URL or oci:// reference [default: the active bundle of NEW's name]
    old: Option<String>,
    /// The version to compare with it, in any of those forms
    new: String,
    /// Exit with 1 if a change is weaker, or may be
    #[arg(long)]
    check: bool,
    /// Print a line of JSON for each change
    #[arg(long)]
    json: bool,
}

impl Diff {
    pub fn run(self) -> Result<ExitCode> {
        let (installed, new) = (InstalledBundles::open()?, BundleVersion::open(&self.new)?);
        let name = &new.header.name;
        let old = match &self.old {
            Some(old) => BundleVersion::open(old)?,
            None => {
                let active = installed.active(name).context("name the old version too, before the new one")?;
                BundleVersion::of_active(&active, &installed.store_for(name))?
            }
        };
        // A publisher cannot know which machines let the bundle replace a default, so it counts as if all did.
        let pinned = installed.controls.bundles.get(name);
        let replaces = |policy: &str| match self.old {
            Some(_) => DEFAULT_POLICIES.contains(&policy),
            None => pinned.is_some_and(|pinned| pinned.lets_replace(policy)),
        };
        let differences = deploy::compare(&old, &new, replaces, &CodeCache::of_user(&installed.dirs))?;
        let out = &mut anstream::stdout().lock();
        if self.json {
            differences.iter().try_for_each(|difference| output::json(out, difference))?;
        } else {
            writeln!(out, "{} serial {} -> {name} serial {}", old.header.name, old.header.serial, new.header.serial)?;
            for difference in &differences {
                let impact = format!("{:<9}", format!("{:?}", difference.impact).to_lowercase());
                output::paragraph(out, &impact, &difference.to_string())?;
            }
            writeln!(out, "{}", conclusion(&differences))?;
        }
        Ok(u8::from(self.check && differences.iter().any(Difference::may_weaken)).into())
    }
}

fn conclusion(differences: &[Difference]) -> String {
    let with = |impact| differences.iter().filter(|difference| difference.impact == impact).count();
    let all = output::count(differences.len(), "change");
    match (with(Impact::Weaker), with(Impact::Unknown)) {
        _ if differences.is_empty() => "No change.".into(),
        (0, 0) => format!("{all}, none weaker."),
        (weaker, 0) => format!("{all}: {weaker} weaker."),
        (weaker, unknown) => format!("{all}: {weaker} weaker, and {unknown} that may be."),
    }
}
