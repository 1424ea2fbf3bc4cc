//! Turns a path, as far as it is known, into the target of an effect.

use super::Shell;
use super::scope::Machine;
use super::value::{HOLE, NUMBER, fill_holes, is_known};
use crate::call::{Action, Attributes, Effect, Node, Target, TargetKind, is_within, tidy};

/// A resolved path, or the folder in which an unknown one lies.
#[derive(Clone)]
pub struct Place {
    pub target: Target,
    pub node: Node,
    pub certain: bool,
    /// It stands for files somewhere below the target.
    pub spread: bool,
    pub attributes: Attributes,
}

impl Place {
    /// The effect here of a program that goes down into folders if it is `recursive`.
    pub fn effect(&self, action: Action, recursive: bool) -> Effect {
        let tree = self.spread || (recursive && !matches!(self.node, Node::File | Node::Link(_)));
        let attributes = self.attributes.clone();
        Effect { tree, certain: self.certain, attributes, ..Effect::new(action, self.target.clone()) }
    }

    /// The resolved path, if this is exactly one local file.
    pub fn exact(&self) -> Option<&str> {
        (self.certain && self.target.kind == TargetKind::Path).then_some(&self.target.resolved)
    }
}

/// Whether a symlink in the last place is followed.
#[derive(Clone, Copy, PartialEq)]
pub enum Last {
    Followed,
    Itself,
}

impl Shell<'_> {
    /// Like [`Self::place`], but what `find` selects is spelled out where the disk tells.
    pub fn places(&mut self, path: &str, last: Last) -> Vec<Place> {
        if let Some((folder, selection)) = self.selected(path)
            && let Some(members) = selection.search.as_ref().and_then(|search| self.members(folder, search))
        {
            let mark = |place| Place { attributes: selection.classes().collect(), ..place };
            return members.iter().filter_map(|member| self.place(member, last)).map(mark).collect();
        }
        self.place(path, last).into_iter().collect()
    }

    /// None for an empty path, and for one that only exists in a passing container.
    pub fn place(&mut self, path: &str, last: Last) -> Option<Place> {
        if path.is_empty() || !self.record.spend(path.len() + self.scope.cwd().len()) {
            return None;
        }
        let whole = self.absolute(path);
        let Some((start, _)) = whole.split_once(HOLE) else {
            return self.known_place(path, &whole, last);
        };
        let (folder, _) = start.rsplit_once('/').unwrap_or_default();
        let mut place = self.known_place(path, &format!("{folder}/"), Last::Followed)?;
        if start.is_empty() {
            place.target.resolved.clear();
        }
        let selection = self.selected(&whole).map(|(_, selection)| selection);
        if selection.is_some() && place.node == Node::File {
            return Some(place);
        }
        let name = whole.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
        let name = fill_holes(name, |name| if name == "#" { "[0-9]*" } else { "*" }.into());
        let names = selection.as_ref().map_or_else(|| vec![name], |selection| selection.names.clone());
        if !names.iter().any(|name| name.chars().all(|c| c == '*' || c == '.')) {
            place.attributes.extend(names.into_iter().map(|name| ("matching".into(), name)));
        }
        place.attributes.extend(selection.iter().flat_map(|selection| selection.classes()));
        place.attributes.extend(
            selection.as_ref().filter(|selection| selection.is_filtered()).map(|_| ("filtered".into(), "true".into())),
        );
        Some(Place { certain: false, spread: selection.is_some(), node: Node::Unknown, ..place })
    }

    /// `path` from the top, unless it starts with something unknown.
    pub fn absolute(&self, path: &str) -> String {
        let relative_hole = path.starts_with(NUMBER.trim_end_matches('}')) && !path.starts_with("\0${#file");
        let remote_home = path.starts_with('~') && *self.scope.machine != Machine::Local;
        if (path.starts_with(HOLE) && !relative_hole) || remote_home {
            return path.to_owned();
        }
        let cwd = self.scope.cwd();
        match (path.strip_prefix("/proc/self/cwd"), path.strip_prefix("/proc/self/root/")) {
            (Some(rest), _) => format!("{cwd}{rest}"),
            (_, Some(rest)) => format!("/{rest}"),
            _ if *self.scope.machine == Machine::Local => self.site.join(cwd, path),
            _ if path.starts_with('/') => path.to_owned(),
            _ => format!("{cwd}/{path}"),
        }
    }

    fn known_place(&mut self, written: &str, absolute: &str, last: Last) -> Option<Place> {
        let local = match &*self.scope.machine {
            Machine::Local => absolute.to_owned(),
            Machine::Remote(host) => return Some(remote(host, &self.spelled(written), absolute)),
            Machine::Container { mounts, .. } => {
                let path = tidy(absolute);
                let (inside, outside) = mounts.iter().filter(|(inside, _)| is_within(&path, inside)).max()?;
                format!("{outside}/{}", path.strip_prefix(inside.as_str())?).trim_end_matches('/').to_owned()
            }
        };
        let (resolved, node) = self.disk.resolve("/", &local, last == Last::Followed);
        let target = Target { kind: TargetKind::Path, written: self.spelled(written), resolved, host: None };
        Some(Place { target, node, certain: true, spread: false, attributes: Attributes::new() })
    }
}

/// A file on another machine, where a relative path starts at `~`.
pub fn remote(host: &str, written: &str, path: &str) -> Place {
    let resolved = match path.strip_prefix('~').or((!path.starts_with('/')).then_some(path)) {
        Some(below_home) => format!("~{}", tidy(below_home).trim_end_matches('/')),
        None => tidy(path),
    };
    let target = Target { kind: TargetKind::RemotePath, written: written.into(), resolved, host: Some(host.into()) };
    Place { target, node: Node::Unknown, certain: is_known(path), spread: false, attributes: Attributes::new() }
}
