//! Applies hunks that carry no line numbers, as leniently as the clients that send them.

use std::cell::Cell;

use crate::model::{Hunk, HunkLine};

/// Pairs of lines compared for one file. Past this the result is unknown.
const COMPARISON_LIMIT: usize = 4_000_000;

/// Ways for two lines to be equal. A looser one is tried only if the stricter ones match nowhere.
const LINE_COMPARISONS: [fn(&str, &str) -> bool; 4] = [
    |a, b| a == b,
    |a, b| a.trim_end() == b.trim_end(),
    |a, b| a.trim() == b.trim(),
    |a, b| a.trim().chars().map(plain).eq(b.trim().chars().map(plain)),
];

fn plain(typographic: char) -> char {
    match typographic {
        '\u{2010}'..='\u{2015}' | '\u{2212}' => '-',
        '\u{2018}'..='\u{201b}' => '\'',
        '\u{201c}'..='\u{201f}' => '"',
        '\u{a0}' | '\u{2002}'..='\u{200a}' | '\u{202f}' | '\u{205f}' | '\u{3000}' => ' ',
        other => other,
    }
}

/// None if a hunk is not found. Lines that stay keep their spelling and their line ends.
pub fn apply(text: &str, hunks: &[Hunk]) -> Option<String> {
    let file = File { lines: text.lines().collect(), comparisons: Cell::new(0) };
    let line_end = if text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r')) { "\r\n" } else { "\n" };
    let mut originals = text.split_inclusive('\n');
    let (mut result, mut appended) = (Vec::new(), Vec::new());
    let (mut copied, mut searched) = (0, 0);
    for hunk in hunks {
        if let Some(landmark) = &hunk.landmark {
            searched = file.find(&[landmark], searched, false)? + 1;
        }
        let mut old: Vec<_> = hunk.lines.iter().filter_map(HunkLine::before).collect();
        if old.is_empty() {
            appended.extend(hunk.lines.iter().filter_map(HunkLine::after));
            continue;
        }
        let start = file.find(&old, searched, hunk.at_end).or_else(|| {
            // An empty last line may stand for the file's final line break.
            old.pop_if(|line| line.is_empty())?;
            file.find(&old, searched, hunk.at_end)
        })?;
        result.extend(originals.by_ref().take(start - copied));
        let mut found = originals.by_ref().take(old.len());
        for line in &hunk.lines {
            match line {
                HunkLine::Kept(_) => result.extend(found.next()),
                HunkLine::Removed(_) => _ = found.next(),
                HunkLine::Added(text) => result.push(text),
            }
        }
        (copied, searched) = (start + old.len(), start + old.len());
    }
    let lines = result.into_iter().chain(originals).chain(appended);
    Some(lines.flat_map(|line| [line, if line.ends_with('\n') { "" } else { line_end }]).collect())
}

struct File<'a> {
    lines: Vec<&'a str>,
    comparisons: Cell<usize>,
}

impl File<'_> {
    /// The first place at or after `from` where these lines stand.
    fn find(&self, wanted: &[&str], from: usize, at_end: bool) -> Option<usize> {
        let last = self.lines.len().checked_sub(wanted.len())?;
        let first = if at_end { last.max(from) } else { from };
        let affordable = || self.comparisons.replace(self.comparisons.get() + 1) < COMPARISON_LIMIT;
        LINE_COMPARISONS.iter().find_map(|alike| {
            (first..=last).take_while(|_| affordable()).find(|start| {
                self.lines.iter().skip(*start).zip(wanted).all(|(line, wanted)| affordable() && alike(line, wanted))
            })
        })
    }
}
