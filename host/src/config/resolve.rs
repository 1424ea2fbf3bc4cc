//! Adds layers up: which entries run, and which replace others.

use serde::{Deserialize, Serialize};

use super::{ConfigFile, Entry, Layer, LayerKind, Mode, OnFault, Profile};
use crate::chain::Source;

/// The built-ins that run with no config.
pub const DEFAULT_POLICIES: &[&str] = &["protect", "prereg", "destructive", "taint", "loops", "budget"];

/// The built-in that is given a file's `[[rule]]` tables.
pub const RULES: &str = "rules";

/// The built-ins whose silence would let harm through, so that their faults draw ask.
const GUARDS: &[&str] = &["protect", "prereg", "destructive", "taint"];

/// What the managed layer settles for the others.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Baseline {
    pub profile: Option<Profile>,
    /// The defaults that it has entries of its own for.
    pub replaced: Vec<String>,
    pub forbid_unsigned_components: bool,
}

/// An entry that is to run.
#[derive(Debug)]
pub struct Wanted {
    pub name: String,
    /// Its index among the layers. None for a default.
    pub layer: Option<usize>,
    pub entry: Entry,
    pub source: Source,
    pub profile: Profile,
    pub on_fault: OnFault,
}

#[derive(Debug, Default)]
pub struct Resolution {
    pub entries: Vec<Wanted>,
    pub on_fault: Option<OnFault>,
    pub wrappers: Vec<String>,
    pub baseline: Baseline,
    /// The project's entries and keys that wait for the person's trust.
    pub waiting: Vec<String>,
    /// The entries whose components the managed layer forbids.
    pub forbidden: Vec<String>,
}

/// With a baseline these are the personal layers, and the defaults run too. `chosen` is the environment's profile.
pub fn resolve(layers: &[Layer], baseline: Option<&Baseline>, chosen: Option<Profile>) -> Resolution {
    let is_personal = |layer: &&Layer| matches!(layer.kind, LayerKind::User | LayerKind::Project) && layer.trusted;
    let written = layers.iter().filter(is_personal).filter_map(|layer| layer.file.profile).next_back();
    let personal = chosen.or(written).or(baseline.and_then(|baseline| baseline.profile)).unwrap_or(Profile::Balanced);
    let mut resolution = Resolution { baseline: baseline.cloned().unwrap_or_default(), ..Resolution::default() };
    if let Some(Baseline { replaced, .. }) = baseline {
        let defaults = DEFAULT_POLICIES.iter().filter(|name| !replaced.iter().any(|other| other == *name));
        let none = Layer::unwritten(LayerKind::Default, ConfigFile::default());
        resolution.entries.extend(defaults.map(|name| wanted(name, Entry::default(), None, &none, personal)));
    }
    for (index, layer) in layers.iter().enumerate() {
        let profile = match layer.kind {
            LayerKind::Managed | LayerKind::Bundle => layer.file.profile.unwrap_or(Profile::Balanced),
            _ if layer.trusted => personal,
            _ => layer.file.profile.unwrap_or(personal),
        };
        resolution.add(layers, index, layer, profile);
    }
    resolution.entries.retain(|wanted| wanted.entry.mode != Some(Mode::Off));
    // Within a layer's turn the built-ins go first, so that the watchdog never ends them on another's account.
    resolution.entries.sort_by_key(|wanted| {
        let kind = wanted.layer.and_then(|index| layers.get(index)).map_or(LayerKind::User, |layer| layer.kind);
        (kind, matches!(wanted.source, Source::File(_)))
    });
    resolution
}

impl Resolution {
    fn add(&mut self, layers: &[Layer], index: usize, layer: &Layer, profile: Profile) {
        let file = &layer.file;
        self.on_fault = self.on_fault.max(file.on_fault);
        if layer.trusted {
            self.wrappers.extend(file.wrappers.iter().cloned());
        } else {
            self.waiting.extend(file.profile.map(|_| "profile".into()));
            self.waiting.extend(file.wrappers.first().map(|_| "wrappers".into()));
        }
        let is_managed_file = layer.kind == LayerKind::Managed && layer.bundle.is_none();
        if is_managed_file {
            self.baseline.profile = file.profile;
            self.baseline.forbid_unsigned_components = file.forbid_unsigned_components;
        }
        for (name, entry) in entries_of(file) {
            let wanted = wanted(&name, entry, Some(index), layer, profile);
            let personal = matches!(layer.kind, LayerKind::User | LayerKind::Project);
            if personal && self.baseline.forbid_unsigned_components && matches!(wanted.source, Source::File(_)) {
                self.forbidden.push(format!("policy.{name}"));
                continue;
            }
            if is_managed_file && wanted.entry.mode != Some(Mode::Shadow) {
                self.baseline.replaced.push(name.clone());
            }
            let replaces = |other: &Wanted| {
                let other_kind = other.layer.and_then(|index| layers.get(index)).map(|layer| layer.kind);
                personal && other.name == name && name != RULES && matches!(other_kind, None | Some(LayerKind::User))
            };
            if layer.trusted {
                self.entries.retain(|other| !replaces(other));
            } else if matches!(wanted.source, Source::File(_)) {
                self.waiting.push(format!("policy.{name}"));
                continue;
            } else if self.entries.iter().any(replaces) {
                self.waiting.push(format!("policy.{name}"));
            }
            self.entries.push(wanted);
        }
    }
}

/// A file's entries, with its `[[rule]]` tables as the settings of its `rules` entry.
fn entries_of(file: &ConfigFile) -> impl Iterator<Item = (String, Entry)> {
    let mut entries = file.policy.clone();
    if !file.rule.is_empty() {
        let settings = &mut entries.entry(RULES.into()).or_default().settings;
        let mut rules: Vec<toml::Value> = file.rule.iter().cloned().map(Into::into).collect();
        rules.extend(settings.get("rule").and_then(toml::Value::as_array).into_iter().flatten().cloned());
        settings.insert("rule".into(), rules.into());
    }
    entries.into_iter()
}

fn wanted(name: &str, entry: Entry, index: Option<usize>, layer: &Layer, profile: Profile) -> Wanted {
    let source = Source::of(name, &entry, &layer.document.path);
    let guards = matches!(&source, Source::Builtin(name) if GUARDS.contains(&name.as_str()));
    let on_fault = entry.on_fault.unwrap_or(if guards { OnFault::Ask } else { OnFault::Warn });
    Wanted { name: name.into(), layer: index, entry, source, profile, on_fault }
}
