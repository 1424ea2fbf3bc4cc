//! Adds, updates and removes this machine's bundles. Each change happens whole or not at all.

use std::collections::BTreeSet;

use anyhow::{Context, anyhow, ensure};

use super::{BundleVersion, Difference, compare, managed_store, trial};
use crate::base::dirs::Dirs;
use crate::base::disk::Watched;
use crate::base::text;
use crate::bundle::{Active, Bundle, BundleSource, BundleStore, Name, Pin, Reason, UpdateAttempt, UpdateRecord};
use crate::config::{Controls, LoadedBundle, Offer, admit_down_to};
use crate::runtime::CodeCache;

/// Differences that an update's record lists.
const WEAKENED_KEPT: usize = 100;

/// The person's bundles, and those that the managed config requires.
pub struct InstalledBundles {
    pub dirs: Dirs,
    pub controls: Controls,
}

#[derive(Clone, Debug)]
pub struct BundleChange {
    pub name: Name,
    /// The serial that was active, if any was.
    pub before: Option<u64>,
    pub after: u64,
}

pub(crate) struct Activation {
    pub change: BundleChange,
    /// Its content was not active before.
    pub is_new: bool,
    /// What may let more calls through than the version before.
    pub weakened: Vec<Difference>,
}

impl InstalledBundles {
    pub fn open() -> anyhow::Result<Self> {
        Ok(Self { dirs: Dirs::from_env(), controls: Controls::read()? })
    }

    pub fn store_for(&self, name: &Name) -> BundleStore {
        if self.controls.requires(name) { BundleStore::managed() } else { BundleStore::user(&self.dirs) }
    }

    /// Includes a required bundle that is missing.
    pub fn names(&self) -> anyhow::Result<BTreeSet<Name>> {
        let mut names = BundleStore::user(&self.dirs).names()?;
        names.extend(self.controls.required().cloned());
        Ok(names)
    }

    pub fn load_all(&self) -> anyhow::Result<Vec<LoadedBundle>> {
        let load = |name| LoadedBundle::read(name, &self.store_for(name), &self.controls, &mut Watched::default());
        Ok(self.names()?.iter().map(load).collect())
    }

    pub fn read(&self, name: &Name) -> anyhow::Result<Option<Active>> {
        self.store_for(name).read(name).with_context(|| format!("{name} is damaged; remove it and add it again"))
    }

    pub fn active(&self, name: &Name) -> anyhow::Result<Active> {
        self.read(name)?.ok_or_else(|| self.absent(name))
    }

    pub fn may_change(&self, name: &Name) -> bool {
        if self.controls.requires(name) { managed_store::is_root() } else { !self.store_for(name).is_anothers() }
    }

    pub fn add(&self, bundle: &Bundle, source: BundleSource, offer: Offer) -> anyhow::Result<BundleChange> {
        Ok(self.activate(bundle, source, offer, None)?.change)
    }

    /// Fetches a bundle again: from the managed config's source for it, else from where it was added.
    pub fn update(&self, name: &Name) -> anyhow::Result<BundleChange> {
        Ok(self.fetch_and_activate(name)?.change)
    }

    pub(crate) fn update_record(&self, name: &Name) -> UpdateRecord {
        UpdateRecord::read(&self.store_for(name), &self.dirs, name)
    }

    /// The code of a required bundle is root's.
    fn cache_for(&self, store: &BundleStore) -> CodeCache {
        if store.is_managed { CodeCache::managed() } else { CodeCache::of_user(&self.dirs) }
    }

    /// With `lowest`, the serial may fall as far as that.
    pub(crate) fn activate(
        &self,
        bundle: &Bundle,
        source: BundleSource,
        offer: Offer,
        lowest: Option<u64>,
    ) -> anyhow::Result<Activation> {
        let (manifest, name) = (&bundle.manifest, &bundle.manifest.header.name);
        let store = self.store_to_change(name)?;
        // Once before the lock as well, so that a refusal does not even make the store's folder.
        admit_down_to(bundle, self.read(name)?.as_ref(), offer.clone(), &self.controls, lowest)?;
        let version = trial::check(bundle, &self.cache_for(&store))?;

        let writer = store.lock()?;
        let before = self.read(name)?;
        let pin = admit_down_to(bundle, before.as_ref(), offer, &self.controls, lowest)?;
        let replaced = before.as_ref().filter(|before| before.manifest.text != manifest.text);
        let is_new = before.is_none() || replaced.is_some();
        let weakened = replaced.map(|active| self.weakened(active, &version, &store)).unwrap_or_default();
        writer.unpack(bundle)?;
        let active = Active { manifest: manifest.clone(), signatures: bundle.signatures.clone(), pin, source };
        writer.commit(&active)?;
        let before = before.map(|before| before.manifest.header);
        writer.sweep(&before.iter().flat_map(|before| before.components.clone()).collect());
        let (before, after) = (before.map(|before| before.serial), manifest.header.serial);
        let activation = Activation { change: BundleChange { name: name.clone(), before, after }, is_new, weakened };
        self.record_success(&activation, &active.source);
        Ok(activation)
    }

    /// [`Self::update`], whose outcome is kept either way.
    pub(crate) fn fetch_and_activate(&self, name: &Name) -> anyhow::Result<Activation> {
        let store = self.store_to_change(name)?;
        self.try_update(name).inspect_err(|error| {
            let is_known = self.controls.pins(name) || store.record_path(name).exists();
            if is_known && self.may_change(name) {
                let last = Some(UpdateAttempt::failed(error));
                self.keep(name, UpdateRecord { last, ..self.update_record(name) });
            }
        })
    }

    fn try_update(&self, name: &Name) -> anyhow::Result<Activation> {
        let (source, lowest) = match self.managed_source(name) {
            Some(source) => (source.clone(), self.lowest_after_move(name, source)?),
            None if self.controls.requires(name) => {
                let advice = "the managed config gives no source for it; run `hookrein bundle add FILE`";
                (self.read(name)?.context(advice)?.source, None)
            }
            None => (self.active(name)?.source, None),
        };
        let bundle = source.fetch()?;
        let found = &bundle.manifest.header.name;
        ensure!(found == name, Reason::WrongName.because(format!("{source} holds the bundle {found}, not {name}")));
        self.activate(&bundle, source, Offer::default(), lowest)
    }

    fn managed_source(&self, name: &Name) -> Option<&BundleSource> {
        self.controls.bundles.get(name)?.source.as_ref()
    }

    /// An administrator who names another source means its version, even a lower one. That source still cannot go
    /// below what it has given before. None if the source has not changed.
    fn lowest_after_move(&self, name: &Name, source: &BundleSource) -> anyhow::Result<Option<u64>> {
        let Some(active) = self.read(name)? else { return Ok(None) };
        let (record, source) = (self.update_record(name), source.to_string());
        let has_moved = source != active.source.to_string() && record.managed_source.as_ref() != Some(&source);
        Ok(has_moved.then(|| record.serials.get(&source).copied().unwrap_or_default()))
    }

    /// An active version that no longer loads enforces nothing, so nothing weakens it.
    fn weakened(&self, active: &Active, new: &BundleVersion, store: &BundleStore) -> Vec<Difference> {
        let pinned = self.controls.bundles.get(&new.header.name);
        let replaces = |policy: &str| pinned.is_some_and(|pinned| pinned.lets_replace(policy));
        let old = BundleVersion::of_active(active, store);
        let differences = old.and_then(|old| compare(&old, new, replaces, &self.cache_for(store)));
        differences.into_iter().flatten().filter(Difference::may_weaken).collect()
    }

    fn record_success(&self, Activation { change, is_new, weakened }: &Activation, source: &BundleSource) {
        let mut record = self.update_record(&change.name);
        let attempt = UpdateAttempt::succeeded(*is_new);
        (record.last_success, record.last) = (Some(attempt.time.clone()), Some(attempt));
        if *is_new {
            record.weakened =
                weakened.iter().take(WEAKENED_KEPT).map(|it| text::shorten(&it.to_string(), 300).into()).collect();
        }
        record.managed_source = self.managed_source(&change.name).map(ToString::to_string);
        if self.managed_source(&change.name) == Some(source) {
            record.serials.insert(source.to_string(), change.after);
        }
        self.keep(&change.name, record);
    }

    /// The update's own outcome matters more than a failure to note it.
    fn keep(&self, name: &Name, record: UpdateRecord) {
        if let Err(error) = record.save(&self.store_for(name), &self.dirs, name) {
            tracing::warn!(%name, %error, "cannot keep the outcome of the update");
        }
    }

    /// Forgets a bundle with its signers and its serial.
    pub fn remove(&self, name: &Name) -> anyhow::Result<()> {
        // The person may have added a copy before the managed config required it.
        let own = BundleStore::user(&self.dirs);
        let store = if own.names()?.contains(name) { own } else { self.store_to_change(name)? };
        ensure!(store.names()?.contains(name), self.absent(name));
        let writer = store.lock()?;
        writer.remove(name)?;
        UpdateRecord::remove(&store, &self.dirs, name);
        writer.sweep(&BTreeSet::new());
        Ok(())
    }

    /// Changes who may sign a bundle's next version.
    pub fn repin(&self, name: &Name, edit: impl FnOnce(&mut Pin) -> anyhow::Result<()>) -> anyhow::Result<()> {
        ensure!(
            !self.controls.pins(name),
            Reason::Managed.because(format!("the managed config pins {name}'s signers"))
        );
        let store = self.store_for(name);
        ensure!(store.names()?.contains(name), self.absent(name));
        let writer = store.lock()?;
        let mut active = self.active(name)?;
        edit(&mut active.pin)?;
        writer.commit(&active)
    }

    fn store_to_change(&self, name: &Name) -> anyhow::Result<BundleStore> {
        if self.controls.requires(name) {
            let detail = format!("the managed config requires {name}, so only root can change it");
            ensure!(managed_store::is_root(), Reason::Managed.because(detail));
            managed_store::create_store()?;
        }
        Ok(self.store_for(name))
    }

    fn absent(&self, name: &Name) -> anyhow::Error {
        let names = self.names().unwrap_or_default();
        match text::nearest(name.as_str(), names.iter().filter(|other| *other != name).map(Name::as_str)) {
            Some(meant) => anyhow!("no bundle named {name} has been added; did you mean {meant}?"),
            None => anyhow!("no bundle named {name} has been added"),
        }
    }
}
