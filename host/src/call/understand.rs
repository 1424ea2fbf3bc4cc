//! Works out the commands and effects of a request.

use std::path::Path;

use super::{Action, Call, Effect, Operation, Request, Site, Target, TargetKind, edited};
use crate::shell::{self, Analysis};
use crate::text;

/// Bytes of what is sent to a service that an effect carries. More is reported as opaque.
const SENT_LIMIT: usize = 1 << 20;

pub fn understand(request: &Request, site: &Site) -> Call {
    let cwd = &request.cwd;
    let only = |effects| Analysis { effects, ..Analysis::default() };
    let analysis = match &request.operation {
        Operation::Shell { script, dialect } => {
            let mut analysis = shell::analyse(script, *dialect, cwd, site);
            edited::add_patches(&mut analysis, site);
            analysis.commands.iter_mut().for_each(crate::client::mark_nested);
            analysis
        }
        Operation::Read { paths } => {
            only(paths.iter().map(|path| Effect::new(Action::Read, site.path(cwd, path))).collect())
        }
        Operation::Change { edits } => {
            let mut effects = Vec::new();
            edited::add_effects(edits, cwd, site, &mut effects);
            only(effects)
        }
        Operation::Search { path } => only(vec![searched(site.path(cwd, path), site)]),
        Operation::Fetch { urls } => {
            only(urls.iter().map(|url| Effect::new(Action::Fetch, Target::url(url))).collect())
        }
        Operation::WebSearch { query } => only(to_service(Action::Fetch, "web-search", query)),
        Operation::Spawn { kind } => only(vec![Effect::new(Action::Spawn, Target::named(TargetKind::Agent, kind))]),
        Operation::Mcp { server, tool } => only(to_service(Action::Send, &format!("{server}/{tool}"), &request.input)),
        Operation::Other => Analysis::default(),
    };
    Call {
        id: request.id.clone(),
        kind: request.operation.kind(),
        tool: request.tool.clone(),
        cwd: request.cwd.clone(),
        root: site.root.clone(),
        time: request.time,
        commands: analysis.commands,
        effects: analysis.effects,
    }
}

fn searched(target: Target, site: &Site) -> Effect {
    let path = Path::new(&target.resolved);
    let tree = if site.live { path.is_dir() } else { path.extension().is_none() };
    Effect { tree, ..Effect::new(Action::Read, target) }
}

fn to_service(action: Action, service: &str, data: &str) -> Vec<Effect> {
    let target = Target::named(TargetKind::Service, service);
    let mut effects = vec![Effect::new(action, target).with("data", text::shorten(data, SENT_LIMIT))];
    if data.len() > SENT_LIMIT {
        effects.push(Effect::opaque("limit", "it sends more than 1 MiB", Target::none()));
    }
    effects
}
