//! Settings in JSON, with or without comments.

use std::collections::HashSet;
use std::fmt;

use anyhow::ensure;
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::Value;

use super::{Fields, Syntax};
use crate::client::setup::Registered;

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

struct Json(CstRootNode);

pub fn parse(text: &str) -> anyhow::Result<Box<dyn Syntax>> {
    let root = CstRootNode::parse(text, &STRICT)?;
    ensure!(root.value().is_none() || root.object_value().is_some(), "it is not a JSON object, from line 1");
    // A client reads the last of two equal keys, and the editor would change the first.
    let hooks = root.object_value().and_then(|top| top.object_value("hooks"));
    for (object, all_matter) in [(root.object_value(), false), (hooks, true)] {
        let mut seen = HashSet::new();
        for name in object.iter().flat_map(CstObject::properties).filter_map(|property| property.decoded_name()) {
            ensure!(seen.insert(name.clone()) || !(all_matter || name == "hooks"), "it has the key `{name}` twice");
        }
    }
    Ok(Box::new(Json(root)))
}

impl fmt::Display for Json {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(out)
    }
}

impl Json {
    /// The table of events, the event's groups, the hook's group and its list.
    fn path_to(&self, hook: &Registered) -> Option<(CstObject, CstArray, CstObject, CstArray)> {
        let events = self.0.object_value()?.object_value("hooks")?;
        let groups = events.array_value(hook.event)?;
        let group = groups.elements().get(hook.place.0)?.as_object()?;
        let list = group.array_value("hooks")?;
        Some((events, groups, group, list))
    }
}

impl Syntax for Json {
    fn value(&self) -> Value {
        self.0.to_serde_value().unwrap_or_default()
    }

    fn has_json_comments(&self) -> bool {
        any_comment(&self.0.children())
    }

    fn append(&mut self, event: &str, fields: &Fields) -> Option<()> {
        let entry = CstInputValue::Object(fields.iter().map(|(name, value)| ((*name).into(), input(value))).collect());
        let group = vec![("matcher".into(), "*".into()), ("hooks".into(), CstInputValue::Array(vec![entry]))];
        let events = self.0.object_value_or_create()?.object_value_or_create("hooks")?;
        events.array_value_or_create(event)?.append(CstInputValue::Object(group));
        Some(())
    }

    fn update(&mut self, hook: &Registered, fields: &Fields) -> Option<()> {
        let entry = self.path_to(hook)?.3.elements().get(hook.place.1)?.as_object()?;
        for (name, value) in fields {
            match entry.get(name) {
                Some(property) => property.set_value(input(value)),
                None => drop(entry.append(name, input(value))),
            }
        }
        Some(())
    }

    fn remove(&mut self, hook: &Registered) -> Option<()> {
        let (events, groups, group, list) = self.path_to(hook)?;
        list.elements().into_iter().nth(hook.place.1)?.remove();
        if list.elements().is_empty() {
            group.remove();
        }
        if groups.elements().is_empty() && !any_comment(&groups.children()) {
            events.get(hook.event)?.remove();
        }
        if events.properties().is_empty() && !any_comment(&events.children()) {
            self.0.object_value()?.get("hooks")?.remove();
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
