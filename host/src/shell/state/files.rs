//! Reading, writing and deleting, with what each leaves for the rest of the line.

use super::place::{Last, Place};
use super::scope::Machine;
use super::{Block, Shell, recorder};
use crate::base::{paths, places};
use crate::model::{Action, Effect, Node, Target, TargetKind, attribute};
use crate::shell::limits;
use crate::shell::value::{Flow, HOLE, UNKNOWN, UNREAD, Value, among, base_name, fill_holes, folder_name, hole, merge};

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
            return if self.recorder.spend(output.size()) { output.clone() } else { Value::default() };
        }
        if let Some(host) = socket_host(&path.text) {
            return Value::unknown(self.recorder.add(on_host(Action::Fetch, host), &path.flow));
        }
        if path.text.starts_with("/proc/") && path.text.ends_with("/environ") {
            return Value::unknown(self.recorder.named(Action::ReadEnv, TargetKind::Variable, "*", &[]));
        }
        self.use_file(Action::Read, path, recursive)
    }

    /// Reads or executes a file, which depends on whatever the line wrote there.
    pub fn use_file(&mut self, action: Action, path: &Value, recursive: bool) -> Value {
        let Some(place) = self.place(&path.text, Last::Followed) else {
            return Value::unknown(Flow::new());
        };
        let effect = place.effect(action, recursive || place.node == Node::Folder);
        let (mut sources, mut text) = (Flow::new(), UNKNOWN);
        let here = place.target.resolved.as_str();
        let mut related = 0;
        if place.target.kind == TargetKind::Path {
            let above = paths::ancestors(here).filter_map(|path| self.written.get(path));
            let folder = here.trim_end_matches('/');
            let below = self.written.range(format!("{folder}/")..format!("{folder}0")).map(|(_, content)| content);
            let below = below.take_while(|_| (effect.tree || !place.certain) && !here.is_empty());
            sources.extend(above.chain(below).inspect(|_| related += 1).flat_map(|content| &content.flow));
            sources.sort_unstable();
            sources.dedup();
            text = self.written.get(here).filter(|_| place.certain).map_or(text, |content| &content.text);
        }
        let text = if self.recorder.spend(text.len() + related) { text } else { UNKNOWN };
        let mut text = text.to_owned();
        if place.node == Node::File && place.certain && sources.is_empty() && text == UNKNOWN {
            text = hole(&format!("#file{}", self.unread.len()));
            self.unread.push(place.target.resolved);
        }
        Value { text, flow: self.recorder.add(effect, &sources) }
    }

    /// What the line itself has written to a file.
    pub fn written_text(&mut self, path: &str) -> Option<Value> {
        let place = self.place(path, Last::Followed)?;
        self.written.get(place.exact()?).filter(|content| self.recorder.spend(content.size())).cloned()
    }

    /// Fills in the content of files on the disk, which is left out until something runs it or acts on it.
    pub fn load(&mut self, value: &Value) -> Value {
        self.load_files(value, true)
    }

    /// Like [`Self::load`], but a file that is too long passes no limit. Its text ends in [`UNREAD`].
    pub fn load_start(&mut self, value: &Value) -> Value {
        self.load_files(value, false)
    }

    fn load_files(&mut self, value: &Value, needs_all: bool) -> Value {
        let mut fill = |name: &str| {
            let path = self.unread.get(name.strip_prefix("#file")?.parse::<usize>().ok()?)?.clone();
            let (text, is_whole) = (!may_hold_secrets(&path)).then(|| self.file_text(&path))??;
            if is_whole {
                return Some(text);
            }
            if needs_all {
                self.reading(&path, |shell| shell.recorder.exceed("it uses a file that is too long"));
            }
            Some(format!("{}\n{UNREAD}\n", text.rsplit_once('\n').map_or("", |(lines, _)| lines)))
        };
        value.with(fill_holes(&value.text, |name| fill(name).unwrap_or_else(|| hole(name))))
    }

    /// Walks something that comes from a file, and blames that for any limit that is passed.
    pub fn reading<T>(&mut self, path: &str, walk: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.recorder.file.replace(path.to_owned());
        let result = walk(self);
        self.recorder.file = outer;
        result
    }

    pub fn small_file(&mut self, path: &str) -> Option<String> {
        self.file_text(path).filter(|(_, is_whole)| *is_whole).map(|(text, _)| text)
    }

    /// The start of a text file, and whether that is all of it.
    fn file_text(&mut self, path: &str) -> Option<(String, bool)> {
        let affordable = self.environment.live && self.recorder.spend(limits::READ_COST);
        let file = affordable.then(|| self.disk.read_text(path, limits::FILE_BYTES))??;
        (self.recorder.spend(file.text.len()) && !file.text.contains(HOLE)).then_some((file.text, file.is_whole))
    }

    /// Runs the commands behind a `>(…)` on this input.
    pub fn consume(&mut self, consumer: &Block, input: &Value) {
        let stdin = self.stdin.replace(input.clone());
        consumer(self);
        self.stdin = stdin;
    }

    pub fn write(&mut self, path: &Value, content: &Value, how: Write) {
        if among(&path.text, SINKS) {
            return;
        }
        if let Some(position) = self.consumers.iter().position(|(pipe, _)| *pipe == path.text) {
            let (_, consumer) = self.consumers.remove(position);
            self.consume(&consumer, content);
        } else if let Some(host) = socket_host(&path.text) {
            self.recorder.add(with_data(on_host(Action::Send, host), &content.text), &content.flow);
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
            effect = effect.with(attribute::APPEND, "true");
        }
        if let Some(text) = content.known().filter(|text| !text.is_empty() || how == Write::Replace) {
            effect = effect.with(attribute::DATA, text);
        }
        if how == Write::Edit && effect.attribute(attribute::DATA).is_some() {
            effect = effect.with(attribute::PARTIAL, "true");
        }
        let mut left = Value { text: content.text.clone(), flow: self.recorder.add(effect, &content.flow) };
        if place.target.kind != TargetKind::Path || !self.recorder.spend(content.size()) {
            return;
        }
        let path = &place.target.resolved;
        let earlier = self.written.remove(path);
        if !place.certain || how == Write::Edit {
            left.text = UNKNOWN.into();
        }
        if how != Write::Replace || self.control.conditional || !place.certain {
            merge(&mut left.flow, earlier.as_ref().map_or(&[], |earlier| &earlier.flow));
        }
        if how == Write::Append && action == Action::Modify {
            left.text.insert_str(0, earlier.as_ref().map_or("\0${…}\n", |earlier| &earlier.text));
            self.recorder.spend(left.text.len() / 8);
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
        self.recorder.add(place.effect(Action::Create, *node == Node::Folder), &[]);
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
        // A file that is chosen by its age or its size may stay.
        let conditional = self.control.conditional;
        self.control.conditional |= self.selected(&path.text).is_some_and(|(_, selection)| selection.is_filtered());
        if action == Action::Delete
            && let Some(effect) = self.emptied_volume(&path.text)
        {
            self.recorder.add(effect, &[]);
        }
        for place in self.places(&path.text, last) {
            if action == Action::Delete && self.is_made_up(&place) {
                continue;
            }
            let mut effect =
                attributes.iter().fold(place.effect(action, recursive), |effect, (k, v)| effect.with(k, *v));
            // The class that the program keeps to counts, not that of the list which it was given.
            if attributes.iter().any(|(name, _)| *name == attribute::ONLY) {
                let own = effect.attributes.split_off(place.attributes.len());
                effect.attributes.retain(|(name, _)| name != attribute::ONLY);
                effect.attributes.extend(own);
            }
            let gone = action == Action::Delete && attributes.is_empty() && (recursive || place.node != Node::Folder);
            self.recorder.add(effect, &[]);
            if gone {
                self.forget(&place);
            }
        }
        self.control.conditional = conditional;
    }

    /// `$TMPDIR/x` reads as `/x` if the variable is unset. That matters only if there is a `/x`.
    fn is_made_up(&mut self, place: &Place) -> bool {
        let path = place.target.resolved.as_str();
        self.reads_unset_as_empty
            && place.target.kind == TargetKind::Path
            && !(path.is_empty() || paths::within(path, &self.environment.root))
            && self.disk.resolve("/", path, false).1 == Node::Missing
    }

    /// The words of `$(cat list)`, where `word` stands for that.
    pub fn listed_words(&mut self, word: &Value) -> Option<Vec<Value>> {
        let list = word.text.starts_with("\0${#file").then(|| self.load_start(word)).filter(|list| list != word)?;
        let affordable = self.recorder.spend(list.text.split_whitespace().count() * list.with("").size());
        affordable.then(|| list.text.split_whitespace().map(|word| list.with(word)).collect())
    }

    pub fn delete(&mut self, path: &Value, recursive: bool) {
        for path in self.listed_words(path).unwrap_or_else(|| vec![path.clone()]) {
            self.change(Action::Delete, &path, recursive, &[]);
        }
    }

    /// The effect on a named volume, if deleting this path takes all that it holds.
    fn emptied_volume(&self, path: &str) -> Option<Effect> {
        let Machine::Container { volumes, .. } = &*self.scope.machine else { return None };
        let whole = self.absolute(path);
        let folder = match self.selected(&whole) {
            Some((folder, selection)) => selection.takes_all().then_some(folder)?,
            None => &whole,
        };
        let folder = paths::normalise(folder);
        volumes.iter().find(|(inside, _)| paths::within(inside, &folder)).map(|(_, effect)| effect.clone())
    }

    pub fn forget(&mut self, place: &Place) {
        match place.exact() {
            Some(path) if self.control.conditional => _ = self.perhaps_gone.insert(path.into()),
            Some(path) => self.disk.assume(path, Node::Missing),
            None => {}
        }
    }
}

/// Such a file is never read, since its text would end up in commands, and so in the log.
pub fn may_hold_secrets(path: &str) -> bool {
    places::may_hold_secrets(base_name(path))
}

/// The host of one of bash's network files.
fn socket_host(path: &str) -> Option<&str> {
    path.strip_prefix("/dev/tcp/").or(path.strip_prefix("/dev/udp/"))?.split('/').next()
}

pub fn on_host(action: Action, host: &str) -> Effect {
    let effect = recorder::named(action, TargetKind::Host, host);
    let host = effect.certain.then(|| host.to_ascii_lowercase());
    Effect { target: Target { host, ..effect.target }, ..effect }
}

/// Adds the text that is sent, if any of it is known.
pub fn with_data(effect: Effect, text: &str) -> Effect {
    if crate::shell::value::is_blank(text) { effect } else { effect.with(attribute::DATA, text) }
}
