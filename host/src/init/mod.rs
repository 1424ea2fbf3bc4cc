//! `init`: looks at a project and proposes a config for it. It only reads until the proposal is saved, and of the files
//! that may hold secrets it keeps only the names of hosts and databases.

mod edit;
mod hosts;
mod precious;
mod preview;
mod project_files;
mod targets;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
pub(crate) use preview::Preview;
use project_files::ProjectFiles;

use crate::base::dirs::Dirs;
use crate::base::disk::{self, Watched};
use crate::base::platform::RealPath;
use crate::base::tokens;
use crate::config::{self, ConfigFile, Document, Layer, LayerKind, trust};
use crate::prereg;

/// Values proposed for one list, so that the config stays short enough to read.
const LIST_LIMIT: usize = 12;

/// Bytes of a value.
const VALUE_LIMIT: usize = 120;

/// The usual names of what states the work's goal, at the top of a project.
const WORTH_FREEZING: &[&str] = &["tests", "test", "spec", "__tests__", "e2e", "PLAN.md", "PREREG.md"];

/// A list in the config.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum ConfigList {
    Production,
    Test,
    Precious,
    TrustedHosts,
}

impl ConfigList {
    /// The policy whose setting it is. The others are in `[targets]`.
    fn policy(self) -> Option<&'static str> {
        match self {
            Self::Production | Self::Test => None,
            Self::Precious => Some("destructive"),
            Self::TrustedHosts => Some("taint"),
        }
    }

    fn key(self) -> &'static str {
        match self {
            Self::Production => "production",
            Self::Test => "test",
            Self::Precious => "precious",
            Self::TrustedHosts => "trusted_hosts",
        }
    }

    fn dotted_key(self) -> String {
        let table = self.policy().map_or("targets".into(), |policy| format!("policy.{policy}.settings"));
        format!("{table}.{}", self.key())
    }

    /// The globs that a file has there. For a target, those of every class count.
    fn globs(self, file: &ConfigFile) -> Vec<&str> {
        let Some(policy) = self.policy() else {
            let targets = &file.targets;
            return targets.production.iter().chain(&targets.local).chain(&targets.test).map(String::as_str).collect();
        };
        let list = file.policy.get(policy).and_then(|entry| entry.settings.get(self.key())?.as_array());
        list.into_iter().flatten().filter_map(toml::Value::as_str).collect()
    }
}

/// One value for a list.
#[derive(Debug)]
struct Suggestion {
    list: ConfigList,
    value: String,
    /// Where it was seen, for the comment beside it.
    source: String,
    /// The evidence is weak, so it is mentioned and not written.
    is_guess: bool,
}

impl Suggestion {
    fn new(list: ConfigList, value: &str, source: impl Into<String>) -> Self {
        Self { list, value: value.into(), source: source.into(), is_guess: false }
    }

    fn guess(self) -> Self {
        Self { is_guess: true, ..self }
    }

    /// Whether the value matches only itself as a glob, and looks like no key.
    fn is_plain(&self) -> bool {
        let is_special = |c: char| c.is_control() || "*?[]{}\\!$…".contains(c);
        (1..=VALUE_LIMIT).contains(&self.value.len())
            && !self.value.contains(is_special)
            && tokens::mask_secrets(&self.value) == self.value
    }

    fn is_in(&self, file: &ConfigFile) -> bool {
        let bare = |text: &'_ str| text.trim_start_matches("./").trim_end_matches('/').to_owned();
        self.list.globs(file).into_iter().any(|glob| fast_glob::glob_match(bare(glob), bare(&self.value)))
    }
}

pub(crate) struct ConfigProposal {
    pub path: PathBuf,
    /// None if there is no config yet.
    pub before: Option<String>,
    pub after: String,
    /// What was seen but is for the person to decide.
    pub advice: Vec<String>,
    /// The lists that gain something and that count only in a trusted config.
    pub needing_trust: Vec<&'static str>,
    /// The person trusts the config as it is now, which any change ends.
    pub was_trusted: bool,
}

pub(crate) fn propose(dirs: &Dirs, root: &Path) -> Result<ConfigProposal> {
    ensure!(dirs.home.real_path().ok().is_none_or(|home| !home.starts_with(root)), "run it in a project's folder");
    let path = config::project_file(root);
    let current = Document::read(&path)?.map(project_layer).transpose()?;
    let own = Document::read(&config::user_file(dirs)).ok().flatten().and_then(|document| document.parse().ok());
    let own: ConfigFile = own.unwrap_or_default();

    let files = ProjectFiles::list(root, &dirs.home);
    let mut found = [targets::find(&files, &dirs.home), precious::find(&files), hosts::find(&files)]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>();
    found.retain(|found| {
        found.is_plain() && !found.is_in(&own) && current.iter().all(|layer| !found.is_in(&layer.file))
    });
    found.sort_by_key(|found| (found.is_guess, found.list));
    let (mut added, mut advice) = (Vec::<&Suggestion>::new(), Vec::new());
    for (index, suggestion) in found.iter().enumerate() {
        let Suggestion { list, value, source, .. } = suggestion;
        let earlier = || found.iter().take(index);
        if earlier().any(|other| other.value == *value && other.list.policy() == list.policy()) {
            continue;
        }
        let is_full = added.iter().filter(|other| other.list == *list).count() >= LIST_LIMIT;
        // A project's entry would replace the person's own whole, with its levels and its mode.
        let is_new_entry = |policy| current.iter().all(|layer| !layer.file.policy.contains_key(policy));
        if list.policy().is_some_and(|policy| own.policy.contains_key(policy) && is_new_entry(policy)) {
            let key = list.dotted_key();
            advice.push(format!("\"{value}\" ({source}) fits `{key}`, but an entry here would replace your own."));
        } else if suggestion.is_guess || is_full {
            advice.push(format!("\"{value}\" ({source}) may belong in `{}`.", list.dotted_key()));
        } else {
            added.push(suggestion);
        }
    }
    if advice.len() > LIST_LIMIT {
        let more = advice.drain(LIST_LIMIT..).count();
        advice.push(format!("There are {more} more like these."));
    }
    advice.extend(freezing_advice(&files, dirs));

    let mut needing_trust: Vec<_> =
        added.iter().filter(|added| added.list != ConfigList::Production).map(|added| added.list.key()).collect();
    needing_trust.dedup();
    let was_trusted = current.as_ref().is_some_and(|layer| trust::covers(dirs, layer, &mut Watched::default()));
    let before = current.map(|layer| layer.document.text);
    let after = edit::with_additions(before.as_deref(), &added)?;
    Ok(ConfigProposal { path, before, after, advice, needing_trust, was_trusted })
}

impl ConfigProposal {
    pub fn is_change(&self) -> bool {
        self.before.as_ref() != Some(&self.after)
    }

    /// Writes the config, unless the file has changed since it was read.
    pub fn save(&self) -> Result<()> {
        let now = Document::read(&self.path)?.map(|document| document.text);
        ensure!(now == self.before, "{} changed meanwhile; run this again", self.path.display());
        disk::save(&self.path, self.after.as_bytes()).with_context(|| format!("cannot write {}", self.path.display()))
    }
}

fn project_layer(document: Document) -> Result<Layer> {
    let file = config::parse_config(LayerKind::Project, &document)?;
    Ok(Layer { document, ..Layer::unwritten(LayerKind::Project, file) })
}

/// Freezing stops the agent's edits, so it is never done unasked.
fn freezing_advice(files: &ProjectFiles, dirs: &Dirs) -> Option<String> {
    let is_there = |name: &&str| files.paths.iter().any(|path| path.split('/').next() == Some(name));
    let names: Vec<_> = WORTH_FREEZING.iter().copied().filter(is_there).collect();
    (!names.is_empty() && prereg::status(&files.root, dirs).is_ok_and(|locks| locks.is_empty())).then(|| {
        format!(
            "To keep the agent from changing what judges its work: `hookrein prereg freeze --existing {}`",
            names.join(" ")
        )
    })
}
