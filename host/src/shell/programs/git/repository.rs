//! What the disk and the line tell of a repository, without running git.

use crate::call::{Node, is_within};
use crate::shell::place::Last;
use crate::shell::table::Run;
use crate::shell::value::{Value, folder_name};

/// The current branch, where its name is not known.
pub const SOME_BRANCH: &str = "\0${HEAD}";

/// The top of the working tree that holds the working folder.
pub fn top(run: &mut Run) -> Value {
    let cwd = Value::new(run.shell.scope.cwd());
    let Some(start) = run.shell.place(".", Last::Followed).and_then(|place| place.exact().map(str::to_owned)) else {
        return cwd;
    };
    let mut folder = start.as_str();
    while run.shell.sees_disk() && folder != "/" && run.shell.record.spend(folder.len()) {
        if matches!(run.shell.disk.resolve(folder, ".git", true).1, Node::Folder | Node::File) {
            return Value::new(folder);
        }
        folder = folder_name(folder);
    }
    // A folder that is yet to be made, or one in a recording, may be a worktree of its own.
    let root = &run.shell.site.root;
    Value::new(if is_within(&start, root) && !start.contains("worktrees/") { root } else { &start })
}

/// Notes what the line makes of `HEAD` or of a remote.
pub fn remember(run: &mut Run, name: &str, value: Value) {
    let top = top(run).text;
    run.shell.git.insert((top, name.into()), value);
}

pub fn remembered(run: &mut Run, name: &str) -> Option<Value> {
    let top = top(run).text;
    run.shell.git.get(&(top, name.into())).cloned()
}

/// A file of the repository's own folder, which a worktree names in its `.git` file.
fn own_file(run: &mut Run, name: &str) -> Option<String> {
    let top = top(run);
    let top = top.known().filter(|_| run.shell.sees_disk())?;
    let pointer = run.shell.small_file(&format!("{top}/.git"));
    let folder = pointer.as_deref().and_then(|text| text.strip_prefix("gitdir:")).map_or(".git", str::trim);
    let folder = run.shell.site.join(top, folder);
    let shared = || format!("{folder}/../../{name}");
    run.shell
        .small_file(&format!("{folder}/{name}"))
        .or_else(|| pointer.as_ref().and_then(|_| run.shell.small_file(&shared())))
}

pub fn current_branch(run: &mut Run) -> Option<String> {
    if let Some(branch) = remembered(run, "HEAD") {
        return branch.known().map(str::to_owned);
    }
    Some(own_file(run, "HEAD")?.strip_prefix("ref: refs/heads/")?.trim().to_owned())
}

/// The URL of a remote, without any user and password.
pub fn remote_url(run: &mut Run, remote: &str) -> Option<String> {
    let config = own_file(run, "config")?;
    let section = config.split_once(&format!("[remote \"{remote}\"]"))?.1.split("\n[").next()?;
    let url = section.lines().find_map(|line| line.trim().strip_prefix("url")?.trim().strip_prefix('='))?.trim();
    Some(match url.split_once("://").zip(url.rsplit_once('@')) {
        Some(((scheme, _), (_, rest))) => format!("{scheme}://{rest}"),
        None => url.to_owned(),
    })
}

pub fn rev_parse(run: &mut Run) {
    if run.has("--show-toplevel") {
        let top = top(run);
        run.print(top.text + "\n");
    } else if run.has("--git-dir --absolute-git-dir --git-common-dir") {
        let top = top(run);
        run.print(top.text + "/.git\n");
    } else if run.has("--abbrev-ref") && run.args.word(0) == "HEAD" {
        print_branch(run);
    }
}

pub fn print_branch(run: &mut Run) {
    let branch = current_branch(run).unwrap_or_else(|| SOME_BRANCH.into());
    run.print(branch + "\n");
}
