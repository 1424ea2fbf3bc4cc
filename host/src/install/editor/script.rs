//! A script that runs the hook. The whole file is hookrein's, and one line of it names the command.

use std::fmt;

use anyhow::Context;
use serde_json::{Map, Value, json};

use super::Editor;
use crate::client::hook_list::{EntryFields, HookEntry};

const COMMAND_LINE: &str = "const COMMAND = ";

struct HookScript {
    source: &'static str,
    events: Vec<String>,
    /// With none, the file is empty.
    command: Option<String>,
}

pub fn parse(text: &str, source: &'static str, events: &[&str]) -> anyhow::Result<Box<dyn Editor>> {
    let named = |line: &str| serde_json::from_str(line.strip_prefix(COMMAND_LINE)?.strip_suffix(';')?).ok();
    let command = match text.trim() {
        "" => None,
        _ => Some(text.lines().find_map(named).context("it is not the script that hookrein writes")?),
    };
    Ok(Box::new(HookScript { source, events: events.iter().map(ToString::to_string).collect(), command }))
}

impl fmt::Display for HookScript {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Some(command) = &self.command else { return Ok(()) };
        self.source.lines().try_for_each(|line| match line.starts_with(COMMAND_LINE) {
            true => writeln!(out, "{COMMAND_LINE}{};", json!(command)),
            false => writeln!(out, "{line}"),
        })
    }
}

impl Editor for HookScript {
    fn value(&self) -> Value {
        let Some(command) = &self.command else { return Value::Null };
        let entries = |event: &String| (event.clone(), json!([{ "type": "command", "command": command }]));
        json!({ "hooks": self.events.iter().map(entries).collect::<Map<_, _>>() })
    }

    fn append(&mut self, _event: &str, _matcher: Option<&str>, fields: &EntryFields) -> Option<()> {
        let (_, command) = fields.iter().find(|(name, _)| *name == "command")?;
        self.command = Some(command.as_str()?.into());
        Some(())
    }

    fn update(&mut self, hook: &HookEntry, fields: &EntryFields) -> Option<()> {
        self.append(hook.event, None, fields)
    }

    fn remove(&mut self, _hook: &HookEntry) -> Option<()> {
        self.command = None;
        Some(())
    }
}
