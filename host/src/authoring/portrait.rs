//! What a component says about itself.

use std::time::Duration;

use anyhow::{Context, Result};
use indicatif::{DecimalBytes, ProgressBar, ProgressFinish};

use crate::chain::Source;
use crate::dirs::Dirs;
use crate::runtime::{CodeCache, Configuration, Description, Grants, Guest, Run, contract};

pub struct Portrait {
    pub description: Description,
    pub digest: String,
    pub size: usize,
    pub shape: contract::Shape,
    /// With no settings. The error is the policy's objection to that.
    pub configuration: Result<Configuration, String>,
}

impl Portrait {
    /// Compiles the component into the user's cache if it is not there yet.
    pub fn of(source: &Source, dirs: &Dirs) -> Result<Self> {
        let component = source.read()?;
        let portray = || -> Result<Self> {
            let shape = contract::check(&component.bytes)?;
            let spinner = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
            spinner
                .set_message(format!("Compiling {}, which is done once", DecimalBytes(component.bytes.len() as u64)));
            spinner.enable_steady_tick(Duration::from_millis(120));
            let guest = Guest::load(&CodeCache::of_user(dirs).compile(&component.bytes, &component.digest)?)?;
            Ok(Self {
                description: with_output(guest.describe(&Grants::default())).context("in `describe`")?,
                configuration: with_output(guest.configure(&Grants::default(), "{}")).context("in `configure`")?,
                digest: component.digest.clone(),
                size: component.bytes.len(),
                shape,
            })
        };
        portray().with_context(|| format!("{source} is refused"))
    }
}

fn with_output<T>(Run { result, output }: Run<T>) -> Result<T> {
    result.map_err(|error| anyhow::anyhow!("{}", format!("{error}\n{output}").trim_end()))
}
