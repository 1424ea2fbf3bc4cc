//! Brace expansion: `a{b,c}` and `{1..3}`.

use std::borrow::Cow;

use super::syntax::{Part, Word};
use crate::shell::limits;

#[derive(Clone)]
pub enum Piece<'a> {
    Bare(Cow<'a, str>),
    /// Any member of a long range.
    Number,
    Other(&'a Part),
}

impl Piece<'_> {
    fn is(&self, mark: &str) -> bool {
        matches!(self, Self::Bare(text) if text == mark)
    }
}

pub fn pieces(word: &[Part]) -> Vec<Piece<'_>> {
    word.iter()
        .map(|part| if let Part::Bare(text) = part { Piece::Bare(text.into()) } else { Piece::Other(part) })
        .collect()
}

/// The words that `word` stands for, or None if they are too many.
pub fn expand(word: &Word) -> Option<Vec<Vec<Piece<'_>>>> {
    [limits::TURNS, 4, 0].into_iter().find_map(|spelled| expand_ranges(word, spelled))
}

/// Spells out this many members of each numeric range. One unknown number stands for the rest.
fn expand_ranges(word: &Word, spelled: usize) -> Option<Vec<Vec<Piece<'_>>>> {
    let has = |mark| word.iter().any(|part| matches!(part, Part::Bare(text) if text.contains(mark)));
    if !(has("{") && (has(",") || has(".."))) {
        return Some(vec![pieces(word)]);
    }
    let mut split = Vec::new();
    for part in word {
        let Part::Bare(text) = part else {
            split.push(Piece::Other(part));
            continue;
        };
        for chunk in text.split_inclusive(['{', ',', '}']) {
            let (text, mark) = chunk.split_at(chunk.trim_end_matches(['{', ',', '}']).len());
            split.extend([text, mark].into_iter().filter(|text| !text.is_empty()).map(|text| Piece::Bare(text.into())));
        }
    }
    let bytes: usize = word.iter().map(|part| if let Part::Bare(text) = part { text.len() } else { 0 }).sum();
    let most = limits::BRACE_WORDS.min(limits::LINE_BYTES / (bytes + split.len() * size_of::<Piece>()));
    if most == 0 {
        return None;
    }
    let (mut pending, mut done) = (vec![split], Vec::new());
    while let Some(word) = pending.pop() {
        let Some((open, close, members)) = first_group(&word, spelled) else {
            done.push(rejoin(word));
            continue;
        };
        if done.len() + pending.len() + members.len() > most {
            return None;
        }
        for member in members.iter().rev() {
            pending.push([word.get(..open)?, member, word.get(close + 1..)?].concat());
        }
    }
    Some(done)
}

/// The positions of the first pair of braces that expands, and its members.
fn first_group<'a>(word: &[Piece<'a>], spelled: usize) -> Option<(usize, usize, Vec<Vec<Piece<'a>>>)> {
    // For each open brace: its position and those of its commas.
    let mut open: Vec<Vec<usize>> = Vec::new();
    let mut first: Option<Vec<usize>> = None;
    for (position, piece) in word.iter().enumerate() {
        if piece.is("{") {
            open.push(vec![position]);
        } else if let Some(marks) = open.last_mut().filter(|_| piece.is(",")) {
            marks.push(position);
        } else if let Some(mut marks) = open.pop_if(|_| piece.is("}")) {
            let expands = marks.len() > 1 || range(word.get(marks.first()? + 1..position)?, 0).is_some();
            marks.push(position);
            if expands && first.as_ref().is_none_or(|first| marks < *first) {
                first = Some(marks);
            }
            if first.is_some() && open.is_empty() {
                break;
            }
        }
    }
    let marks = first?;
    let between = marks.iter().zip(marks.iter().skip(1)).filter_map(|(start, end)| word.get(start + 1..*end));
    let members: Vec<_> = between.map(<[Piece]>::to_vec).collect();
    let members = if let [only] = members.as_slice() { range(only, spelled)? } else { members };
    Some((*marks.first()?, *marks.last()?, members))
}

fn range<'a>(inside: &[Piece], spelled: usize) -> Option<Vec<Vec<Piece<'a>>>> {
    let [Piece::Bare(text)] = inside else {
        return None;
    };
    let mut bounds = text.split("..");
    let (from, to) = (bounds.next()?, bounds.next()?);
    let step = bounds.next().map_or(Some(1), |step| step.trim_start_matches('-').parse::<usize>().ok())?.max(1);
    let letter = |bound: &str| bound.parse::<char>().ok().filter(char::is_ascii_alphabetic).map(|c| i64::from(c as u8));
    let letters = letter(from).zip(letter(to));
    let (first, last) = letters.or_else(|| from.parse().ok().zip(to.parse().ok()))?;
    let span = usize::try_from(first.abs_diff(last)).ok()?;
    let spelled = if letters.is_some() { usize::MAX } else { spelled };
    let padded = [from, to].iter().any(|bound| bound.len() > 1 && bound.starts_with('0'));
    let width = if padded { from.len().max(to.len()).min(limits::TURNS) } else { 0 };
    let member = |offset: usize| {
        let value = i128::from(first) + offset as i128 * if last < first { -1 } else { 1 };
        let text = if letters.is_some() { char::from(value as u8).to_string() } else { format!("{value:0width$}") };
        vec![Piece::Bare(text.into())]
    };
    let rest = (span / step >= spelled).then(|| vec![Piece::Number]);
    Some((0..=span).step_by(step).take(spelled).map(member).chain(rest).collect())
}

/// Joins neighbouring text again, so that a tilde is seen with what follows it.
fn rejoin(word: Vec<Piece>) -> Vec<Piece> {
    let mut joined = Vec::new();
    for piece in word {
        match (joined.last_mut(), piece) {
            (Some(Piece::Bare(last)), Piece::Bare(text)) => last.to_mut().push_str(&text),
            (_, piece) => joined.push(piece),
        }
    }
    joined
}
