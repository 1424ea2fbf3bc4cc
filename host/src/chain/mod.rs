//! Loading: from config to policies that are compiled, configured and ready to judge.

mod part;
mod policy;
mod prepare;
mod saved;
mod source;
mod trigger;

use std::path::{Path, PathBuf};

pub use part::Part;
pub use policy::{Policy, Ready, Rule};
pub use prepare::{Pace, compile};
pub use source::{BUILTINS, Builtin, Component, Source};

use crate::call::Site;
use crate::config::{self, Baseline, ConfigFile, Entry, Layer, LayerKind, Mistake, OnFault, Profile, Reading};
use crate::dirs::Dirs;
use crate::runtime::CodeCache;
use crate::verdict::Fault;

/// The policies in force for one project. Loading never fails: what went wrong is in here too.
#[derive(Debug, Default)]
pub struct Chain {
    /// The managed part, if there is one, then the personal part.
    parts: Vec<Part>,
    /// What is wrong with the environment.
    faults: Vec<Fault>,
}

impl Chain {
    /// The configured chain, from the cache unless one of its files has changed.
    pub fn load(dirs: &Dirs, root: &Path, pace: Pace) -> Self {
        Self::on_managed(pace, |baseline, profile| {
            let cache = CodeCache::of_user(dirs);
            saved::load_or_build(&cache, &(root, &dirs.config, &dirs.state, profile, baseline), || {
                Part::personal(Reading::personal(dirs, root, None), dirs, baseline, profile, pace)
            })
        })
    }

    /// The chain as it would be with this file in place of the user's.
    pub fn with_user_file(dirs: &Dirs, root: &Path, file: &Path) -> Self {
        Self::on_managed(Pace::Patient, |baseline, profile| {
            Part::personal(Reading::personal(dirs, root, Some(file)), dirs, baseline, profile, Pace::Patient)
        })
    }

    /// Only these entries, in this order. One with an empty name takes the name that its policy gives itself.
    pub fn of(dirs: &Dirs, entries: impl IntoIterator<Item = (String, Entry)>) -> Self {
        let (profile, faults) = chosen_profile();
        let part = |entry| {
            let file = ConfigFile { policy: [entry].into(), ..ConfigFile::default() };
            let reading = Reading { layers: vec![Layer::unwritten(LayerKind::User, file)], ..Reading::default() };
            Part::alone(reading, &CodeCache::of_user(dirs), profile, Pace::Patient)
        };
        Self { parts: entries.into_iter().map(part).collect(), faults }
    }

    /// Only this file's entries, with its own profile.
    pub fn of_file(dirs: &Dirs, file: ConfigFile) -> Self {
        let reading = Reading { layers: vec![Layer::unwritten(LayerKind::User, file)], ..Reading::default() };
        Self { parts: vec![Part::alone(reading, &CodeCache::of_user(dirs), None, Pace::Patient)], faults: Vec::new() }
    }

    fn on_managed(pace: Pace, personal: impl FnOnce(&Baseline, Option<Profile>) -> Part) -> Self {
        let (profile, faults) = chosen_profile();
        let managed = managed_part(pace);
        let baseline = managed.as_ref().map(|part| part.baseline.clone()).unwrap_or_default();
        let mut personal = personal(&baseline, profile);
        // It may come from the user's cache, whose code must not run as if the administrator had asked for it.
        personal.policies.retain(|policy| policy.layer != LayerKind::Managed);
        // A wrapper changes how a command is read, for the managed entries too.
        if managed.is_some() && !std::mem::take(&mut personal.wrappers).is_empty() {
            personal.notices.push((0, "Under a managed config, only its own `wrappers` apply.".into()));
        }
        Self { parts: managed.into_iter().chain([personal]).collect(), faults }
    }

    /// In the order that they run.
    pub fn policies(&self) -> impl DoubleEndedIterator<Item = &Policy> {
        self.parts.iter().flat_map(|part| &part.policies)
    }

    /// The least that any fault draws.
    pub fn on_fault(&self) -> OnFault {
        self.parts.iter().filter_map(|part| part.on_fault).max().unwrap_or(OnFault::Warn)
    }

    /// [`Self::on_fault`] from the files alone, for when there is no time to load policies.
    pub fn on_fault_as_written(dirs: &Dirs, root: &Path) -> OnFault {
        let asked = |reading: Reading| {
            reading.layers.iter().map(|layer| layer.file.on_fault).fold(reading.salvaged_on_fault, Ord::max)
        };
        asked(Reading::managed()).max(asked(Reading::personal(dirs, root, None))).unwrap_or(OnFault::Warn)
    }

    /// What is wrong in the config files.
    pub fn mistakes(&self) -> impl Iterator<Item = &Mistake> {
        self.parts.iter().flat_map(|part| &part.mistakes)
    }

    /// What is wrong whatever the call, other than a policy that could not be loaded.
    pub fn faults(&self) -> impl Iterator<Item = &Fault> {
        self.faults.iter().chain(self.parts.iter().flat_map(|part| &part.faults))
    }

    /// What the person should know by now, though nothing is wrong.
    pub fn notices(&self, now: u64) -> impl Iterator<Item = &str> {
        let all = self.parts.iter().flat_map(|part| &part.notices);
        all.filter(move |(from, _)| *from <= now).map(|(_, notice)| notice.as_str())
    }

    /// Whether a large component is waiting to be compiled, and no process is at it.
    pub fn needs_warming(&self) -> bool {
        self.parts.iter().any(|part| part.needs_warming)
    }

    /// The files of the policies that are not built in.
    pub fn components(&self) -> Vec<PathBuf> {
        let file = |policy: &Policy| if let Source::File(path) = &policy.source { Some(path.clone()) } else { None };
        self.policies().filter_map(file).collect()
    }

    /// Where calls take place, with the wrappers that the config names.
    pub fn site(&self, root: String, home: String, live: bool) -> Site {
        let wrappers = self.parts.iter().flat_map(|part| &part.wrappers);
        let wrappers = wrappers.map(|line| line.split_whitespace().map(Into::into).collect()).collect();
        Site { root, home, live, wrappers }
    }
}

/// Compiles and configures whatever the project's next hook call would need.
pub fn warm(dirs: &Dirs, root: &Path) -> anyhow::Result<()> {
    let chain = Chain::load(dirs, root, Pace::Patient);
    let unloaded = chain.policies().filter_map(Policy::load_fault);
    match chain.faults().cloned().chain(unloaded).next() {
        Some(fault) => Err(anyhow::Error::msg(fault.message)),
        None => Ok(()),
    }
}

/// The administrator's entries, if there is a managed config. Nothing that a user can write has a say in them.
pub fn managed_part(pace: Pace) -> Option<Part> {
    if matches!(config::managed_file().try_exists(), Ok(false)) {
        return None;
    }
    let cache = CodeCache::managed();
    Some(saved::load_or_build(&cache, &"managed", || Part::alone(Reading::managed(), &cache, None, pace)))
}

fn chosen_profile() -> (Option<Profile>, Vec<Fault>) {
    let word = std::env::var_os("HOOKREIN_PROFILE").filter(|word| !word.is_empty());
    match word.map(|word| word.to_string_lossy().parse()).transpose() {
        Ok(profile) => (profile, Vec::new()),
        Err(problem) => (None, vec![Fault::notice(format!("HOOKREIN_PROFILE is ignored: {problem}"))]),
    }
}
