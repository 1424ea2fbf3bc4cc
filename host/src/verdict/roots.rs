//! The root that a policy is shown, which the paths in its settings are relative to.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::base::os_text;
use crate::base::project;
use crate::chain::Policy;
use crate::model::{Call, TargetKind};
use crate::runtime::EvaluationContext;

/// For each root as the config has it, the roots under which this call is judged.
#[derive(Default)]
pub struct Roots(BTreeMap<PathBuf, BTreeSet<String>>);

impl Roots {
    /// A rule about `src/**` holds in every worktree of the repository, so the policy is asked once for each worktree
    /// that the call reaches into. Nearly always that is the project's own alone.
    pub fn of(&mut self, policy: &Policy, context: &EvaluationContext) -> BTreeSet<String> {
        let call = &context.call;
        if !(context.circumstances.site.live && policy.has_own_paths()) {
            return [call.root.clone()].into();
        }
        let root = policy.root.clone().unwrap_or_else(|| call.root.clone().into());
        self.0.entry(root).or_insert_with_key(|root| reached(root, call)).clone()
    }
}

fn reached(root: &Path, call: &Call) -> BTreeSet<String> {
    let others = project::in_other_worktrees(root);
    let paths = call.effects.iter().filter(|effect| effect.target.kind == TargetKind::Path);
    let root_for = |path: &str| {
        // A worktree may lie inside another.
        let around = others.iter().filter(|(_, top)| Path::new(path).starts_with(top)).max_by_key(|(_, top)| top);
        let is_nearer = |(_, top): &&(PathBuf, PathBuf)| !(root.starts_with(top) && Path::new(path).starts_with(root));
        os_text::from_path(around.filter(is_nearer).map_or(root, |(other, _)| other))
    };
    let roots: BTreeSet<_> = paths.map(|effect| root_for(&effect.target.resolved)).collect();
    if roots.is_empty() { [root_for(&call.cwd)].into() } else { roots }
}
