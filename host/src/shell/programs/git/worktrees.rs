//! `git worktree`.

use super::work_tree::{WorkTree, resolved};
use super::{clean, refs, submodules};
use crate::base::os_text;
use crate::model::{Action, Node, attribute};
use crate::shell::programs::files::transfer;
use crate::shell::state::git::Head;
use crate::shell::state::transfer::Transfer;
use crate::shell::table::Run;
use crate::shell::value::Value;

pub fn add(run: &mut Run) {
    let operands = run.args.rest(0);
    let Some(folder) = operands.first() else { return };
    run.shell.make(folder, &Node::Folder);
    if let Some(folder) = resolved(run, &folder.text) {
        run.shell.disk.assume(&format!("{folder}/.git"), Node::File);
    }
    if let Some(branch) = run.args.value("-b -B") {
        let work_tree = WorkTree::of(run);
        refs::create_branch(run, &work_tree, &branch.text, operands.get(1), run.has("-B"));
    }
}

/// Without force, git only removes a worktree that has nothing but ignored files to lose.
pub fn remove(run: &mut Run) {
    let is_forced = run.has("-f --force");
    for name in run.args.rest(0) {
        let folder = find(run, name);
        let unforced = [(attribute::ONLY, "clean"), (attribute::ONLY, "ignored")];
        run.shell.change(Action::Delete, &folder, true, if is_forced { &submodules::REMOVES_ALL } else { &unforced });
        if let Some(top) = resolved(run, &folder.text) {
            let removed = WorkTree::at(run, Value::new(top));
            refs::set_head(run, &removed, Head::Unknown);
            if is_forced {
                submodules::remove(run, &removed, b"", true);
                clean::remove_all_work_trees(run, &removed);
            }
        }
    }
}

pub fn relocate(run: &mut Run) {
    let found = run.args.operands.first().cloned().map(|name| find(run, name));
    run.args.operands.splice(..usize::from(found.is_some()), found);
    transfer(run, Transfer::Move);
}

/// Git takes a name for the one worktree whose path ends with it, and only otherwise for a path.
fn find(run: &mut Run, name: Value) -> Value {
    let work_tree = WorkTree::of(run);
    let tops = work_tree.repository.iter().flat_map(|repository| repository.folders.linked_worktrees());
    let tops: Vec<_> = tops.map(|top| os_text::from_os(top.as_os_str()).into_owned()).collect();
    let ending = format!("/{}", name.text);
    match tops.iter().filter(|top| top.ends_with(&ending)).collect::<Vec<_>>().as_slice() {
        [only] => name.with(*only),
        _ => name,
    }
}
