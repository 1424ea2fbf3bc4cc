//! The commands of whoever makes a bundle.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail, ensure};

use super::warn;
use crate::authoring::cases::{CasesFile, Runner};
use crate::base::dirs::Dirs;
use crate::base::{disk, text};
use crate::bundle::{self, Bundle, BundleSource, Expiry, Reason, Signature};
use crate::cli::authoring::test;
use crate::deploy::{self, BundleVersion, Overrides};

const KEY_HELP: &str =
    "An OpenSSH private key (Ed25519 or ECDSA), or the .pub file of a key in ssh-agent; repeat for more";

#[derive(clap::Args)]
pub struct Pack {
    /// The folder that holds bundle.toml
    dir: PathBuf,
    #[arg(long = "key", value_name = "KEY", help = KEY_HELP)]
    keys: Vec<PathBuf>,
    /// Where to write the bundle [default: NAME.bundle]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Use this serial instead of the one in bundle.toml
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..=i64::MAX as u64))]
    serial: Option<u64>,
    /// Use this expiry, a date or an RFC 3339 time, instead of the one in bundle.toml
    #[arg(long, value_name = "TIME")]
    expires: Option<Expiry>,
}

impl Pack {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let overrides = Overrides { serial: self.serial, expires: self.expires };
        let mut bundle = deploy::pack(&self.dir, overrides, &Dirs::from_env())?;
        let version = BundleVersion::of_folder(&self.dir)?;
        if let Some(cases) = version.cases.clone() {
            let runner = Runner::of_bundle(Dirs::from_env(), version);
            if !test::run_cases(runner, &CasesFile::of(cases)?, None, test::Shown::Failures)? {
                anstream::eprintln!("error: nothing is packed, since a case failed");
                return Ok(ExitCode::FAILURE);
            }
        }
        sign(&mut bundle, &self.keys)?;
        let header = &bundle.manifest.header;
        if let Some(expiry) = header.expires.filter(|expiry| expiry.has_passed()) {
            warn(&format!("it expired at {expiry}, so no machine will add it"));
        }
        if bundle.signatures.is_empty() {
            warn("no machine will add it before `hookrein bundle sign` has signed it");
        }
        save(&bundle, &self.output.unwrap_or_else(|| format!("{}.bundle", header.name).into()))?;
        Ok(ExitCode::SUCCESS)
    }
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("with").required(true).multiple(true))]
pub struct Sign {
    /// The bundle, which is changed in place
    file: PathBuf,
    #[arg(long = "key", value_name = "KEY", group = "with", help = KEY_HELP)]
    keys: Vec<PathBuf>,
    /// A signature of the manifest by `ssh-keygen -Y sign -n hookrein-bundle`; repeat for more
    #[arg(long = "signature", value_name = "FILE.sig", group = "with")]
    signatures: Vec<PathBuf>,
}

impl Sign {
    pub fn run(self) -> anyhow::Result<()> {
        let mut bundle = BundleSource::File(self.file.clone()).fetch()?;
        sign(&mut bundle, &self.keys)?;
        for file in &self.signatures {
            bundle.attach(Signature::read(file, &bundle.manifest.text)?)?;
        }
        save(&bundle, &self.file)
    }
}

#[derive(clap::Args)]
pub struct Push {
    /// The bundle
    file: PathBuf,
    /// oci://HOST/REPOSITORY:TAG
    target: BundleSource,
    /// Replace whatever the tag holds, even a newer serial
    #[arg(long)]
    force: bool,
}

impl Push {
    pub fn run(self) -> anyhow::Result<()> {
        let BundleSource::Registry(reference) = &self.target else {
            bail!("a bundle is pushed to oci://HOST/REPOSITORY:TAG; to a web server, copy the file");
        };
        let bundle = BundleSource::File(self.file).fetch()?;
        ensure!(!bundle.signatures.is_empty(), Reason::TooFewSigners.because("the bundle has no signature"));
        let push = if self.force { bundle::force_push } else { bundle::push };
        let pushed = push(&bundle, reference).with_context(|| format!("cannot push to {}", self.target))?;
        Ok(writeln!(anstream::stdout(), "{}", BundleSource::Registry(pushed))?)
    }
}

fn sign(bundle: &mut Bundle, keys: &[PathBuf]) -> anyhow::Result<()> {
    keys.iter().try_for_each(|key| Ok(bundle.attach(Signature::make(key, &bundle.manifest.text)?)?))
}

fn save(bundle: &Bundle, path: &Path) -> anyhow::Result<()> {
    let shown = text::one_line(&path.to_string_lossy());
    // Saving is by rename, which would put a file in the place of a device.
    ensure!(path.is_file() || !path.exists(), "{shown} is not a regular file");
    disk::save(path, &bundle.encode()?).with_context(|| format!("cannot write {shown}"))?;
    let (header, mut out) = (&bundle.manifest.header, anstream::stdout());
    writeln!(out, "Wrote {} serial {} to {shown}", header.name, header.serial)?;
    bundle.signatures.iter().try_for_each(|signature| Ok(writeln!(out, "  signed by {}", signature.by())?))
}
