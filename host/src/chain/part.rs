//! The policies of some layers, built together and cached together.

use serde::{Deserialize, Serialize};

use super::prepare::Workshop;
use super::{Pace, Policy};
use crate::config::{self, Baseline, ConfigFile, Layer, LayerKind, Mistake, OnFault, Profile, Reading};
use crate::dirs::Dirs;
use crate::disk::Watched;
use crate::runtime::CodeCache;
use crate::verdict::Fault;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Part {
    pub policies: Vec<Policy>,
    pub on_fault: Option<OnFault>,
    pub wrappers: Vec<String>,
    pub baseline: Baseline,
    pub mistakes: Vec<Mistake>,
    pub faults: Vec<Fault>,
    /// Each from its time on.
    pub notices: Vec<(u64, String)>,
    pub(super) watched: Watched,
    /// It would come out differently if built again later, so it is not cached.
    pub(super) unfinished: bool,
    pub(super) needs_warming: bool,
}

impl Part {
    /// The defaults, with the person's and the project's layers.
    pub(super) fn personal(
        reading: Reading,
        dirs: &Dirs,
        baseline: &Baseline,
        profile: Option<Profile>,
        pace: Pace,
    ) -> Self {
        let cache = CodeCache::of_user(dirs);
        Self::build(reading, &cache, Some((baseline, dirs)), profile, pace)
    }

    /// Only what the reading holds.
    pub fn alone(reading: Reading, cache: &CodeCache, profile: Option<Profile>, pace: Pace) -> Self {
        Self::build(reading, cache, None, profile, pace)
    }

    fn build(
        mut reading: Reading,
        cache: &CodeCache,
        personal: Option<(&Baseline, &Dirs)>,
        profile: Option<Profile>,
        pace: Pace,
    ) -> Self {
        let unwritten = Layer::unwritten(LayerKind::Default, ConfigFile::default());
        loop {
            let resolution = config::resolve(&reading.layers, personal.map(|(baseline, _)| baseline), profile);
            let watched = &mut reading.watched;
            let mut shop =
                Workshop { cache, pace, watched, mistakes: Vec::new(), unfinished: false, needs_warming: false };
            let layer = |index: Option<usize>| index.and_then(|index| reading.layers.get(index)).unwrap_or(&unwritten);
            let policies = resolution.entries.iter().map(|wanted| shop.prepare(wanted, layer(wanted.layer))).collect();
            let Workshop { mistakes, unfinished, needs_warming, .. } = shop;
            if go_back(&mut reading, &mistakes) {
                if let Some((_, dirs)) = personal {
                    reading.check_trust(dirs);
                }
                continue;
            }
            let mut part = Self {
                policies,
                on_fault: resolution.on_fault.max(reading.salvaged_on_fault),
                wrappers: resolution.wrappers,
                baseline: resolution.baseline,
                faults: reading.faults,
                notices: reading.notices,
                watched: reading.watched,
                unfinished,
                needs_warming,
                ..Self::default()
            };
            part.report(reading.mistakes, mistakes.into_iter().map(|(_, mistake)| mistake), &resolution.waiting);
            if !resolution.forbidden.is_empty() {
                let entries = resolution.forbidden.join(", ");
                part.notices
                    .push((0, format!("The managed config forbids unsigned components, so {entries} cannot run.")));
            }
            if !unfinished {
                let is_good = |layer: &&Layer| !part.mistakes.iter().any(|mistake| mistake.path == layer.document.path);
                reading.layers.iter().filter(is_good).for_each(Layer::remember);
            }
            return part;
        }
    }

    fn report(
        &mut self,
        in_files: Vec<(Mistake, bool)>,
        in_entries: impl Iterator<Item = Mistake>,
        waiting: &[String],
    ) {
        for (mistake, restored) in in_files {
            self.faults.push(if restored {
                Fault::notice(format!("{mistake} (the file's last good version stays in force)"))
            } else {
                Fault::of_host(format!("{mistake} (the file is left out)"))
            });
            self.mistakes.push(mistake);
        }
        for mistake in in_entries {
            // A policy that it kept from loading reports it on each call.
            if !self.policies.iter().any(|policy| policy.ready.as_ref().err() == Some(&mistake.to_string())) {
                self.faults.push(Fault::of_host(mistake.to_string()));
            }
            self.mistakes.push(mistake);
        }
        if !waiting.is_empty() {
            let notice = format!(
                "This project's config is not trusted, so it adds no code and replaces nothing ({}). \
                 To review it, run `hookrein trust`.",
                waiting.join(", ")
            );
            self.notices.push((0, notice));
        }
    }
}

/// Puts the last good version in place of each file that has a mistake in an entry. True if any was.
fn go_back(reading: &mut Reading, mistakes: &[(Option<usize>, Mistake)]) -> bool {
    let mut any = false;
    for (index, layer) in reading.layers.iter_mut().enumerate() {
        let own: Vec<_> = mistakes.iter().filter(|(layer, _)| *layer == Some(index)).collect();
        if !own.is_empty() && layer.restore() {
            reading.mistakes.extend(own.into_iter().map(|(_, mistake)| (mistake.clone(), true)));
            any = true;
        }
    }
    any
}
