//! The policies of some layers, built together and cached together.

use serde::{Deserialize, Serialize};

use super::loader::{EntryError, Loader};
use super::written::WrittenEntry;
use super::{CompileMode, Policy};
use crate::base::dirs::Dirs;
use crate::base::disk::Watched;
use crate::base::identity;
use crate::config::{
    self, Baseline, BundleId, ConfigError, ConfigFile, Layer, LayerKind, LoadedLayers, Profile, Resolution,
    ResolvedEntry,
};
use crate::model::{Fault, OnFault, TargetClasses, TaughtProgram};
use crate::runtime::CodeCache;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct ChainSegment {
    pub policies: Vec<Policy>,
    pub on_fault: Option<OnFault>,
    pub wrappers: Vec<String>,
    pub(super) undo: config::UndoSettings,
    pub programs: Vec<TaughtProgram>,
    pub targets: TargetClasses,
    pub baseline: Baseline,
    pub mistakes: Vec<ConfigError>,
    pub faults: Vec<Fault>,
    /// Each from its time on.
    pub notices: Vec<(u64, String)>,
    pub(super) bundles: Vec<BundleId>,
    /// The account that the personal segment was built for, kept so that no call has to look it up.
    pub(super) user: String,
    pub(super) watched: Watched,
    /// The faults, those of policies that could not be loaded included, that none of `mistakes` accounts for.
    pub(super) other_faults: Vec<Fault>,
    /// Nothing failed that might work the next time, so it may be cached.
    pub(super) is_settled: bool,
    /// Only the call that built the segment starts that.
    #[serde(skip)]
    pub(super) needs_warming: bool,
}

impl ChainSegment {
    /// The defaults, with the person's and the project's layers.
    pub(super) fn personal(
        loaded: LoadedLayers,
        dirs: &Dirs,
        baseline: &Baseline,
        profile: Option<Profile>,
        compile_mode: CompileMode,
    ) -> Self {
        let cache = CodeCache::of_user(dirs);
        let segment = Self::build(loaded, &cache, Some((baseline, dirs)), profile, compile_mode);
        Self { user: identity::user().into(), ..segment }
    }

    /// Only what the reading holds.
    pub fn alone(loaded: LoadedLayers, cache: &CodeCache, profile: Option<Profile>, compile_mode: CompileMode) -> Self {
        Self::build(loaded, cache, None, profile, compile_mode)
    }

    fn build(
        mut loaded: LoadedLayers,
        cache: &CodeCache,
        personal: Option<(&Baseline, &Dirs)>,
        profile: Option<Profile>,
        compile_mode: CompileMode,
    ) -> Self {
        loop {
            let resolution = config::resolve(&loaded.layers, personal.map(|(baseline, _)| baseline), profile);
            let mut loader = Loader {
                cache,
                compile_mode,
                watched: &mut loaded.watched,
                errors: Vec::new(),
                failures: Vec::new(),
                unfinished: false,
                needs_warming: false,
            };
            let policies = load_entries(&mut loader, &resolution, &loaded.layers);
            let Loader { errors, failures, unfinished, needs_warming, .. } = loader;
            if restore_last_good(&mut loaded, &errors) {
                if let Some((_, dirs)) = personal {
                    loaded.check_trust(dirs);
                }
                continue;
            }
            let other_faults = [loaded.faults.as_slice(), &failures].concat();
            let is_unreadable = loaded.mistakes.iter().any(|(error, _)| error.line().is_none());
            let mut segment = Self {
                policies,
                on_fault: resolution.on_fault.max(loaded.salvaged_on_fault),
                notices: loaded.notices.into_iter().chain(notices(&resolution).map(|notice| (0, notice))).collect(),
                wrappers: resolution.wrappers,
                undo: resolution.undo,
                programs: resolution.programs,
                targets: resolution.targets,
                baseline: resolution.baseline,
                mistakes: Vec::new(),
                faults: loaded.faults,
                is_settled: other_faults.is_empty() && !is_unreadable,
                other_faults,
                bundles: loaded.layers.iter().filter_map(|layer| layer.bundle.clone()).collect(),
                user: String::new(),
                watched: loaded.watched,
                needs_warming,
            };
            // A policy that could not be loaded reports that on each call.
            segment.faults.extend(failures.into_iter().filter(|fault| fault.policy.is_none()));
            segment.add_errors(loaded.mistakes, errors);
            if !unfinished {
                let is_good = |layer: &&Layer| !segment.mistakes.iter().any(|error| error.path == layer.document.path);
                loaded.layers.iter().filter(is_good).for_each(Layer::remember);
            }
            return segment;
        }
    }

    fn add_errors(&mut self, in_files: Vec<(ConfigError, bool)>, in_entries: Vec<EntryError>) {
        let left_out = |error: &ConfigError| {
            let what = if error.line().is_some() { "that part" } else { "the file" };
            Fault::of_host(format!("{error} ({what} is left out)"))
        };
        for (error, restored) in in_files {
            let kept = || Fault::notice(format!("{error} (the file's last good version stays in force)"));
            self.faults.push(if restored { kept() } else { left_out(&error) });
            self.mistakes.push(error);
        }
        for EntryError { error, is_fatal, .. } in in_entries {
            self.faults.extend((!is_fatal).then(|| left_out(&error)));
            self.mistakes.push(error);
        }
    }
}

fn load_entries(loader: &mut Loader, resolution: &Resolution, layers: &[Layer]) -> Vec<Policy> {
    let defaults = Layer::unwritten(LayerKind::Default, ConfigFile::default());
    let no_keys = defaults.document.index();
    let indexed: Vec<_> = layers.iter().map(|layer| (layer, layer.document.index())).collect();
    let load = |resolved: &ResolvedEntry| {
        let own = resolved.layer.and_then(|index| indexed.get(index));
        let (layer, keys) = own.map_or((&defaults, &no_keys), |(layer, keys)| (layer, keys));
        loader.load(&WrittenEntry { resolved, layer, keys })
    };
    resolution.entries.iter().flat_map(load).collect()
}

/// What the person should know of how the layers added up.
fn notices(resolution: &Resolution) -> impl Iterator<Item = String> {
    let listed = |names: &[String]| (!names.is_empty()).then(|| names.join(", "));
    let waiting = listed(&resolution.waiting).map(|keys| {
        format!(
            "This project's config is not trusted, so it adds no code and replaces nothing ({keys}). \
             To review it, run `hookrein trust`."
        )
    });
    let forbidden = listed(&resolution.forbidden)
        .map(|entries| format!("The managed config forbids unsigned components, so {entries} cannot run."));
    let loosened = resolution.loosened.map(|(configured, chosen)| {
        format!(
            "HOOKREIN_PROFILE loosens the profile from {configured} to {chosen}. If you did not set it, look in the \
             `.env` files and the settings that your client loads."
        )
    });
    [waiting, forbidden, loosened].into_iter().flatten()
}

/// Puts the last good version in place of each file that has an error in an entry. True if any was.
fn restore_last_good(loaded: &mut LoadedLayers, errors: &[EntryError]) -> bool {
    let mut any = false;
    for (index, layer) in loaded.layers.iter_mut().enumerate() {
        let own: Vec<_> = errors.iter().filter(|error| error.layer == Some(index)).collect();
        if !own.is_empty() && layer.restore() {
            loaded.mistakes.extend(own.into_iter().map(|own| (own.error.clone(), true)));
            any = true;
        }
    }
    any
}
