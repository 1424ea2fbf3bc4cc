//! Loading: from config to policies that are compiled, configured and ready to judge.

mod loader;
mod policy;
mod saved;
mod schema;
mod segment;
mod settings;
mod trigger;
mod words;
mod written;

use std::path::{Path, PathBuf};

pub use loader::{CompileMode, compile};
pub use policy::{LoadedComponent, Policy, Rule};
pub use schema::schema;
pub use segment::ChainSegment;
pub(crate) use trigger::Trigger;

use crate::base::dirs::Dirs;
use crate::config::{
    self, AssumedScope, Baseline, BundleId, ComponentSource, ConfigError, ConfigFile, Layer, LayerKind, LoadedLayers,
    Mode, PolicyEntry, Profile,
};
use crate::model::{Environment, Fault, OnFault, TargetClasses};
#[doc(hidden)]
pub use crate::released::chain::*;
use crate::runtime::CodeCache;

/// The policies in force for one project. Loading never fails: what went wrong is in here too.
#[derive(Debug, Default)]
pub struct Chain {
    /// The managed segment, if there is one, then the personal segment.
    segments: Vec<ChainSegment>,
    /// What is wrong with the environment.
    faults: Vec<Fault>,
    /// What a test case puts in place of this machine and this moment.
    pub(crate) assumed: Option<AssumedScope>,
}

impl From<ChainSegment> for Chain {
    fn from(segment: ChainSegment) -> Self {
        Self { segments: vec![segment], ..Self::default() }
    }
}

impl Chain {
    /// The configured chain, from the cache unless one of its files has changed.
    pub fn load(dirs: &Dirs, root: &Path, compile_mode: CompileMode) -> Self {
        Self::on_managed(compile_mode, |baseline, profile| {
            let cache = CodeCache::of_user(dirs);
            saved::load_or_build(&cache, &(root, &dirs.config, &dirs.state, profile, baseline), compile_mode, || {
                ChainSegment::personal(LoadedLayers::personal(dirs, root, None), dirs, baseline, profile, compile_mode)
            })
        })
    }

    /// The chain as it would be with this file in place of the user's.
    pub fn with_user_file(dirs: &Dirs, root: &Path, file: &Path) -> Self {
        Self::on_managed(CompileMode::Patient, |baseline, profile| {
            ChainSegment::personal(
                LoadedLayers::personal(dirs, root, Some(file)),
                dirs,
                baseline,
                profile,
                CompileMode::Patient,
            )
        })
    }

    /// The chain as it would be with this layer in place of the project's config at the root.
    pub(crate) fn with_project_layer(dirs: &Dirs, root: &Path, layer: Layer) -> Self {
        Self::on_managed(CompileMode::Patient, |baseline, profile| {
            let mut loaded = LoadedLayers::personal(dirs, root, None);
            loaded.layers.retain(|other| other.kind != LayerKind::Project || other.root.is_some());
            loaded.layers.push(layer);
            ChainSegment::personal(loaded, dirs, baseline, profile, CompileMode::Patient)
        })
    }

    /// Only these entries, in this order. One with an empty name takes the name that its policy gives itself.
    pub fn of(dirs: &Dirs, entries: impl IntoIterator<Item = (String, PolicyEntry)>) -> Self {
        let (profile, faults) = chosen_profile();
        let segment = |entry| {
            let file = ConfigFile { policy: [entry].into(), ..ConfigFile::default() };
            let loaded =
                LoadedLayers { layers: vec![Layer::unwritten(LayerKind::User, file)], ..LoadedLayers::default() };
            ChainSegment::alone(loaded, &CodeCache::of_user(dirs), profile, CompileMode::Patient)
        };
        Self { segments: entries.into_iter().map(segment).collect(), faults, assumed: None }
    }

    /// Only this file's entries, with its own profile.
    pub fn of_file(dirs: &Dirs, file: ConfigFile) -> Self {
        let loaded = LoadedLayers { layers: vec![Layer::unwritten(LayerKind::User, file)], ..LoadedLayers::default() };
        ChainSegment::alone(loaded, &CodeCache::of_user(dirs), None, CompileMode::Patient).into()
    }

    /// Only this layer's entries, as test cases judge them: what is in shadow mode counts, and no fault draws an answer.
    pub(crate) fn for_cases(dirs: &Dirs, mut layer: Layer, assumed: AssumedScope) -> Self {
        (layer.file.mode, layer.file.on_fault) = (None, None);
        let loaded = LoadedLayers { layers: vec![layer], ..LoadedLayers::default() };
        let mut segment = ChainSegment::alone(loaded, &CodeCache::of_user(dirs), None, CompileMode::Patient);
        segment.policies.iter_mut().for_each(|policy| (policy.mode, policy.on_fault) = (Mode::Enforce, OnFault::Warn));
        Self { assumed: Some(assumed), ..segment.into() }
    }

    pub(crate) fn followed_by(mut self, other: Self) -> Self {
        self.segments.extend(other.segments);
        self.faults.extend(other.faults.into_iter().filter(|fault| !self.faults.contains(fault)).collect::<Vec<_>>());
        self
    }

    fn on_managed(
        compile_mode: CompileMode,
        personal: impl FnOnce(&Baseline, Option<Profile>) -> ChainSegment,
    ) -> Self {
        let (profile, faults) = chosen_profile();
        let managed = managed_segment(compile_mode);
        let baseline = managed.as_ref().map(|segment| segment.baseline.clone()).unwrap_or_default();
        let mut personal = personal(&baseline, profile);
        // It may come from the user's cache, whose code must not run as if the administrator had asked for it.
        personal.policies.retain(|policy| policy.layer != LayerKind::Managed);
        // A wrapper changes how a command is read, for the managed entries too.
        let is_binding = managed.is_some() && !baseline.is_shadow;
        if is_binding && !std::mem::take(&mut personal.wrappers).is_empty() {
            personal.notices.push((0, "Under a managed config, only its own `wrappers` apply.".into()));
        }
        if is_binding && (!personal.programs.is_empty() || personal.targets != TargetClasses::default()) {
            (personal.programs, personal.targets) = Default::default();
            personal
                .notices
                .push((0, "Under a managed config, only its own `[[program]]` and `[targets]` apply.".into()));
        }
        Self { segments: managed.into_iter().chain([personal]).collect(), faults, assumed: None }
    }

    /// In the order that they run.
    pub fn policies(&self) -> impl DoubleEndedIterator<Item = &Policy> {
        self.segments.iter().flat_map(|segment| &segment.policies)
    }

    /// The active bundles, whether or not they bring a policy.
    pub(crate) fn bundles(&self) -> impl Iterator<Item = &BundleId> {
        self.segments.iter().flat_map(|segment| &segment.bundles)
    }

    /// The account's name as the person's own cache has it, which is good for their log and for nothing binding.
    pub(crate) fn user(&self) -> &str {
        self.segments.last().map_or("", |segment| &segment.user)
    }

    /// Whether any policy may want this event. If none does, nothing needs to be prepared for it.
    pub(crate) fn listens_to(&self, event: crate::model::PolicyEvent) -> bool {
        self.policies().any(|policy| policy.listens_to(event))
    }

    /// The config's top-level `on_fault`. No fault that keeps a call from being judged is treated more lightly.
    pub fn on_fault(&self) -> OnFault {
        self.segments.iter().filter_map(|segment| segment.on_fault).max().unwrap_or(OnFault::Warn)
    }

    /// [`Self::on_fault`] from the files alone, for when there is no time to load policies.
    pub fn on_fault_as_written(dirs: &Dirs, root: &Path) -> OnFault {
        let asked = |loaded: LoadedLayers| {
            let enforced = loaded.layers.iter().filter(|layer| !layer.file.is_shadow());
            enforced.map(|layer| layer.file.on_fault).fold(loaded.salvaged_on_fault, Ord::max)
        };
        asked(LoadedLayers::managed()).max(asked(LoadedLayers::personal(dirs, root, None))).unwrap_or(OnFault::Warn)
    }

    /// What is saved before a call. The managed config's keys win.
    pub(crate) fn undo(&self) -> config::UndoSettings {
        self.segments.iter().fold(Default::default(), |settings, segment| settings.or(segment.undo))
    }

    /// What is wrong in the config files.
    pub fn mistakes(&self) -> impl Iterator<Item = &ConfigError> {
        self.segments.iter().flat_map(|segment| &segment.mistakes)
    }

    /// What is wrong whatever the call, other than a policy that could not be loaded.
    pub fn faults(&self) -> impl Iterator<Item = &Fault> {
        self.faults.iter().chain(self.segments.iter().flat_map(|segment| &segment.faults))
    }

    /// Every fault that [`Self::mistakes`] does not account for, with those of policies that could not be loaded.
    pub(crate) fn other_faults(&self) -> impl Iterator<Item = &Fault> {
        self.faults.iter().chain(self.segments.iter().flat_map(|segment| &segment.other_faults))
    }

    /// What the person should know by now, though nothing is wrong.
    pub fn notices(&self, now: u64) -> impl Iterator<Item = &str> {
        let all = self.segments.iter().flat_map(|segment| &segment.notices);
        all.filter(move |(from, _)| *from <= now).map(|(_, notice)| notice.as_str())
    }

    /// Whether a component is waiting to be compiled, and no process is at it.
    pub fn needs_warming(&self) -> bool {
        self.segments.iter().any(|segment| segment.needs_warming)
    }

    /// The files of the policies that are not built in.
    pub fn components(&self) -> Vec<PathBuf> {
        let file =
            |policy: &Policy| if let ComponentSource::File(path) = &policy.source { Some(path.clone()) } else { None };
        self.policies().filter_map(file).collect()
    }

    /// Where calls take place, with what the config says of programs and targets.
    pub fn site(&self, root: String, home: String, live: bool) -> Environment {
        let wrappers = self.segments.iter().flat_map(|segment| &segment.wrappers);
        let wrappers = wrappers.map(|line| line.split_whitespace().map(Into::into).collect()).collect();
        let programs = self.segments.iter().flat_map(|segment| &segment.programs).cloned().collect();
        let mut targets = TargetClasses::default();
        self.segments.iter().for_each(|segment| targets.extend(&segment.targets));
        Environment { root, home, live, wrappers, programs, targets, cache: None }
    }
}

/// Compiles and configures whatever the project's next hook call would need.
pub fn warm(dirs: &Dirs, root: &Path) -> anyhow::Result<()> {
    let chain = Chain::load(dirs, root, CompileMode::Patient);
    let unloaded = chain.policies().filter_map(Policy::load_fault);
    match chain.faults().cloned().chain(unloaded).next() {
        Some(fault) => Err(anyhow::Error::msg(fault.message)),
        None => Ok(()),
    }
}

/// The administrator's entries, if there is a managed config. Nothing that a user can write has a say in them.
pub fn managed_segment(compile_mode: CompileMode) -> Option<ChainSegment> {
    if !config::is_managed() {
        return None;
    }
    let cache = CodeCache::managed();
    Some(saved::load_or_build(&cache, &"managed", compile_mode, || {
        ChainSegment::alone(LoadedLayers::managed(), &cache, None, compile_mode)
    }))
}

fn chosen_profile() -> (Option<Profile>, Vec<Fault>) {
    let word = std::env::var_os("HOOKREIN_PROFILE").filter(|word| !word.is_empty());
    match word.map(|word| word.to_string_lossy().parse()).transpose() {
        Ok(profile) => (profile, Vec::new()),
        Err(problem) => (None, vec![Fault::notice(format!("HOOKREIN_PROFILE is ignored: {problem}"))]),
    }
}
