//! `hookrein add` and `hookrein remove`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::{inspect, typed};
use crate::authoring::entries::{Entries, is_built_in};
use crate::authoring::{COMPONENT_FILE, ComponentInfo};
use crate::base::dirs::Dirs;
use crate::base::{project, text};
use crate::cli::output;
use crate::config::{self, ComponentSource, Mode};

const TRUST: &str = "The project's config has changed. To review it and put it in force, run\n  hookrein trust";

#[derive(clap::Args)]
pub struct Add {
    /// The component, or the folder that it was built in. It is copied beside the config
    #[arg(value_name = "X.wasm")]
    component: PathBuf,
    /// The entry's name, in place of the policy's own
    #[arg(long)]
    name: Option<String>,
    /// Only log what it finds
    #[arg(long)]
    shadow: bool,
    /// A setting, whose value is TOML or else plain text. May repeat
    #[arg(long, value_name = "KEY=VALUE", value_parser = setting)]
    set: Vec<(String, toml::Value)>,
    #[command(flatten)]
    place: ConfigChoice,
}

#[derive(clap::Args)]
pub struct Remove {
    /// The entry's name
    name: String,
    #[command(flatten)]
    place: ConfigChoice,
}

#[derive(clap::Args)]
struct ConfigChoice {
    /// Edit the project's .hookrein/config.toml, not your own config
    #[arg(long)]
    project: bool,
}

impl ConfigChoice {
    fn file(&self, dirs: &Dirs) -> Result<PathBuf> {
        Ok(if self.project { config::project_file(&project::current()?) } else { config::user_file(dirs) })
    }

    fn report(&self, lines: &str) -> Result<()> {
        let trust = if self.project { format!("\n{TRUST}") } else { String::new() };
        Ok(writeln!(anstream::stdout(), "{}{trust}", text::printable(lines))?)
    }
}

impl Add {
    pub fn run(self) -> Result<()> {
        let dirs = Dirs::from_env();
        let file = self.place.file(&dirs)?;
        let component = if self.component.is_dir() { self.component.join(COMPONENT_FILE) } else { self.component };
        let info = ComponentInfo::of(&ComponentSource::File(component.clone()), &dirs)?;
        let own_name = &info.description.name;
        ensure!(
            self.name.is_some() || !is_built_in(own_name),
            "it calls itself `{own_name}`, and would replace that built-in; to do so, or to rename it, give --name"
        );
        let name = self.name.as_ref().unwrap_or(own_name);
        // Only now, since compiling can take a while and the person may have edited the file meanwhile.
        let entries = Entries::open(&file)?;
        let verb = if entries.get(name).is_some() { "Updated" } else { "Added" };
        let (mode, effect) = if self.shadow { (Mode::Shadow, "only logs") } else { (Mode::Enforce, "is enforced") };
        entries.add(&dirs, name, &component, mode, &self.set.into_iter().collect())?;
        let reach = textwrap::fill(&format!("It {effect}, and reads {}.", inspect::reach(&info)), output::WIDTH);
        self.place.report(&format!("{verb} `{name}` in {}\n{reach}", typed(&file)))
    }
}

impl Remove {
    pub fn run(self) -> Result<()> {
        let file = self.place.file(&Dirs::from_env())?;
        Entries::open(&file)?.remove(&self.name)?;
        let is_default = config::DEFAULT_POLICIES.contains(&self.name.as_str());
        let default = if is_default { "\nThe built-in of that name runs with its defaults." } else { "" };
        self.place.report(&format!("Removed `{}` from {}{default}", self.name, typed(&file)))
    }
}

fn setting(typed: &str) -> Result<(String, toml::Value), &'static str> {
    let (key, value) = typed.split_once('=').ok_or("expected KEY=VALUE")?;
    Ok((key.trim().into(), value.trim().parse().unwrap_or_else(|_| value.into())))
}
