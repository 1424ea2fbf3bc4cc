//! Works out a settings file's text with the hook in it, and without.

use std::path::PathBuf;

use anyhow::Context;

use super::document::{self, Document};
use super::hook_command;
use super::receipt::{self, Receipt};
use crate::client::Client;
use crate::client::setup::{Registered, Scope};
use crate::dirs::Dirs;
use crate::disk;
use crate::hook::CLIENT_TIMEOUT;

/// One client's settings file, as it is now.
pub struct Registration {
    pub client: &'static dyn Client,
    pub scope: Scope,
    pub path: PathBuf,
    /// None if there is no such file.
    pub text: Option<String>,
    pub receipt: Receipt,
    pub receipt_place: PathBuf,
}

impl Registration {
    pub fn read(client: &'static dyn Client, scope: Scope, path: PathBuf, dirs: &Dirs) -> anyhow::Result<Self> {
        let receipt_place = receipt::place(&path, scope, dirs);
        Ok(Self {
            client,
            scope,
            text: document::read(&path)?,
            path,
            receipt: Receipt::load(&receipt_place),
            receipt_place,
        })
    }

    pub fn document(&self) -> anyhow::Result<Document> {
        Document::parse(&self.path, self.scope, self.text.as_deref().unwrap_or_default())
    }

    /// Whether an entry runs hookrein, or the line that was registered in its stead.
    pub fn owns(&self, hook: &Registered) -> bool {
        let line = hook.command();
        !line.is_empty() && (line == self.receipt.command || hook_command::binary_of(&line).is_some())
    }

    /// The text with one entry for `command` under each event. An entry that is there keeps its place.
    pub fn with(&self, command: &str) -> anyhow::Result<String> {
        let (setup, mut document) = (self.client.setup(), self.document()?);
        for event in setup.events {
            let mut fields = setup.entry(event, command, CLIENT_TIMEOUT, self.scope);
            let is_ours = |hook: &Registered| hook.event == *event && (self.owns(hook) || hook.command() == command);
            let mut ours: Vec<_> = document.settings.hooks().filter(is_ours).collect();
            let kept = ours.iter().position(|hook| hook.covers_every_call() && hook.entry.get("args").is_none());
            let edited = match kept.map(|at| ours.remove(at)) {
                Some(hook) => {
                    fields.retain(|(name, value)| hook.entry.get(name) != Some(value));
                    if fields.is_empty() { Some(()) } else { document.syntax.update(&hook, &fields) }
                }
                None => document.syntax.append(event, &fields),
            };
            edited
                .and_then(|()| ours.iter().rev().try_for_each(|hook| document.syntax.remove(hook)))
                .with_context(|| self.misshapen(event))?;
        }
        Ok(document.text())
    }

    /// The text without hookrein's entries, nor any for `command`. None if there would be no file.
    pub fn without(&self, command: &str) -> anyhow::Result<Option<String>> {
        let Some(text) = &self.text else { return Ok(None) };
        if disk::sha256(text.as_bytes()) == self.receipt.digest {
            return Ok(self.receipt.without.clone());
        }
        let mut document = self.document()?;
        let ours: Vec<_> =
            document.settings.hooks().filter(|hook| self.owns(hook) || hook.command() == command).collect();
        for hook in ours.iter().rev() {
            document.syntax.remove(hook).with_context(|| self.misshapen(hook.event))?;
        }
        Ok(Some(if ours.is_empty() { text.clone() } else { document.text() }))
    }

    fn misshapen(&self, event: &str) -> String {
        format!("{}: `hooks` must be an object, and `hooks.{event}` a list", self.path.display())
    }
}
