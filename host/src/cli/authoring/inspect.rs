//! `hookrein inspect`.

use std::io::{self, Write};

use anyhow::Result;
use indicatif::DecimalBytes;
use serde_json::{Value, json};

use super::{source_named, warn};
use crate::authoring::ComponentInfo;
use crate::base::dirs::Dirs;
use crate::chain::Trigger;
use crate::cli::output::{self, paragraph};
use crate::config::Profile;
use crate::model::{Level, Need, PolicyEvent, attribute};
use crate::runtime::Rule;

#[derive(clap::Args)]
pub struct Inspect {
    /// A .wasm file or a built-in's name
    #[arg(value_name = "X")]
    policy: String,
    /// Print one JSON object, with the settings' whole schema
    #[arg(long)]
    json: bool,
}

impl Inspect {
    pub fn run(self) -> Result<()> {
        let info = ComponentInfo::of(&source_named(&self.policy), &Dirs::from_env())?;
        let mut out = anstream::stdout();
        if self.json { output::json(&mut out, &as_json(&info)) } else { show(&mut out, &info) }?;
        info.warnings().into_iter().for_each(warn);
        Ok(())
    }
}

fn level_of(rule: &Rule) -> &'static str {
    rule.level.map_or("off", |level| Level::from(level).as_str())
}

/// Its level in each profile that gives it another.
fn presets(rule: &Rule) -> impl Iterator<Item = (&str, &str)> {
    let all = rule.attributes.iter().map(|own| (own.name.as_str(), own.value.as_str()));
    all.filter(|(name, _)| name.parse::<Profile>().is_ok())
}

fn schema_of(info: &ComponentInfo) -> Value {
    serde_json::from_str(&info.description.settings_schema).unwrap_or_default()
}

fn as_json(info: &ComponentInfo) -> Value {
    let ComponentInfo { description, digest, size, shape, configuration } = info;
    let rule = |rule: &Rule| {
        let profiles: Value = presets(rule).collect();
        let explanation = rule.attributes.iter().find(|own| own.name == attribute::EXPLANATION).map(|own| &own.value);
        json!({"id": rule.id, "level": level_of(rule), "meaning": rule.meaning, "profiles": profiles, "explanation": explanation})
    };
    let configured = configuration.as_ref().ok();
    json!({
        "name": description.name, "version": description.version, "digest": digest, "size": size,
        "contract": shape.contract, "needs": description.needs, "settings_schema": schema_of(info),
        "rules": configured.map(|configured| configured.rules.iter().map(rule).collect::<Vec<_>>()),
        "triggers": configured.map(|configured| &configured.triggers),
        "needs_settings": configuration.as_ref().err(), "warnings": info.warnings(),
    })
}

/// What it can read, in words for someone who decides whether to run it.
pub fn reach(info: &ComponentInfo) -> String {
    let needs = |need: Need| info.description.needs.iter().any(|asked| asked == need.as_str());
    let wants = |event: PolicyEvent| {
        let mut triggers = info.configuration.iter().flat_map(|configuration| &configuration.triggers);
        triggers.any(|trigger| Trigger::parse(trigger).event() == event)
    };
    let mut reach = vec!["each call and the files that it edits"];
    reach.extend(wants(PolicyEvent::AfterCall).then_some("each result and the files that changed"));
    reach.extend(wants(PolicyEvent::EndOfTurn).then_some("what the agent says last in a turn"));
    reach.extend(needs(Need::History).then_some("the session's history"));
    reach.extend(needs(Need::Files).then_some("the project's files, git status and commits"));
    reach.join("; ")
}

fn show(out: &mut impl Write, info: &ComponentInfo) -> io::Result<()> {
    let ComponentInfo { description, digest, size, shape, configuration } = info;
    paragraph(out, "name      ", &description.name)?;
    paragraph(out, "version   ", &description.version)?;
    paragraph(out, "sha256    ", digest)?;
    paragraph(out, "size      ", &DecimalBytes(*size as u64).to_string())?;
    paragraph(out, "contract  ", shape.contract.as_deref().unwrap_or("not stated"))?;
    paragraph(out, "reads     ", &reach(info))?;
    match configuration {
        Ok(configuration) => {
            let triggers = configuration.triggers.join(", ");
            paragraph(out, "sees      ", if triggers.is_empty() { "every call" } else { &triggers })?;
            writeln!(out, "\nRules{}", if configuration.rules.is_empty() { ": none without settings" } else { "" })?;
            for rule in &configuration.rules {
                let presets = presets(rule).map(|(profile, level)| format!("; {profile}: {level}"));
                item(out, &format!("{} ({}{})", rule.id, level_of(rule), presets.collect::<String>()), &rule.meaning)?;
            }
        }
        Err(objection) => paragraph(out, "rules     ", &format!("known once it has settings ({objection})"))?,
    }
    let schema = schema_of(info);
    let properties = schema.get("properties").and_then(Value::as_object).filter(|properties| !properties.is_empty());
    writeln!(out, "\nSettings{}", if properties.is_none() { ": none described" } else { "" })?;
    for (key, property) in properties.into_iter().flatten() {
        let default = property.get("default").map(|value| format!("; default {value}")).unwrap_or_default();
        let help = property.get("description").and_then(Value::as_str).unwrap_or_default();
        item(out, &format!("{key} ({}{default})", type_of(property)), help)?;
    }
    Ok(())
}

fn type_of(schema: &Value) -> String {
    if let Some(words) = schema.get("enum").and_then(Value::as_array) {
        return words.iter().map(Value::to_string).collect::<Vec<_>>().join(" or ");
    }
    match (schema.get("type").and_then(Value::as_str), schema.get("items")) {
        (Some("array"), Some(item)) => format!("list of {}", type_of(item)),
        (Some("object"), _) => "table".into(),
        (name, _) => name.unwrap_or("any").into(),
    }
}

fn item(out: &mut impl Write, title: &str, help: &str) -> io::Result<()> {
    paragraph(out, "  ", title)?;
    if help.is_empty() { Ok(()) } else { paragraph(out, "      ", help) }
}
