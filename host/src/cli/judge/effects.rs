//! Shows what was understood of a call.

use std::io::{self, Write};

use serde_json::{Value, json};

use crate::base::text;
use crate::cli::output::{self, STRONG};
use crate::model::{Attributes, Call, Command, Effect, TargetKind};

/// Bytes shown of an attribute's value.
const VALUE_LIMIT: usize = 60;

pub fn as_json(call: &Call) -> [(String, Value); 3] {
    [("kind", json!(call.kind)), ("commands", json!(call.commands)), ("effects", json!(call.effects))]
        .map(|(key, value)| (key.into(), value))
}

pub fn show(out: &mut impl Write, call: &Call) -> io::Result<()> {
    if !call.commands.is_empty() {
        writeln!(out, "{STRONG}Commands{STRONG:#}")?;
    }
    for (index, command) in call.commands.iter().enumerate() {
        output::paragraph(out, &format!("{index:>3}  "), &describe_command(command, call))?;
    }
    writeln!(out, "{STRONG}Effects{STRONG:#}{}", if call.effects.is_empty() { ": none" } else { "" })?;
    for (index, effect) in call.effects.iter().enumerate() {
        output::paragraph(out, &format!("{index:>3}  "), &describe_effect(effect))?;
    }
    writeln!(out)
}

fn describe_command(command: &Command, call: &Call) -> String {
    let words = command.argv.iter().map(|word| shlex::try_quote(word).unwrap_or(word.into()));
    let mut notes = Vec::from_iter((command.cwd != call.cwd).then(|| format!("in {}", command.cwd)));
    notes.extend(numbers("needs", &command.requires));
    with_notes(words.collect::<Vec<_>>().join(" "), notes, &command.attributes)
}

fn describe_effect(effect: &Effect) -> String {
    let target = match effect.target.kind {
        TargetKind::None => String::new(),
        TargetKind::Path | TargetKind::Url => effect.target.resolved.clone(),
        kind => format!("{kind} {}", effect.target.resolved),
    };
    let flags = [("tree", effect.tree), ("uncertain", !effect.certain && effect.reason.is_none())];
    let mut notes: Vec<_> = flags.into_iter().filter(|(_, set)| *set).map(|(flag, _)| flag.into()).collect();
    notes.extend(effect.reason.clone().into_iter().chain(numbers("from", &effect.sources)));
    with_notes(format!("{} {target}", effect.action), notes, &effect.attributes)
}

fn numbers(label: &str, indexes: &[u32]) -> Option<String> {
    (!indexes.is_empty()).then(|| indexes.iter().fold(label.into(), |list, index| format!("{list} {index}")))
}

fn with_notes(subject: String, mut notes: Vec<String>, attributes: &Attributes) -> String {
    // Nearly every read is printed.
    let shown = attributes.iter().filter(|(name, _)| name != crate::model::attribute::PRINTED);
    notes.extend(shown.map(|(name, value)| format!("{name}={}", text::shorten(value, VALUE_LIMIT))));
    if notes.is_empty() { subject } else { format!("{subject} ({})", notes.join(", ")) }
}
