//! Reads a sed script, as far as its effects go.

use crate::shell::limits;
use crate::shell::value::HOLE;

#[derive(Default)]
pub struct Script {
    /// The replacements, and the text of `a`, `i` and `c`.
    pub inserted: String,
    /// The commands that write a file, read one or run a program, each with its argument.
    pub outside: Vec<(char, String)>,
}

/// Takes the text up to an unescaped `end`, and that too.
fn take<'t>(rest: &mut &'t str, end: char) -> &'t str {
    let mut escaped = false;
    let closes = |c| (c == end && !escaped, escaped = c == '\\' && !escaped).0;
    let (taken, after) = rest.split_at(rest.find(closes).unwrap_or(rest.len()));
    *rest = after.strip_prefix(end).unwrap_or(after);
    taken
}

fn next(rest: &mut &str) -> Option<char> {
    let mut chars = rest.chars();
    let first = chars.next();
    *rest = chars.as_str();
    first
}

impl Script {
    pub fn read(mut text: &str) -> Self {
        let (mut script, rest) = (Self::default(), &mut text);
        while let Some(command) = next(rest).filter(|_| script.outside.len() <= limits::EFFECTS) {
            match command {
                '/' => _ = take(rest, '/'),
                '#' => _ = take(rest, '\n'),
                HOLE => _ = take(rest, '}'),
                '\\' => _ = next(rest).map(|end| take(rest, end)),
                's' | 'y' => {
                    let Some(end) = next(rest) else { break };
                    take(rest, end);
                    script.inserted.extend([take(rest, end), "\n"]);
                    // The flags `w` and `e` read as the commands of those names.
                    *rest = rest.trim_start_matches(|c| "gpiImM0123456789".contains(c));
                }
                ':' | 'b' | 't' | 'T' => *rest = rest.trim_start_matches(|c| c != ';' && c != '\n'),
                'a' | 'i' | 'c' => {
                    script.inserted.extend([take(rest, '\n').trim_start_matches(['\\', '\n', ' ']), "\n"])
                }
                'w' | 'W' | 'r' | 'R' | 'e' => script.outside.push((command, take(rest, '\n').trim().into())),
                _ => {}
            }
        }
        script
    }
}
