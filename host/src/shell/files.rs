//! Reading, writing and deleting, with what each leaves for the rest of the line.

use std::io::Read;

use super::place::{Last, Place};
use super::value::{Flow, HOLE, UNKNOWN, Value, among, base_name, fill_holes, folder_name, hole, merge};
use super::{Shell, limits, record};
use crate::call::{Action, Effect, Node, Target, TargetKind, is_within};

/// Writing to these changes nothing.
const SINKS: &str = "- /dev/null /dev/zero /dev/tty /dev/stdout /dev/stderr /dev/fd/1 /dev/fd/2 /dev/console NUL nul";
pub const STDIN: &str = "- /dev/stdin /dev/fd/0";

#[derive(Clone, Copy, PartialEq)]
pub enum Write {
    Replace,
    Append,
    /// Changes what is there, which is still a source of the result.
    Edit,
    /// Replaces whatever is below a folder too.
    Tree,
}

impl Shell<'_> {
    /// Reads a file, and gives its content as far as the line itself has made it.
    pub fn read(&mut self, path: &Value, recursive: bool) -> Value {
        if among(&path.text, STDIN) {
            return self.stdin.clone().unwrap_or_else(|| Value::unknown(Flow::new()));
        }
        if path.text == "/dev/null" {
            return Value::default();
        }
        if let Some(output) = self.written.get(&path.text).filter(|_| path.text.starts_with("/dev/fd/")) {
            return if self.record.spend(output.size()) { output.clone() } else { Value::default() };
        }
        if let Some(host) = socket_host(&path.text) {
            return Value::unknown(self.record.add(on_host(Action::Fetch, host), &path.flow));
        }
        if path.text.starts_with("/proc/") && path.text.ends_with("/environ") {
            return Value::unknown(self.record.named(Action::ReadEnv, TargetKind::Variable, "*", &[]));
        }
        self.use_file(Action::Read, path, recursive)
    }

    /// Reads or executes a file, which draws on whatever the line wrote there.
    pub fn use_file(&mut self, action: Action, path: &Value, recursive: bool) -> Value {
        let Some(place) = self.place(&path.text, Last::Followed) else {
            return Value::unknown(Flow::new());
        };
        let effect = place.effect(action, recursive || place.node == Node::Folder);
        let (mut sources, mut text) = (Flow::new(), UNKNOWN);
        let here = place.target.resolved.as_str();
        for (written, content) in self.written.iter().filter(|_| place.target.kind == TargetKind::Path) {
            let related = is_within(here, written) || ((effect.tree || !place.certain) && is_within(written, here));
            if related && here.is_empty() == written.is_empty() {
                merge(&mut sources, &content.flow);
            }
            if place.certain && written == here {
                text = &content.text;
            }
        }
        let text = if self.record.spend(text.len() + self.written.len()) { text } else { UNKNOWN };
        let mut text = text.to_owned();
        if place.node == Node::File && place.certain && sources.is_empty() && text == UNKNOWN {
            text = hole(&format!("#file{}", self.unread.len()));
            self.unread.push(place.target.resolved);
        }
        Value { text, flow: self.record.add(effect, &sources) }
    }

    /// What the line itself has written to a file.
    pub fn written_text(&mut self, path: &str) -> Option<Value> {
        let place = self.place(path, Last::Followed)?;
        self.written.get(place.exact()?).filter(|content| self.record.spend(content.size())).cloned()
    }

    /// Fills in the content of small files on the disk, which is left out until something runs it or acts on it.
    pub fn load(&mut self, value: &Value) -> Value {
        value.with(fill_holes(&value.text, |name| {
            let path = name.strip_prefix("#file").and_then(|index| self.unread.get(index.parse::<usize>().ok()?));
            path.filter(|path| !may_hold_secrets(path))
                .cloned()
                .and_then(|path| self.small_file(&path))
                .unwrap_or_else(|| hole(name))
        }))
    }

    pub fn small_file(&mut self, path: &str) -> Option<String> {
        // Reading a pipe, a device or a file that the kernel makes up could block.
        let is_small = |file: std::fs::Metadata| file.is_file() && (1..=limits::FILE_BYTES).contains(&file.len());
        if !(self.site.live && self.record.spend(limits::READ_COST) && std::fs::metadata(path).is_ok_and(is_small)) {
            return None;
        }
        let mut bytes = Vec::new();
        std::fs::File::open(path).ok()?.take(limits::FILE_BYTES).read_to_end(&mut bytes).ok()?;
        let text = String::from_utf8_lossy(&bytes).into_owned();
        (self.record.spend(text.len()) && !text.contains(HOLE)).then_some(text)
    }

    pub fn write(&mut self, path: &Value, content: &Value, how: Write) {
        if among(&path.text, SINKS) {
            return;
        }
        if let Some(lines) = self.consumers.remove(&path.text) {
            let stdin = self.stdin.replace(content.clone());
            self.substitute(&lines);
            self.stdin = stdin;
        } else if let Some(host) = socket_host(&path.text) {
            self.record.add(with_data(on_host(Action::Send, host), &content.text), &content.flow);
        } else {
            for place in self.places(&path.text, Last::Followed) {
                self.write_at(&place, content, how);
            }
        }
    }

    pub fn write_at(&mut self, place: &Place, content: &Value, how: Write) {
        if among(&place.target.resolved, SINKS) {
            return;
        }
        let action = if place.node == Node::Missing && how != Write::Edit { Action::Create } else { Action::Modify };
        let mut effect = place.effect(action, how == Write::Tree);
        if how == Write::Append && action == Action::Modify {
            effect = effect.with("append", "true");
        }
        if let Some(text) = content.known().filter(|text| !text.is_empty() || how == Write::Replace) {
            effect = effect.with("data", text);
        }
        if how == Write::Edit && effect.attribute("data").is_some() {
            effect = effect.with("partial", "true");
        }
        let mut left = Value { text: content.text.clone(), flow: self.record.add(effect, &content.flow) };
        if place.target.kind != TargetKind::Path || !self.record.spend(content.size()) {
            return;
        }
        let path = &place.target.resolved;
        let earlier = self.written.remove(path);
        if !place.certain || how == Write::Edit {
            left.text = UNKNOWN.into();
        }
        if how != Write::Replace || self.control.doubtful || !place.certain {
            merge(&mut left.flow, earlier.as_ref().map_or(&[], |earlier| &earlier.flow));
        }
        if how == Write::Append && action == Action::Modify {
            left.text.insert_str(0, earlier.as_ref().map_or("\0${…}\n", |earlier| &earlier.text));
            self.record.spend(left.text.len() / 8);
        }
        if place.certain && (action == Action::Create || (place.node == Node::Unknown && how != Write::Tree)) {
            self.disk.assume(path, if how == Write::Tree { Node::Folder } else { Node::File });
        }
        self.written.insert(path.clone(), left);
    }

    /// Makes an empty file or a folder, unless one is there.
    pub fn make(&mut self, path: &Value, node: &Node) {
        let Some(place) = self.place(&path.text, Last::Followed) else {
            return;
        };
        if !matches!(place.node, Node::Missing | Node::Unknown) {
            return;
        }
        self.record.add(place.effect(Action::Create, *node == Node::Folder), &[]);
        let Some(mut path) = place.exact() else {
            return;
        };
        self.disk.assume(path, node.clone());
        for _ in 0..limits::DEPTH {
            path = folder_name(path);
            if self.disk.resolve("/", path, true).1 != Node::Missing {
                break;
            }
            self.disk.assume(path, Node::Folder);
        }
    }

    /// A name for a new temporary file, which differs from the line's others.
    pub fn temporary_name(&mut self, template: &str) -> String {
        self.temporaries += 1;
        match template.rsplit_once("XXX") {
            Some((start, end)) => format!("{start}XX{}{end}", self.temporaries),
            None => format!("{template}.XX{}", self.temporaries),
        }
    }

    /// Deletes or changes the mode of a file, with `attributes` on each effect.
    pub fn change(&mut self, action: Action, path: &Value, recursive: bool, attributes: &[(&str, &str)]) {
        let last = if action == Action::Chmod { Last::Followed } else { Last::Itself };
        for place in self.places(&path.text, last) {
            let mut effect =
                attributes.iter().fold(place.effect(action, recursive), |effect, (k, v)| effect.with(k, *v));
            // The class that the program keeps to counts, not that of the list which it was given.
            if attributes.iter().any(|(name, _)| *name == "only") {
                let own = effect.attributes.split_off(place.attributes.len());
                effect.attributes.retain(|(name, _)| name != "only");
                effect.attributes.extend(own);
            }
            let gone = action == Action::Delete && attributes.is_empty() && (recursive || place.node != Node::Folder);
            self.record.add(effect, &[]);
            if gone {
                self.forget(&place);
            }
        }
    }

    pub fn delete(&mut self, path: &Value, recursive: bool) {
        // `rm $(cat list)`
        let listed = path.text.starts_with("\0${#file").then(|| self.load(path)).filter(|list| list.known().is_some());
        match listed {
            Some(list) => list
                .text
                .split_whitespace()
                .for_each(|path| self.change(Action::Delete, &list.with(path), recursive, &[])),
            None => self.change(Action::Delete, path, recursive, &[]),
        }
    }

    pub fn forget(&mut self, place: &Place) {
        match place.exact() {
            Some(path) if self.control.doubtful => _ = self.perhaps_gone.insert(path.into()),
            Some(path) => self.disk.assume(path, Node::Missing),
            None => {}
        }
    }
}

/// Such a file is never read, since its text would end up in commands, and so in the log.
pub fn may_hold_secrets(path: &str) -> bool {
    let name = base_name(path).to_ascii_lowercase();
    let parts = "env envrc secret secrets credentials token tokens key keys pem netrc npmrc pypirc pgpass password id";
    name.split(['.', '_', '-']).any(|part| among(part, parts))
}

/// The host of one of bash's network files.
fn socket_host(path: &str) -> Option<&str> {
    path.strip_prefix("/dev/tcp/").or(path.strip_prefix("/dev/udp/"))?.split('/').next()
}

pub fn on_host(action: Action, host: &str) -> Effect {
    let effect = record::named(action, TargetKind::Host, host);
    let host = effect.certain.then(|| host.to_ascii_lowercase());
    Effect { target: Target { host, ..effect.target }, ..effect }
}

/// Adds the text that is sent, if any of it is known.
pub fn with_data(effect: Effect, text: &str) -> Effect {
    if super::value::is_blank(text) { effect } else { effect.with("data", text) }
}
