//! `hookrein bundle`. A refusal exits with 1, and any other error with 2.

mod diff;
mod manage;
mod publish;
mod show;

use std::path::PathBuf;
use std::process::ExitCode;

pub(super) use show::show_status;

use crate::base::text;
use crate::bundle::{BundleError, BundleSource, KeyFile, Name, Signer};
use crate::config::Offer;

const SOURCE_HELP: &str = "A file, an https:// URL, or oci://HOST/REPOSITORY with :TAG or @sha256:DIGEST";

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run a folder's cases, and pack its bundle.toml and components into one signed file
    Pack(publish::Pack),
    /// Add a signature to a bundle file
    Sign(publish::Sign),
    /// Upload a bundle file to an OCI registry
    Push(publish::Push),
    /// Show what a bundle holds and who signed it, without trusting it
    Inspect(show::Inspect),
    /// Show what a version changes, and which of that lets more calls through
    Diff(diff::Diff),
    /// Check a bundle's signatures, digests and expiry, and change nothing
    Verify(manage::Verify),
    /// Verify a bundle, pin its signers, compile it and enforce it
    Add(manage::Add),
    /// Fetch bundles again from their sources
    Update(manage::Update),
    /// Show the active bundles
    List(show::List),
    /// Show or change who may sign a bundle
    Signers(manage::Signers),
    /// Stop enforcing a bundle, and forget its signers and serial
    Remove(manage::Remove),
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let done = match self {
            Self::Update(command) => return command.run(),
            Self::Pack(command) => return command.run().or_else(refused),
            Self::Diff(command) => return command.run().or_else(refused),
            Self::Sign(command) => command.run(),
            Self::Push(command) => command.run(),
            Self::Inspect(command) => command.run(),
            Self::Verify(command) => command.run(),
            Self::Add(command) => command.run(),
            Self::List(command) => command.run(),
            Self::Signers(command) => command.run(),
            Self::Remove(command) => command.run(),
        };
        done.map(|()| ExitCode::SUCCESS).or_else(refused)
    }
}

fn refused(error: anyhow::Error) -> anyhow::Result<ExitCode> {
    if error.is::<BundleError>() { Ok(report(&error).into()) } else { Err(error) }
}

/// Returns the exit code.
fn report(error: &anyhow::Error) -> u8 {
    super::print_error(error);
    if error.is::<BundleError>() { 1 } else { 2 }
}

fn warn(what: &str) {
    anstream::eprintln!("warning: {}", text::one_line(what));
}

#[derive(clap::Args)]
struct Located {
    #[arg(help = SOURCE_HELP)]
    source: BundleSource,
}

#[derive(clap::Args)]
struct Offered {
    /// A .pub or allowed_signers file of the keys that may sign this bundle; repeat for more. Needed until the bundle's name is pinned
    #[arg(long = "signer", value_name = "KEY.pub")]
    signers: Vec<PathBuf>,
    /// How many different signers a version needs [default: 1]
    #[arg(long, value_name = "N", requires = "signers")]
    threshold: Option<usize>,
}

impl Offered {
    fn read(&self) -> anyhow::Result<Offer> {
        Ok(Offer { signers: read_signers(&self.signers)?, threshold: self.threshold })
    }
}

fn read_signers(files: &[PathBuf]) -> anyhow::Result<Vec<Signer>> {
    let mut signers = Vec::new();
    for file in files {
        let keys = KeyFile::read(file)?.usable()?;
        keys.notes.iter().for_each(|note| warn(note));
        signers.extend(keys.signers);
    }
    Ok(signers)
}

fn name(text: &str) -> Result<Name, String> {
    text.to_owned().try_into()
}
