//! Compiles one entry's component, and has it describe and configure itself.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::settings::Configurator;
use super::trigger::Trigger;
use super::words::{answer, words};
use super::written::WrittenEntry;
use super::{LoadedComponent, Policy};
use crate::base::disk::Watched;
use crate::base::text;
use crate::config::{Component, ComponentSource, ConfigError, Mode, ResolvedEntry};
use crate::model::Fault;
use crate::runtime::{Code, CodeCache, Configuration, Grants, Guest, LARGE_COMPONENT};

/// Rules in one policy, beside the house rules that it is given.
const RULE_LIMIT: usize = 1_000;

/// Whether loading may take as long as it needs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CompileMode {
    Patient,
    /// A large component is left for another process to compile. So is a built-in, which runs as baseline code meanwhile.
    Hook,
}

/// What loading entries needs, and what it meets.
pub struct Loader<'a> {
    pub cache: &'a CodeCache,
    pub compile_mode: CompileMode,
    pub watched: &'a mut Watched,
    pub errors: Vec<EntryError>,
    /// The faults of the policies that could not be loaded, though nothing is wrong in their entries.
    pub failures: Vec<Fault>,
    /// Some large component is not compiled yet.
    pub unfinished: bool,
    /// Some component is left for another process, and none is compiling it.
    pub needs_warming: bool,
}

pub struct EntryError {
    /// Its index among the layers.
    pub layer: Option<usize>,
    pub error: ConfigError,
    /// The policy could not be loaded because of it.
    pub is_fatal: bool,
}

impl Loader<'_> {
    /// House rules in shadow mode become a second policy, so that not even their faults or their fuel touch the others.
    pub fn load(&mut self, written: &WrittenEntry) -> impl Iterator<Item = Policy> + use<> {
        let policy = self.load_in_mode(written, written.resolved.entry.mode.unwrap_or(Mode::Enforce));
        let has_shadow_rules =
            || written.settings().is_ok_and(|(_, rules)| rules.values().any(|rule| rule.mode == Some(Mode::Shadow)));
        let shadow = (policy.mode == Mode::Enforce && policy.ready.is_ok() && has_shadow_rules()).then(|| {
            // The errors are those that the first load has met.
            let errors = std::mem::take(&mut self.errors);
            let shadow = self.load_in_mode(written, Mode::Shadow);
            self.errors = errors;
            shadow
        });
        std::iter::once(policy).chain(shadow)
    }

    fn load_in_mode(&mut self, written: &WrittenEntry, mode: Mode) -> Policy {
        let WrittenEntry { resolved, layer, .. } = *written;
        if let ComponentSource::File(path) = &resolved.source {
            self.watched.add(path);
        }
        let mut name = resolved.name.clone();
        let component = resolved.source.read();
        let digest = component.as_ref().map(|component| component.digest.clone()).unwrap_or_default();
        let loaded = match component {
            Ok(component) => self.load_component(written, &component, mode, &mut name),
            Err(error) if matches!(resolved.source, ComponentSource::Builtin(_)) => {
                Err(written.error(&["source"], error.to_string()))
            }
            Err(error) => Err(error),
        };
        let config_error = loaded.as_ref().err().and_then(|error| error.downcast_ref::<ConfigError>()).cloned();
        let policy = Policy {
            written_at: written.location(),
            name: if name.is_empty() { resolved.source.to_string() } else { name },
            layer: layer.kind,
            bundle: layer.bundle.clone(),
            source: resolved.source.clone(),
            digest,
            mode,
            on_fault: resolved.on_fault,
            ready: loaded.map_err(|error| format!("{error:#}")),
            root: layer.root.clone(),
            scope: written.scope(),
        };
        match config_error {
            Some(error) => self.errors.push(EntryError { layer: resolved.layer, error, is_fatal: true }),
            None => self.failures.extend(policy.load_fault()),
        }
        policy
    }

    fn load_component(
        &mut self,
        written: &WrittenEntry,
        component: &Component,
        mode: Mode,
        name: &mut String,
    ) -> Result<LoadedComponent> {
        let ResolvedEntry { entry, source, .. } = written.resolved;
        let code = self.code(component, source)?;
        if let Some(file) = &code.file {
            self.watched.add(file);
        }
        let guest = Guest::load(&code)?;
        let mut grants = Grants { needs: Vec::new(), limits: entry.limits.unwrap_or_default() };
        let description = answer(guest.describe(&grants)).context("in `describe`")?;
        if name.is_empty() {
            *name = words(&description.name);
        }
        let asked = description.needs.iter().filter_map(|need| need.parse().ok());
        grants.needs = asked.filter(|need| !entry.withhold.contains(need)).collect();

        let (mut settings, controls) = written.settings()?;
        let configurator = Configurator { guest: &guest, grants: &grants, schema: &description.settings_schema };
        let mut configuration = self.configure(written, &configurator, &mut settings)?;
        let limit = RULE_LIMIT + written.house_rules().len();
        ensure!(configuration.rules.len() <= limit, "it has more than {limit} rules");
        let mut rules = written.rules(&configuration.rules, &controls)?;
        written.unknown_rules(&rules).into_iter().for_each(|error| self.note(written, error));

        let runs_here =
            |id: &str| controls.get(id).and_then(|own| own.mode).max(entry.mode).unwrap_or(Mode::Enforce) == mode;
        if let Some(Value::Array(tables)) =
            settings.get_mut("rule").filter(|_| !controls.keys().all(|id| runs_here(id)))
        {
            tables.retain(|table| table.get("id").and_then(Value::as_str).is_some_and(runs_here));
            rules.retain(|rule| runs_here(&rule.id));
            configuration = configurator.offer(&settings)?.map_err(anyhow::Error::msg)?;
        }

        let mut triggers: Vec<_> = configuration.triggers.iter().map(|text| Trigger::parse(text)).collect();
        if triggers.is_empty() {
            triggers.push(Trigger::Always);
        }
        if let Some(event) = triggers.iter().map(Trigger::event).find(|event| !guest.exports(*event)) {
            bail!("it has a trigger for `{event}`, and no such export; build it for the world `policy-with-events`");
        }
        let (version, settings) = (words(&description.version), settings.to_string());
        Ok(LoadedComponent { version, code, settings, grants, rules, triggers, guest: Ok(guest).into() })
    }

    /// House rules stand each on its own, so one that is refused is left out and the others stay.
    fn configure(
        &mut self,
        written: &WrittenEntry,
        configurator: &Configurator,
        settings: &mut Value,
    ) -> Result<Configuration> {
        let mut offered = configurator.offer(settings)?;
        if offered.is_err() && !written.house_rules().is_empty() {
            for objection in configurator.drop_refused_rules(settings) {
                self.note(written, written.settings_error(objection));
            }
            offered = configurator.offer(settings)?;
        }
        offered.map_err(|message| written.settings_error(configurator.explain(settings, message)))
    }

    /// Keeps an error that does not stop the policy from loading.
    fn note(&mut self, written: &WrittenEntry, error: anyhow::Error) {
        match error.downcast() {
            Ok(error) => self.errors.push(EntryError { layer: written.resolved.layer, error, is_fatal: false }),
            Err(unlocated) => self.failures.push(Fault::of_host(unlocated.to_string())),
        }
    }

    fn code(&mut self, component: &Component, source: &ComponentSource) -> Result<Code> {
        let Component { bytes, digest } = component;
        if self.compile_mode == CompileMode::Hook && matches!(source, ComponentSource::Builtin(_)) {
            if let Some(code) = self.cache.find(bytes, digest)? {
                return Ok(code);
            }
            // The baseline compiler does not know every processor.
            if let Ok(code) = self.cache.compile_baseline(bytes, digest) {
                self.needs_warming |= self.cache.is_compiling(digest).is_ok_and(|is_compiling| !is_compiling);
                return Ok(code);
            }
        }
        if bytes.len() <= LARGE_COMPONENT {
            return self.cache.compile(bytes, digest);
        }
        if let Some(code) = self.cache.find(bytes, digest)? {
            return Ok(code);
        }
        if self.compile_mode == CompileMode::Hook {
            self.unfinished = true;
            self.needs_warming |= !self.cache.is_compiling(digest).context("it is too large to compile in a call")?;
            bail!("it is large, and is being compiled in the background");
        }
        compile(self.cache, component, source)
    }
}

/// Compiles a component unless the cache has it, and shows a terminal that it is at work.
pub fn compile(cache: &CodeCache, Component { bytes, digest }: &Component, source: &ComponentSource) -> Result<Code> {
    let message =
        format!("Compiling {} ({})", text::one_line(&source.to_string()), indicatif::DecimalBytes(bytes.len() as u64));
    let spinner = indicatif::ProgressBar::new_spinner().with_message(message);
    spinner.enable_steady_tick(Duration::from_millis(120));
    let code = cache.compile(bytes, digest);
    spinner.finish_and_clear();
    code
}
