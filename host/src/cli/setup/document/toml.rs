//! Settings in TOML.

use std::fmt;

use serde_json::Value;
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table};

use super::{Fields, Syntax};
use crate::client::setup::Registered;

struct Toml {
    document: DocumentMut,
    value: Value,
    /// The editor writes only line feeds.
    crlf: bool,
}

pub fn parse(text: &str) -> anyhow::Result<Box<dyn Syntax>> {
    Ok(Box::new(Toml { document: text.parse()?, value: toml::from_str(text)?, crlf: text.contains("\r\n") }))
}

impl fmt::Display for Toml {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let text = self.document.to_string();
        out.write_str(&if self.crlf { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text })
    }
}

impl Toml {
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

fn set(entry: &mut Table, fields: &Fields) -> Option<()> {
    for (name, value) in fields {
        entry.insert(name, value.as_str().map(toml_edit::value).or_else(|| value.as_i64().map(toml_edit::value))?);
    }
    Some(())
}

impl Syntax for Toml {
    fn value(&self) -> Value {
        self.value.clone()
    }

    fn has_json_comments(&self) -> bool {
        false
    }

    fn append(&mut self, event: &str, fields: &Fields) -> Option<()> {
        let (mut group, mut entry) = (Table::from_iter([("matcher", "*")]), Table::new());
        set(&mut entry, fields)?;
        tables(&mut group, "hooks")?.push(entry);
        tables(self.events()?, event)?.push(group);
        Some(())
    }

    fn update(&mut self, hook: &Registered, fields: &Fields) -> Option<()> {
        let group = tables(self.events()?, hook.event)?.get_mut(hook.place.0)?;
        set(tables(group, "hooks")?.get_mut(hook.place.1)?, fields)
    }

    fn remove(&mut self, hook: &Registered) -> Option<()> {
        let events = self.events()?;
        let groups = tables(events, hook.event)?;
        let list = tables(groups.get_mut(hook.place.0)?, "hooks")?;
        list.get(hook.place.1)?;
        list.remove(hook.place.1);
        if list.is_empty() {
            groups.remove(hook.place.0);
        }
        if groups.is_empty() {
            events.remove(hook.event);
        }
        Some(())
    }
}
