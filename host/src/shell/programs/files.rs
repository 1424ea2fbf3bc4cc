//! Programs that make, copy, move and remove files.

use crate::model::{Action, Node, attribute};
use crate::shell::state::files::Write;
use crate::shell::state::glob;
use crate::shell::state::place::Last;
use crate::shell::state::transfer::Transfer;
use crate::shell::table::Role::{Chmod, Delete, DeleteTree, Read, Text};
use crate::shell::table::{Program, Run, gnu, program};
use crate::shell::value::{UNKNOWN, Value, folder_name};

pub const PROGRAMS: &[Program] = &[
    gnu("rm grm srm").operands(&[Delete]).operands_if(&[("-r -R --recursive", &[DeleteTree])]).silent(),
    program("unlink").operands(&[Delete]).silent(),
    gnu("rmdir").silent().custom(remove_folders),
    program("rimraf del-cli del").help("--help").dry("--dry-run").custom(remove_matches),
    program("trash trash-put").custom(trash),
    program("gio").verbs(&[program("trash").custom(trash), program("remove").operands(&[Delete])]),
    gnu("shred gshred").valued("-n --iterations -s --size --random-source").silent().custom(shred),
    gnu("cp gcp").valued("-t --target-directory -S --suffix --sparse --no-preserve").silent().custom(copy),
    program("ditto").custom(|run| transfer(run, Transfer::Copy { recursive: true })),
    gnu("mv gmv").valued("-t --target-directory -S --suffix").silent().custom(|run| transfer(run, Transfer::Move)),
    gnu("ln gln link").valued("-t --target-directory -S --suffix").silent().custom(link),
    gnu("install ginstall")
        .exact_options("--strip")
        .valued("-t --target-directory -m --mode -o --owner -g --group -S --suffix --strip-program")
        .silent()
        .custom(install),
    program("rename prename").valued("-e -E").dry("-n --nono --no-act --dry-run").custom(rename),
    gnu("mkdir").valued("-m --mode").silent().custom(|run| make(run, &Node::Folder)),
    gnu("touch mkfifo")
        .valued("-d --date -r --reference -t")
        .silent()
        .dry("-c --no-create")
        .custom(|run| make(run, &Node::File)),
    gnu("mktemp gmktemp").valued("-p --suffix").custom(temporary),
    gnu("truncate gtruncate").valued("-s --size -r --reference").silent().custom(truncate),
    gnu("fallocate").valued("-l --length -o --offset").silent().custom(truncate),
    gnu("dd gdd dcfldd").custom(dd),
    gnu("split csplit").valued("-a -b --bytes -C -l --lines -n --number -t --additional-suffix --suffix-length --line-bytes --separator --filter").unknown_with("--filter").custom(split),
    program("chmod gchmod chattr").silent().custom(change_mode),
    gnu("chown chgrp chflags chcon")
        .valued("--from --reference")
        .operands(&[Text, Chmod])
        .operands_if(&[("--reference", &[Chmod])])
        .silent(),
    gnu("setfacl").valued("-m --modify -x --remove -M -X --set").operands(&[Chmod]).dry("--test").silent(),
    program("xattr").valued("-d -p").paired("-w").operands(&[Chmod]).only_with("-d -w -c"),
    program("file").valued("-m -e -F").operands(&[Text]),
    program("strip").valued("-o").custom(|run| run.args.rest(0).iter().for_each(|path| run.edit(path, ""))),
    program("nm objdump readelf otool ldd size").valued("-j --section").operands(&[Read]),
];

/// Only an empty folder can go, and so nothing is lost.
fn remove_folders(run: &mut Run) {
    for path in run.args.rest(0) {
        run.shell.change(Action::Delete, &path, false, &[(attribute::ONLY, "empty")]);
    }
}

/// These expand wildcards themselves, so a quoted pattern is still one.
fn remove_matches(run: &mut Run) {
    for pattern in run.args.rest(0).into_iter().filter(|pattern| !pattern.text.starts_with('!')) {
        let text = pattern.text.clone();
        let paths = if glob::is_pattern(&text) { run.shell.glob(pattern, &text) } else { vec![pattern] };
        paths.iter().for_each(|path| run.shell.delete(path, true));
    }
}

fn trash(run: &mut Run) {
    let bin = run.shell.with_home("~/.Trash");
    for path in run.args.rest(0) {
        run.shell.change(Action::Move, &path, true, &[(attribute::TO, &bin)]);
    }
}

fn shred(run: &mut Run) {
    for path in run.args.rest(0) {
        // Its content is lost even if the file stays.
        if path.text.starts_with("/dev/") { run.write(&path, Write::Replace) } else { run.shell.delete(&path, false) }
    }
}

fn copy(run: &mut Run) {
    let how = match () {
        () if run.has("-s --symbolic-link") => Transfer::Symlink,
        () if run.has("-l --link") => Transfer::HardLink,
        () => Transfer::Copy { recursive: run.has("-r -R -a --recursive --archive") },
    };
    transfer(run, how);
}

fn link(run: &mut Run) {
    if run.args.operands.len() == 1 && !run.has("-t --target-directory") {
        run.args.operands.push(Value::new("./"));
    }
    if run.has("-r --relative") {
        let sources = run.args.operands.len().saturating_sub(1);
        run.args.operands.iter_mut().take(sources).for_each(|source| source.text = run.shell.absolute(&source.text));
    }
    transfer(run, if run.has("-s --symbolic") { Transfer::Symlink } else { Transfer::HardLink });
}

fn install(run: &mut Run) {
    if run.has("-d --directory") {
        make(run, &Node::Folder)
    } else {
        transfer(run, Transfer::Copy { recursive: false })
    }
}

/// `SOURCE DEST`, `SOURCE… FOLDER` or `-t FOLDER SOURCE…`.
pub fn transfer(run: &mut Run, how: Transfer) {
    let mut sources = run.args.rest(0);
    let folder = run.args.value("-t --target-directory");
    let Some(destination) = folder.clone().or_else(|| sources.pop()) else {
        return;
    };
    let links = matches!(how, Transfer::Symlink | Transfer::HardLink);
    let is_link = |run: &mut Run| {
        run.shell.place(&destination.text, Last::Itself).is_some_and(|place| matches!(place.node, Node::Link(_)))
    };
    let exactly = run.has("-T --no-target-directory") || (links && run.has("-n -h --no-dereference") && is_link(run));
    let several = sources.len() > 1 || sources.iter().any(|source| run.shell.selected(&source.text).is_some());
    let into = folder.is_some() || (!exactly && (several || run.shell.is_folder(&destination)));
    for source in &sources {
        let to = match () {
            () if run.has("--parents") => destination.child(source.text.trim_start_matches('/')),
            () if into => run.shell.destination_in(source, &destination),
            () => destination.clone(),
        };
        let keeps = !links && run.has("-n --no-clobber");
        if keeps && run.shell.place(&to.text, Last::Itself).is_some_and(|place| place.node == Node::File) {
            continue;
        }
        if let Some(suffix) = run.args.value("-S --suffix").or_else(|| run.has("-b --backup").then(|| Value::new("~")))
        {
            run.shell.transfer(
                &to,
                &to.with(format!("{}{}", to.text, suffix.text)),
                Transfer::Copy { recursive: false },
            );
        }
        run.shell.transfer(source, &to, how);
        if run.name.ends_with("install") || run.has("--remove-destination") {
            run.replace_link(&to);
        }
    }
}

/// Perl's takes an expression before the files, and util-linux's two words.
fn rename(run: &mut Run) {
    let expression = run.args.word(0).starts_with(['s', 'y']) && run.args.word(0).contains(['/', '|', '#']);
    for path in run.args.rest(if run.has("-e -E") { 0 } else { 2 - usize::from(expression) }) {
        run.shell.transfer(&path, &path.with(folder_name(&path.text)).child(UNKNOWN), Transfer::Move);
    }
}

fn make(run: &mut Run, node: &Node) {
    run.args.rest(0).iter().for_each(|path| run.shell.make(path, node));
}

fn temporary(run: &mut Run) {
    let in_temp = run.args.operands.is_empty() || run.has("-t --tmpdir");
    let folder = run
        .args
        .value("-p --tmpdir")
        .unwrap_or_else(|| if in_temp { run.shell.temporary_folder() } else { Value::default() });
    let template = run.args.operands.first().map_or("tmp.XXXXXXXXXX", |template| &template.text);
    let suffix = run.args.value("--suffix").unwrap_or_default().text;
    let path = folder.child(&(run.shell.temporary_name(template) + &suffix));
    if !run.has("-u --dry-run") {
        run.shell.make(&path, if run.has("-d --directory") { &Node::Folder } else { &Node::File });
    }
    run.print(path.text + "\n");
}

fn truncate(run: &mut Run) {
    let empties = run.args.value("-s --size").is_some_and(|size| size.text == "0");
    let content = if empties { Value::default() } else { run.unknown_output() };
    run.args.rest(0).iter().for_each(|path| run.shell.write(path, &content, Write::Replace));
}

fn dd(run: &mut Run) {
    let content = run.read(&run.args.setting("if").unwrap_or_else(|| Value::new("-")), false).with(UNKNOWN);
    let appends = run.args.setting("oflag").is_some_and(|flags| flags.text.contains("append"));
    if let Some(path) = run.args.setting("of") {
        let keeps = run.args.setting("conv").is_some_and(|flags| flags.text.contains("notrunc"));
        run.shell.write(&path, &content, if appends && keeps { Write::Append } else { Write::Replace });
    }
}

fn split(run: &mut Run) {
    run.read_all(&run.args.rest_or(0, "-").into_iter().take(1).collect::<Vec<_>>(), false);
    let prefix = Some(run.args.word(1)).filter(|prefix| !prefix.is_empty() && run.name == "split").unwrap_or("x");
    run.write(&Value::new(format!("{prefix}{UNKNOWN}")), Write::Replace);
}

/// A mode such as `-x` looks like an option.
fn change_mode(run: &mut Run) {
    let is_mode = |word: &Value| {
        !word.text.starts_with("--") && word.text.starts_with('-') && word.text.contains(|c| "rwxXstiaugo".contains(c))
    };
    let mode_given = run.words.iter().any(|word| is_mode(word) || word.text.starts_with("--reference"));
    for path in run.args.rest(usize::from(!mode_given)) {
        run.shell.change(Action::Chmod, &path, run.has("-R --recursive"), &[]);
    }
}
