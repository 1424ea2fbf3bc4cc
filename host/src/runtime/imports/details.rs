//! `wit/details.wit`.

use crate::base::os_text;
use crate::effects::change::{self, Content};
use crate::model::EventDetails;
use crate::runtime::EvaluationContext;
use crate::runtime::bindings::details;
use crate::runtime::state::State;

/// Units of work for each path that is looked at on the disk.
const PATH_COST: usize = 20_000;

impl details::Host for State {
    fn input(&mut self) -> wasmtime::Result<String> {
        self.tell(|context, work| {
            work.add(context.request.input.len());
            context.request.input.clone()
        })
    }

    fn changes(&mut self) -> wasmtime::Result<Vec<details::Change>> {
        self.tell(|context, work| {
            work.add(context.request.input.len());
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
            let environment = &context.circumstances.site;
            let changes = match &context.details {
                EventDetails::BeforeCall => change::changes(&context.request, &context.call, environment),
                later => change::real_changes(later.changed().unwrap_or_default(), environment),
            };
            changes
                .into_iter()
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
        self.tell(|context, _| attribute(context, &name))
    }

    fn guarded_paths(&mut self) -> wasmtime::Result<Vec<details::GuardedPath>> {
        self.tell(|context, work| {
            let paths = context.guarded_paths();
            work.add(paths.len() * PATH_COST);
            paths
                .iter()
                .map(|guarded| details::GuardedPath {
                    path: os_text::from_path(&guarded.path),
                    tree: guarded.tree,
                    role: guarded.role.as_str().into(),
                    keys: guarded.keys.iter().map(|&key| key.into()).collect(),
                })
                .collect()
        })
    }
}

fn attribute(context: &mut EvaluationContext, name: &str) -> Option<String> {
    let EvaluationContext { circumstances: known, request, history, configured_levels, .. } = context;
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
        _ => {
            let rule = name.strip_prefix("level:")?;
            configured_levels.iter().find(|(id, _)| id == rule).map(|(_, level)| level.as_str().into())
        }
    }
}
