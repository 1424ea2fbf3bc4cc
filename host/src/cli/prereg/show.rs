//! The output of the `prereg` commands.

use std::io::{self, Write};

use anstyle::Style;

use crate::base::text;
use crate::cli::output;
use crate::prereg::lock::Event;
use crate::prereg::lock::drift::{Change, Drift};

/// How many paths a note lists.
const MAX_NAMED: usize = 6;

/// Gathered and printed at the end, so that a closed pipe cannot turn a failed check into a passed one.
#[derive(Default)]
pub struct Page(Vec<u8>);

impl Page {
    pub fn line(&mut self, line: &str) {
        self.styled(Style::new(), line);
    }

    pub fn styled(&mut self, style: Style, line: &str) {
        self.0.extend(format!("{style}{}{style:#}\n", text::printable(line)).bytes());
    }

    pub fn paragraph(&mut self, indent: &str, words: &str) {
        // Writing to memory cannot fail.
        let _ = output::paragraph(&mut self.0, indent, words);
    }

    pub fn json(&mut self, value: &serde_json::Value) -> io::Result<()> {
        output::json(&mut self.0, value)
    }

    pub fn row(&mut self, word: &str, path: &str) {
        self.line(&format!("  {word:<11} {}", escaped(path)));
    }

    pub fn drift(&mut self, drift: &[Drift]) {
        for Drift { path, change } in drift {
            match change {
                Change::Unreadable(cause) => self.row(change.word(), &format!("{path}: {cause}")),
                _ => self.row(change.word(), path),
            }
        }
    }

    pub fn event(&mut self, event: &Event) {
        let commit =
            event.fact("commit").and_then(|commit| commit.get(..10)).map(|commit| format!(" at commit {commit}"));
        self.row(&event.action, &format!("{}{}", event.fact("time").unwrap_or_default(), commit.unwrap_or_default()));
        if let Some(client) = event.fact("agent-shell") {
            self.row("", &format!("run from an agent's shell ({client})"));
        }
        if let Some(reason) = event.fact("reason") {
            self.paragraph(&" ".repeat(14), reason);
        }
    }

    pub fn print(self) -> io::Result<()> {
        match anstream::stdout().write_all(&self.0) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            written => written,
        }
    }
}

/// A name on one line, with nothing dropped.
pub fn escaped(path: &str) -> String {
    path.chars()
        .map(|c| if c.is_control() || text::steers(c) { c.escape_default().to_string() } else { c.to_string() })
        .collect()
}

pub fn files(count: usize) -> String {
    output::count(count, "file")
}

pub fn some_of(paths: &[String]) -> String {
    let named: Vec<String> = paths.iter().take(MAX_NAMED).map(|path| escaped(path)).collect();
    let rest = paths.len() - named.len();
    named.join(", ") + &if rest > 0 { format!(" and {rest} more") } else { String::new() }
}
