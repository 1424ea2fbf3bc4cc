//! Keeps a long list of paths within the limits without losing any of it.
//!
//! While there is room, each path is spelled out. After that, paths that look alike form a group, and one glob stands
//! for all but the first few of them. The less room is left, the looser the likeness, so an unusual path among
//! thousands of similar ones is still spelled out.

use std::collections::{BTreeMap, BTreeSet};

use super::Shell;
use super::place::Last;
use super::selection::Selection;
use crate::base::{paths, places};
use crate::model::Node;
use crate::shell::limits;
use crate::shell::value::{NUMBER, UNREAD, Value};

/// Members of a group that are spelled out before its glob takes over.
const SPELLED_MEMBERS: usize = 4;

/// How much two paths must have in common to form a group.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Likeness {
    /// They differ only in the digits of their names.
    Digits,
    FolderAndExtension,
    Folder,
    /// They have one extension, and lie anywhere below the folder that holds all paths so far.
    Extension,
    Nothing,
}

impl Likeness {
    /// The likeness that is called for when this many percent of a limit are used. None while there is room.
    pub fn at(load: usize) -> Option<Self> {
        Some(match load {
            0..25 => return None,
            25..35 => Self::Digits,
            35..45 => Self::FolderAndExtension,
            45..55 => Self::Folder,
            55..65 => Self::Extension,
            _ => Self::Nothing,
        })
    }
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Group {
    /// Whatever else its members have in common.
    class: String,
    /// With its closing slash, or empty for the working folder.
    pub folder: String,
    /// A glob for the members' names.
    pub name: String,
    /// Members may lie in any folder below.
    deep: bool,
}

impl Group {
    /// The glob for the members, from their folder.
    pub fn glob(&self) -> String {
        format!("{}{}", if self.deep { "**/" } else { "" }, self.name)
    }
}

#[derive(Default)]
pub struct Groups {
    members: BTreeMap<Group, usize>,
    /// The folder that holds all paths so far: one for the relative paths, and one for the absolute.
    common: BTreeMap<bool, String>,
}

impl Groups {
    /// The group that stands for a path, or None if the path is to be spelled out.
    pub fn of(&mut self, path: &str, class: &str, likeness: Likeness) -> Option<Group> {
        let path = path.trim_end_matches('/');
        let name = paths::name(path);
        if matches!(name, "" | "." | "..") {
            return None;
        }
        let folder = path.strip_suffix(name)?;
        let deep = likeness >= Likeness::Extension && !folder.contains("../");
        let folder = if deep { self.common_folder(folder) } else { folder.to_owned() };
        let class = format!("{class} {} {}", places::may_hold_secrets(name), name.starts_with('.'));
        let name = match (likeness, extension(name)) {
            (Likeness::Digits, _) => any_digits(name),
            (Likeness::FolderAndExtension | Likeness::Extension, Some(extension)) => format!("*.{extension}"),
            _ => "*".into(),
        };
        let group = Group { class, folder, name, deep };
        let members = self.members.entry(group.clone()).or_default();
        *members += 1;
        (*members > SPELLED_MEMBERS).then_some(group)
    }

    fn common_folder(&mut self, folder: &str) -> String {
        let common = self.common.entry(folder.starts_with('/')).or_insert_with(|| folder.to_owned());
        let pairs = common.split_inclusive('/').zip(folder.split_inclusive('/'));
        common.truncate(pairs.take_while(|(ours, theirs)| ours == theirs).map(|(name, _)| name.len()).sum());
        common.clone()
    }
}

fn extension(name: &str) -> Option<&str> {
    let (_, end) = name.rsplit_once('.')?;
    (end.len() <= 8 && end.starts_with(char::is_alphabetic) && end.chars().all(char::is_alphanumeric)).then_some(end)
}

const DIGITS: &str = "[0-9]*";

/// A glob for the names that differ from this one only in their numbers.
fn any_digits(name: &str) -> String {
    name.chars().fold(String::new(), |mut glob, c| {
        match c {
            '0'..='9' if glob.ends_with(DIGITS) => {}
            '0'..='9' => glob.push_str(DIGITS),
            '*' | '?' | '[' | ']' | '{' | '}' | '\\' | '!' => glob.push('?'),
            _ => glob.push(c),
        }
        glob
    })
}

/// A list of words that is being shortened.
#[derive(Default)]
struct Shortened {
    groups: Groups,
    stood_for: BTreeSet<Group>,
    length: usize,
}

impl Shortened {
    /// Grouping starts at [`limits::MATCHES`] words.
    fn load(&self) -> usize {
        self.length * 25 / limits::MATCHES
    }
}

impl Shell<'_> {
    /// Walks something once for each item and its position, or for each group of items once the line runs out of room.
    pub fn for_each_item(&mut self, items: Vec<Value>, mut walk: impl FnMut(&mut Self, usize, Value)) {
        let (mut list, is_short) = (Shortened::default(), items.len() <= limits::TURNS);
        for (position, item) in items.into_iter().enumerate() {
            let load = if is_short { 0 } else { list.load().max(self.recorder.load()) };
            if let Some(item) = self.admit(&mut list, item, load) {
                walk(self, position, item);
                if !self.recorder.step() {
                    break;
                }
            }
        }
    }

    /// The items, with one word for each group if they are many.
    pub fn shortened(&mut self, items: Vec<Value>) -> Vec<Value> {
        let mut list = Shortened::default();
        let admit = |item| {
            let load = list.load();
            self.admit(&mut list, item, load)
        };
        items.into_iter().filter_map(admit).collect()
    }

    /// Drops the paths that belong to groups, for a caller that has a glob of its own for them. False if any went.
    pub fn keep_unusual(&mut self, paths: &mut Vec<String>) -> bool {
        let (mut list, count) = (Shortened::default(), paths.len());
        paths.retain(|path| {
            let load = list.load();
            let stays = self.group_of(&mut list.groups, path, &[], load).is_none();
            list.length += usize::from(stays);
            stays
        });
        paths.len() == count
    }

    /// Whether running this word would run commands that were left unread, or that a group stands for.
    pub fn hides_commands(&self, word: &str) -> bool {
        word.contains(UNREAD) || self.selected(word).is_some_and(|(_, selection)| selection.may_be_commands)
    }

    /// The word that takes an item's place in the list. None if an earlier one stands for it.
    fn admit(&mut self, list: &mut Shortened, item: Value, load: usize) -> Option<Value> {
        let word = match item.known().and_then(|text| self.group_of(&mut list.groups, text, &item.flow, load)) {
            None => item,
            Some(group) if !list.stood_for.insert(group.clone()) => return None,
            Some(group) if group.glob() == DIGITS => item.with(group.folder + NUMBER),
            Some(group) => {
                let (spelled, may_be_commands) = (Some(group.glob()), item.text.contains(' '));
                let selection = Selection { names: vec![group.name], spelled, may_be_commands, ..Selection::default() };
                item.with(self.select(&group.folder, selection))
            }
        };
        list.length += 1;
        Some(word)
    }

    fn group_of(&mut self, groups: &mut Groups, word: &str, flow: &[u32], load: usize) -> Option<Group> {
        let likeness = Likeness::at(load)?;
        let is_text = word.contains(' ');
        // A link leads out of its group's folder, and the project is more than a member of one.
        let leads_further = !is_text
            && self.place(word, Last::Itself).is_some_and(|place| {
                matches!(place.node, Node::Link(_)) || paths::within(&self.environment.root, &place.target.resolved)
            });
        groups.of(word, &format!("{is_text} {leads_further} {flow:?}"), likeness)
    }
}
