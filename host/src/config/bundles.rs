//! The layers that active bundles add.

use super::Reading;
use crate::bundle::{Loaded, Name, Store};
use crate::dirs::Dirs;
use crate::managed::Controls;
use crate::verdict::Fault;

/// The bundles that the managed layer, already in the reading, requires.
pub fn add_required(reading: &mut Reading) {
    let controls = Controls::of(reading);
    controls.required().for_each(|name| add(reading, name, &Store::managed(), &controls));
}

/// The bundles that the person added.
pub fn add_personal(reading: &mut Reading, dirs: &Dirs) {
    let store = Store::user(dirs);
    reading.watched.add(&store.folder);
    match store.names() {
        Ok(names) if names.is_empty() => {}
        Ok(names) => {
            reading.watched.add(&super::managed_file());
            let controls = Controls::of(&Reading::managed_file_alone());
            let own = names.iter().filter(|name| !controls.requires(name));
            own.for_each(|name| add(reading, name, &store, &controls));
        }
        Err(error) => reading.faults.push(Fault::of_host(format!("{error:#}"))),
    }
}

fn add(reading: &mut Reading, name: &Name, store: &Store, controls: &Controls) {
    let Loaded { layer, faults, notices, .. } = Loaded::read(name, store, controls, &mut reading.watched);
    reading.layers.extend(layer);
    reading.faults.extend(faults);
    reading.notices.extend(notices);
}
