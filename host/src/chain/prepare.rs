//! Compiles one entry's component, and has it describe and configure itself.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::trigger::Trigger;
use super::{Component, Policy, Ready, Rule, Source};
use crate::config::{Layer, Mistake, Mode, Profile, RULES, Setting, Wanted};
use crate::disk::Watched;
use crate::runtime::{self, Code, CodeCache, Grants, Guest, LARGE_COMPONENT, Run};
use crate::text;

/// Rules in one policy.
const RULE_LIMIT: usize = 1_000;

/// Bytes that are kept of a policy's words about itself or its settings.
const WORDS_LIMIT: usize = 600;

/// Whether loading may take as long as it needs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pace {
    Patient,
    /// A large component is left for another process to compile.
    Hook,
}

/// What preparing entries needs, and what it meets.
pub struct Workshop<'a> {
    pub cache: &'a CodeCache,
    pub pace: Pace,
    pub watched: &'a mut Watched,
    /// By the index of their layer.
    pub mistakes: Vec<(Option<usize>, Mistake)>,
    /// Some large component is not compiled yet.
    pub unfinished: bool,
    /// And no process is compiling it.
    pub needs_warming: bool,
}

impl Workshop<'_> {
    pub fn prepare(&mut self, wanted: &Wanted, layer: &Layer) -> Policy {
        if let Source::File(path) = &wanted.source {
            self.watched.add(path);
        }
        let mut name = wanted.name.clone();
        let component = wanted.source.read();
        let digest = component.as_ref().map(|component| component.digest.clone()).unwrap_or_default();
        let ready = match component {
            Ok(component) => self.ready(wanted, layer, &component, &mut name),
            Err(error) if matches!(wanted.source, Source::Builtin(_)) => {
                Err(self.blame(wanted, layer, &["policy", &name, "source"], error.to_string()))
            }
            Err(error) => Err(error),
        };
        Policy {
            written_at: layer.document.locate(&entry_keys(wanted, layer)),
            name: if name.is_empty() { wanted.source.to_string() } else { name },
            layer: layer.kind,
            bundle: layer.bundle.clone(),
            source: wanted.source.clone(),
            digest,
            mode: wanted.entry.mode.unwrap_or(Mode::Enforce),
            on_fault: wanted.on_fault,
            ready: ready.map_err(|error| format!("{error:#}")),
        }
    }

    fn ready(&mut self, wanted: &Wanted, layer: &Layer, component: &Component, name: &mut String) -> Result<Ready> {
        let code = self.code(component, &wanted.source)?;
        if let Some(file) = &code.file {
            self.watched.add(file);
        }
        let guest = Guest::load(&code)?;
        let mut grants = Grants { needs: Vec::new(), limits: wanted.entry.limits.unwrap_or_default() };
        let description = answer(guest.describe(&grants)).context("in `describe`")?;
        if name.is_empty() {
            *name = words(&description.name);
        }
        let asked = description.needs.iter().filter_map(|need| need.parse().ok());
        grants.needs = asked.filter(|need| !wanted.entry.withhold.contains(need)).collect();

        let settings = to_json(toml::Value::Table(wanted.entry.settings.clone())).to_string();
        let configuration = answer(guest.configure(&grants, &settings)).context("in `configure`")?;
        let configuration =
            configuration.map_err(|objection| self.blame_settings(wanted, layer, &words(&objection)))?;
        ensure!(configuration.rules.len() <= RULE_LIMIT, "it has more than {RULE_LIMIT} rules");
        let rules: Vec<_> = configuration.rules.iter().map(|own| rule(own, wanted, layer)).collect::<Result<_>>()?;
        self.check_levels(wanted, layer, &rules);

        let mut triggers: Vec<_> = configuration.triggers.iter().map(|text| Trigger::parse(text)).collect();
        if triggers.is_empty() {
            triggers.push(Trigger::Always);
        }
        let version = words(&description.version);
        Ok(Ready { version, code, settings, grants, rules, triggers, guest: Ok(guest).into() })
    }

    fn code(&mut self, component: &Component, source: &Source) -> Result<Code> {
        let Component { bytes, digest } = component;
        if bytes.len() <= LARGE_COMPONENT {
            return self.cache.compile(bytes, digest);
        }
        if let Some(code) = self.cache.find(bytes, digest)? {
            return Ok(code);
        }
        if self.pace == Pace::Hook {
            self.unfinished = true;
            self.needs_warming |= !self.cache.is_compiling(digest).context("it is too large to compile in a call")?;
            bail!("it is large, and is being compiled in the background");
        }
        compile(self.cache, component, source)
    }

    fn check_levels(&mut self, wanted: &Wanted, layer: &Layer, rules: &[Rule]) {
        let ids = || rules.iter().map(|rule| rule.id.as_str());
        for typed in wanted.entry.levels.keys().filter(|typed| !ids().any(|id| id == *typed)) {
            let help = match text::nearest(typed, ids()) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => format!("its rules are {}", ids().collect::<Vec<_>>().join(", ")),
            };
            let message = format!("`{}` has no rule `{typed}`; {help}", wanted.name);
            self.blame(wanted, layer, &["policy", &wanted.name, "levels", typed], message);
        }
    }

    /// Points at the key that the policy's objection quotes, if the settings have it.
    fn blame_settings(&mut self, wanted: &Wanted, layer: &Layer, objection: &str) -> anyhow::Error {
        let quoted: Vec<_> = objection.split('`').skip(1).step_by(2).collect();
        let index = quoted.iter().find_map(|id| rule_index(wanted, layer, id));
        let mut keys = match &index {
            Some(index) => vec!["rule", index],
            None if is_rules(wanted, layer) => vec!["rule"],
            None => vec!["policy", &wanted.name, "settings"],
        };
        let span_with = |key: &str| layer.document.span_of(&[keys.as_slice(), &[key]].concat());
        let deeper = quoted.iter().find(|key| span_with(key) != layer.document.span_of(&keys));
        keys.extend(deeper);
        self.blame(wanted, layer, &keys, crate::config::with_suggestion(objection))
    }

    fn blame(&mut self, wanted: &Wanted, layer: &Layer, keys: &[&str], message: String) -> anyhow::Error {
        if layer.document.text.is_empty() {
            return anyhow!(message);
        }
        let mistake = layer.document.mistake(keys, message);
        self.mistakes.push((wanted.layer, mistake.clone()));
        mistake.into()
    }
}

/// Compiles a component unless the cache has it, and shows a terminal that it is at work.
pub fn compile(cache: &CodeCache, Component { bytes, digest }: &Component, source: &Source) -> Result<Code> {
    let message =
        format!("Compiling {} ({})", text::one_line(&source.to_string()), indicatif::DecimalBytes(bytes.len() as u64));
    let spinner = indicatif::ProgressBar::new_spinner().with_message(message);
    spinner.enable_steady_tick(Duration::from_millis(120));
    let code = cache.compile(bytes, digest);
    spinner.finish_and_clear();
    code
}

fn rule(own: &runtime::Rule, wanted: &Wanted, layer: &Layer) -> Result<Rule> {
    let id = &own.id;
    let plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_');
    ensure!((1..=80).contains(&id.len()) && id.chars().all(plain), "`{}` is no valid rule id", words(id));
    let preset = own.attributes.iter().find(|attribute| attribute.name == wanted.profile.as_str());
    let preset = preset.filter(|_| wanted.profile != Profile::Balanced).and_then(|level| level.value.parse().ok());
    let (setting, set_by): (Option<Setting>, _) = match (wanted.entry.levels.get(id), preset) {
        (Some(&level), _) => (Some(level), layer.document.locate(&["policy", &wanted.name, "levels", id])),
        (None, Some(level)) => (Some(level), Some(format!("profile {}", wanted.profile))),
        (None, None) => {
            (None, rule_index(wanted, layer, id).and_then(|index| layer.document.locate(&["rule", &index])))
        }
    };
    Ok(Rule { id: id.clone(), meaning: words(&own.meaning), default: own.level.map(Into::into), setting, set_by })
}

fn is_rules(wanted: &Wanted, layer: &Layer) -> bool {
    wanted.name == RULES && !layer.file.rule.is_empty()
}

fn entry_keys<'a>(wanted: &'a Wanted, layer: &Layer) -> Vec<&'a str> {
    if is_rules(wanted, layer) { vec!["rule", "0"] } else { vec!["policy", &wanted.name] }
}

/// Which `[[rule]]` table has this id.
fn rule_index(wanted: &Wanted, layer: &Layer, id: &str) -> Option<String> {
    let index = layer.file.rule.iter().position(|rule| rule.get("id").and_then(toml::Value::as_str) == Some(id));
    index.filter(|_| is_rules(wanted, layer)).map(|index| index.to_string())
}

/// With the end of what the policy printed, which is where a panic or an exception says why.
fn answer<T>(Run { result, output }: Run<T>) -> Result<T> {
    let last = output.lines().rfind(|line| !line.trim().is_empty());
    result.map_err(|error| last.map_or_else(|| anyhow!("{error}"), |line| anyhow!("{error}: {}", words(line))))
}

fn words(said: &str) -> String {
    text::one_line(&text::shorten(said, WORDS_LIMIT))
}

/// A TOML date becomes its text, where serde would make a private table of it.
fn to_json(value: toml::Value) -> serde_json::Value {
    match value {
        toml::Value::Datetime(time) => time.to_string().into(),
        toml::Value::Array(items) => items.into_iter().map(to_json).collect(),
        toml::Value::Table(table) => table.into_iter().map(|(key, value)| (key, to_json(value))).collect(),
        plain => serde_json::json!(plain),
    }
}
