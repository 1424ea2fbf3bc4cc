//! The passages of one source as one text, so that a search does not start anew for each of thousands of values.

use std::cell::OnceCell;
use std::ops::Range;

use super::Pattern;
use super::passages::Passage;

const BUCKETS: usize = 4096;
/// How many places are kept at each end of a source in which a pattern stands more often.
const PLACES: usize = 64;

pub struct Index {
    text: String,
    /// Where each passage starts.
    starts: Vec<usize>,
    /// Where each word starts, by its hash. It is made only for a call with many values.
    words: OnceCell<Vec<Vec<usize>>>,
}

impl Index {
    pub fn of(passages: &[Passage]) -> Self {
        let (mut text, mut starts) = (String::new(), Vec::new());
        for passage in passages {
            starts.push(text.len());
            text.extend([&passage.text, "\n"]);
        }
        Self { text, starts, words: OnceCell::new() }
    }

    /// The number of each passage in which the pattern stands, and the place in that passage.
    pub fn places(&self, pattern: &Pattern, by_words: bool) -> Vec<(usize, Range<usize>)> {
        let candidates = pattern.literal().filter(|_| by_words).and_then(|value| self.candidates(value));
        let mut spans = match candidates {
            Some(starts) => starts.filter_map(|start| pattern.span_at(&self.text, start)).collect(),
            None => pattern.spans(&self.text),
        };
        if spans.len() > 2 * PLACES {
            spans.drain(PLACES..spans.len() - PLACES);
        }
        let placed = |span: Range<usize>| {
            let passage = self.starts.partition_point(|start| *start <= span.start).checked_sub(1)?;
            let start = self.starts.get(passage)?;
            Some((passage, span.start - start..span.end - start))
        };
        spans.into_iter().filter_map(placed).collect()
    }

    /// Where a value could start, going by the rarest of its words. None if it has no word.
    fn candidates(&self, value: &str) -> Option<impl Iterator<Item = usize>> {
        let buckets = self.words.get_or_init(|| {
            let mut buckets = vec![Vec::new(); BUCKETS];
            for (start, hash) in words(&self.text) {
                buckets.get_mut(hash).into_iter().for_each(|bucket| bucket.push(start));
            }
            buckets
        });
        let listed = words(value).filter_map(|(offset, hash)| Some((offset, buckets.get(hash)?)));
        let (offset, starts) = listed.min_by_key(|(_, starts)| starts.len())?;
        Some(starts.iter().filter_map(move |start| start.checked_sub(offset)))
    }
}

/// Where each run of letters and digits starts, and its bucket.
fn words(text: &str) -> impl Iterator<Item = (usize, usize)> {
    let mut next = 0;
    text.as_bytes().split(|byte| !byte.is_ascii_alphanumeric()).filter_map(move |word| {
        let start = next;
        next += word.len() + 1;
        let hash = word.iter().fold(0, |hash, byte| (hash * 167 + usize::from(*byte)) % BUCKETS);
        (!word.is_empty()).then_some((start, hash))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_search_by_words_finds_what_a_scan_finds() {
        let index = Index::of(&["7", "see src/a_7.py, or 17", "", "「機密」 7"].map(Passage::prose));
        for (value, expected) in
            [("7", vec![(0, 0..1), (3, 13..14)]), ("src/a_7.py", vec![(1, 4..14)]), ("機密", vec![(3, 3..9)])]
        {
            for by_words in [false, true] {
                assert_eq!(index.places(&Pattern::word(value), by_words), expected, "{value}");
            }
        }
    }
}
