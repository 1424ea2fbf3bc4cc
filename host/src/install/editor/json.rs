//! Settings in JSON, with or without comments.

use std::collections::HashSet;
use std::fmt;

use anyhow::ensure;
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::Value;

use super::Editor;
use crate::client::hook_list::{EntryFields, HookEntry, HookList};

/// No client reads any of the other liberties.
const STRICT: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_loose_object_property_names: false,
    allow_trailing_commas: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

struct JsonEditor {
    root: CstRootNode,
    list: HookList,
}

pub fn parse(text: &str, list: HookList) -> anyhow::Result<Box<dyn Editor>> {
    let root = CstRootNode::parse(text, &STRICT)?;
    ensure!(root.value().is_none() || root.object_value().is_some(), "it is not a JSON object, from line 1");
    // A client reads the last of two equal keys, and the editor would change the first.
    let editor = JsonEditor { root, list };
    for (object, all_matter) in [(editor.root.object_value(), false), (editor.events(), true)] {
        let mut seen = HashSet::new();
        for name in object.iter().flat_map(CstObject::properties).filter_map(|property| property.decoded_name()) {
            let matters = all_matter || list.events_key == Some(&name);
            ensure!(seen.insert(name.clone()) || !matters, "it has the key `{name}` twice");
        }
    }
    Ok(Box::new(editor))
}

impl fmt::Display for JsonEditor {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.root.fmt(out)
    }
}

impl JsonEditor {
    fn events(&self) -> Option<CstObject> {
        let top = self.root.object_value()?;
        self.list.events_key.map_or(Some(top.clone()), |key| top.object_value(key))
    }

    /// The item of the event's list that holds the hook, and the hook's own entry. They differ in a grouped list.
    fn find(&self, hook: &HookEntry) -> Option<(CstObject, CstObject)> {
        let (outer, inner) = hook.place;
        let item = self.events()?.array_value(hook.event)?.elements().get(outer)?.as_object()?;
        let entry = match self.list.is_grouped {
            true => item.array_value("hooks")?.elements().get(inner)?.as_object()?,
            false => item.clone(),
        };
        Some((item, entry))
    }
}

impl Editor for JsonEditor {
    fn value(&self) -> Value {
        self.root.to_serde_value().unwrap_or_default()
    }

    fn has_json_comments(&self) -> bool {
        any_comment(&self.root.children())
    }

    fn append(&mut self, event: &str, matcher: Option<&str>, fields: &EntryFields) -> Option<()> {
        let entry = CstInputValue::Object(fields.iter().map(|(name, value)| ((*name).into(), input(value))).collect());
        let item = match self.list.is_grouped {
            true => {
                let matcher = matcher.map(|matcher| ("matcher".into(), matcher.into()));
                CstInputValue::Object(
                    matcher.into_iter().chain([("hooks".into(), CstInputValue::Array(vec![entry]))]).collect(),
                )
            }
            false => entry,
        };
        let top = self.root.object_value_or_create()?;
        if let Some(version) = self.list.version.filter(|_| top.get("version").is_none()) {
            top.append("version", input(&version.into()));
        }
        let events = self.list.events_key.map_or(Some(top.clone()), |key| top.object_value_or_create(key))?;
        events.array_value_or_create(event)?.append(item);
        Some(())
    }

    fn update(&mut self, hook: &HookEntry, fields: &EntryFields) -> Option<()> {
        let (_, entry) = self.find(hook)?;
        for (name, value) in fields {
            match entry.get(name) {
                Some(property) => property.set_value(input(value)),
                None => drop(entry.append(name, input(value))),
            }
        }
        Some(())
    }

    fn remove(&mut self, hook: &HookEntry) -> Option<()> {
        let (events, (item, entry)) = (self.events()?, self.find(hook)?);
        let items = events.array_value(hook.event)?;
        let has_others = self.list.is_grouped && item.array_value("hooks")?.elements().len() > 1;
        CstObject::remove(if has_others { entry } else { item });
        if items.elements().is_empty() && !any_comment(&items.children()) {
            events.get(hook.event)?.remove();
        }
        if let Some(key) = self.list.events_key
            && events.properties().is_empty()
            && !any_comment(&events.children())
        {
            self.root.object_value()?.get(key)?.remove();
        }
        Some(())
    }
}

fn any_comment(nodes: &[CstNode]) -> bool {
    nodes.iter().any(|node| node.is_comment() || any_comment(&node.children()))
}

fn input(scalar: &Value) -> CstInputValue {
    scalar.as_str().map_or_else(|| CstInputValue::Number(scalar.to_string()), CstInputValue::from)
}
