//! The shapes in which settings files list hooks.

use std::path::Path;
use std::time::Duration;

use serde_json::{Value, json};

use super::registration::Settings;

/// How one client lists hooks: a table of events, each with a list of entries or of groups of entries.
#[derive(Clone, Copy)]
pub struct HookList {
    /// The key of the table of events. With none, the events are the file's own keys.
    pub(crate) events_key: Option<&'static str>,
    /// The name of a file in which they are its own keys, whatever `events_key` says of the others.
    pub(crate) bare_file: Option<&'static str>,
    /// An event lists groups, each with a `matcher` and its `hooks`. Otherwise it lists the entries themselves.
    pub(crate) is_grouped: bool,
    /// The `version` that the file must state.
    pub(crate) version: Option<u32>,
    /// The key of an entry's timeout, and the unit of its value.
    pub(crate) timeout: Option<(&'static str, Duration)>,
    /// The client honours `"onFailure": "block"`.
    pub(crate) can_block_on_failure: bool,
    /// The client reads a JSON file that has comments.
    pub(crate) allows_comments: bool,
}

/// One hook in a settings file.
#[derive(Clone, Copy)]
pub struct HookEntry<'a> {
    pub file: &'a Settings,
    pub event: &'a str,
    /// Its group's index in the event's list, and its own in the group. An entry with no group is its own.
    pub place: (usize, usize),
    pub matcher: Option<&'a str>,
    pub entry: &'a Value,
}

/// The names and values of an entry, in order.
pub(crate) type EntryFields = Vec<(&'static str, Value)>;

impl HookList {
    /// `hooks.EVENT[].hooks[]`, with timeouts in seconds.
    pub(crate) const GROUPED: Self =
        Self { is_grouped: true, timeout: Some(("timeout", Duration::from_secs(1))), ..Self::COMMANDS_ONLY };

    /// `hooks.EVENT[]`, with no timeouts.
    pub(crate) const COMMANDS_ONLY: Self = Self {
        events_key: Some("hooks"),
        bare_file: None,
        is_grouped: false,
        version: None,
        timeout: None,
        can_block_on_failure: false,
        allows_comments: false,
    };

    /// The shape that the list has in this file.
    pub(crate) fn in_file(self, path: &Path) -> Self {
        let is_bare = self.bare_file.is_some_and(|name| path.ends_with(name));
        Self { events_key: self.events_key.filter(|_| !is_bare), ..self }
    }

    /// The entry that runs `command`. If it `must_succeed`, its failure stops the call, where the client can do that.
    pub(crate) fn fields(&self, command: &str, timeout: Duration, must_succeed: bool) -> EntryFields {
        let mut fields = vec![("type", json!("command")), ("command", json!(command))];
        fields.extend(self.timeout.map(|(key, unit)| (key, json!(timeout.div_duration_f64(unit).ceil() as u64))));
        if must_succeed && self.can_block_on_failure {
            fields.push(("onFailure", json!("block")));
        }
        fields
    }

    /// Whether the entry sets a timeout below this one.
    pub(crate) fn times_out_before(&self, hook: &HookEntry, needed: Duration) -> bool {
        self.timeout.is_some_and(|(key, unit)| {
            hook.entry.get(key).and_then(Value::as_f64).is_some_and(|units| units < needed.div_duration_f64(unit))
        })
    }

    /// Every hook in a file, whoever's it is.
    pub(crate) fn entries<'a>(&self, file: &'a Settings) -> Vec<HookEntry<'a>> {
        fn items(list: Option<&Value>) -> &[Value] {
            list.and_then(Value::as_array).map_or(&[], Vec::as_slice)
        }
        let events = self.in_file(&file.path).events_key.map_or(Some(&file.value), |key| file.value.get(key));
        let mut entries = Vec::new();
        for (event, groups) in events.and_then(Value::as_object).into_iter().flatten() {
            for (outer, group) in items(Some(groups)).iter().enumerate() {
                let matcher = group.get("matcher").and_then(Value::as_str);
                let members = if self.is_grouped { items(group.get("hooks")) } else { std::slice::from_ref(group) };
                let hook = |(inner, entry)| HookEntry { file, event, place: (outer, inner), matcher, entry };
                entries.extend(members.iter().enumerate().map(hook));
            }
        }
        entries
    }
}

impl HookEntry<'_> {
    /// The shell line that it runs.
    pub fn command(&self) -> String {
        let command = self.entry.get("command").and_then(Value::as_str).unwrap_or_default();
        let Some(args) = self.entry.get("args").and_then(Value::as_array) else { return command.into() };
        shlex::try_join(std::iter::once(command).chain(args.iter().filter_map(Value::as_str))).unwrap_or_default()
    }

    /// Whether every tool waits for it.
    pub fn covers_every_call(&self) -> bool {
        matches!(self.matcher, None | Some("" | "*" | ".*")) && self.entry.get("async") != Some(&Value::Bool(true))
    }
}
