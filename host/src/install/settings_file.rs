//! Works out a settings file's text with the hook in it, and without.

use std::path::PathBuf;

use anyhow::Context;

use super::editor::{self, SettingsDraft};
use super::hook_command;
use super::receipt::{self, Receipt};
use crate::base::dirs::Dirs;
use crate::base::disk;
use crate::client::Client;
use crate::client::hook_list::HookEntry;
use crate::client::registration::{HookFormat, InstallScope};
use crate::hook::CLIENT_TIMEOUT;

/// One client's settings file, as it is now.
pub struct SettingsFile {
    pub client: &'static dyn Client,
    pub scope: InstallScope,
    pub path: PathBuf,
    /// None if there is no such file.
    pub text: Option<String>,
    pub receipt: Receipt,
    pub receipt_place: PathBuf,
}

impl SettingsFile {
    pub fn read(client: &'static dyn Client, scope: InstallScope, path: PathBuf, dirs: &Dirs) -> anyhow::Result<Self> {
        let receipt_place = receipt::place(&path, scope, dirs);
        Ok(Self {
            client,
            scope,
            text: editor::read(&path)?,
            path,
            receipt: Receipt::load(&receipt_place),
            receipt_place,
        })
    }

    pub fn draft(&self) -> anyhow::Result<SettingsDraft> {
        let registration = self.client.registration();
        SettingsDraft::parse(
            registration.format,
            &registration.all_events().collect::<Vec<_>>(),
            &self.path,
            self.scope,
            self.text.as_deref().unwrap_or_default(),
        )
    }

    /// Whether an entry runs hookrein, or the line that was registered in its stead.
    pub fn owns(&self, hook: &HookEntry) -> bool {
        let line = hook.command();
        !line.is_empty() && (line == self.receipt.command || hook_command::binary_of(&line).is_some())
    }

    /// The text with one entry for `command` under each event. An entry that is there keeps its place.
    pub fn with(&self, command: &str) -> anyhow::Result<String> {
        let (registration, mut draft) = (self.client.registration(), self.draft()?);
        if let Some(conflict) = (registration.conflict)(&self.path) {
            anyhow::bail!(conflict);
        }
        let list = registration.hook_list();
        for (index, event) in registration.all_events().enumerate() {
            // A managed hook that fails before a call stops that call.
            let mut fields = list.fields(command, CLIENT_TIMEOUT, self.scope == InstallScope::Managed && index == 0);
            let is_ours = |hook: &HookEntry| hook.event == event && (self.owns(hook) || hook.command() == command);
            let mut ours: Vec<_> = list.entries(&draft.settings).into_iter().filter(is_ours).collect();
            let kept = ours.iter().position(|hook| hook.covers_every_call() && hook.entry.get("args").is_none());
            let edited = match kept.map(|at| ours.remove(at)) {
                Some(hook) => {
                    fields.retain(|(name, value)| hook.entry.get(name) != Some(value));
                    if fields.is_empty() { Some(()) } else { draft.editor.update(&hook, &fields) }
                }
                None => draft.editor.append(event, registration.events.contains(&event).then_some("*"), &fields),
            };
            edited
                .and_then(|()| ours.iter().rev().try_for_each(|hook| draft.editor.remove(hook)))
                .with_context(|| self.wrong_shape(event))?;
        }
        Ok(draft.text())
    }

    /// The text without hookrein's entries, nor any for `command`. None if there would be no file.
    pub fn without(&self, command: &str) -> anyhow::Result<Option<String>> {
        let Some(text) = &self.text else { return Ok(None) };
        if disk::sha256(text.as_bytes()) == self.receipt.digest {
            return Ok(self.receipt.without.clone());
        }
        let mut draft = self.draft()?;
        let mut ours = self.client.registration().hook_list().entries(&draft.settings);
        ours.retain(|hook| self.owns(hook) || hook.command() == command);
        for hook in ours.iter().rev() {
            draft.editor.remove(hook).with_context(|| self.wrong_shape(hook.event))?;
        }
        Ok(match self.client.registration().format {
            _ if ours.is_empty() => Some(text.clone()),
            HookFormat::List(_) => Some(draft.text()),
            HookFormat::Script(_) => None,
        })
    }

    /// Whether the file has comments that make its client ignore it.
    pub fn is_ignored_for_comments(&self, draft: &SettingsDraft) -> bool {
        !self.client.registration().hook_list().allows_comments && draft.editor.has_json_comments()
    }

    fn wrong_shape(&self, event: &str) -> String {
        let path = self.path.display();
        match self.client.registration().hook_list().in_file(&self.path).events_key {
            Some(key) => format!("{path}: `{key}` must be an object, and `{key}.{event}` a list"),
            None => format!("{path}: `{event}` must be a list"),
        }
    }
}
