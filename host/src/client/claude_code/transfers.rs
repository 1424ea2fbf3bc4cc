//! The files and data that Claude Code's tools move, beyond what their operations say.

use crate::client::json::JsonObject;
use crate::client::tool;
use crate::model::{Action, Effect, Environment, Request, attribute};

/// `effects` are those of the request's operation.
pub fn add_transfers(request: &Request, environment: &Environment, effects: &mut Vec<Effect>) {
    let input = || JsonObject::of(&request.input);
    let file = |action, path: &str| {
        Effect::new(action, environment.path(&request.cwd, &tool::with_home(path, &environment.home)))
    };
    let read: Vec<String> = match request.tool.as_str() {
        "Artifact" => {
            let input = input();
            if let Some(folder) = input.text("out_dir").filter(|_| input.is("action", "read_asset")) {
                // The file's ending depends on the asset's type.
                let path = format!("{folder}/{}", input.text("asset_id").unwrap_or_default());
                effects.push(file(Action::Create, &path));
                return;
            }
            input.text("file_path").into_iter().chain(input.get::<Vec<_>>("file_paths").unwrap_or_default()).collect()
        }
        "Projects" => input().text("local_path").into_iter().collect(),
        "Workflow" => input().text("scriptPath").into_iter().collect(),
        "Monitor" => {
            // They go to the server in a header.
            let protocols = input().object("ws").get::<Vec<String>>("protocols").unwrap_or_default();
            let opened = effects.first().filter(|effect| effect.command.is_none() && !protocols.is_empty());
            let sent = opened.map(|fetch| Effect::new(Action::Send, fetch.target.clone()));
            return effects.extend(sent.map(|sent| sent.with(attribute::DATA, protocols.join(", "))));
        }
        _ => return,
    };
    for sent in effects.iter_mut().filter(|effect| effect.action == Action::Send) {
        sent.sources = (0..read.len() as u32).collect();
    }
    effects.splice(..0, read.iter().map(|path| file(Action::Read, path)));
}
