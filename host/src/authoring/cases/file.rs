//! A cases file as people write it. docs/authoring/testing.md describes each key.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use schemars::{JsonSchema, schema_for};
use serde::Deserialize;

use super::step::{After, Step};
use crate::base::vocabulary;
use crate::config::{AssumedScope, Document, Profile, Setting, UndoSettings, UnknownWord, to_json};
use crate::model::Level;

/// Earlier calls and prompts in one case, after `times`.
const HISTORY_LIMIT: u64 = 10_000;

vocabulary! {
    pub enum Expect {
        None = "none",
        Context = "context",
        Ask = "ask",
        Deny = "deny",
    }
}

impl Expect {
    pub fn level(self) -> Option<Level> {
        self.as_str().parse().ok()
    }
}

/// Texts by path.
pub type Files = BTreeMap<String, String>;

/// How the policy is configured.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Setup {
    pub settings: toml::Table,
    pub levels: BTreeMap<String, Setting>,
    pub profile: Option<Profile>,
    pub(super) undo: UndoSettings,
    pub(super) scope: AssumedScope,
}

/// The project, made in this order.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    pub committed: Files,
    pub files: Files,
    pub links: Files,
    pub freeze: Vec<String>,
    pub append_only: Vec<String>,
    pub drifted: Files,
}

#[derive(Debug)]
pub struct Case {
    pub name: String,
    /// `FILE:LINE`.
    pub written_at: String,
    pub setup: Setup,
    pub layout: Layout,
    pub history: Vec<Step>,
    pub call: Step,
    pub(super) after: Option<After>,
    pub expect: Expect,
    pub rule: Option<String>,
    pub message: Option<String>,
    pub fault: Option<String>,
}

/// The keys that the top of the file gives every case, and that a case may have too.
const SHARED_KEYS: &[&str] = &[
    "settings",
    "levels",
    "profile",
    "undo",
    "scope",
    "committed",
    "files",
    "links",
    "freeze",
    "append_only",
    "drifted",
];

const CASE_KEYS: &[&str] = &["name", "history", "after", "expect", "rule", "message", "fault"];

/// The cases of a file, with `{{root}}` and `{{home}}` still in them.
pub struct CasesFile {
    document: Document,
    shared: toml::Table,
    cases: Vec<toml::Table>,
}

impl CasesFile {
    pub fn read(path: &Path) -> Result<Self> {
        Self::of(Document::read(path)?.with_context(|| format!("there is no {}", path.display()))?)
    }

    pub(crate) fn of(document: Document) -> Result<Self> {
        let mut shared: toml::Table = document.parse()?;
        let located = |shared: &toml::Table| Keys { document: &document, at: Vec::new(), table: shared.clone() };
        located(&shared).only(&[SHARED_KEYS, &["case"]].concat())?;
        let cases: Vec<toml::Table> = located(&shared).get("case")?.unwrap_or_default();
        ensure!(!cases.is_empty(), document.mistake(&[], "it has no `[[case]]`"));
        shared.remove("case");
        let file = Self { document, shared, cases };
        // A mistake in the last case should not wait for the others to run.
        (0..file.count()).try_for_each(|index| file.case(index, &[]).map(drop))?;
        Ok(file)
    }

    pub fn count(&self) -> usize {
        self.cases.len()
    }

    /// One case, with each placeholder replaced by its text.
    pub fn case(&self, index: usize, placeholders: &[(&str, &str)]) -> Result<Case> {
        let number = index.to_string();
        let keys = |at, table| Keys { document: &self.document, at, table: fill(table, placeholders) };
        let top = keys(Vec::new(), &self.shared);
        let own = keys(vec!["case", &number], self.cases.get(index).context("there is no such case")?);
        own.only(&[SHARED_KEYS, CASE_KEYS, Step::CALL_KEYS].concat())?;
        let merged =
            |key| -> Result<Files> { Ok(top.get::<Files>(key)?.into_iter().chain(own.get(key)?).flatten().collect()) };
        let layout = Layout {
            committed: merged("committed")?,
            files: merged("files")?,
            links: merged("links")?,
            append_only: own.or(&top, "append_only")?.unwrap_or_default(),
            freeze: own.or(&top, "freeze")?.unwrap_or_default(),
            drifted: merged("drifted")?,
        };
        let setup = Setup {
            settings: own.or(&top, "settings")?.unwrap_or_default(),
            levels: own.words("levels")?.or(top.words("levels")?).unwrap_or_default(),
            profile: own.words("profile")?.or(top.words("profile")?),
            undo: own.or(&top, "undo")?.unwrap_or_default(),
            scope: own.or(&top, "scope")?.unwrap_or_default(),
        };
        Ok(Case {
            name: own.require("name")?,
            written_at: self.document.locate(&own.at).unwrap_or_default(),
            setup,
            layout,
            history: history_of(&own)?,
            call: Step::read(&own)?,
            after: own.get("after")?,
            expect: own.words("expect")?.map_or_else(|| own.require("expect"), Ok)?,
            rule: own.get("rule")?,
            message: own.get("message")?,
            fault: own.get("fault")?,
        })
    }
}

fn history_of(case: &Keys) -> Result<Vec<Step>> {
    let mut steps = Vec::new();
    for (index, table) in case.get::<Vec<toml::Table>>("history")?.into_iter().flatten().enumerate() {
        let number = index.to_string();
        let keys = Keys { document: case.document, at: [&case.at[..], &["history", &number]].concat(), table };
        keys.only(&[Step::CALL_KEYS, Step::HISTORY_KEYS].concat())?;
        let times = keys.get::<u32>("times")?.unwrap_or(1);
        if steps.len() as u64 + u64::from(times) > HISTORY_LIMIT {
            return Err(keys.mistake("times", format!("a history has at most {HISTORY_LIMIT} events")));
        }
        steps.extend(std::iter::repeat_n(Step::read(&keys)?, times as usize));
    }
    Ok(steps)
}

fn fill(table: &toml::Table, placeholders: &[(&str, &str)]) -> toml::Table {
    fn value(of: &toml::Value, placeholders: &[(&str, &str)]) -> toml::Value {
        match of {
            toml::Value::String(text) => {
                placeholders.iter().fold(text.clone(), |text, (a, b)| text.replace(a, b)).into()
            }
            toml::Value::Array(items) => items.iter().map(|item| value(item, placeholders)).collect::<Vec<_>>().into(),
            toml::Value::Table(table) => fill(table, placeholders).into(),
            other => other.clone(),
        }
    }
    table.iter().map(|(key, inner)| (key.clone(), value(inner, placeholders))).collect()
}

/// A table whose mistakes point into the file. serde's `flatten` would lose both their place and unknown keys.
pub struct Keys<'a> {
    document: &'a Document,
    at: Vec<&'a str>,
    table: toml::Table,
}

impl Keys<'_> {
    pub fn mistake(&self, key: &str, message: String) -> anyhow::Error {
        self.document.mistake(&[&self.at[..], &[key]].concat(), message).into()
    }

    pub fn has(&self, key: &str) -> bool {
        self.table.contains_key(key)
    }

    pub fn get<T: for<'de> Deserialize<'de>>(&self, key: &str) -> Result<Option<T>> {
        let value = self.table.get(key).cloned().map(toml::Value::try_into).transpose();
        value.map_err(|error: toml::de::Error| self.mistake(key, error.message().into()))
    }

    /// Like [`Self::get`], for a value made of fixed words. A mistyped one gets a suggestion.
    pub fn words<T: for<'de> Deserialize<'de> + JsonSchema>(&self, key: &str) -> Result<Option<T>> {
        self.get(key).map_err(|error| {
            let unknown =
                self.table.get(key).and_then(|value| UnknownWord::find(schema_for!(T).as_value(), &to_json(value)));
            unknown.and_then(|unknown| unknown.suggestion()).map_or(error, |message| self.mistake(key, message))
        })
    }

    fn or<T: for<'de> Deserialize<'de>>(&self, fallback: &Self, key: &str) -> Result<Option<T>> {
        Ok(self.get(key)?.or(fallback.get(key)?))
    }

    pub fn require<T: for<'de> Deserialize<'de>>(&self, key: &str) -> Result<T> {
        self.get(key)?.ok_or_else(|| self.mistake(key, format!("`{key}` is missing")))
    }

    fn only(&self, known: &[&str]) -> Result<()> {
        if let Some(key) = self.table.keys().find(|key| !known.contains(&key.as_str())) {
            let listed = || format!("unknown key `{key}`, expected one of `{}`", known.join("`, `"));
            bail!(self.mistake(
                key,
                UnknownWord::among(key, true, known.iter().copied()).suggestion().unwrap_or_else(listed)
            ));
        }
        Ok(())
    }
}
