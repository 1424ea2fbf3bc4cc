//! Cmdlets that list, make, copy, move and remove files.

use super::{Call, Cmdlet, PATH, cmdlet};
use crate::model::{Action, Node, attribute};
use crate::shell::limits;
use crate::shell::powershell::paths::{self, Location};
use crate::shell::powershell::{dotnet, members, objects, variables};
use crate::shell::state::files::Write;
use crate::shell::state::selection::Test;
use crate::shell::state::transfer::Transfer;
use crate::shell::state::windows::{Listing, named, wildcard_pattern};
use crate::shell::state::{Shell, glob};
use crate::shell::value::{UNKNOWN, Value, among, base_name, folder_name, is_blank, is_known};

const FILTERS: &str = "Filter Include Exclude Credential Stream";

pub const CMDLETS: &[Cmdlet] = &[
    cmdlet("Remove-Item ri rm del erase rd rmdir", remove)
        .positional(PATH, "")
        .valued(FILTERS)
        .switches("Recurse Force WhatIf|wi"),
    cmdlet("Copy-Item cpi cp copy", |call| transfer(call, Transfer::Copy { recursive: call.bound.has("Recurse") }))
        .positional(PATH, "Destination")
        .valued("Filter Include Exclude Credential FromSession ToSession")
        .switches("Recurse Force Container PassThru WhatIf|wi"),
    cmdlet("Move-Item mi mv move", |call| transfer(call, Transfer::Move))
        .positional(PATH, "Destination")
        .valued(FILTERS)
        .switches("Force PassThru WhatIf|wi"),
    cmdlet("Rename-Item rni ren", rename).positional(PATH, "NewName").switches("Force PassThru WhatIf|wi"),
    cmdlet("New-Item ni", |call| make(call, "file"))
        .positional("Path", "")
        .valued("Name ItemType|Type Value|Target Credential")
        .switches("Force WhatIf|wi"),
    cmdlet("mkdir md", |call| make(call, "directory"))
        .positional("Path", "")
        .valued("Name Value")
        .switches("Force WhatIf|wi"),
    cmdlet("New-TemporaryFile", |call| {
        let path = dotnet::temporary_file(call.run.shell);
        call.output = vec![objects::item(call.run.shell, &path)];
    }),
    cmdlet("Get-ChildItem gci dir ls", list)
        .positional(PATH, "Filter")
        .valued("Include Exclude Depth Attributes")
        .switches("Recurse|s|r Force Name FollowSymlink Directory|ad File|af Hidden|ah|h ReadOnly|ar System|as"),
    cmdlet("Get-Item gi", get).positional(PATH, "").valued(FILTERS).switches("Force"),
    cmdlet("Resolve-Path rvpa Convert-Path cvpa", get).positional(PATH, "").switches("Relative Force"),
    cmdlet("Set-Item si", set).positional(PATH, "Value").switches("Force PassThru WhatIf|wi"),
    cmdlet("Set-ItemProperty sp", change_properties)
        .positional(PATH, "Name|PSProperty Value")
        .valued("Type")
        .switches("Force PassThru WhatIf|wi"),
    cmdlet("Set-Acl", change_properties).positional(PATH, "AclObject").switches("PassThru WhatIf|wi"),
    cmdlet("Compress-Archive", |call| {
        call.files().iter().for_each(|path| _ = call.run.read(path, true));
        call.file("DestinationPath").iter().for_each(|archive| call.run.write(archive, Write::Replace));
    })
    .positional(PATH, "DestinationPath")
    .valued("CompressionLevel")
    .switches("Update Force PassThru WhatIf|wi"),
    cmdlet("Expand-Archive", |call| {
        let folder = call.file("DestinationPath");
        for archive in call.files() {
            let folder = folder.clone().unwrap_or_else(|| members::item_property(call.run.shell, &archive, "basename"));
            call.act_as(
                if call.bound.has("Force") { "unzip -o" } else { "unzip -n" },
                [archive, Value::new("-d"), folder],
            );
        }
    })
    .positional(PATH, "DestinationPath")
    .switches("Force PassThru WhatIf|wi"),
];

/// What `-Filter`, `-Include` and `-Exclude` let through.
struct Filters {
    /// A name must match one pattern of each list.
    wanted: Vec<Vec<String>>,
    excluded: Vec<String>,
    /// `-Filter` is the last list, and does not apply to a file that is named without wildcards.
    spares_named: bool,
}

impl Filters {
    fn of(call: &mut Call, subjects: &[Value]) -> Self {
        let mut patterns = |name| {
            let patterns =
                call.texts(name).into_iter().map(|pattern| wildcard_pattern(&pattern.text, name != "Filter"));
            patterns.collect::<Vec<_>>()
        };
        let mut wanted = vec![patterns("Include"), patterns("Filter")];
        wanted.retain(|patterns| !patterns.is_empty() && patterns.iter().all(|pattern| is_known(pattern)));
        let mut excluded = patterns("Exclude");
        excluded.retain(|pattern| is_known(pattern));
        let has_filter = call.text("Filter").is_some_and(|filter| is_known(&filter.text));
        let has_wildcards = subjects.iter().all(|subject| subject.text.contains(['*', '?']));
        let spares_named = has_filter && (subjects.is_empty() || !has_wildcards);
        Self { wanted, excluded, spares_named }
    }

    fn lets_through(&self, shell: &mut Shell, path: &Value) -> bool {
        let spared = usize::from(self.spares_named && shell.node(path) == Node::File);
        let name = base_name(&path.text).to_lowercase();
        let matches =
            |patterns: &Vec<String>| patterns.iter().any(|pattern| glob::matches(&pattern.to_lowercase(), &name));
        !is_known(&name) || (self.wanted.iter().rev().skip(spared).all(matches) && !matches(&self.excluded))
    }

    fn listing(&self) -> Listing {
        let any = |patterns: &Vec<String>| Test::Any(patterns.iter().map(|pattern| named(pattern)).collect());
        let mut tests: Vec<_> = self.wanted.iter().skip(1).map(any).collect();
        tests.extend((!self.excluded.is_empty()).then(|| Test::Not(Box::new(any(&self.excluded)))));
        Listing { names: self.wanted.first().cloned().unwrap_or_default(), tests, skips_hidden: false }
    }
}

/// The files that a cmdlet is given and that its filters let through. With `-Recurse`, they also choose below folders.
fn chosen(call: &mut Call, subjects: &[Value], is_deep: bool) -> Vec<Value> {
    // Under `-Recurse`, a file that a wildcard matches counts as named.
    let (filters, mut chosen) = (Filters::of(call, if is_deep { &[] } else { subjects }), Vec::new());
    let shell = &mut *call.run.shell;
    for path in paths::files(shell, subjects, call.bound.is_literal()) {
        let selected =
            shell.selected(&path.text).map(|(folder, _)| path.with(if folder.is_empty() { "." } else { folder }));
        match selected {
            _ if filters.wanted.is_empty() => chosen.extend(filters.lets_through(shell, &path).then_some(path)),
            Some(folder) => chosen.push(shell.listing(&folder, filters.listing(), 1..=usize::MAX)),
            None if filters.lets_through(shell, &path) && is_known(&path.text) => chosen.push(path),
            None if is_deep && !matches!(shell.node(&path), Node::File | Node::Missing) => {
                chosen.push(shell.listing(&path, filters.listing(), 1..=usize::MAX))
            }
            None => {}
        }
    }
    chosen
}

fn remove(call: &mut Call) {
    let subjects = call.subjects();
    for location in paths::locations(call.run.shell, &subjects) {
        match location {
            Location::Environment(name) => variables::set_environment(call.run.shell, &name.text, &[]),
            Location::Session(name) => call.run.shell.scope.restore(&name, None),
            Location::Registry(key) => call.act_as("reg delete", [key]),
            Location::File(_) | Location::Other => {}
        }
    }
    let is_recursive = call.bound.has("Recurse");
    for path in chosen(call, &subjects, is_recursive).iter().filter(|_| call.bound.get("Stream").is_none()) {
        call.run.shell.change(Action::Delete, path, is_recursive, &[]);
        // The folders that `-Filter` leaves empty go too.
        if let Some((folder, _)) = call.run.shell.selected(&path.text).filter(|_| call.bound.get("Filter").is_some()) {
            call.run.shell.change(Action::Delete, &path.with(folder), true, &[(attribute::ONLY, "empty")]);
        }
    }
}

fn transfer(call: &mut Call, how: Transfer) {
    let subjects = call.subjects();
    let filters = Filters::of(call, &subjects);
    let mut sources = paths::files(call.run.shell, &subjects, call.bound.is_literal());
    // A folder that is copied whole takes along whatever passes below it.
    let is_deep = how == Transfer::Copy { recursive: true };
    sources.retain(|path| {
        filters.lets_through(call.run.shell, path)
            || (is_deep && !filters.wanted.is_empty() && call.run.shell.is_folder(path))
    });
    let destination = call.file("Destination").unwrap_or_else(|| Value::new("."));
    if call.bound.get("ToSession").is_some() || call.bound.get("FromSession").is_some() {
        return call.run.unknown();
    }
    let made = call.run.shell.transfer_all(sources, &destination, how);
    call.output
        .extend(made.iter().filter(|_| call.bound.has("PassThru")).map(|path| objects::item(call.run.shell, path)));
}

fn rename(call: &mut Call) {
    let Some(name) = call.text("NewName").map(|name| name.text.replace('\\', "/")) else { return };
    let paths = call.files();
    for path in call.run.shell.one_by_one(paths) {
        let to = path.with(folder_name(&path.text)).child(base_name(&name));
        call.run.shell.transfer(&path, &to, Transfer::Move);
    }
}

fn make(call: &mut Call, usual_kind: &str) {
    let kind = call.text("ItemType").map_or(usual_kind.into(), |kind| kind.text.to_lowercase());
    let value = call.bound.get("Value").map(<[Value]>::to_vec).or(call.input.take()).unwrap_or_default();
    let mut subjects = call.texts("Path");
    if let Some(name) = call.text("Name") {
        subjects.extend(subjects.is_empty().then(|| Value::new(".")));
        subjects.iter_mut().for_each(|folder| *folder = folder.child(&name.text));
    }
    let (shell, content) = (&mut *call.run.shell, &value);
    for location in paths::locations(shell, &subjects) {
        let Location::File(path) = location else {
            set_in_session(shell, location, content);
            continue;
        };
        match kind.chars().next() {
            // Without `-Force`, what is there stays as it is.
            _ if !call.bound.has("Force") && matches!(shell.node(&path), Node::File | Node::Folder) => {}
            Some('d' | 'c') => shell.make(&path, &Node::Folder),
            Some(first @ ('s' | 'j' | 'h')) => {
                for original in paths::files(shell, content, true) {
                    let original = if first == 's' { original } else { original.with(shell.absolute(&original.text)) };
                    shell.transfer(&original, &path, if first == 'h' { Transfer::HardLink } else { Transfer::Symlink });
                }
            }
            _ if !call.bound.has("Force") && content.is_empty() => shell.make(&path, &Node::File),
            _ => {
                let text = objects::joined(shell, content, "\n");
                shell.write(&path, &text, Write::Replace);
            }
        }
        call.output.push(objects::item(shell, &path));
    }
}

fn set_in_session(shell: &mut Shell, location: Location, values: &[Value]) {
    match location {
        Location::Environment(name) => variables::set_environment(shell, &name.text, values),
        Location::Session(name) => variables::set(shell, &name, values.to_vec(), true),
        _ => {}
    }
}

fn set(call: &mut Call) {
    let (subjects, values) = (call.subjects(), call.values("Value"));
    for location in paths::locations(call.run.shell, &subjects) {
        set_in_session(call.run.shell, location, &values);
    }
}

fn change_properties(call: &mut Call) {
    call.files().iter().for_each(|path| call.run.shell.change(Action::Chmod, path, false, &[]));
}

/// Puts out what the paths that are no files lead to.
pub fn get_from_providers(call: &mut Call, subjects: &[Value]) {
    for location in paths::locations(call.run.shell, subjects) {
        let values = match location {
            Location::File(_) => continue,
            Location::Environment(name) if name.text.is_empty() || name.text.contains('*') => {
                call.run.read_environment("*");
                vec![call.run.unknown_output()]
            }
            Location::Environment(name) => vec![call.run.shell.environment_variable(&name.text)],
            Location::Session(name) => variables::get(call.run.shell, &name).unwrap_or_else(|| objects::unknown([])),
            Location::Registry(key) => {
                vec![key.with(format!("Registry::{}", key.child(UNKNOWN).text))]
            }
            Location::Other => objects::unknown([]),
        };
        call.output.extend(values);
    }
}

fn get(call: &mut Call) {
    let subjects = call.subjects();
    get_from_providers(call, &subjects);
    let paths = chosen(call, &subjects, false);
    call.output.extend(paths.iter().map(|path| objects::item(call.run.shell, path)));
}

fn list(call: &mut Call) {
    let is_piped = call.input.is_some() && call.bound.get("Path").is_none();
    let mut subjects = call.subjects();
    // An empty path is the working folder.
    if !is_piped && subjects.iter().all(|subject| subject.text.is_empty()) {
        subjects = vec![Value::new(".")];
    }
    get_from_providers(call, &subjects);
    let depth =
        call.text("Depth").map(|depth| depth.text.parse().map_or(usize::MAX, |depth: usize| depth.saturating_add(1)));
    let depth = depth.unwrap_or(if call.bound.has("Recurse") { usize::MAX } else { 1 });
    let filters = Filters::of(call, &subjects);
    for path in paths::files(call.run.shell, &subjects, true) {
        let mut listing = filters.listing();
        listing.skips_hidden =
            !call.bound.has("Force") && !call.bound.has("Hidden") && call.bound.get("Attributes").is_none();
        listing.tests.extend(call.bound.surely_has("Directory").then_some(Test::IsFolder(true)));
        listing.tests.extend(call.bound.surely_has("File").then_some(Test::IsFolder(false)));
        let by_attribute = call.bound.values.iter().any(|(name, ..)| among(name, "Attributes Hidden ReadOnly System"));
        listing.tests.extend(by_attribute.then_some(Test::Measure));
        let found = list_path(call, &path, listing, depth);
        if call.bound.has("Name") && depth == 1 {
            let names: Vec<_> = call
                .run
                .shell
                .one_by_one(found)
                .iter()
                .map(|path| members::item_property(call.run.shell, path, "name"))
                .collect();
            call.output.extend(names);
        } else {
            call.output.extend(found.iter().map(|path| objects::item(call.run.shell, path)));
        }
    }
}

/// The entries that one path of `Get-ChildItem` stands for.
fn list_path(call: &mut Call, path: &Value, mut listing: Listing, depth: usize) -> Vec<Value> {
    let (is_literal, shell) = (call.bound.is_literal(), &mut *call.run.shell);
    let is_whole = listing.names.is_empty() && listing.tests.iter().all(|test| matches!(test, Test::IsFolder(_)));
    // A variable that turns out to be empty lists another folder, which the form `$x/*` lets a policy see.
    if is_blank(&path.text) && is_whole && shell.selected(&path.text).is_none() {
        return shell.wildcards(&path.child("*"), false);
    }
    let has_wildcard = |text: &str| !is_literal && text.contains(['*', '?']);
    let (mut folder, name) = (path.clone(), base_name(&path.text));
    let is_deep_name = depth > 1 && is_known(name) && shell.node(path) == Node::Missing && shell.is_on_this_disk(path);
    if has_wildcard(name) || is_deep_name {
        folder = path.with(members::parent(&path.text));
        let pattern = wildcard_pattern(name, true);
        // Below a folder that the pattern matches, every name is listed.
        let in_match = Test::Path { pattern: format!("*/{pattern}/*"), any_case: true };
        match (listing.names.is_empty(), pattern.starts_with("*.") || depth == 1) {
            (true, true) => listing.names.push(pattern),
            (false, true) => listing.tests.push(named(&pattern)),
            _ if pattern == "*" => {}
            _ => listing.tests.push(Test::Any(vec![named(&pattern), in_match])),
        }
    }
    let folders = if has_wildcard(&folder.text) { shell.wildcards(&folder, true) } else { vec![folder] };
    let mut found = Vec::new();
    for folder in folders {
        let is_listing = shell.selected(&folder.text).is_some();
        for folder in shell.spelled_out(&folder, limits::TURNS).unwrap_or_else(|| vec![folder]) {
            let folder = folder.with(shell.logical(&folder.text));
            found.push(match shell.selected(&folder.text).filter(|_| is_listing) {
                // What lies below the members of a listing lies below its folder.
                Some((top, _)) if !is_whole => shell.listing(&folder.with(top), listing.clone(), 1..=usize::MAX),
                Some(_) => folder,
                None if shell.node(&folder) == Node::File => folder,
                None => shell.listing(&folder, listing.clone(), 1..=depth),
            });
        }
    }
    found
}
