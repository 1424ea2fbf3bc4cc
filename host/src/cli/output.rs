//! Text for people: readable at 80 columns, coloured only on a terminal that wants it, and free of others' escapes.

use std::fmt::Display;
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};

use crate::base::text;
pub(crate) use crate::base::text::count;
use crate::log::Row;
use crate::verdict::Enforcement;

pub const WIDTH: usize = 80;

pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();

/// A decision's or a level's word in its colour, padded to the longest.
pub fn level(word: &str) -> impl Display {
    let style = match word {
        "deny" => AnsiColor::Red.on_default().bold(),
        "ask" => AnsiColor::Yellow.on_default().bold(),
        "context" => AnsiColor::Cyan.on_default(),
        _ => FAINT,
    };
    let word = text::one_line(word);
    format!("{style}{word}{style:#}{}", " ".repeat("context".len().saturating_sub(word.len())))
}

/// Writes text from anywhere as a wrapped paragraph. `lead` opens its first line, and the rest hang below it.
pub fn paragraph(out: &mut impl Write, lead: &str, said: &str) -> io::Result<()> {
    let hang = " ".repeat(textwrap::core::display_width(lead));
    let layout = textwrap::Options::new(WIDTH).initial_indent(lead).subsequent_indent(&hang);
    // A path or a command must stay whole to be copied.
    let layout = layout.break_words(false).word_splitter(textwrap::WordSplitter::NoHyphenation);
    writeln!(out, "{}", textwrap::fill(&text::one_line(said), layout))
}

/// Writes text from anywhere after `lead`, cut to fit one line.
pub fn line(out: &mut impl Write, lead: &str, said: &str) -> io::Result<()> {
    let room = WIDTH.saturating_sub(textwrap::core::display_width(lead));
    writeln!(out, "{lead}{}", text::shorten(&text::one_line(said), room))
}

/// What was found on a call, indented below it.
pub fn findings(out: &mut impl Write, row: &Row) -> io::Result<()> {
    for (standing, finding) in row.all_findings() {
        let aside =
            if standing == Enforcement::Enforced { String::new() } else { format!("({standing} {}) ", finding.level) };
        paragraph(out, "  ", &format!("{aside}{}", finding.line()))?;
    }
    row.faults.iter().try_for_each(|fault| paragraph(out, "  ", &fault.line()))
}

/// One line of JSON. Characters that JSON permits but that could steer a terminal are escaped too.
pub fn json(out: &mut impl Write, value: &impl serde::Serialize) -> io::Result<()> {
    let json = serde_json::to_string(value)?;
    if !json.contains(text::steers) {
        return writeln!(out, "{json}");
    }
    let escaped = json.chars().map(|c| if text::steers(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() });
    writeln!(out, "{}", escaped.collect::<String>())
}

/// The start of a SHA-256, which is enough to tell components apart.
pub fn digest(sha256: &str) -> String {
    text::one_line(sha256).chars().take(12).collect()
}
