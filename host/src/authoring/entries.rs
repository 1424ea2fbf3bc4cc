//! Adds a component to a config file and takes it out again, keeping the rest of the file as it was written.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use toml_edit::{DocumentMut, Item, Table, TableLike, value};

use crate::base::dirs::Dirs;
use crate::base::{disk, text};
use crate::chain::Chain;
use crate::config::{self, BUILTINS, ComponentSource, ConfigFile, Document, LayerKind, Mode, PolicyEntry};

/// Characters in an entry's name.
const NAME_LIMIT: usize = 64;

/// A config file that is being edited.
pub struct Entries {
    path: PathBuf,
    written: String,
    parsed: ConfigFile,
    editable: DocumentMut,
}

impl Entries {
    /// A file that does not exist is empty. One with a mistake is refused.
    pub fn open(path: &Path) -> Result<Self> {
        let document = Document::read(path)?.unwrap_or_else(|| Document::new(path, ""));
        let parsed = config::parse_config(LayerKind::User, &document)?;
        Ok(Self { path: path.into(), parsed, editable: document.text.parse()?, written: document.text })
    }

    pub fn get(&self, name: &str) -> Option<&PolicyEntry> {
        self.parsed.policy.get(name)
    }

    /// Copies the component beside the config, so that a later build changes nothing until it is added again. An
    /// entry that was added before keeps its other keys. Nothing is written unless the policy loads.
    pub fn add(mut self, dirs: &Dirs, name: &str, file: &Path, mode: Mode, settings: &toml::Table) -> Result<()> {
        check_name(name)?;
        let source = copy_of(name);
        let mut entry = self
            .get(name)
            .cloned()
            .unwrap_or_else(|| PolicyEntry { source: Some(source.clone()), ..PolicyEntry::default() });
        ensure!(
            entry.source.as_ref() == Some(&source),
            "{} has another policy named `{name}`; remove that, or choose a name with --name",
            self.path.display()
        );
        entry.settings.extend(settings.clone());
        let file = std::path::absolute(file)?;
        check_loads(dirs, name, PolicyEntry { source: Some(file.display().to_string()), mode: None, ..entry })?;

        let keys = table_in(table_in(self.editable.as_table_mut(), "policy")?, name)?;
        set(keys, "source", value(&source));
        if mode != Mode::Enforce || keys.contains_key("mode") {
            set(keys, "mode", value(mode.as_str()));
        }
        for (key, setting) in settings {
            set(table_in(keys, "settings")?, key, Item::Value(setting.to_string().parse()?));
        }
        let copy = self.path.with_file_name(source);
        disk::save(&copy, &ComponentSource::File(file).read()?.bytes)
            .with_context(|| format!("cannot write {}", copy.display()))?;
        self.save()
    }

    /// Deletes the component too if `add` made that copy and no other entry uses it.
    pub fn remove(mut self, name: &str) -> Result<()> {
        let Some(entry) = self.parsed.policy.remove(name) else {
            let hint = match text::nearest(name, self.parsed.policy.keys().map(String::as_str)) {
                _ if is_built_in(name) => {
                    format!("; to turn the built-in off, put `mode = \"off\"` under [policy.{name}]")
                }
                Some(meant) => format!("; did you mean `{meant}`?"),
                None => String::new(),
            };
            bail!("{} has no policy `{name}`{hint}", self.path.display());
        };
        let removed = table_in(self.editable.as_table_mut(), "policy")?.remove(name);
        self.keep_heading(removed.as_ref().and_then(Item::as_table));
        self.save()?;
        let copy = Some(copy_of(name));
        if entry.source == copy
            && check_name(name).is_ok()
            && self.parsed.policy.values().all(|other| other.source != copy)
        {
            fs::remove_file(self.path.with_file_name(copy_of(name)))
                .or_else(|error| if disk::is_absent(&error) { Ok(()) } else { Err(error) })?;
        }
        Ok(())
    }

    /// The parser files every comment above a table under that table, even the file's own heading. They stay, before
    /// whatever came next.
    fn keep_heading(&mut self, removed: Option<&Table>) {
        let prefix = |table: &Table| table.decor().prefix().and_then(|text| text.as_str()).unwrap_or("").to_owned();
        let Some(removed) = removed.filter(|table| prefix(table).contains('#')) else { return };
        let mut next = None;
        each_table(self.editable.as_table_mut(), &mut |table| {
            if table.position() > removed.position() && (next.is_none() || table.position() < next) {
                next = table.position();
            }
        });
        if next.is_none() {
            let trailing = prefix(removed) + self.editable.trailing().as_str().unwrap_or("");
            return self.editable.set_trailing(trailing);
        }
        each_table(self.editable.as_table_mut(), &mut |table| {
            if table.position() == next {
                let both = prefix(removed) + &prefix(table);
                table.decor_mut().set_prefix(both);
            }
        });
    }

    fn save(&self) -> Result<()> {
        let mut text = self.editable.to_string();
        if self.written.contains("\r\n") {
            text = text.replace("\r\n", "\n").replace('\n', "\r\n");
        }
        disk::save(&self.path, text.as_bytes()).with_context(|| format!("cannot write {}", self.path.display()))
    }
}

pub fn is_built_in(name: &str) -> bool {
    BUILTINS.iter().any(|builtin| builtin.name == name)
}

fn copy_of(name: &str) -> String {
    format!("policies/{name}.wasm")
}

/// The name becomes a file's, and it comes from the component.
fn check_name(name: &str) -> Result<()> {
    let plain = name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'));
    ensure!(
        plain && (1..=NAME_LIMIT).contains(&name.len()),
        "`{}` cannot name an entry; give --name up to {NAME_LIMIT} letters, digits, `-` and `_`",
        text::shorten(name, NAME_LIMIT)
    );
    Ok(())
}

fn check_loads(dirs: &Dirs, name: &str, entry: PolicyEntry) -> Result<()> {
    let chain = Chain::of(dirs, [(name.to_owned(), entry)]);
    let refusal = chain.policies().find_map(|policy| policy.ready.as_ref().err());
    refusal.map_or(Ok(()), |why| Err(anyhow!("`{name}` does not load with these settings (--set gives one): {why}")))
}

fn table_in<'a>(parent: &'a mut dyn TableLike, key: &str) -> Result<&'a mut dyn TableLike> {
    if !parent.contains_key(key) {
        let mut table = Table::new();
        table.set_implicit(true);
        parent.insert(key, Item::Table(table));
    }
    parent.get_mut(key).and_then(Item::as_table_like_mut).with_context(|| format!("`{key}` is not a table"))
}

/// Keeps the comments around a value that was there.
fn set(table: &mut dyn TableLike, key: &str, mut item: Item) {
    match (table.get_mut(key).and_then(Item::as_value_mut), item.as_value_mut()) {
        (Some(old), Some(new)) => {
            *new.decor_mut() = old.decor().clone();
            std::mem::swap(old, new);
        }
        _ => drop(table.insert(key, item)),
    }
}

fn each_table(table: &mut Table, visit: &mut dyn FnMut(&mut Table)) {
    if !table.is_implicit() {
        visit(table);
    }
    for (_, item) in table.iter_mut() {
        match item {
            Item::Table(inner) => each_table(inner, visit),
            Item::ArrayOfTables(list) => list.iter_mut().for_each(|inner| each_table(inner, visit)),
            Item::None | Item::Value(_) => {}
        }
    }
}
