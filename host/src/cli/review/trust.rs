//! `hookrein trust`.

use std::io::{self, Write};

use anyhow::{Context, Result, bail, ensure};

use crate::base::dirs::Dirs;
use crate::base::disk::Watched;
use crate::base::{project, text};
use crate::chain;
use crate::cli::output::{self, STRONG};
use crate::config::{self, DEFAULT_POLICIES, Document, Layer, LayerKind, trust};

#[derive(clap::Args)]
pub struct Args {
    /// Do not ask; for scripts that set up a machine
    #[arg(long, short)]
    yes: bool,
    /// Withdraw the trust given to this project's config
    #[arg(long, conflicts_with = "yes")]
    revoke: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let (dirs, root) = (Dirs::from_env(), project::current()?);
        let file = config::project_file(&root);
        let out = &mut anstream::stdout().lock();
        if self.revoke {
            super::require_person(false, "run it in your own terminal")?;
            let said = if trust::revoke(&dirs, &file)? { "is no longer trusted" } else { "was not trusted" };
            return Ok(writeln!(out, "This project's config {said}.")?);
        }
        let document = Document::read(&file)?.with_context(|| format!("there is no {} to trust", file.display()))?;
        let layer = Layer {
            file: config::parse_config(LayerKind::Project, &document)?,
            document,
            ..Layer::unwritten(LayerKind::Project, Default::default())
        };
        // What is stored is what was shown, even if a file changes while the person reads.
        let record = trust::TrustRecord::of(&layer, &mut Watched::default());
        show(out, &layer, &record)?;
        if let Some((name, _)) = record.components.iter().find(|(_, digest)| digest.is_none()) {
            bail!("the component of policy `{name}` cannot be read");
        }
        if trust::covers(&dirs, &layer, &mut Watched::default()) {
            return Ok(writeln!(out, "This is trusted already.")?);
        }
        super::require_person(!self.yes, "run it in your own terminal, or give --yes in a script")?;
        if !self.yes {
            write!(out, "Trust exactly this? [y/N] ")?;
            out.flush()?;
            let typed = io::stdin().lines().next().transpose()?.unwrap_or_default();
            ensure!(matches!(typed.trim().to_lowercase().as_str(), "y" | "yes"), "nothing was trusted");
        }
        record.save(&dirs, &file).context("cannot store the trust record")?;
        writeln!(out, "Trusted, until the file or one of its components changes.")?;
        chain::warm(&dirs, &root)
    }
}

fn show(out: &mut impl Write, Layer { document, file, .. }: &Layer, record: &trust::TrustRecord) -> io::Result<()> {
    writeln!(out, "{STRONG}{}{STRONG:#}", text::one_line(&document.path.to_string_lossy()))?;
    text::printable(&document.text).lines().try_for_each(|line| writeln!(out, "  | {line}"))?;
    writeln!(out, "\n{STRONG}Once trusted, it may{STRONG:#}")?;
    for (name, digest) in &record.components {
        let digest = digest.as_deref().map_or("unreadable".into(), output::digest);
        output::paragraph(out, "  - ", &format!("run the component `{name}` ({digest}), whose words reach the agent"))?;
    }
    for name in file.policy.keys().filter(|name| DEFAULT_POLICIES.contains(&name.as_str())) {
        output::paragraph(out, "  - ", &format!("replace your `{name}` policy, or switch it off"))?;
    }
    if let Some(profile) = file.profile {
        writeln!(out, "  - set the profile to {profile}")?;
    }
    if !file.wrappers.is_empty() {
        output::paragraph(out, "  - ", &format!("have these read as wrappers: {}", file.wrappers.join(", ")))?;
    }
    if !file.program.is_empty() {
        let commands: Vec<_> = file.program.iter().map(|entry| text::one_line(&entry.command)).collect();
        output::paragraph(out, "  - ", &format!("have these count as understood: {}", commands.join(", ")))?;
    }
    for (class, globs) in [("local", &file.targets.local), ("test", &file.targets.test)] {
        if !globs.is_empty() {
            let globs = text::one_line(&globs.join(", "));
            output::paragraph(out, "  - ", &format!("have these count as {class} targets: {globs}"))?;
        }
    }
    writeln!(out, "  - replace any entry of your own config that has the same name\n")
}
