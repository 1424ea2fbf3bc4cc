//! Which events have which key.
//!
//! The newest postings live in the journal's head. The rest lie in sorted runs, each an unchanging B-tree, which are
//! merged like the digits of a binary counter. So a look-up reads a few small nodes however long the session is.

use std::collections::{BTreeMap, BTreeSet, btree_map};

use serde::{Deserialize, Serialize};

use super::journal::{Journal, JournalError, Span, Stored};

/// Postings that the head may hold. It is read and written whole on every call.
const HEAD_POSTINGS: usize = 128;

/// Postings that wait in memory before they become a run.
const FRESH_POSTINGS: usize = 1 << 16;

/// No merge makes a longer run, which bounds the time and memory that one call can be made to spend.
const RUN_POSTINGS: usize = 1 << 20;

const NODE_ENTRIES: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Posting {
    #[serde(with = "postcard::fixint::le")]
    key: u64,
    number: u32,
}

/// A leaf has no children. Any other node holds the first posting of each child.
#[derive(Serialize, Deserialize)]
struct IndexNode {
    postings: Vec<Posting>,
    children: Vec<Span>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct SortedRun {
    root: Span,
    len: usize,
    lowest: u32,
    highest: u32,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Index {
    /// Oldest and longest first.
    runs: Vec<SortedRun>,
    /// Sorted.
    recent: Vec<Posting>,
    #[serde(skip)]
    fresh: BTreeSet<Posting>,
    #[serde(skip)]
    nodes: BTreeMap<u64, IndexNode>,
}

impl Index {
    pub fn add(&mut self, journal: &mut Journal, key: u64, number: u32) -> Stored<()> {
        self.fresh.insert(Posting { key, number });
        if self.fresh.len() >= FRESH_POSTINGS { self.settle(journal) } else { Ok(()) }
    }

    /// The highest event below `below` that has the key.
    pub fn last(&mut self, journal: &Journal, key: u64, below: u32) -> Stored<Option<u32>> {
        let bound = Posting { key, number: below };
        let number = |posting: &Posting| (posting.key == key).then_some(posting.number);
        let fresh = self.fresh.range(..bound).next_back().and_then(number);
        let mut best = fresh.max(last_before(&self.recent, bound).and_then(|(_, posting)| number(posting)));
        for run in self.runs.iter().rev() {
            let mut next = (run.lowest < below && best < Some(run.highest)).then_some(run.root);
            while let Some(span) = next {
                let node = match self.nodes.entry(span.at) {
                    btree_map::Entry::Occupied(known) => known.into_mut(),
                    btree_map::Entry::Vacant(place) => place.insert(journal.get(span)?),
                };
                let Some((place, posting)) = last_before(&node.postings, bound) else { break };
                best = best.max(number(posting));
                next = node.children.get(place).copied();
            }
        }
        Ok(best)
    }

    /// Moves what waits in memory to where a commit will store it.
    pub fn settle(&mut self, journal: &mut Journal) -> Stored<()> {
        self.recent.extend(std::mem::take(&mut self.fresh));
        self.recent.sort();
        self.recent.dedup();
        if self.recent.len() <= HEAD_POSTINGS {
            return Ok(());
        }
        let mut postings = std::mem::take(&mut self.recent);
        let merges = |run: &SortedRun, len: usize| run.len.ilog2() <= len.ilog2() && run.len + len <= RUN_POSTINGS;
        while let Some(run) = self.runs.pop_if(|run| merges(run, postings.len())) {
            postings.reserve_exact(run.len);
            collect(journal, run.root, &mut postings)?;
        }
        postings.sort();
        postings.dedup();
        self.runs.push(write_run(journal, &postings)?);
        self.nodes.clear();
        Ok(())
    }
}

fn last_before(sorted: &[Posting], bound: Posting) -> Option<(usize, &Posting)> {
    let place = sorted.partition_point(|posting| *posting < bound).checked_sub(1)?;
    Some((place, sorted.get(place)?))
}

fn collect(journal: &Journal, span: Span, postings: &mut Vec<Posting>) -> Stored<()> {
    let node: IndexNode = journal.get(span)?;
    if node.children.is_empty() {
        postings.extend(node.postings);
    }
    node.children.into_iter().try_for_each(|child| collect(journal, child, postings))
}

fn write_run(journal: &mut Journal, postings: &[Posting]) -> Stored<SortedRun> {
    let mut write = |node: IndexNode| Some((*node.postings.first()?, journal.put(&node)));
    let leaves = postings.chunks(NODE_ENTRIES).map(|part| IndexNode { postings: part.to_vec(), children: Vec::new() });
    let mut level: Vec<_> = leaves.filter_map(&mut write).collect();
    while level.len() > 1 {
        let parents = level.chunks(NODE_ENTRIES).map(|part| part.iter().copied().unzip());
        level = parents.filter_map(|(postings, children)| write(IndexNode { postings, children })).collect();
    }
    let numbers = || postings.iter().map(|posting| posting.number);
    Ok(SortedRun {
        root: level.first().ok_or(JournalError::Damaged)?.1,
        len: postings.len(),
        lowest: numbers().min().unwrap_or_default(),
        highest: numbers().max().unwrap_or_default(),
    })
}

#[cfg(test)]
mod tests {
    use xxhash_rust::xxh3::xxh3_64;

    use super::*;

    #[test]
    fn look_ups_agree_with_a_plain_set_through_every_merge() {
        let (mut journal, mut index, mut plain) = (Journal::new(None), Index::default(), BTreeSet::new());
        let random = |seed: u32, below: u32| (xxh3_64(&seed.to_le_bytes()) % u64::from(below)) as u32;
        for step in 1..12_000 {
            // One key is on a third of the events, and some postings come late.
            let key = u64::from(if step % 3 == 0 { 7 } else { random(step, 900) });
            let number = if step % 10 == 0 { random(step, step) } else { step };
            index.add(&mut journal, key, number).unwrap();
            plain.insert((key, number));
            if step % 37 == 0 {
                index.settle(&mut journal).unwrap();
                for (key, below) in [(key, u32::MAX), (7, random(!step, step)), (u64::from(step % 1000), step / 2)] {
                    let expected = plain.range((key, 0)..(key, below)).next_back().map(|(_, number)| *number);
                    assert_eq!(index.last(&journal, key, below).unwrap(), expected);
                }
            }
        }
        assert!((1..=7).contains(&index.runs.len()), "{} runs", index.runs.len());
    }
}
