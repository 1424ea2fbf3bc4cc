//! The layers that active bundles add.

use super::{Controls, LoadedBundle, LoadedLayers};
use crate::base::dirs::Dirs;
use crate::bundle::{BundleStore, Name};
use crate::model::Fault;

/// The bundles that the managed layer, already in the reading, requires.
pub fn add_required(loaded: &mut LoadedLayers) {
    let controls = Controls::of(loaded);
    controls.required().for_each(|name| add(loaded, name, &BundleStore::managed(), &controls));
}

/// The bundles that the person added.
pub fn add_personal(loaded: &mut LoadedLayers, dirs: &Dirs) {
    let store = BundleStore::user(dirs);
    loaded.watched.add(&store.folder);
    match store.names() {
        Ok(names) if names.is_empty() => {}
        Ok(names) => {
            loaded.watched.add(&super::managed_file());
            let controls = Controls::of(&LoadedLayers::managed_file_alone());
            let own = names.iter().filter(|name| !controls.requires(name));
            own.for_each(|name| add(loaded, name, &store, &controls));
        }
        Err(error) => loaded.faults.push(Fault::of_host(format!("{error:#}"))),
    }
}

fn add(loaded: &mut LoadedLayers, name: &Name, store: &BundleStore, controls: &Controls) {
    let LoadedBundle { layer, faults, notices, .. } = LoadedBundle::read(name, store, controls, &mut loaded.watched);
    loaded.layers.extend(layer);
    loaded.faults.extend(faults);
    loaded.notices.extend(notices);
}
