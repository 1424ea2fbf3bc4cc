//! The machines that logs come from, and what each ran when it was last heard of.

use std::collections::{BTreeMap, HashMap};

use crate::base::{clock, text};
use crate::log::DecisionRecord;

/// Machines that are told apart. Each CI job may have a name of its own.
const MACHINE_LIMIT: usize = 50_000;

/// Bytes that are kept of what one machine runs.
const RUNS_LIMIT: usize = 1_000;

#[derive(Default)]
pub(crate) struct Machines {
    /// By the hash of the name.
    known: HashMap<u64, Machine>,
    /// There are more than are counted.
    pub is_full: bool,
}

struct Machine {
    number: u32,
    last_seen: u64,
    /// Its version and its bundles, one to a line.
    runs: String,
}

impl Machines {
    /// Returns the machine's number. None if the record names none, or there are too many.
    pub fn add(&mut self, record: &DecisionRecord) -> Option<u32> {
        let key = (!record.host.is_empty()).then(|| xxhash_rust::xxh3::xxh3_64(record.host.as_bytes()))?;
        let count = self.known.len();
        if count >= MACHINE_LIMIT && !self.known.contains_key(&key) {
            self.is_full = true;
            return None;
        }
        let machine =
            self.known.entry(key).or_insert(Machine { number: count as u32, last_seen: 0, runs: String::new() });
        let time = clock::parse(&record.time).unwrap_or_default();
        if time >= machine.last_seen {
            let bundles = record.bundles.iter().map(|bundle| format!("\n{} serial {}", bundle.name, bundle.serial));
            let none = record.bundles.is_empty().then(|| "\nno bundle".into());
            let runs = format!("hookrein {}{}", record.version, bundles.chain(none).collect::<String>());
            (machine.last_seen, machine.runs) = (time, text::shorten(&runs, RUNS_LIMIT).into());
        }
        Some(machine.number)
    }

    pub fn count(&self) -> usize {
        self.known.len()
    }

    /// Each version of hookrein and of a bundle, with the number of machines that run it.
    pub fn rollout(&self) -> BTreeMap<&str, usize> {
        let mut counts = BTreeMap::new();
        self.known
            .values()
            .flat_map(|machine| machine.runs.lines())
            .for_each(|runs| *counts.entry(runs).or_default() += 1);
        counts
    }
}
