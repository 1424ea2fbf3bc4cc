//! Sets of files that a line names by a rule: a glob, or what `find` or `git ls-files` prints.
//!
//! A set travels through pipes and variables as a numbered hole. The disk is searched only if it is then changed.

use std::rc::Rc;

use super::{Shell, glob};
use crate::base::paths;
use crate::model::{Node, attribute};
use crate::shell::value::{HOLE, base_name, fill_holes, hole, is_known};

#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Globs of which each member's name matches one. Empty if any name may.
    pub names: Vec<String>,
    /// The values of the attribute `only`.
    pub only: Vec<&'static str>,
    /// The glob that the line spelled.
    pub spelled: Option<String>,
    pub search: Option<Search>,
    /// It stands for items with spaces, which may be lines of a script as well as paths.
    pub may_be_commands: bool,
}

impl Selection {
    pub fn classes(&self) -> impl Iterator<Item = (String, String)> {
        self.only.iter().map(|class| (attribute::ONLY.into(), (*class).into()))
    }

    pub fn takes_all(&self) -> bool {
        !self.is_filtered() && (self.names.is_empty() || self.names.iter().any(|name| name == "*"))
    }

    /// Whether more than its name decides that a file is a member.
    pub fn is_filtered(&self) -> bool {
        let filters = |test: &Test| matches!(test, Test::Measure | Test::Path { .. } | Test::Line(..) | Test::Not(_));
        self.search.as_ref().is_some_and(|search| search.test.contains(&filters))
    }
}

/// What `find` is asked.
#[derive(Clone, Debug)]
pub struct Search {
    /// The starting point as written, which `-path` sees.
    pub start: String,
    pub test: Test,
    pub depths: std::ops::RangeInclusive<usize>,
}

#[derive(Clone, Debug)]
pub enum Test {
    Name {
        pattern: String,
        any_case: bool,
    },
    Path {
        pattern: String,
        any_case: bool,
    },
    /// The printed path holds a match of this regular expression.
    Line(std::cell::OnceCell<Option<regex_lite::Regex>>, String),
    IsFolder(bool),
    Empty,
    Prune,
    /// The action whose files are wanted.
    Chosen,
    True,
    /// It depends on something that is not looked at, such as age or size.
    Measure,
    /// It depends on how a command ends.
    Maybe,
    Not(Box<Test>),
    All(Vec<Test>),
    Any(Vec<Test>),
}

struct Candidate<'a> {
    path: &'a str,
    is_folder: bool,
    is_empty: Option<bool>,
    chosen: bool,
    pruned: bool,
}

impl Test {
    /// None if it may go either way. `surely` says whether the test is reached for certain.
    fn apply(&self, entry: &mut Candidate, surely: bool) -> Option<bool> {
        let fits = |pattern: &str, text: &str, any_case: bool| {
            let fits = || glob::matches(&pattern.to_lowercase(), &text.to_lowercase());
            is_known(pattern).then(|| if any_case { fits() } else { glob::matches(pattern, text) })
        };
        match self {
            Self::Name { pattern, any_case } => {
                return fits(pattern, base_name(entry.path), *any_case);
            }
            Self::Path { pattern, any_case } => return fits(pattern, entry.path, *any_case),
            Self::Line(compiled, pattern) => {
                return compiled.get_or_init(|| glob::regex(pattern)).as_ref().map(|regex| regex.is_match(entry.path));
            }
            Self::IsFolder(wanted) => return Some(entry.is_folder == *wanted),
            Self::Empty => return entry.is_empty,
            Self::Measure | Self::Maybe => return None,
            Self::Not(test) => return test.apply(entry, surely).map(|holds| !holds),
            Self::All(tests) | Self::Any(tests) => {
                let goes_on = matches!(self, Self::All(_));
                let mut certain = true;
                for test in tests {
                    match test.apply(entry, surely && certain) {
                        Some(holds) if holds != goes_on => return Some(holds),
                        holds => certain &= holds.is_some(),
                    }
                }
                return certain.then_some(goes_on);
            }
            Self::Prune => entry.pruned |= surely,
            Self::Chosen => entry.chosen = true,
            Self::True => {}
        }
        Some(true)
    }

    pub fn contains(&self, wanted: &impl Fn(&Self) -> bool) -> bool {
        match self {
            Self::Not(test) => wanted(self) || test.contains(wanted),
            Self::All(tests) | Self::Any(tests) => tests.iter().any(|test| test.contains(wanted)),
            _ => wanted(self),
        }
    }

    /// Whether a `wanted` test must hold for this one to.
    pub fn implies(&self, wanted: &impl Fn(&Self) -> bool) -> bool {
        match self {
            Self::All(tests) => {
                let mut before_action =
                    tests.iter().take_while(|test| !test.contains(&|test| matches!(test, Self::Chosen)));
                before_action.any(|test| test.implies(wanted))
            }
            Self::Any(tests) => tests.iter().all(|test| test.implies(wanted)),
            _ => wanted(self),
        }
    }

    pub fn size(&self) -> usize {
        match self {
            Self::Not(test) => 1 + test.size(),
            Self::All(tests) | Self::Any(tests) => 1 + tests.iter().map(Self::size).sum::<usize>(),
            _ => 1,
        }
    }

    /// Globs of which a name must match one, for the test to hold or its action to be reached.
    pub fn names(&self) -> Option<Vec<String>> {
        let chooses = |test: &Self| test.contains(&|test| matches!(test, Self::Chosen));
        match self {
            Self::Name { pattern, any_case } => {
                let both = |c: char| format!("[{}{}]", c.to_ascii_lowercase(), c.to_ascii_uppercase());
                let spell = |c: char| {
                    if *any_case && c.is_ascii_alphabetic() { both(c) } else { c.to_string() }
                };
                Some(vec![fill_holes(pattern, |_| "*".into()).chars().map(spell).collect()])
            }
            Self::All(tests) => {
                let reached = tests.iter().position(chooses).map_or(tests.len(), |at| at + 1);
                tests.iter().take(reached).find_map(Self::names)
            }
            Self::Any(tests) => {
                let relevant = tests.iter().filter(|test| chooses(test) || !chooses(self));
                relevant.map(Self::names).collect::<Option<Vec<_>>>().map(|names| names.concat())
            }
            _ => None,
        }
    }
}

impl Shell<'_> {
    /// The text that stands for the members of `selection` below `folder`.
    pub fn select(&mut self, folder: &str, selection: Selection) -> String {
        self.selections.push(Rc::new(selection));
        let slash = if folder.is_empty() || folder.ends_with('/') { "" } else { "/" };
        format!("{folder}{slash}{}", hole(&format!("#{}", self.selections.len() - 1)))
    }

    /// The folder and the selection, if `path` stands for one.
    pub fn selected<'p>(&self, path: &'p str) -> Option<(&'p str, Rc<Selection>)> {
        let (folder, last) = path.rsplit_once(HOLE)?;
        let index: usize = last.trim_end_matches('/').strip_prefix("${#")?.strip_suffix('}')?.parse().ok()?;
        Some((folder, self.selections.get(index)?.clone()))
    }

    /// `text` with each glob that could not be expanded as the line spelled it.
    pub fn spelled(&self, text: &str) -> String {
        fill_holes(text, |name| {
            let selection = name.strip_prefix('#').and_then(|index| self.selections.get(index.parse::<usize>().ok()?));
            crate::shell::value::shown(
                &selection.and_then(|selection| selection.spelled.clone()).unwrap_or_else(|| hole(name)),
            )
        })
    }

    /// Adds the paths that a search of the project finds. None if there may be more.
    pub fn members(&mut self, folder: &str, search: &Search, found: &mut Vec<String>) -> Option<()> {
        let cwd = self.scope.cwd().to_owned();
        let (top, node) = self.disk.resolve(&cwd, folder, true);
        let narrows =
            |test: &Test| matches!(test, Test::Name { .. } | Test::Path { .. } | Test::Line(..) | Test::Empty);
        let narrow = search.test.contains(&narrows) || *search.depths.end() == 1;
        if node == Node::File {
            found.push(top);
            return Some(());
        }
        if !(self.sees_disk() && narrow && is_known(folder) && paths::within(&top, &self.environment.root)) {
            return None;
        }
        let cost = search.test.size() * 8;
        let wants_empty = search.test.contains(&|test| matches!(test, Test::Empty));
        let mut pending = vec![(search.start.clone(), top, node == Node::Folder, 0)];
        while let Some((path, resolved, is_folder, depth)) = pending.pop() {
            let is_empty = match (wants_empty, is_folder) {
                (true, true) => Some(self.list_folder(&resolved)?.is_empty()),
                (true, false) => self.disk.size(&resolved).map(|size| size == 0),
                (false, _) => None,
            };
            if !self.recorder.spend(cost) {
                return None;
            }
            let mut entry = Candidate { path: &path, is_folder, is_empty, chosen: false, pruned: false };
            if search.depths.contains(&depth) {
                search.test.apply(&mut entry, true);
            }
            if is_folder && !entry.pruned && depth < *search.depths.end() {
                for (name, is_folder) in self.list_folder(&resolved)?.into_iter().rev() {
                    let path = crate::shell::value::Value::new(&path).child(&name).text;
                    pending.push((path, format!("{resolved}/{name}"), is_folder, depth + 1));
                }
            }
            found.extend(entry.chosen.then_some(resolved));
        }
        Some(())
    }
}
