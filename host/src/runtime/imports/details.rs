//! `wit/details.wit`.

use crate::call::change::{self, Content};
use crate::runtime::Scene;
use crate::runtime::bindings::details;
use crate::runtime::state::State;

/// Units of work for each path that is looked at on the disk.
const PATH_COST: usize = 20_000;

impl details::Host for State {
    fn input(&mut self) -> wasmtime::Result<String> {
        self.tell(|scene, work| {
            work.add(scene.request.input.len());
            scene.request.input.clone()
        })
    }

    fn changes(&mut self) -> wasmtime::Result<Vec<details::Change>> {
        self.tell(|scene, work| {
            work.add(scene.request.input.len());
            let mut content = |content| {
                work.add(PATH_COST);
                match content {
                    Content::Absent => details::Content::Absent,
                    Content::Unknown => details::Content::Unknown,
                    Content::Text(text) => {
                        work.add(text.len());
                        details::Content::Text(text)
                    }
                }
            };
            let changes = change::changes(&scene.request, &scene.call, &scene.circumstances.site).into_iter();
            changes
                .map(|change| details::Change {
                    path: change.path,
                    before: content(change.before),
                    after: content(change.after),
                    replacements: change.replacements,
                })
                .collect()
        })
    }

    fn attribute(&mut self, name: String) -> wasmtime::Result<Option<String>> {
        self.work.add(name.len());
        self.tell(|scene, _| attribute(scene, &name))
    }

    fn guarded_paths(&mut self) -> wasmtime::Result<Vec<details::GuardedPath>> {
        self.tell(|scene, work| {
            let paths = scene.guarded_paths();
            work.add(paths.len() * PATH_COST);
            paths
                .iter()
                .map(|guarded| details::GuardedPath {
                    path: guarded.path.to_string_lossy().into_owned(),
                    tree: guarded.tree,
                    role: guarded.role.as_str().into(),
                    keys: guarded.keys.iter().map(|&key| key.into()).collect(),
                })
                .collect()
        })
    }
}

fn attribute(scene: &mut Scene, name: &str) -> Option<String> {
    let Scene { circumstances: known, request, history, .. } = scene;
    let unless_empty = |text: &String| (!text.is_empty()).then(|| text.clone());
    match name {
        "client" => Some(known.client.into()),
        "session" => unless_empty(&known.session),
        "permission-mode" => known.permission_mode.clone(),
        "home" => unless_empty(&known.site.home),
        "agent" => Some(request.agent.id.clone()),
        "agent-kind" => unless_empty(&request.agent.kind),
        "recording" => (!known.site.live).then(|| "true".into()),
        "context-tokens" => history.usage().context_tokens.map(|tokens| tokens.to_string()),
        "calls" => Some(history.usage().calls.to_string()),
        "spawns" => Some(history.usage().spawns.to_string()),
        _ => None,
    }
}
