//! The config's JSON Schema, with each built-in's settings and rules as the built-in itself gives them.

use anyhow::{Context, Result};
use serde_json::{Map, Value, json};

use super::Chain;
use crate::base::dirs::Dirs;
use crate::config::{BUILTINS, ConfigFile, PolicyEntry, RULES, RuleControls};

pub fn schema(dirs: &Dirs) -> Result<Value> {
    let mut schema = schemars::schema_for!(ConfigFile).to_value();
    // What it refers to is among the config's own definitions.
    let controls = schemars::schema_for!(RuleControls);
    let controls = controls.get("properties").and_then(Value::as_object).context("a rule has no keys of the host's")?;
    let chain = Chain::of(dirs, BUILTINS.iter().map(|builtin| (builtin.name.into(), PolicyEntry::default())));
    let mut builtins = Map::new();
    for policy in chain.policies() {
        let ready = policy.ready.as_ref().map_err(|why| anyhow::anyhow!("cannot load {}: {why}", policy.name))?;
        let guest = ready.guest().map_err(|why| anyhow::anyhow!("{why}"))?;
        let mut settings: Value = serde_json::from_str(&guest.describe(&ready.grants).result?.settings_schema)?;
        if policy.name == RULES {
            let keys = settings.pointer_mut("/properties/rule/items/properties").and_then(Value::as_object_mut);
            keys.context("`rules` does not list a rule's keys")?.extend(controls.clone());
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
