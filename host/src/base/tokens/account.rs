//! Account, card and telephone numbers, which people write with or without spaces and dashes.

use std::borrow::Cow;
use std::ops::{Range, RangeInclusive};

use super::words::leading;
use super::{Token, TokenKind, part};

/// One more than a date has.
const DIGITS: RangeInclusive<usize> = 9..=34;
/// ISO 13616.
const IBAN_LENGTH: RangeInclusive<usize> = 15..=34;
const GROUP: usize = 4;

/// The number that starts with this run of letters, digits and dashes.
pub fn at(text: &str, run: Range<usize>) -> Option<Token<'_>> {
    let first = part(text, &run);
    let end = match first.len() {
        GROUP if starts_like_iban(first) || starts_a_card(text, &run) => end_of_groups(text, run.end),
        length if length >= *DIGITS.start() => run.end,
        _ => return None,
    };
    let span = run.start..end;
    Some(Token { kind: TokenKind::Account, value: whole(part(text, &span))?, span })
}

/// The normal form of a value that is one number.
pub fn whole(value: &str) -> Option<Cow<'_, str>> {
    let value = value.strip_prefix('+').unwrap_or(value);
    let is_gap = |c: char| matches!(c, ' ' | '-');
    let signs = value.chars().filter(|c| !is_gap(*c));
    let is_account = if starts_like_iban(value) {
        signs.clone().all(|c| c.is_ascii_digit() || c.is_ascii_uppercase()) && IBAN_LENGTH.contains(&signs.count())
    } else {
        signs.clone().all(|c| c.is_ascii_digit()) && DIGITS.contains(&signs.count())
    };
    is_account.then(|| if value.contains(is_gap) { value.replace(is_gap, "").into() } else { value.into() })
}

fn starts_like_iban(text: &str) -> bool {
    matches!(text.as_bytes(), [b'A'..=b'Z', b'A'..=b'Z', b'0'..=b'9', b'0'..=b'9', ..])
}

/// Four digits that do not go on from an earlier group.
fn starts_a_card(text: &str, run: &Range<usize>) -> bool {
    part(text, run).bytes().all(|byte| byte.is_ascii_digit())
        && !matches!(text.as_bytes().get(..run.start), Some([.., b'0'..=b'9' | b'A'..=b'Z', b' ']))
}

/// Where the groups of four that follow end. The last may be shorter.
fn end_of_groups(text: &str, mut end: usize) -> usize {
    for _ in 0..IBAN_LENGTH.end() / GROUP {
        let Some(rest) = text.get(end..).and_then(|rest| rest.strip_prefix(' ')) else { break };
        let group = part(rest, &(0..leading(rest, |byte| byte.is_ascii_alphanumeric())));
        let is_word = group.len() < GROUP && !group.bytes().any(|byte| byte.is_ascii_digit());
        if is_word || group.len() > GROUP || group.bytes().any(|byte| byte.is_ascii_lowercase()) {
            break;
        }
        end += 1 + group.len();
        if group.len() < GROUP {
            break;
        }
    }
    end
}
