//! The commands for machines that are set up and watched by scripts: `status` and `precompile`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use serde::Serialize;

use super::bundle::show_status;
use super::output;
use crate::base::dirs::Dirs;
use crate::base::{clock, identity, project, text};
use crate::bundle::UpdateAttempt;
use crate::client::registration::InstallScope;
use crate::config::{self, Controls, LoadedLayers, Mode};
use crate::deploy::{self, BundleStatus, InstalledBundles};
use crate::install::doctor;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show the version, where the hook is registered, the bundles and their last update
    Status {
        /// Print one line of JSON
        #[arg(long)]
        json: bool,
    },
    /// Compile the policies for any processor, so that an image's containers need not
    Precompile {
        /// Keep the code where every user finds it; needs root
        #[arg(long)]
        system: bool,
    },
}

impl Command {
    pub fn run(self) -> Result<ExitCode> {
        let (dirs, out) = (Dirs::from_env(), &mut anstream::stdout().lock());
        match self {
            Self::Status { json: true } => output::json(out, &Status::gather(dirs))?,
            Self::Status { json: false } => Status::gather(dirs).show(out)?,
            Self::Precompile { system } => {
                let done = |name: &str| writeln!(out, "Compiled {}", text::one_line(name));
                let cache = deploy::precompile(&dirs, &project::current()?, system, done)?;
                output::paragraph(out, "The code is in ", &cache.folder().to_string_lossy())?;
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

#[derive(Serialize)]
struct Status {
    version: &'static str,
    host: String,
    user: &'static str,
    /// There is no problem, here or in a bundle.
    ok: bool,
    /// The mode of the managed config, if there is one.
    managed: Option<Mode>,
    registrations: Vec<Registration>,
    bundles: Vec<BundleStatus>,
    /// The latest of any bundle, unless one has failed.
    last_update: Option<UpdateAttempt>,
    problems: Vec<String>,
}

#[derive(Serialize)]
struct Registration {
    client: &'static str,
    scope: InstallScope,
    path: String,
}

impl Status {
    /// It compiles nothing and runs nothing. What is wrong is part of the answer, since a script reads only that.
    fn gather(dirs: Dirs) -> Self {
        let start = std::env::current_dir().unwrap_or_else(|_| dirs.home.clone());
        let registered =
            |(client, scope, path): (_, _, PathBuf)| Registration { client, scope, path: path.display().to_string() };
        let registrations: Vec<_> = doctor::registrations(&dirs, &start).into_iter().map(registered).collect();
        let managed = LoadedLayers::managed_file_alone();
        let mut problems: Vec<_> = managed.mistakes.iter().map(|(error, _)| error.to_string()).collect();
        problems.extend(registrations.is_empty().then(|| "no client runs the hook".into()));
        let controls = Controls::of(&managed);
        let mode = if controls.is_shadow { Mode::Shadow } else { Mode::Enforce };
        let bundles = InstalledBundles { dirs, controls }.statuses().unwrap_or_else(|error| {
            problems.push(format!("{error:#}"));
            Vec::new()
        });
        let attempts = bundles.iter().filter_map(|bundle| bundle.last_update.as_ref());
        Self {
            version: env!("CARGO_PKG_VERSION"),
            host: identity::host(),
            user: identity::user(),
            ok: problems.is_empty() && bundles.iter().all(|bundle| bundle.problems.is_empty()),
            managed: config::is_managed().then_some(mode),
            last_update: attempts.max_by_key(|it| (it.error.is_some(), clock::parse(&it.time))).cloned(),
            registrations,
            bundles,
            problems,
        }
    }

    fn show(&self, out: &mut impl Write) -> io::Result<()> {
        output::paragraph(out, "", &format!("hookrein {} for {} on {}", self.version, self.user, self.host))?;
        self.managed.iter().try_for_each(|mode| writeln!(out, "managed config: {mode}"))?;
        for Registration { client, scope, path } in &self.registrations {
            output::paragraph(out, &format!("{client}: "), &format!("registered in {path} ({scope})"))?;
        }
        self.bundles.iter().try_for_each(|bundle| show_status(out, bundle))?;
        self.problems.iter().try_for_each(|problem| output::paragraph(out, "! ", problem))
    }
}
