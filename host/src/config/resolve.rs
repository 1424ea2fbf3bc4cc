//! Adds layers up: which entries run, and which replace others.

use serde::{Deserialize, Serialize};

use super::{ComponentSource, Condition, ConfigFile, Layer, LayerKind, Mode, PolicyEntry, Profile, UndoSettings};
use crate::model::{Limits, OnFault, TargetClasses, TaughtProgram};

/// The built-ins that run with no config.
pub const DEFAULT_POLICIES: &[&str] = &["protect", "prereg", "destructive", "taint", "integrity", "loops", "budget"];

/// The built-in that is given a file's `[[rule]]` tables.
pub const RULES: &str = "rules";

/// The built-ins whose silence would let harm through, so that their faults ask.
const GUARDS: &[&str] = &["protect", "prereg", "destructive", "taint"];

/// What the managed layer settles for the others.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Baseline {
    pub profile: Option<Profile>,
    /// The defaults that it has entries of its own for.
    pub replaced: Vec<String>,
    pub forbid_unsigned_components: bool,
    /// The defaults that it has entries for under some condition, each with that condition.
    pub replaced_when: Vec<(String, Condition)>,
    /// It is in shadow mode, and so settles nothing.
    pub is_shadow: bool,
}

/// An entry that is to run.
#[derive(Debug)]
pub struct ResolvedEntry {
    pub name: String,
    /// Its index among the layers. None for a default.
    pub layer: Option<usize>,
    pub entry: PolicyEntry,
    pub source: ComponentSource,
    pub profile: Profile,
    pub on_fault: OnFault,
}

#[derive(Debug, Default)]
pub struct Resolution {
    pub entries: Vec<ResolvedEntry>,
    pub on_fault: Option<OnFault>,
    pub wrappers: Vec<String>,
    pub undo: UndoSettings,
    pub programs: Vec<TaughtProgram>,
    pub targets: TargetClasses,
    pub baseline: Baseline,
    /// The project's entries and keys that wait for the person's trust.
    pub waiting: Vec<String>,
    /// The entries whose components the managed layer forbids.
    pub forbidden: Vec<String>,
    /// The configured profile, and the looser one that the environment puts in its place.
    pub loosened: Option<(Profile, Profile)>,
}

/// With a baseline these are the personal layers, and the defaults run too. `chosen` is the environment's profile.
pub fn resolve(layers: &[Layer], baseline: Option<&Baseline>, chosen: Option<Profile>) -> Resolution {
    let is_personal = |layer: &&Layer| matches!(layer.kind, LayerKind::User | LayerKind::Project) && layer.trusted;
    let written = layers.iter().filter(is_personal).filter_map(|layer| layer.file.profile).next_back();
    let configured = written.or(baseline.and_then(|baseline| baseline.profile)).unwrap_or(Profile::Balanced);
    let personal = chosen.unwrap_or(configured);
    let mut resolution = Resolution {
        baseline: baseline.cloned().unwrap_or_default(),
        loosened: (baseline.is_some() && personal < configured).then_some((configured, personal)),
        ..Resolution::default()
    };
    if let Some(Baseline { replaced, replaced_when, .. }) = baseline {
        let defaults = DEFAULT_POLICIES.iter().filter(|name| !replaced.iter().any(|other| other == *name));
        let none = Layer::unwritten(LayerKind::Default, ConfigFile::default());
        for name in defaults {
            let mut entry = PolicyEntry::default();
            entry
                .unless
                .0
                .extend(replaced_when.iter().filter(|(other, _)| other == name).map(|(_, when)| when.clone()));
            resolution.entries.push(resolved_entry(name, entry, None, &none, personal));
        }
    }
    for (index, layer) in layers.iter().enumerate() {
        let profile = match layer.kind {
            LayerKind::Managed | LayerKind::Bundle => layer.file.profile.unwrap_or(Profile::Balanced),
            _ if layer.trusted => personal,
            _ => layer.file.profile.unwrap_or(personal),
        };
        if layer.file.is_shadow() {
            resolution.add_in_shadow(index, layer, profile);
        } else {
            resolution.add(layers, index, layer, profile);
        }
    }
    resolution.entries.retain(|resolved| resolved.entry.mode != Some(Mode::Off));
    resolution.share_budget(layers);
    // Within a layer's turn the built-ins go first, so that the watchdog never ends them on another's account.
    resolution.entries.sort_by_key(|resolved| {
        let kind = resolved.layer.and_then(|index| layers.get(index)).map_or(LayerKind::User, |layer| layer.kind);
        (kind, matches!(resolved.source, ComponentSource::File(_)))
    });
    resolution
}

impl Resolution {
    /// The entries that no one has trusted get one policy's budgets between them, so that they cannot hold a call up.
    fn share_budget(&mut self, layers: &[Layer]) {
        let is_untrusted = |resolved: &ResolvedEntry| {
            resolved.layer.and_then(|index| layers.get(index)).is_some_and(|layer| !layer.trusted)
        };
        let count = self.entries.iter().filter(|resolved| is_untrusted(resolved)).count() as u64;
        let whole = Limits::default();
        for resolved in self.entries.iter_mut().filter(|resolved| is_untrusted(resolved)) {
            let asked = resolved.entry.limits.unwrap_or(whole);
            resolved.entry.limits = Some(Limits {
                fuel: asked.fuel.min(whole.fuel / count),
                memory_mb: asked.memory_mb.min(whole.memory_mb),
                host_work: asked.host_work.min(whole.host_work / count),
            });
        }
    }

    /// Only the entries, and those beside all others: any other key could change a verdict.
    fn add_in_shadow(&mut self, index: usize, layer: &Layer, profile: Profile) {
        self.baseline.is_shadow |= layer.is_managed_file();
        for (name, entry) in entries_of(&layer.file).filter(|(_, entry)| entry.mode != Some(Mode::Off)) {
            let entry = PolicyEntry { mode: Some(Mode::Shadow), ..entry };
            self.entries.push(resolved_entry(&name, entry, Some(index), layer, profile));
        }
    }

    fn add(&mut self, layers: &[Layer], index: usize, layer: &Layer, profile: Profile) {
        let file = &layer.file;
        self.on_fault = self.on_fault.max(file.on_fault);
        self.programs
            .extend(file.program.iter().map(|entry| TaughtProgram { entry: entry.clone(), trusted: layer.trusted }));
        if layer.trusted {
            self.wrappers.extend(file.wrappers.iter().cloned());
            // A bundle brings policies, and has no say in what is saved.
            if layer.bundle.is_none() {
                self.undo = file.undo.or(self.undo);
            }
            self.targets.extend(&file.targets);
        } else {
            self.targets.production.extend_from_slice(&file.targets.production);
            self.waiting.extend(file.targets.local.first().map(|_| "targets.local".into()));
            self.waiting.extend(file.targets.test.first().map(|_| "targets.test".into()));
            self.waiting.extend(file.profile.map(|_| "profile".into()));
            self.waiting.extend(file.wrappers.first().map(|_| "wrappers".into()));
            self.waiting.extend((file.undo != UndoSettings::default()).then(|| "undo".into()));
        }
        if layer.is_managed_file() {
            self.baseline.profile = file.profile;
            self.baseline.forbid_unsigned_components = file.forbid_unsigned_components;
        }
        for (name, entry) in entries_of(file) {
            let mut resolved = resolved_entry(&name, entry, Some(index), layer, profile);
            let personal = matches!(layer.kind, LayerKind::User | LayerKind::Project);
            if personal
                && self.baseline.forbid_unsigned_components
                && matches!(resolved.source, ComponentSource::File(_))
            {
                self.forbidden.push(format!("policy.{name}"));
                continue;
            }
            let when = &resolved.entry.when;
            if may_replace_default(layers, layer, &name) && resolved.entry.mode != Some(Mode::Shadow) {
                self.baseline.replaced.extend(when.is_empty().then(|| name.clone()));
                self.baseline.replaced_when.extend(when.iter().map(|condition| (name.clone(), condition.clone())));
                // The default had the managed config's profile, which tuning one rule must not lose.
                resolved.profile = file.profile.or(self.baseline.profile).unwrap_or(profile);
            }
            let replaces = |other: &ResolvedEntry| {
                let other_kind = other.layer.and_then(|index| layers.get(index)).map(|layer| layer.kind);
                personal && other.name == name && name != RULES && matches!(other_kind, None | Some(LayerKind::User))
            };
            if layer.trusted && when.is_empty() {
                self.entries.retain(|other| !replaces(other));
            } else if layer.trusted {
                let earlier = self.entries.iter_mut().filter(|other| replaces(other));
                earlier.for_each(|other| other.entry.unless.0.extend_from_slice(when));
            } else if matches!(resolved.source, ComponentSource::File(_)) {
                self.waiting.push(format!("policy.{name}"));
                continue;
            } else if self.entries.iter().any(replaces) {
                self.waiting.push(format!("policy.{name}"));
            }
            self.entries.push(resolved);
        }
    }
}

fn may_replace_default(layers: &[Layer], layer: &Layer, name: &str) -> bool {
    let Some(bundle) = layer.bundle.as_ref().filter(|_| layer.kind == LayerKind::Managed) else {
        return layer.is_managed_file();
    };
    let mut pins = layers.iter().filter(|layer| layer.is_managed_file()).flat_map(|layer| &layer.file.bundle);
    pins.any(|(pinned, pin)| pinned.as_str() == bundle.name && pin.lets_replace(name))
}

/// A file's entries, with its `[[rule]]` tables as the settings of its `rules` entry.
pub(crate) fn entries_of(file: &ConfigFile) -> impl Iterator<Item = (String, PolicyEntry)> {
    let mut entries = file.policy.clone();
    if !file.rule.is_empty() {
        let settings = &mut entries.entry(RULES.into()).or_default().settings;
        let mut rules: Vec<toml::Value> = file.rule.iter().cloned().map(Into::into).collect();
        rules.extend(settings.get("rule").and_then(toml::Value::as_array).into_iter().flatten().cloned());
        settings.insert("rule".into(), rules.into());
    }
    entries.into_iter()
}

fn resolved_entry(
    name: &str,
    entry: PolicyEntry,
    index: Option<usize>,
    layer: &Layer,
    profile: Profile,
) -> ResolvedEntry {
    let source = ComponentSource::of(name, &entry, &layer.document.path);
    let guards = matches!(&source, ComponentSource::Builtin(name) if GUARDS.contains(&name.as_str()));
    let on_fault = entry.on_fault.unwrap_or(if guards { OnFault::Ask } else { OnFault::Warn });
    ResolvedEntry { name: name.into(), layer: index, entry, source, profile, on_fault }
}
