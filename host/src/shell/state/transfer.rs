//! Copying, moving and linking.

use super::Shell;
use super::files::Write;
use super::place::{Last, Place};
use crate::model::{Action, Node, attribute};
use crate::shell::limits;
use crate::shell::value::{Flow, Value, base_name, folder_name};

#[derive(Clone, Copy, PartialEq)]
pub enum Transfer {
    Copy { recursive: bool },
    Move,
    Symlink,
    HardLink,
}

impl Shell<'_> {
    /// Whether a destination is a folder that things are put into.
    pub fn is_folder(&mut self, path: &Value) -> bool {
        path.text.ends_with('/')
            || self.place(&path.text, Last::Followed).is_some_and(|place| place.node == Node::Folder)
    }

    /// Where `source` lands in the folder `destination`.
    pub fn destination_in(&self, source: &Value, destination: &Value) -> Value {
        match base_name(&source.text) {
            "." | ".." | "" => destination.clone(),
            name => destination.child(name),
        }
    }

    /// Copies, moves or links `source` to exactly `destination`.
    pub fn transfer(&mut self, source: &Value, destination: &Value, how: Transfer) {
        let last = if matches!(how, Transfer::Copy { .. }) { Last::Followed } else { Last::Itself };
        let Some(to) = self.place(&destination.text, last) else {
            self.read(source, true);
            return;
        };
        match how {
            Transfer::Copy { recursive } => {
                let from = self.place(&source.text, Last::Followed);
                let content = self.read(source, recursive);
                match from.as_ref().map(|from| &from.node) {
                    Some(Node::Folder) if recursive && to.node == Node::Folder => self.overlay(source, &to, &content),
                    Some(Node::File) => self.write_at(&to, &content, Write::Replace),
                    _ if recursive => self.write_at(&to, &content, Write::Tree),
                    _ if to.certain => self.write(destination, &content, Write::Replace),
                    _ => self.write_at(&to, &content, Write::Replace),
                }
            }
            Transfer::Move => self.places(&source.text, Last::Itself).iter().for_each(|from| self.rename(from, &to)),
            Transfer::Symlink | Transfer::HardLink => {
                // A symlink's text is read from the folder that holds the link.
                let folder = Value::new(if how == Transfer::Symlink { folder_name(&to.target.resolved) } else { "" });
                let Some(from) = self.place(&folder.child(&source.text).text, Last::Followed) else {
                    return;
                };
                let effect = to.effect(Action::Link, false).with(attribute::TO, &from.target.resolved);
                self.recorder
                    .add(if how == Transfer::HardLink { effect.with(attribute::HARD, "true") } else { effect }, &[]);
                // A write through a hard link changes the original as surely as one through a symlink.
                if let (Some(link), Some(original)) = (to.exact(), from.exact()) {
                    let text = if how == Transfer::Symlink { &source.text } else { original };
                    self.disk.assume(link, Node::Link(text.to_owned()));
                }
            }
        }
    }

    /// Copies the entries of a folder into one that exists, whose other entries stay.
    fn overlay(&mut self, source: &Value, to: &Place, content: &Value) {
        let from = self.place(&source.text, Last::Followed).filter(|_| self.sees_disk());
        let entries = from.as_ref().and_then(Place::exact).and_then(|folder| self.list_folder(folder));
        let Some(entries) = entries.filter(|entries| (1..=limits::MATCHES).contains(&entries.len())) else {
            return self.write_at(to, content, Write::Tree);
        };
        for (name, is_folder) in entries {
            if let Some(place) = self.place(&format!("{}/{name}", to.target.resolved), Last::Followed) {
                self.write_at(&place, content, if is_folder { Write::Tree } else { Write::Replace });
            }
        }
    }

    fn rename(&mut self, from: &Place, to: &Place) {
        let earlier = self.written.get(&from.target.resolved).cloned().unwrap_or_else(|| Value::unknown(Flow::new()));
        let effect = from.effect(Action::Move, true).with(attribute::TO, &to.target.resolved);
        let how = if effect.tree && from.node != Node::Missing { Write::Tree } else { Write::Replace };
        let moved = Value { flow: self.recorder.add(effect, &earlier.flow), ..earlier };
        // Without a folder to move into, the file stays, unless something unknown has made one.
        let folder = self.disk.resolve("/", folder_name(&to.target.resolved), true).1;
        let conditional = self.control.conditional;
        self.control.conditional |= matches!(folder, Node::File | Node::Missing);
        self.forget(from);
        self.control.conditional = conditional;
        self.write_at(to, &moved, how);
        if let (Some(path), Node::Link(_)) = (to.exact(), &from.node) {
            self.disk.assume(path, from.node.clone());
        }
    }
}
