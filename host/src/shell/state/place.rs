//! Turns a path, as far as it is known, into the target of an effect.

use super::Shell;
use super::scope::Machine;
use super::windows::DEVICES;
use crate::base::paths;
use crate::model::{Action, Attributes, Effect, Node, Target, TargetKind, attribute};
use crate::shell::value::{HOLE, NUMBER, among, fill_holes, is_known};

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
        let (mut places, mut is_complete) = (Vec::new(), false);
        if let Some((folder, selection)) = self.selected(path)
            && let Some(search) = &selection.search
        {
            let mut members = Vec::new();
            is_complete = self.members(folder, search, &mut members).is_some() & self.keep_unusual(&mut members);
            let mark = |place| Place { attributes: selection.classes().collect(), ..place };
            places.extend(members.iter().filter_map(|member| self.place(member, last)).map(mark));
        }
        if !is_complete {
            places.extend(self.place(path, last));
        }
        places
    }

    /// None for an empty path, and for one that only exists in a passing container.
    pub fn place(&mut self, path: &str, last: Last) -> Option<Place> {
        if path.is_empty() || !self.recorder.spend(path.len() + self.scope.cwd().len()) {
            return None;
        }
        let whole = self.absolute(path);
        let Some((start, _)) = whole.split_once(HOLE) else {
            return self.known_place(path, &whole, last);
        };
        if !self.running_files.is_empty() && !self.is_pattern_only(&whole) {
            return None;
        }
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
            place.attributes.extend(names.into_iter().map(|name| (attribute::MATCHING.into(), name)));
        }
        place.attributes.extend(selection.iter().flat_map(|selection| selection.classes()));
        place.attributes.extend(
            selection
                .as_ref()
                .filter(|selection| selection.is_filtered())
                .map(|_| (attribute::FILTERED.into(), "true".into())),
        );
        let glob = selection.as_ref().and_then(|selection| selection.spelled.clone()).filter(|glob| is_known(glob));
        // Whatever is unknown before the glob would be missing from it.
        let follows_folder = whole.matches(HOLE).count() == 1 && start.ends_with('/') && self.sees_disk();
        place.attributes.extend(glob.filter(|_| follows_folder).map(|glob| (attribute::GLOB.into(), glob)));
        Some(Place { certain: false, spread: selection.is_some(), node: Node::Unknown, ..place })
    }

    /// Whether all that is unknown about a path is a number, or which of some listed files it is.
    fn is_pattern_only(&self, path: &str) -> bool {
        is_known(&self.selected(path).map_or(path, |(folder, _)| folder).replace(NUMBER, ""))
    }

    /// `path` from the top, unless it starts with something unknown.
    pub fn absolute(&self, path: &str) -> String {
        let converted = self.scope.options.windows_paths.then(|| self.windows_path(path));
        let path = converted.as_deref().unwrap_or(path);
        if converted.is_some() && paths::has_drive(path) && !self.environment.is_windows() {
            return path.to_owned();
        }
        let relative_hole = path.starts_with(NUMBER.trim_end_matches('}')) && !path.starts_with("\0${#file");
        let remote_home = path.starts_with('~') && *self.scope.machine != Machine::Local;
        if (path.starts_with(HOLE) && !relative_hole) || remote_home {
            return path.to_owned();
        }
        let cwd = self.scope.cwd();
        match (path.strip_prefix("/proc/self/cwd"), path.strip_prefix("/proc/self/root/")) {
            (Some(rest), _) => format!("{cwd}{rest}"),
            (_, Some(rest)) => format!("/{rest}"),
            _ if *self.scope.machine == Machine::Local => self.environment.join(cwd, path),
            _ if path.starts_with('/') => path.to_owned(),
            _ => format!("{cwd}/{path}"),
        }
    }

    /// The folder that `cd` would reach: a `..` takes back a name, even that of a symlink.
    pub fn logical(&self, folder: &str) -> String {
        let absolute = self.absolute(folder);
        if is_known(&absolute) && !absolute.starts_with('~') { self.environment.normalise(&absolute) } else { absolute }
    }

    /// Whether a path with the name of a known program is instead a script of the line or of the working folder.
    pub fn is_own_script(&mut self, path: &str) -> bool {
        if !path.contains('/') {
            return false;
        }
        let installed =
            ["bin/", "Scripts/", "target/", "Program Files", "/AppData/", "\0"].iter().any(|part| path.contains(part));
        let launchers = "gradlew gradlew.bat mvnw mvnw.cmd manage.py artisan";
        let launcher = among(paths::name(path), launchers);
        let place = self.place(path, Last::Followed);
        place.is_some_and(|place| self.written.contains_key(&place.target.resolved))
            || !(installed || launcher || path.ends_with(".exe"))
    }

    fn known_place(&mut self, written: &str, absolute: &str, last: Last) -> Option<Place> {
        let local = match &*self.scope.machine {
            Machine::Local => absolute.to_owned(),
            Machine::Remote(host) | Machine::RunningContainer(host) => match self.shared_with_subsystem(host, absolute)
            {
                Some(local) => local,
                None => return Some(remote(host, &self.spelled(written), absolute)),
            },
            Machine::Container { mounts, .. } => {
                let path = paths::normalise(absolute);
                let (inside, outside) = mounts.iter().filter(|(inside, _)| paths::within(&path, inside)).max()?;
                format!("{outside}/{}", path.strip_prefix(inside.as_str())?).trim_end_matches('/').to_owned()
            }
        };
        let is_device =
            local.starts_with(DEVICES) && (self.scope.options.windows_paths || self.environment.is_windows());
        let (resolved, node) =
            if is_device { (local, Node::Unknown) } else { self.disk.resolve("/", &local, last == Last::Followed) };
        let target = Target { kind: TargetKind::Path, written: self.spelled(written), resolved, host: None };
        Some(Place { target, node, certain: true, spread: false, attributes: Attributes::new() })
    }
}

/// A file on another machine, where a relative path starts at `~`.
pub fn remote(host: &str, written: &str, path: &str) -> Place {
    let resolved = match path.strip_prefix('~').or((!path.starts_with('/')).then_some(path)) {
        Some(below_home) => format!("~{}", paths::normalise(below_home).trim_end_matches('/')),
        None => paths::normalise(path),
    };
    let target = Target { kind: TargetKind::RemotePath, written: written.into(), resolved, host: Some(host.into()) };
    Place { target, node: Node::Unknown, certain: is_known(path), spread: false, attributes: Attributes::new() }
}
