//! The git commands that put files into the index and into commits, or take them out of the index.

use super::work_tree::{WorkTree, state_of, top};
use super::{pathspec, refs};
use crate::model::{Action, attribute};
use crate::shell::state::files::with_data;
use crate::shell::state::place::Last;
use crate::shell::table::Run;
use crate::shell::value::{Value, merge};

/// Reads what is to be staged. Unless it is forced, git leaves out what is ignored.
fn read_for_index(run: &mut Run, specs: &[Value], only: &[&str]) {
    for path in pathspec::paths_or_top(run, specs) {
        let first = run.shell.recorder.effects.len();
        run.read(&path, false);
        for effect in run.shell.recorder.effects.iter_mut().skip(first).filter(|effect| effect.tree) {
            effect.attributes.extend(only.iter().map(|class| (attribute::ONLY.into(), (*class).into())));
        }
    }
}

/// Sends the input to the repository, from which a later commit or push of the line takes it on.
fn store(run: &mut Run, via: &str, text: &str) {
    let top = top(run);
    let Some(place) = run.shell.place(&top.text, Last::Followed) else {
        return;
    };
    let mut sources = std::mem::take(&mut run.input);
    merge(&mut sources, &state_of(run, &top).stored);
    let effect = with_data(place.effect(Action::Send, false).with(attribute::VIA, via), text);
    state_of(run, &top).stored = run.shell.recorder.add(effect, &sources);
}

pub fn add(run: &mut Run) {
    let only: &[&str] = match () {
        () if run.has("-u --update") => &["tracked"],
        () if run.has("-f --force") => &[],
        () => &["tracked", "untracked"],
    };
    let specs = pathspec::given(run, 0);
    read_for_index(run, &specs, only);
    store(run, "stage", "");
}

pub fn commit(run: &mut Run) {
    let mut message = run.args.values("-m --message --trailer");
    for file in run.args.values("-F --file") {
        message.push(run.read(&file, false));
    }
    if run.has("-a --all") || !run.args.operands.is_empty() {
        read_for_index(run, &run.args.rest(0), &["tracked"]);
    }
    store(run, "commit", &Value::join(&message, "\n").text);
    if run.has("--amend") {
        let work_tree = WorkTree::of(run);
        refs::rewrite(run, &work_tree, "HEAD");
    }
}

/// A staged version is lost if the file has changed again since.
pub fn unstage(run: &mut Run) {
    run.add(refs::on_ref(Action::Modify, "index", false));
}
