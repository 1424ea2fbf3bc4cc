//! The words of `hookrein undo`, and the effects that they have when an agent runs them. The command and the hook
//! share one parser, so that they cannot read a line differently.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use clap::Parser;

use super::{Plan, SavedNode, Store, UndoSelection, UndoVerb};
use crate::base::dirs::Dirs;
use crate::base::platform::RealPath;
use crate::base::{os_text, paths, places};
use crate::model::{Action, Call, Command, Effect, Environment, Target, TargetKind, attribute};

/// The value of `via` on the effects of an undo.
const VIA_UNDO: &str = "undo";

/// Effects of one undo. Past it, the call is `opaque` too.
const EFFECT_LIMIT: usize = 4_096;

/// With one of these changed, the command would open another store than the hook does.
const STORE_VARIABLES: &[&str] = &["HOME", "XDG_STATE_HOME"];

#[derive(Debug, clap::Parser)]
pub(crate) struct UndoRequest {
    /// A decision's id, then files or folders. With no id, the project's latest loss; with no path, all of it
    #[arg(value_name = "ID|PATH")]
    words: Vec<PathBuf>,
    /// Show the project's calls that can be undone, or with an id what was saved for it
    #[arg(long, conflicts_with_all = ["dry_run", "force", "delete"])]
    pub list: bool,
    /// Show what would change, with a diff, and change nothing
    #[arg(long, short = 'n')]
    pub dry_run: bool,
    /// Restore every saved file that differs, also those that were changed after the call
    #[arg(long)]
    force: bool,
    /// Also delete the files that the call made, after saving them
    #[arg(long)]
    delete: bool,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    /// Remove what is past the caps on age and size now
    #[arg(long, exclusive = true)]
    pub prune: bool,
    /// Remove every copy that was saved for undo, of every project
    #[arg(long, exclusive = true)]
    pub purge: bool,
}

impl UndoRequest {
    pub fn id(&self) -> Option<&str> {
        let is_id = |word: &&str| word.len() == 8 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
        self.words.first()?.to_str().filter(is_id)
    }

    pub fn selection(&self, cwd: &Path) -> UndoSelection {
        let paths = self.words.iter().skip(self.id().is_some().into()).map(|typed| resolve(&cwd.join(typed)));
        UndoSelection { paths: paths.collect(), force: self.force, delete: self.delete }
    }
}

/// Through the symlinks above it, as far as its folders still exist.
fn resolve(path: &Path) -> PathBuf {
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) => folder.real_path().unwrap_or_else(|_| resolve(folder)).join(name),
        _ => path.real_path().unwrap_or_else(|_| path.to_owned()),
    }
}

pub(super) fn is_undo_effect(effect: &Effect) -> bool {
    effect.attribute(attribute::VIA) == Some(VIA_UNDO)
}

/// Adds what each `hookrein undo` of the call would write, so that it is judged like any other write.
pub(crate) fn add_undo_effects(call: &mut Call, environment: &Environment, dirs: &Dirs) {
    let is_undo = |command: &Command| {
        let is_local = !command.attributes.iter().any(|(name, _)| name == attribute::HOST);
        let may_be_undo = |word: &String| word == "undo" || word.contains("${");
        command.program().eq_ignore_ascii_case("hookrein") && command.argv.get(1).is_some_and(may_be_undo) && is_local
    };
    let undos = call.commands.iter().enumerate().filter(|(_, command)| environment.live && is_undo(command));
    for (index, command) in undos {
        let is_earlier_change = |effect: &Effect| effect.action.changes_target() && effect.command < Some(index as u32);
        let effects = effects_of(command, environment, dirs, call.effects.iter().any(is_earlier_change));
        call.effects.extend(effects.into_iter().map(|effect| Effect { command: Some(index as u32), ..effect }));
    }
}

fn effects_of(command: &Command, environment: &Environment, dirs: &Dirs, follows_change: bool) -> Vec<Effect> {
    let unchecked = |why: &str| vec![Effect::opaque("limit", why, Target::none())];
    let moves_store = |(name, value): &(String, String)| {
        [attribute::ENV, attribute::UNSET].contains(&name.as_str())
            && value.split('=').next().is_some_and(|variable| STORE_VARIABLES.contains(&variable))
    };
    if command.argv.iter().chain([&command.cwd]).any(|word| word.contains("${")) {
        let is_undo = command.argv.get(1).is_some_and(|word| word == "undo");
        return if is_undo {
            unchecked("what `hookrein undo` restores depends on a word that is not known")
        } else {
            Vec::new()
        };
    }
    // A line that the parser refuses, or that asks for help, does nothing.
    let Ok(request) = UndoRequest::try_parse_from(command.argv.iter().skip(1).map(OsStr::new)) else {
        return Vec::new();
    };
    let store = Store::new(dirs);
    if request.purge {
        let target = environment.path("/", &os_text::from_path(&store.folder));
        return vec![Effect { tree: true, ..Effect::new(Action::Delete, target) }.with(attribute::VIA, VIA_UNDO)];
    }
    if request.list || request.prune {
        return Vec::new();
    }
    if command.attributes.iter().any(moves_store) {
        return unchecked("`hookrein undo` would restore from another store");
    }
    if follows_change && request.id().is_none() {
        return unchecked("which loss `hookrein undo` restores depends on what the line changes before it");
    }
    let (cwd, home) = (Path::new(&command.cwd), Path::new(&environment.home));
    let selection = request.selection(cwd);
    let plan = match request.id() {
        Some(id) => store.find(id).ok().flatten().and_then(|record| Plan::of(&store, record, &selection).ok()),
        None => Plan::latest(&store, cwd, home, &selection),
    };
    let mut effects = plan.map(|plan| plan_effects(&plan, request.dry_run, environment)).unwrap_or_default();
    if effects.len() > EFFECT_LIMIT {
        effects.truncate(EFFECT_LIMIT);
        effects.extend(unchecked("`hookrein undo` would restore more than 4,096 files"));
    }
    effects
}

fn plan_effects(plan: &Plan, dry_run: bool, environment: &Environment) -> Vec<Effect> {
    let folders: BTreeSet<_> = plan.writes().filter_map(|step| step.path.parent()).collect();
    let mut effects = Vec::new();
    for step in plan.writes() {
        let path = os_text::from_path(&step.path);
        let is_folder = |node: &SavedNode| matches!(node, SavedNode::Folder { .. });
        let action = match (&step.wanted, &step.found) {
            // The diff shows the file, unless its name says that it holds secrets.
            _ if dry_run && (is_folder(&step.wanted) || hides_content(&path, &environment.home)) => continue,
            _ if dry_run => Action::Read,
            _ if step.verb == UndoVerb::Delete => Action::Delete,
            (SavedNode::Folder { .. }, SavedNode::Folder { .. }) => Action::Chmod,
            (SavedNode::Folder { .. }, SavedNode::Absent) if folders.contains(&*step.path) => continue,
            // A folder in a file's way is moved aside.
            (_, SavedNode::Folder { .. }) => Action::Move,
            (SavedNode::Link(_), SavedNode::Absent) => Action::Link,
            (_, SavedNode::Absent) => Action::Create,
            _ => Action::Modify,
        };
        let effect = Effect::new(action, Target::named(TargetKind::Path, &path));
        effects.push(Effect { tree: action == Action::Move, ..effect }.with(attribute::VIA, VIA_UNDO));
    }
    effects
}

/// Whether a dry run keeps a file's text to itself, since not every secret can be told by its shape.
pub(crate) fn hides_content(path: &str, home: &str) -> bool {
    places::is_secret_file(path, Some(home)) || places::has_secret_name(paths::name(path))
}
