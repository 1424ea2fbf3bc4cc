//! The config's JSON Schema, with each built-in's settings and rules as the built-in itself gives them.

use anyhow::{Context, Result};
use serde_json::{Map, Value, json};

use super::{ConfigFile, Entry, RULES};
use crate::chain::{BUILTINS, Chain};
use crate::dirs::Dirs;

pub fn schema(dirs: &Dirs) -> Result<Value> {
    let mut schema = schemars::schema_for!(ConfigFile).to_value();
    let chain = Chain::of(dirs, BUILTINS.iter().map(|builtin| (builtin.name.into(), Entry::default())));
    let mut builtins = Map::new();
    for policy in chain.policies() {
        let ready = policy.ready.as_ref().map_err(|why| anyhow::anyhow!("cannot load {}: {why}", policy.name))?;
        let guest = ready.guest().map_err(|why| anyhow::anyhow!("{why}"))?;
        let settings: Value = serde_json::from_str(&guest.describe(&ready.grants).result?.settings_schema)?;
        if policy.name == RULES {
            let rule = settings.pointer("/properties/rule").context("`rules` has no setting `rule`")?;
            *schema.pointer_mut("/properties/rule").context("the config has no key `rule`")? = rule.clone();
        }
        let level = |meaning| json!({ "$ref": "#/$defs/Setting", "description": meaning });
        let levels: Map<_, _> = ready.rules.iter().map(|rule| (rule.id.clone(), level(&rule.meaning))).collect();
        let own = json!({ "settings": settings, "levels": { "properties": levels } });
        builtins.insert(policy.name.clone(), json!({ "$ref": "#/$defs/Entry", "properties": own }));
    }
    let policies = schema.pointer_mut("/properties/policy").and_then(Value::as_object_mut);
    policies.context("the config has no key `policy`")?.insert("properties".into(), builtins.into());
    Ok(schema)
}
