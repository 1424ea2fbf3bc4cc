//! Works out the commands and effects of a request.

use super::{Call, Operation, Request, Site};
use crate::shell;

pub fn understand(request: &Request, site: &Site) -> Call {
    let analysis = match &request.operation {
        Operation::Shell { script, dialect } => shell::analyse(script, *dialect, &request.cwd, site),
        _ => shell::Analysis::default(),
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
