//! Blanks out comments and string literals, by the conventions of the file's language.

const HASH_COMMENTS: &str =
    "py pyi rb sh bash zsh pl r toml yaml yml tf nix ex exs jl ps1 cmake mk Makefile Dockerfile";
const DASH_COMMENTS: &str = "sql lua hs elm";

/// In these a lone `'` is common, and starts no string.
const LONE_QUOTES: &str = "rs hs elm ml";

pub fn without_comments_and_strings(name: &str, text: &[u8]) -> Vec<u8> {
    let is_in = |list: &str| list.split(' ').any(|member| name.rsplit('.').next() == Some(member));
    let (hashes, dashes, lone_quotes) = (is_in(HASH_COMMENTS), is_in(DASH_COMMENTS), is_in(LONE_QUOTES));
    let (mut code, mut rest) = (Vec::with_capacity(text.len()), text);
    while let Some((first, after)) = rest.split_first() {
        let line = || Some(rest.iter().position(|byte| *byte == b'\n').unwrap_or(rest.len()));
        let skipped = match rest {
            [b'#', ..] if hashes => line(),
            [b'-', b'-', ..] if dashes => line(),
            [b'/', b'/', ..] if !hashes && !dashes => line(),
            [b'/', b'*', ..] if !hashes => Some(closed(rest, 2, b"*/", true).unwrap_or(rest.len())),
            [b'"', b'"', b'"', ..] | [b'\'', b'\'', b'\'', ..] => {
                rest.get(..3).and_then(|mark| closed(rest, 3, mark, true))
            }
            [b'\'', b'"', b'\'', ..] => Some(3),
            [b'\'', ..] if lone_quotes => None,
            [b'"' | b'\'', ..] => closed(rest, 1, &[*first], false),
            [b'`', ..] => closed(rest, 1, b"`", true),
            _ => None,
        };
        match skipped {
            Some(length) => {
                // A quote stays, so that the words on either side of a string do not come together.
                code.push(if b"\"'`".contains(first) { *first } else { b' ' });
                rest = rest.get(length..).unwrap_or_default();
            }
            None => {
                code.push(*first);
                rest = after;
            }
        }
    }
    code
}

/// The length up to and with the closing mark, which is looked for from `at`.
fn closed(text: &[u8], mut at: usize, mark: &[u8], spans_lines: bool) -> Option<usize> {
    loop {
        match text.get(at..)? {
            [] => return None,
            [b'\n', ..] if !spans_lines => return None,
            [b'\\', ..] => at += 2,
            rest @ [first, ..] if Some(first) == mark.first() && rest.starts_with(mark) => {
                return Some(at + mark.len());
            }
            _ => at += 1,
        }
    }
}
