use hookrein_sdk::{Effect, Explanation, Finding, Level, Operation, ResourceClass, Rule};

use crate::context::Context;
use crate::resources::{is_production, whereabouts};
use crate::zones::Zone;

pub const RULE: Rule =
    Rule::ask("drop-resource", "Dropping a database, table, volume or bucket, or tearing down infrastructure.")
        .strict(Some(Level::Deny));

pub const EXPLANATION: Explanation = Explanation {
    catches: "Dropping a database or a table, deleting or overwriting all its rows, deleting a volume, a bucket, a \
        hosted repository or all containers, tearing down infrastructure, and an HTTP request that deletes something \
        on another machine. A test target may go: an emulator, a cluster such as kind, or a local database whose name \
        starts or ends with a word such as `test` or `tmp`. So may what this session made, outside production.",
    why: "No copy of the data is on this machine, and others may depend on it.",
    instead: "Work on a throwaway copy, or let the person run it. Targets that are always safe go in the config's \
        `[targets]` as `test`, or by name in the setting `disposable_resources`.",
};

pub fn check(context: &Context, effect: &Effect) -> Option<Finding> {
    let is_throwaway_file =
        |file: &str| context.zones.of(file) == Zone::Scratch || context.agent_files.made(file, effect);
    let is_own_server =
        effect.resource_class() == Some(ResourceClass::Local) && effect.resource_type() == Some("endpoint");
    let may_go = is_own_server
        || effect.resource_file().is_some_and(is_throwaway_file)
        || (!is_production(effect) && context.made.includes(context.call, effect));
    let finding = (!may_go).then(|| RULE.finding(&effect.target.resolved, message(context, effect)))?;
    // Stopped containers seldom hold anything.
    Some(if effect.is_filtered() { finding.at(Level::Context) } else { finding })
}

fn message(context: &Context, effect: &Effect) -> String {
    let (name, kind, at) = (&effect.target.written, effect.resource_type().unwrap_or("resource"), whereabouts(effect));
    // What has no name of its own goes by its command.
    let is_command = context.call.program_of(effect).is_some_and(|program| name.split(' ').next() == Some(program));
    let a = if kind == "infrastructure" || kind == "state" { "" } else { "a " };
    let subject = match kind {
        "infrastructure" => name.clone(),
        _ if name.starts_with("all ") || name.starts_with("every ") || name.ends_with(&format!(" {kind}s")) => {
            name.clone()
        }
        _ => format!("the {kind} {name}"),
    };
    let (loss, instead) = match effect.operation() {
        Some(Operation::Overwrite) if kind == "schedule" => {
            (format!("This would replace every entry of the {name}{at}"), "Start from `crontab -l`")
        }
        Some(Operation::Overwrite) if kind == "setting" => {
            (format!("This would replace every entry of the stored {name}{at}"), "Add to its old value")
        }
        Some(Operation::Overwrite) => {
            (format!("This would overwrite every row of {name}{at}"), "Name the rows with a condition")
        }
        Some(Operation::Empty) => {
            (format!("This would delete every row of {name}{at}"), "Name the rows with a condition")
        }
        _ if effect.is_mirror() => (
            format!("This would delete whatever the source lacks from {name}{at}"),
            "Do a dry run, or copy without deleting",
        ),
        _ if kind == "endpoint" => (format!("This request would delete {name}{at}"), "Check first what it holds"),
        _ if kind == "container" => {
            (format!("This would remove {subject}{at}, data included"), "Remove only those that you started, by name")
        }
        _ if is_command => (format!("`{name}` would destroy {a}{kind}{at}"), "Work on a throwaway copy"),
        _ => (format!("This would destroy {subject}{at}"), "Work on a throwaway copy"),
    };
    format!("{loss}, and that cannot be undone. {instead}, or leave it to the person.")
}
