//! What a component says about itself.

use anyhow::{Context, Result};

use crate::base::dirs::Dirs;
use crate::chain;
use crate::config::ComponentSource;
use crate::runtime::{CodeCache, Configuration, Description, Grants, Guest, Run, contract};

pub struct ComponentInfo {
    pub description: Description,
    pub digest: String,
    pub size: usize,
    pub shape: contract::Shape,
    /// With no settings. The error is the policy's objection to that.
    pub configuration: Result<Configuration, String>,
}

impl ComponentInfo {
    /// Compiles the component into the user's cache if it is not there yet.
    pub fn of(source: &ComponentSource, dirs: &Dirs) -> Result<Self> {
        let component = source.read()?;
        let portray = || -> Result<Self> {
            let shape = contract::check(&component.bytes)?;
            let guest = Guest::load(&chain::compile(&CodeCache::of_user(dirs), &component, source)?)?;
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

    /// What is wrong with the triggers that it has with no settings.
    pub fn warnings(&self) -> Vec<String> {
        self.configuration.iter().flat_map(super::triggers::warnings).collect()
    }
}

fn with_output<T>(Run { result, output }: Run<T>) -> Result<T> {
    result.map_err(|error| anyhow::anyhow!("{}", format!("{error}\n{output}").trim_end()))
}
