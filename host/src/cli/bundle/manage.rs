//! The commands of a machine that enforces bundles.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, ensure};

use super::{Located, Offered, name, read_signers, report, warn};
use crate::bundle::{Fingerprint, KeyFile, Name, Pin, Signer};
use crate::config;
use crate::deploy::{self, Activation, BundleChange, Impact, InstalledBundles};

#[derive(clap::Args)]
pub struct Verify {
    #[command(flatten)]
    located: Located,
    #[command(flatten)]
    offered: Offered,
}

impl Verify {
    pub fn run(self) -> anyhow::Result<()> {
        let (installed, offer) = (InstalledBundles::open()?, self.offered.read()?);
        let bundle = self.located.source.fetch()?;
        let header = &bundle.manifest.header;
        let pin = if offer.signers.is_empty() {
            config::admit(&bundle, installed.read(&header.name)?.as_ref(), offer, &installed.controls)?
        } else {
            offer.into_pin()?
        };
        let pin = pin.revoking(&installed.controls.revoked_signers);
        config::verify(&bundle, &pin)?;
        let mut out = anstream::stdout();
        writeln!(out, "Verified {} serial {}", header.name, header.serial)?;
        let signed = |signer: &&Signer| bundle.signatures.iter().any(|made| made.by() == signer.fingerprint());
        pin.trusted().filter(signed).try_for_each(|signer| Ok(writeln!(out, "  signed by {signer}")?))
    }
}

#[derive(clap::Args)]
pub struct Add {
    #[command(flatten)]
    located: Located,
    #[command(flatten)]
    offered: Offered,
    /// Accept a lower serial than the active one, as when going from a canary source back to the stable one
    #[arg(long)]
    allow_rollback: bool,
}

impl Add {
    pub fn run(self) -> anyhow::Result<()> {
        let (installed, offer) = (InstalledBundles::open()?, self.offered.read()?);
        let source = self.located.source.under(&std::env::current_dir()?);
        let activation = installed.activate(&source.fetch()?, source, offer, self.allow_rollback.then_some(0))?;
        if installed.controls.requires(&activation.change.name) {
            // The bundle is in force either way, so this is no failure of the command.
            deploy::compile_store().unwrap_or_else(|error| warn(&format!("{error:#}")));
        }
        announce(&activation)
    }
}

#[derive(clap::Args)]
pub struct Update {
    /// The bundles to update [default: all of yours, and as root those that the managed config requires]
    #[arg(value_name = "NAME", value_parser = name)]
    names: Vec<Name>,
}

impl Update {
    /// One bundle's failure does not hold back the others.
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let installed = InstalledBundles::open()?;
        let names = match self.names.is_empty() {
            true => installed.names()?.into_iter().filter(|name| installed.may_change(name)).collect(),
            false => self.names,
        };
        let update = |name| installed.fetch_and_activate(name).with_context(|| format!("{name} is not updated"));
        let updates: Vec<_> = names.iter().map(update).collect();
        // A scheduled update also catches up with a new managed config or a new hookrein.
        let prepared = if deploy::is_root() { deploy::compile_store().err() } else { None };
        let errors = updates.iter().filter_map(|update| update.as_ref().err()).chain(&prepared);
        let code = errors.map(report).max().unwrap_or(0);
        updates.iter().flatten().try_for_each(announce)?;
        if names.is_empty() {
            writeln!(anstream::stdout(), "You have no bundle to update")?;
        }
        Ok(code.into())
    }
}

fn announce(Activation { change, is_new, weakened }: &Activation) -> anyhow::Result<()> {
    let (BundleChange { name, before, after }, mut out) = (change, anstream::stdout());
    match before {
        None => writeln!(out, "Added {name} serial {after}"),
        Some(_) if !is_new => writeln!(out, "{name} is up to date at serial {after}"),
        Some(before) if before < after => writeln!(out, "Updated {name} from serial {before} to {after}"),
        Some(before) => writeln!(out, "Moved {name} from serial {before} back to {after}"),
    }?;
    for difference in weakened {
        let verb = if difference.impact == Impact::Weaker { "weakens" } else { "may weaken" };
        warn(&format!("serial {after} of {name} {verb} {difference}"));
    }
    Ok(())
}

#[derive(clap::Args)]
pub struct Remove {
    /// The bundle
    #[arg(value_parser = name)]
    name: Name,
}

impl Remove {
    pub fn run(self) -> anyhow::Result<()> {
        InstalledBundles::open()?.remove(&self.name)?;
        Ok(writeln!(anstream::stdout(), "Removed {}", self.name)?)
    }
}

#[derive(clap::Args)]
pub struct Signers {
    /// The bundle
    #[arg(value_parser = name)]
    name: Name,
    /// Let the keys in this .pub or allowed_signers file sign
    #[arg(long, value_name = "KEY.pub")]
    add: Vec<PathBuf>,
    /// Retire a key, given as a .pub file or a fingerprint
    #[arg(long, value_name = "KEY")]
    remove: Vec<String>,
    /// Retire a key for good: neither --add nor a later version brings it back
    #[arg(long, value_name = "KEY")]
    revoke: Vec<String>,
    /// How many different signers a version needs
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..))]
    threshold: Option<u8>,
}

impl Signers {
    pub fn run(self) -> anyhow::Result<()> {
        let installed = InstalledBundles::open()?;
        if !(self.add.is_empty() && self.remove.is_empty() && self.revoke.is_empty() && self.threshold.is_none()) {
            installed.repin(&self.name, |pin| self.edit(pin))?;
        }
        let pin = match installed.controls.standing_pin(&self.name, installed.read(&self.name)?.as_ref()) {
            Some(pin) => pin.revoking(&installed.controls.revoked_signers),
            None => installed.active(&self.name)?.pin,
        };
        let mut out = anstream::stdout();
        writeln!(out, "{} needs {} of these signers:", self.name, pin.threshold)?;
        pin.trusted().try_for_each(|signer| writeln!(out, "  {signer}"))?;
        pin.revoked.iter().try_for_each(|key| writeln!(out, "Revoked: {key}"))?;
        if let Err(why) = pin.check_reachable() {
            warn(&format!("no update can be accepted, since {why}"));
        }
        Ok(())
    }

    fn edit(&self, pin: &mut Pin) -> anyhow::Result<()> {
        let (added, removed) = (read_signers(&self.add)?, fingerprints(&self.remove)?);
        for key in &removed {
            ensure!(pin.names(key), "{key} is not a signer of {}", self.name);
        }
        pin.revoked.extend(fingerprints(&self.revoke)?);
        for key in added.iter().map(Signer::fingerprint) {
            ensure!(!pin.revoked.contains(&key), "{key} is revoked for {}", self.name);
        }
        pin.add(added);
        pin.signers.retain(|signer| !removed.contains(&signer.fingerprint()));
        pin.threshold = self.threshold.map_or(pin.threshold, usize::from);
        // Revoking a stolen key cannot wait until its successor exists.
        if self.revoke.is_empty() { pin.check_reachable().map_err(anyhow::Error::msg) } else { Ok(()) }
    }
}

fn fingerprints(keys: &[String]) -> anyhow::Result<Vec<Fingerprint>> {
    let read = |key: &String| match Fingerprint::try_from(key.clone()) {
        Ok(fingerprint) => Ok(vec![fingerprint]),
        // A key that has expired is one that most needs retiring.
        Err(_) => KeyFile::read(Path::new(key))
            .map(|keys| keys.signers.iter().chain(&keys.excluded).map(Signer::fingerprint).collect()),
    };
    Ok(keys.iter().map(read).collect::<anyhow::Result<Vec<_>>>()?.concat())
}
