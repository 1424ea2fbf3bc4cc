//! `hookrein new` and `hookrein build`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use indicatif::DecimalBytes;

use super::typed;
use crate::authoring::{COMPONENT_FILE, Template, build, scaffold};
use crate::base::disk;
use crate::runtime::contract;

#[derive(clap::Args)]
pub struct New {
    /// The folder to make, which also names the policy
    dir: PathBuf,
    /// The language to write it in
    #[arg(long, value_enum, default_value = "rust")]
    lang: Template,
}

#[derive(clap::Args)]
pub struct Build {
    /// The policy's folder
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Wrap this core module, built in another language; it may use WASI preview 1
    #[arg(long, value_name = "FILE")]
    module: Option<PathBuf>,
}

impl New {
    pub fn run(self) -> Result<()> {
        let name = scaffold::create(&self.dir, self.lang)?;
        let (folder, source) = (typed(&self.dir), typed(&self.dir.join(self.lang.source())));
        let next = format!("  hookrein build {folder}\n  hookrein test {folder}");
        Ok(writeln!(anstream::stdout(), "Created the policy `{name}` in {source}. Next:\n{next}")?)
    }
}

impl Build {
    pub fn run(self) -> Result<()> {
        ensure!(self.dir.is_dir(), "{} is not a folder", self.dir.display());
        let component = self.module.as_deref().map_or_else(|| build::component(&self.dir), build::wrap)?;
        contract::check(&component).context("what was built is no policy")?;
        let path = self.dir.join(COMPONENT_FILE);
        disk::save(&path, &component).with_context(|| format!("cannot write {}", path.display()))?;
        Ok(writeln!(anstream::stdout(), "Built {} ({})", typed(&path), DecimalBytes(component.len() as u64))?)
    }
}
