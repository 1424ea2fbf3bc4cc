//! Adds, updates and removes this machine's bundles. Each change happens whole or not at all.

use std::collections::BTreeSet;

use anyhow::{Context, anyhow, ensure};

use super::{Active, Bundle, Loaded, Name, Offer, Pin, Reason, Source, Store, admit, entries};
use crate::dirs::Dirs;
use crate::disk::Watched;
use crate::managed::{self, Controls};
use crate::runtime::CodeCache;

/// The person's bundles, and those that the managed config requires.
pub struct Shelf {
    pub dirs: Dirs,
    pub controls: Controls,
}

#[derive(Clone, Debug)]
pub struct Change {
    pub name: Name,
    /// The serial that was active, if any was.
    pub before: Option<u64>,
    pub after: u64,
}

impl Shelf {
    pub fn open() -> anyhow::Result<Self> {
        Ok(Self { dirs: Dirs::from_env(), controls: Controls::read()? })
    }

    pub fn store_for(&self, name: &Name) -> Store {
        if self.controls.requires(name) { Store::managed() } else { Store::user(&self.dirs) }
    }

    /// Includes a required bundle that is missing.
    pub fn names(&self) -> anyhow::Result<BTreeSet<Name>> {
        let mut names = Store::user(&self.dirs).names()?;
        names.extend(self.controls.required().cloned());
        Ok(names)
    }

    pub fn load_all(&self) -> anyhow::Result<Vec<Loaded>> {
        let load = |name| Loaded::read(name, &self.store_for(name), &self.controls, &mut Watched::default());
        Ok(self.names()?.iter().map(load).collect())
    }

    pub fn read(&self, name: &Name) -> anyhow::Result<Option<Active>> {
        self.store_for(name).read(name).with_context(|| format!("{name} is damaged; remove it and add it again"))
    }

    pub fn active(&self, name: &Name) -> anyhow::Result<Active> {
        self.read(name)?.ok_or_else(|| self.absent(name))
    }

    pub fn may_change(&self, name: &Name) -> bool {
        if self.controls.requires(name) { managed::is_root() } else { !self.store_for(name).is_anothers() }
    }

    pub fn add(&self, bundle: &Bundle, source: Source, offer: Offer) -> anyhow::Result<Change> {
        let header = &bundle.manifest.header;
        let store = self.store_to_change(&header.name)?;
        // Once before the lock as well, so that a refusal does not even make the store's folder.
        admit(bundle, self.read(&header.name)?.as_ref(), offer.clone(), &self.controls)?;
        let cache = if store.is_managed { CodeCache::managed() } else { CodeCache::of_user(&self.dirs) };
        entries::check(bundle, &cache)?;

        let writer = store.lock()?;
        let before = self.read(&header.name)?;
        let pin = admit(bundle, before.as_ref(), offer, &self.controls)?;
        writer.unpack(bundle)?;
        let (manifest, signatures) = (bundle.manifest.clone(), bundle.signatures.clone());
        writer.commit(&Active { manifest, signatures, pin, source })?;
        let before = before.map(|before| before.manifest.header);
        writer.sweep(&before.iter().flat_map(|before| before.components.clone()).collect());
        Ok(Change { name: header.name.clone(), before: before.map(|before| before.serial), after: header.serial })
    }

    /// Fetches a bundle again: from the managed config's source for it, else from where it was added.
    pub fn update(&self, name: &Name) -> anyhow::Result<Change> {
        self.store_to_change(name)?;
        let source = match self.controls.bundles.get(name).and_then(|pinned| pinned.source.clone()) {
            Some(source) => source,
            None if self.controls.requires(name) => {
                let advice = "the managed config gives no source for it; run `hookrein bundle add FILE`";
                self.read(name)?.context(advice)?.source
            }
            None => self.active(name)?.source,
        };
        let bundle = source.fetch()?;
        let found = &bundle.manifest.header.name;
        ensure!(found == name, Reason::WrongName.because(format!("{source} holds the bundle {found}, not {name}")));
        self.add(&bundle, source, Offer::default())
    }

    /// Forgets a bundle with its signers and its serial.
    pub fn remove(&self, name: &Name) -> anyhow::Result<()> {
        // The person may have added a copy before the managed config required it.
        let own = Store::user(&self.dirs);
        let store = if own.names()?.contains(name) { own } else { self.store_to_change(name)? };
        ensure!(store.names()?.contains(name), self.absent(name));
        let writer = store.lock()?;
        writer.remove(name)?;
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

    fn store_to_change(&self, name: &Name) -> anyhow::Result<Store> {
        if self.controls.requires(name) {
            let detail = format!("the managed config requires {name}, so only root can change it");
            ensure!(managed::is_root(), Reason::Managed.because(detail));
            managed::create_store()?;
        }
        Ok(self.store_for(name))
    }

    fn absent(&self, name: &Name) -> anyhow::Error {
        let names = self.names().unwrap_or_default();
        match crate::text::nearest(name.as_str(), names.iter().filter(|other| *other != name).map(Name::as_str)) {
            Some(meant) => anyhow!("no bundle named {name} has been added; did you mean {meant}?"),
            None => anyhow!("no bundle named {name} has been added"),
        }
    }
}
