//! An active bundle as a chain gets it: checked again, with whatever the person should know about it.

use super::{Controls, Layer, LayerKind, Mode, bundle_entries};
use crate::base::disk::Watched;
use crate::bundle::{Active, BundleStore, Name};
use crate::model::{Fault, OnFault};

#[derive(Debug)]
pub struct LoadedBundle {
    pub name: Name,
    pub is_required: bool,
    /// None if it is missing or damaged.
    pub active: Option<Active>,
    /// Its entries that can run.
    pub layer: Option<Layer>,
    pub faults: Vec<Fault>,
    /// Each from its time on.
    pub notices: Vec<(u64, String)>,
}

impl LoadedBundle {
    pub fn read(name: &Name, store: &BundleStore, controls: &Controls, watched: &mut Watched) -> Self {
        let (name, is_required) = (name.clone(), store.is_managed);
        let mut loaded = Self { name, is_required, active: None, layer: None, faults: Vec::new(), notices: Vec::new() };
        watched.add(&store.record_path(&loaded.name));
        match store.read(&loaded.name) {
            Ok(Some(active)) => {
                loaded.take_entries(&active, store, watched);
                loaded.check_validity(&active, controls);
                loaded.active = Some(active);
            }
            Ok(None) if is_required => loaded.fault(OnFault::Warn, &format!("is missing. {}", loaded.advice())),
            Ok(None) => {}
            Err(error) => loaded.fault(OnFault::Warn, &format!("is not in force: {error:#}")),
        }
        if controls.shadows(&loaded.name) {
            loaded.layer.iter_mut().for_each(|layer| layer.file.mode = Some(Mode::Shadow));
        }
        if controls.shadows(&loaded.name) || loaded.is_shadow() {
            loaded.faults.iter_mut().for_each(|fault| fault.draws = None);
        }
        loaded
    }

    pub(crate) fn is_shadow(&self) -> bool {
        self.layer.as_ref().is_some_and(|layer| layer.file.is_shadow())
    }

    /// What is wrong by now.
    pub fn problems(&self) -> impl Iterator<Item = &str> {
        let due = self.notices.iter().filter(|(from, _)| *from <= crate::base::clock::now());
        self.faults.iter().map(|fault| fault.message.as_str()).chain(due.map(|(_, notice)| notice.as_str()))
    }

    fn take_entries(&mut self, active: &Active, store: &BundleStore, watched: &mut Watched) {
        let shown_as = store.record_path(&self.name).with_extension("json#manifest");
        let mut layer = match bundle_entries::layer(&active.manifest, &shown_as) {
            Ok(layer) => layer,
            Err(mistake) => return self.fault(OnFault::Warn, &format!("is not in force: {mistake}")),
        };
        for digest in &active.manifest.header.components {
            watched.add(&store.folder.join(digest.member()));
            let Err(error) = store.component(digest) else { continue };
            for (name, entry) in layer.file.policy.extract_if(.., |_, entry| entry.source == Some(digest.member())) {
                let draws = entry.on_fault.filter(|_| entry.mode.is_none_or(|mode| mode == Mode::Enforce));
                self.fault(draws.unwrap_or(OnFault::Warn), &format!("has lost {name}: {error:#}. {}", self.advice()));
            }
        }
        let kind = if self.is_required { LayerKind::Managed } else { LayerKind::Bundle };
        self.layer = Some(Layer { kind, ..layer });
    }

    /// Dropping a bundle would loosen the guard, so one that could no longer be added stays in force.
    fn check_validity(&mut self, active: &Active, controls: &Controls) {
        let (header, name, advice) = (&active.manifest.header, &self.name, self.advice());
        if let Some(expiry) = header.expires {
            let notice = format!("The bundle {name} expired at {expiry}, and stays in force. {advice}");
            self.notices.push((expiry.time(), notice));
        }
        let signed = controls.pin_in_effect(active).check(name.as_str(), &active.signatures);
        for refusal in signed.clone().err().into_iter().chain(controls.check_serial(header).err()) {
            self.notices.push((0, format!("The bundle {}. It stays in force. {advice}", refusal.detail)));
        }
        // The person can write to their own store, so being there proves nothing.
        let is_vouched_for = self.is_required || (controls.pins(name) && signed.is_ok());
        if controls.forbid_unsigned_components && !is_vouched_for && !header.components.is_empty() {
            let why = "the managed config does not pin their signers";
            self.notices.push((0, format!("The components of the bundle {name} do not run: {why}.")));
            for layer in self.layer.iter_mut() {
                let members: Vec<_> = header.components.iter().map(|digest| Some(digest.member())).collect();
                layer.file.policy.retain(|_, entry| !members.contains(&entry.source));
            }
        }
    }

    fn advice(&self) -> &'static str {
        if self.is_required { "Root must run `hookrein bundle update`." } else { "Run `hookrein bundle update`." }
    }

    fn fault(&mut self, draws: OnFault, what: &str) {
        let (managed, name) = (self.is_required, &self.name);
        let message = format!("the {}bundle {name} {what}", if managed { "required " } else { "" });
        self.faults.push(Fault { draws: Some(draws), managed, ..Fault::notice(message) });
    }
}

impl std::fmt::Display for LoadedBundle {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}", self.name)?;
        if let Some(Active { manifest, .. }) = &self.active {
            write!(out, " serial {}", manifest.header.serial)?;
            manifest.header.expires.iter().try_for_each(|expiry| write!(out, ", until {expiry}"))?;
        }
        out.write_str(if self.is_required { " (required)" } else { "" })?;
        out.write_str(if self.is_shadow() { ", in shadow mode" } else { "" })
    }
}
