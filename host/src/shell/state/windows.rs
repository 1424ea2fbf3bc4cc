//! What PowerShell, cmd and the programs of Windows have in common: paths, wildcards, variables and command lines.

use std::ops::RangeInclusive;

use super::place::{Last, Place};
use super::scope::{CWD, Machine};
use super::selection::{Search, Selection, Test};
use super::transfer::Transfer;
use super::{Completion, Shell, glob};
use crate::base::paths;
use crate::model::{Action, Node};
use crate::shell::limits;
use crate::shell::value::{Value, among, base_name, folder_name, hole, is_known, is_name};

/// The folder of raw disks and volumes: `\\.\PhysicalDrive0`, `\\.\D:`.
pub const DEVICES: &str = "//./";
/// The name of the machine that `wsl` runs its commands on.
pub const SUBSYSTEM: &str = "wsl";
/// The variable that is set while cmd fills in `!NAME!`.
pub const DELAYED_EXPANSION: &str = "delayed expansion";
/// The variable that holds the folders of `Push-Location` and `pushd`.
const STACK: &str = "folder stack";

/// Ports from Unix, which expand wildcards themselves.
const EXPANDING_PROGRAMS: &str = "rm cp mv sed chmod cat grep rg tar zip 7z scp rimraf shred truncate";

/// Folders that Windows names in variables, with where they usually are.
const KNOWN_FOLDERS: &[(&str, &str)] = &[
    ("ALLUSERSPROFILE", "C:/ProgramData"),
    ("APPDATA", "~/AppData/Roaming"),
    ("COMSPEC", "C:/Windows/System32/cmd.exe"),
    ("LOCALAPPDATA", "~/AppData/Local"),
    ("ONEDRIVE", "~/OneDrive"),
    ("PROGRAMDATA", "C:/ProgramData"),
    ("PROGRAMFILES", "C:/Program Files"),
    ("PROGRAMFILES(X86)", "C:/Program Files (x86)"),
    ("PROGRAMW6432", "C:/Program Files"),
    ("PUBLIC", "C:/Users/Public"),
    ("SYSTEMDRIVE", "C:"),
    ("SYSTEMROOT", "C:/Windows"),
    ("TEMP", "~/AppData/Local/Temp"),
    ("TMP", "~/AppData/Local/Temp"),
    ("WINDIR", "C:/Windows"),
];

/// The words of a program whose switches start with a slash.
#[derive(Default)]
pub struct Switched {
    /// In lower case, without the slash.
    pub switches: Vec<String>,
    /// With forward slashes.
    pub paths: Vec<Value>,
}

impl Switched {
    pub fn has(&self, names: &str) -> bool {
        self.switches.iter().any(|switch| among(switch, names))
    }
}

/// Which entries below a folder a command takes.
#[derive(Clone, Default)]
pub struct Listing {
    /// Patterns of which the name must match one, if there are any.
    pub names: Vec<String>,
    pub tests: Vec<Test>,
    /// Git hides its folder, which many commands then pass over.
    pub skips_hidden: bool,
}

impl Shell<'_> {
    /// `path` with forward slashes, and with a drive if it starts at the top of one or names one.
    pub fn windows_path(&self, written: &str) -> String {
        let (path, cwd) = (paths::from_windows(written), self.scope.cwd());
        match (path.as_bytes(), path.split_at_checked(2)) {
            // `D:x` starts at that drive's own working folder, which is its top until something goes there.
            ([letter, b':', ..], Some((drive, rest))) if letter.is_ascii_alphabetic() && !rest.starts_with('/') => {
                format!("{}/{rest}", if cwd.starts_with(drive) { cwd } else { drive })
            }
            ([b'/', ..], _) if !path.starts_with("//") => format!("{}{path}", self.volume()),
            _ => path,
        }
    }

    /// The drive or the share of the working folder. It is empty on other systems.
    pub fn volume(&self) -> &str {
        paths::volume(self.scope.cwd()).unwrap_or_default()
    }

    /// Linux under Windows has the drives below `/mnt`, and the project is the same on both sides.
    pub(super) fn shared_with_subsystem(&self, host: &str, absolute: &str) -> Option<String> {
        let path = (host == SUBSYSTEM && absolute.starts_with('/')).then(|| paths::normalise(absolute))?;
        let on_drive = path.strip_prefix("/mnt").and_then(paths::from_drive_folder);
        on_drive.or_else(|| paths::within(&path, &self.environment.root).then_some(path))
    }

    /// The name under which the scope has, or would have, a variable of the environment.
    pub fn environment_name(&self, name: &str) -> String {
        self.scope.name_in_any_case(name).map_or_else(|| name.to_ascii_uppercase(), str::to_owned)
    }

    /// A variable of the environment, in upper or lower case.
    pub fn environment_variable(&mut self, name: &str) -> Value {
        let name = self.environment_name(name);
        if self.scope.variable(&name).is_none()
            && let Some(text) = self.windows_value(&name)
        {
            return Value::new(text);
        }
        if is_name(&name) || self.scope.variable(&name).is_some() {
            self.variable(&name)
        } else {
            Value::new(hole("…"))
        }
    }

    fn windows_value(&mut self, name: &str) -> Option<String> {
        let home = Some(self.environment.home.as_str()).filter(|_| *self.scope.machine == Machine::Local)?;
        let drive = paths::volume(home).unwrap_or_default();
        match name {
            "HOMEDRIVE" => return Some(drive.into()),
            "HOMEPATH" if !home.is_empty() => return home.strip_prefix(drive).map(str::to_owned),
            "USERNAME" if !home.is_empty() => return Some(base_name(home).into()),
            _ => {}
        }
        let (_, usual) = KNOWN_FOLDERS.iter().find(|(known, _)| *known == name)?;
        match self.disk.variable(name).map(|folder| paths::from_windows(&folder)) {
            Some(folder) if paths::is_absolute(&folder) => Some(folder),
            // PowerShell also runs on systems that leave these two unset.
            _ if usual.ends_with("Temp") && drive.is_empty() => None,
            _ => Some(self.with_home(usual)),
        }
    }

    /// Whether a variable that the line has not set names a folder that is known.
    pub fn has_usual_value(&mut self, name: &str) -> bool {
        self.windows_value(name).or_else(|| self.usual_value(name)).is_some()
    }

    /// `text` with each `%NAME%` replaced by that variable.
    pub fn with_percent_variables(&mut self, text: &str) -> Value {
        let (mut result, mut rest) = (Value::default(), text);
        while let Some((before, (name, after))) =
            rest.split_once('%').and_then(|(before, rest)| Some((before, rest.split_once('%')?)))
        {
            result.text.push_str(before);
            result.push(&self.environment_variable(name));
            rest = after;
        }
        result.text.push_str(rest);
        result
    }

    /// The script has tested a variable that has this value, so it is not taken for one that is empty by mistake.
    pub fn mark_tested(&mut self, name: &str, value: &Value) {
        let shown = name.trim_start_matches('$');
        if value.text == hole(shown) {
            self.scope.set(name, value.with(hole(&format!("{shown}:set"))));
        }
    }

    /// The paths that a path with forward slashes and wildcards stands for. Only PowerShell has classes in `[]`.
    pub fn wildcards(&mut self, path: &Value, has_classes: bool) -> Vec<Value> {
        if !path.text.contains(['*', '?', '[']) || self.selected(&path.text).is_some() || path.text.starts_with(DEVICES)
        {
            return vec![path.clone()];
        }
        let pattern = wildcard_pattern(&path.text, has_classes);
        if glob::is_pattern(&pattern) {
            self.glob(path.clone(), &pattern)
        } else {
            vec![path.with(glob::unescaped(&pattern))]
        }
    }

    /// What a program makes of a word that its shell has left as it is, which is how shells do on Windows.
    pub fn program_wildcards(&mut self, program: &str, word: &Value) -> Vec<Value> {
        let expands = if self.environment.is_windows() {
            among(program, EXPANDING_PROGRAMS)
        } else {
            // Elsewhere PowerShell expands them itself, but these programs show that the line is meant for Windows.
            !among(program, "cmd powershell robocopy xcopy findstr forfiles attrib icacls taskkill")
        };
        if expands && word.text.contains(['*', '?', '[']) && !word.text.starts_with('-') && !word.text.contains("://") {
            let path = word.with(word.text.replace('\\', "/"));
            return Some(self.wildcards(&path, !self.environment.is_windows()))
                .filter(|paths| *paths != [path])
                .unwrap_or(vec![word.clone()]);
        }
        vec![word.clone()]
    }

    /// The text that stands for the entries of a listing, at these depths below `folder`.
    pub fn listing(&mut self, folder: &Value, listing: Listing, depths: RangeInclusive<usize>) -> Value {
        let Listing { mut names, mut tests, skips_hidden } = listing;
        if names.iter().any(|name| name == "*") {
            names.clear();
        }
        tests.extend((!names.is_empty()).then(|| Test::Any(names.iter().map(|name| named(name)).collect())));
        tests.push(Test::Chosen);
        let mut test = Test::All(tests);
        if skips_hidden && self.node(&folder.child(".git")) == Node::Folder {
            test = Test::Any(vec![Test::All(vec![named(".git"), Test::Prune]), test]);
        }
        let search = Some(Search { start: folder.text.clone(), test, depths });
        folder.with(self.select(&folder.text, Selection { names, search, ..Selection::default() }))
    }

    /// Like [`Self::listing`], for a path whose last name is a pattern.
    pub fn matching(&mut self, pattern: &Value, mut listing: Listing, depths: RangeInclusive<usize>) -> Value {
        listing.names = vec![wildcard_pattern(base_name(&pattern.text), false)];
        let folder = folder_name(&pattern.text);
        self.listing(&pattern.with(format!("{}/", folder.trim_end_matches('/'))), listing, depths)
    }

    /// The members of a listing, each by its whole path, if the disk tells and they are at most `limit`.
    pub fn spelled_out(&mut self, path: &Value, limit: usize) -> Option<Vec<Value>> {
        let (folder, selection) = self.selected(&path.text).filter(|_| path.text.ends_with('}'))?;
        let (allowance, mut members) = (self.listing_allowance, Vec::new());
        let is_complete = self.members(folder, selection.search.as_ref()?, &mut members).is_some();
        if is_complete && members.len() > limit && self.recorder.spend((allowance - self.listing_allowance) * 64) {
            // Whatever changes the files lists them again.
            self.listing_allowance = allowance;
        }
        (is_complete && members.len() <= limit).then(|| members.into_iter().map(|member| path.with(member)).collect())
    }

    /// The paths, with a short listing spelled out, so that each member keeps its name where it goes.
    pub fn one_by_one(&mut self, paths: Vec<Value>) -> Vec<Value> {
        paths
            .into_iter()
            .flat_map(|path| self.spelled_out(&path, limits::MATCHES).unwrap_or_else(|| vec![path]))
            .collect()
    }

    /// Copies or moves each source into `destination` if that is a folder, and else to it. Gives where they land.
    pub fn transfer_all(&mut self, sources: Vec<Value>, destination: &Value, how: Transfer) -> Vec<Value> {
        let is_several = sources.len() > 1 || sources.iter().any(|source| self.selected(&source.text).is_some());
        let (mut sources, mut made) = (self.one_by_one(sources), Vec::new());
        // Folders come first, and the first takes the place of a destination that is missing.
        sources.sort_by_cached_key(|source| self.node(source) != Node::Folder);
        for source in sources {
            let into = self.is_folder(destination) || (is_several && self.node(destination) == Node::Unknown);
            let to = if into { self.destination_in(&source, destination) } else { destination.clone() };
            self.transfer(&source, &to, how);
            made.push(to);
        }
        made
    }

    /// Sorts the words of a program whose switches start with a slash.
    pub fn switched(&self, words: &[Value]) -> Switched {
        let mut sorted = Switched::default();
        for word in words.iter().filter(|word| !word.text.is_empty()) {
            match switches(&word.text) {
                Some(switches) => sorted.switches.extend(switches),
                None => {
                    // Git Bash turns `/c/x` into `C:/x` on its way to a program.
                    let on_drive = paths::from_drive_folder(&word.text).filter(|_| self.environment.is_windows());
                    sorted.paths.push(word.with(on_drive.unwrap_or_else(|| self.windows_path(&word.text))));
                }
            }
        }
        sorted
    }

    /// Walks a branch that runs only if there is no file at `path`, and so replaces none.
    pub fn if_missing(&mut self, path: Option<Value>, walk: impl FnOnce(&mut Self) -> Completion) -> Completion {
        let place =
            path.and_then(|path| self.place(&path.text, Last::Followed)).filter(|place| place.node == Node::File);
        let Some(file) = place.as_ref().and_then(Place::exact) else { return walk(self) };
        let before = self.written.get(file).cloned();
        self.disk.assume(file, Node::Missing);
        let completion = walk(self);
        self.disk.assume(file, Node::File);
        // The file is there, so what the branch writes is not its content.
        self.written.remove(file);
        self.written.extend(before.map(|content| (file.to_owned(), content)));
        completion
    }

    pub fn node(&mut self, path: &Value) -> Node {
        self.place(&path.text, Last::Followed).map_or(Node::Unknown, |place| place.node)
    }

    /// Makes `folder` current. With `pushes`, [`Self::pop_folder`] comes back.
    pub fn enter_folder(&mut self, folder: &Value, pushes: bool) {
        let before = Value::new(self.scope.cwd());
        if matches!(self.node(folder), Node::Missing | Node::File) && self.is_on_this_disk(folder) {
            self.control.cwd_if_cd_fails = Some(before.text.clone());
        }
        if pushes {
            let stack = self.scope.items(STACK).unwrap_or_default();
            self.recorder.spend(stack.iter().map(Value::size).sum());
            self.scope.set_items(STACK, stack.iter().cloned().chain([before]).collect());
        }
        self.scope.set(CWD, Value::new(self.logical(&folder.text)));
    }

    /// Other systems have no drives, so their disks cannot tell what one holds.
    pub fn is_on_this_disk(&self, path: &Value) -> bool {
        self.environment.is_windows() || !paths::has_drive(&self.absolute(&path.text))
    }

    pub fn pop_folder(&mut self) {
        if let Some((last, rest)) = self.scope.items(STACK).unwrap_or_default().split_last() {
            self.scope.set(CWD, last.clone());
            self.scope.set_items(STACK, rest.into());
        }
    }

    /// Writes over a whole volume or disk, such as `D:` or `PhysicalDrive1`.
    pub fn erase_device(&mut self, name: &str) {
        let path = format!("{DEVICES}{}", if is_known(name) { name } else { "?" });
        let outer = std::mem::replace(&mut self.scope.options.windows_paths, true);
        self.change(Action::Modify, &Value::new(path), false, &[]);
        self.scope.options.windows_paths = outer;
    }
}

/// A test of an entry's name against a pattern, in upper or lower case.
pub fn named(pattern: &str) -> Test {
    Test::Name { pattern: pattern.into(), any_case: true }
}

/// A Windows wildcard as a shell pattern. Where there are classes, a backtick takes away a character's meaning.
pub fn wildcard_pattern(wildcard: &str, has_classes: bool) -> String {
    // Names without a dot match too.
    let wildcard = wildcard.strip_suffix("*.*").map_or_else(|| wildcard.to_owned(), |start| format!("{start}*"));
    let (mut pattern, mut characters) = (String::new(), wildcard.chars());
    while let Some(character) = characters.next() {
        match character {
            '*' | '?' => pattern.push(character),
            '[' | ']' if has_classes => pattern.push(character),
            '`' if has_classes => glob::push_escaped(&mut pattern, &characters.next().unwrap_or('`').to_string()),
            _ => glob::push_escaped(&mut pattern, character.encode_utf8(&mut [0; 4])),
        }
    }
    pattern
}

/// The arguments that a program makes of its command line, by the rules of Microsoft's C library.
pub fn split_command_line(line: &str) -> Vec<String> {
    let (mut words, mut word, mut is_quoted) = (Vec::new(), None::<String>, false);
    let mut characters = line.chars().peekable();
    while let Some(character) = characters.next() {
        if character.is_whitespace() && !is_quoted {
            words.extend(word.take());
            continue;
        }
        let word = word.get_or_insert_default();
        match character {
            '\\' => {
                let count = 1 + std::iter::from_fn(|| characters.next_if_eq(&'\\')).count();
                let is_before_quote = characters.peek() == Some(&'"');
                word.extend(std::iter::repeat_n('\\', if is_before_quote { count / 2 } else { count }));
                word.extend(characters.next_if(|_| is_before_quote && count % 2 == 1));
            }
            '"' if is_quoted && characters.next_if_eq(&'"').is_some() => word.push('"'),
            '"' => is_quoted = !is_quoted,
            _ => word.push(character),
        }
    }
    words.extend(word);
    words
}

/// The switches in a word such as `/S` or `/s/q`, in lower case. None for a path. Git Bash doubles the first slash.
pub fn switches(word: &str) -> Option<Vec<String>> {
    let text = word.strip_prefix("//").or(word.strip_prefix('/')).filter(|text| !text.is_empty())?.to_ascii_lowercase();
    let name = text.split(':').next().unwrap_or_default();
    if !name.contains(['/', '\\', '*', '.']) {
        return Some(vec![text]);
    }
    let is_short = |switch: &str| (1..=2).contains(&switch.split(':').next().unwrap_or_default().len());
    (text.split('/').all(is_short) && !name.contains(['*', '.'])).then(|| text.split('/').map(str::to_owned).collect())
}
