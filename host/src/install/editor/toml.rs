//! Settings in TOML.

use std::fmt;

use serde_json::Value;
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table};

use super::Editor;
use crate::client::hook_list::{EntryFields, HookEntry, HookList};

struct TomlEditor {
    document: DocumentMut,
    value: Value,
    /// The editor writes only line feeds.
    crlf: bool,
}

pub fn parse(text: &str, list: HookList) -> anyhow::Result<Box<dyn Editor>> {
    anyhow::ensure!(list.is_grouped && list.events_key == Some("hooks"), "this client reads no hooks from TOML");
    Ok(Box::new(TomlEditor { document: text.parse()?, value: toml::from_str(text)?, crlf: text.contains("\r\n") }))
}

impl fmt::Display for TomlEditor {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let text = self.document.to_string();
        out.write_str(&if self.crlf { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text })
    }
}

impl TomlEditor {
    fn events(&mut self) -> Option<&mut Table> {
        let mut unwritten = Table::new();
        unwritten.set_implicit(true);
        let events = self.document.entry("hooks").or_insert(Item::Table(unwritten));
        *events = Item::Table(std::mem::take(events).into_table().ok()?);
        events.as_table_mut()
    }
}

/// A list of tables under `key`, in the form that has a header for each.
fn tables<'a>(table: &'a mut Table, key: &str) -> Option<&'a mut ArrayOfTables> {
    let list = table.entry(key).or_insert(Item::ArrayOfTables(ArrayOfTables::new()));
    let is_empty = list.as_array().is_some_and(|inline| inline.is_empty());
    *list = Item::ArrayOfTables(if is_empty {
        ArrayOfTables::new()
    } else {
        std::mem::take(list).into_array_of_tables().ok()?
    });
    list.as_array_of_tables_mut()
}

fn set(entry: &mut Table, fields: &EntryFields) -> Option<()> {
    for (name, value) in fields {
        entry.insert(name, value.as_str().map(toml_edit::value).or_else(|| value.as_i64().map(toml_edit::value))?);
    }
    Some(())
}

impl Editor for TomlEditor {
    fn value(&self) -> Value {
        self.value.clone()
    }

    fn append(&mut self, event: &str, matcher: Option<&str>, fields: &EntryFields) -> Option<()> {
        let (mut group, mut entry) = (Table::from_iter(matcher.map(|matcher| ("matcher", matcher))), Table::new());
        set(&mut entry, fields)?;
        tables(&mut group, "hooks")?.push(entry);
        tables(self.events()?, event)?.push(group);
        Some(())
    }

    fn update(&mut self, hook: &HookEntry, fields: &EntryFields) -> Option<()> {
        let (outer, inner) = hook.place;
        let group = tables(self.events()?, hook.event)?.get_mut(outer)?;
        set(tables(group, "hooks")?.get_mut(inner)?, fields)
    }

    fn remove(&mut self, hook: &HookEntry) -> Option<()> {
        let (events, (outer, inner)) = (self.events()?, hook.place);
        let groups = tables(events, hook.event)?;
        let list = tables(groups.get_mut(outer)?, "hooks")?;
        list.get(inner)?;
        list.remove(inner);
        if list.is_empty() {
            groups.remove(outer);
        }
        if groups.is_empty() {
            events.remove(hook.event);
        }
        Some(())
    }
}
