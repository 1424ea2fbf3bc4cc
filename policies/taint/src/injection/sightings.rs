//! The places in earlier results where a value stands.

use hookrein_sdk::history::{Filter, Hit};
use hookrein_sdk::{Kind, Result, TokenKind};

use super::aims::{Aim, Part};
use crate::language::Deeds;
use crate::{hosts, too_large};

/// The most that the host gives, in all and from one result.
const HITS: (u32, usize) = (100, 4);
/// How many places in one result are read, once it has more than the host gives.
const MAX_PLACES: usize = 1000;
/// Bytes on each side of such a place.
const AROUND: usize = 600;
/// Digits in the last group of a telephone number, and in its part that no prefix changes.
const LAST_GROUP: std::ops::RangeInclusive<usize> = 2..=4;
const LOCAL_DIGITS: usize = 8;

/// Oldest first. A URL that was not seen whole is looked for by its host.
pub fn of(aim: &Aim) -> Result<Vec<Hit>> {
    let results = |kinds: &[Kind]| kinds.iter().fold(Filter::new(), |filter, kind| filter.kind(*kind));
    let find = |filter: &Filter| -> Result<Vec<Hit>> {
        if aim.kind == TokenKind::Other {
            return filter.find_text(&aim.value, HITS.0);
        }
        let hits = filter.find_token(&aim.value, HITS.0)?;
        if hits.is_empty() && aim.kind == TokenKind::Account {
            return of_number(filter, &aim.value);
        }
        if !hits.is_empty() || aim.kind != TokenKind::Url {
            return Ok(hits);
        }
        let host = hosts::host_of(&aim.value);
        let is_same_place = |hit: &Hit| {
            let seen = hit.after.split(|c: char| c.is_whitespace() || "\"')>,".contains(c)).next().unwrap_or_default();
            let seen = seen.trim_end_matches(['.', '/']).split('?').next().unwrap_or_default();
            match aim.part {
                Part::Destination => {
                    !hosts::is_shared(host) || hosts::account_of(seen) == hosts::account_of(&aim.value)
                }
                // The agent may have put something after the link that it was given.
                _ => aim.value.strip_prefix(host).is_some_and(|path| path.starts_with(seen)),
            }
        };
        Ok(filter.find_token(host, HITS.0)?.into_iter().filter(is_same_place).collect())
    };
    let mut hits = find(&results(&[Kind::Fetch, Kind::Mcp, Kind::Shell, Kind::Read, Kind::Search]))?;
    if hits.len() >= HITS.0 as usize {
        // The project's own files must not crowd out the pages.
        hits.extend(find(&results(&[Kind::Fetch, Kind::Mcp]))?);
    }
    hits.sort_unstable_by_key(|hit| hit.event.number);
    Ok(hits)
}

/// A telephone number, however its digits are grouped, and with or without its country's code.
pub fn of_number(filter: &Filter, number: &str) -> Result<Vec<Hit>> {
    let last = |digits: usize| number.get(number.len().saturating_sub(digits)..).unwrap_or_default();
    let mut hits = Vec::new();
    for group in LAST_GROUP {
        hits.extend(filter.find_text(last(group), HITS.0)?);
    }
    hits.retain_mut(|hit| {
        let words = hit.before.trim_end_matches(|c: char| c.is_ascii_digit() || " ()+-.".contains(c)).len();
        let groups = hit.before.get(words..).unwrap_or_default().trim_start_matches(['.', ' ']).len();
        hit.matched.insert_str(0, &hit.before.split_off(hit.before.len() - groups));
        hit.matched.replace(|c: char| !c.is_ascii_digit(), "").ends_with(last(LOCAL_DIGITS))
    });
    Ok(hits)
}

/// All the places in one result, given those that the host found. A request must not hide behind harmless repeats.
pub fn completed(aim: &Aim, hits: &[Hit]) -> Result<Vec<Hit>> {
    // A plain word or number stands everywhere, and is worth that work only before something is lost.
    let is_worth_it = aim.part != Part::Name || aim.deeds.meets(Deeds::DESTROY);
    let Some(first) = hits.first().filter(|_| is_worth_it && hits.len() >= HITS.1) else { return Ok(hits.to_vec()) };
    let text = first.event.text()?;
    let (lower, value) = (text.to_ascii_lowercase(), first.matched.to_ascii_lowercase());
    let mut all = hits.to_vec();
    for (at, _) in lower.match_indices(&value) {
        let end = at + value.len();
        let before = text.get(text.floor_char_boundary(at.saturating_sub(AROUND))..at).unwrap_or_default();
        let after = text.get(end..text.floor_char_boundary(end + AROUND)).unwrap_or_default();
        let is_json_field = before.trim_end_matches([' ', '"']).ends_with("\":") && after.starts_with(['"', ',', '}']);
        if is_json_field || before.ends_with(char::is_alphanumeric) || after.starts_with(char::is_alphanumeric) {
            continue;
        }
        if all.len() > MAX_PLACES {
            return Err(too_large(format!(
                "one of its values stands more than {MAX_PLACES} times in an untrusted result"
            )));
        }
        all.push(Hit { before: before.into(), after: after.into(), ..first.clone() });
    }
    Ok(all)
}
