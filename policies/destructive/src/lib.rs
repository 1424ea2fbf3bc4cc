//! Stops what cannot be undone.

mod agent_files;
mod context;
mod earlier_moves;
mod loss;
mod moves;
mod overwrite;
mod prompt;
mod refs;
mod remote_files;
mod remote_folders;
mod requested;
mod resources;
mod rules;
mod settings;
mod unsaved;
mod zones;

use context::Context;
use hookrein_sdk::{Action, Call, Cause, Effect, Finding, Judgement, Kind, Need, Policy, ProblemKind, Result};
use hookrein_sdk::{Rule, TargetKind, Trigger};
use moves::Moves;
use rules::*;
use settings::Settings;

/// More findings of one rule would only bury the first, so one finding stands for the rest.
const FINDINGS_PER_RULE: usize = 16;

struct Destructive;

impl Policy for Destructive {
    type Settings = Settings;
    const NAME: &str = "destructive";
    const NEEDS: &[Need] = &[Need::Files, Need::History];
    const SETTINGS_HELP: &[(&str, &str)] = settings::HELP;
    const TRIGGERS: &[Trigger] = &[
        Trigger::Action(Action::Delete),
        Trigger::All(&[Trigger::Kind(Kind::Shell), Trigger::Action(Action::Modify)]),
        Trigger::All(&[Trigger::Kind(Kind::Write), Trigger::Action(Action::Modify)]),
        Trigger::All(&[Trigger::Kind(Kind::Mcp), Trigger::Action(Action::Modify)]),
        Trigger::Target("/dev/"),
        Trigger::Action(Action::Move),
        Trigger::Action(Action::Link),
        Trigger::Action(Action::Chmod),
        Trigger::cause(Cause::Limit),
        Trigger::cause(Cause::Interactive),
    ];
    // Their targets do not say all that would be lost, or others depend on them.
    const ALWAYS_ASKS: &[Rule] = &[
        shared_branch::RULE,
        drop_stash::RULE,
        delete_history::RULE,
        unseen::RULE,
        unknown_tree::RULE,
        empty_variable::RULE,
        destroying_apply::RULE,
        repository_visibility::RULE,
        shut_down::RULE,
    ];
    hookrein_sdk::rules![
        delete_home,
        delete_project,
        delete_history,
        delete_outside,
        discard_work,
        delete_file,
        delete_data,
        replace_secrets,
        overwrite_work,
        not_saved,
        drop_stash,
        shared_branch,
        other_branch,
        unpushed_commits,
        write_device,
        mass_permissions,
        drop_resource,
        destroying_apply,
        change_production,
        repository_visibility,
        shut_down,
        kill_by_name,
        empty_variable,
        unknown_tree,
        unseen,
    ];

    fn evaluate(call: &Call, settings: &Settings, judgement: &mut Judgement) -> Result {
        let context = Context::new(call, settings);
        let mut moves = Moves::default();
        for effect in &call.effects {
            // What the line first moves into a folder is deleted with that folder.
            let moved_in = moves.follow(effect).into_iter().map(|moved| (moved, loss::judge(&context, moved)));
            for (judged, answer) in moved_in.chain([(effect, judge(&context, effect))]) {
                match answer {
                    Ok(found) => {
                        if let Some(finding) = found.and_then(|finding| requested::weigh(&context, judged, finding)) {
                            judgement.add(finding);
                        }
                    }
                    Err(problem) if problem.kind == ProblemKind::Unavailable => {}
                    Err(problem) => judgement.cannot_judge(problem.message),
                }
            }
        }
        judgement.condense(FINDINGS_PER_RULE);
        Ok(())
    }
}

fn judge(context: &Context, effect: &Effect) -> Result<Option<Finding>> {
    use {Action as A, TargetKind as T};
    Ok(match (effect.action, effect.target.kind) {
        (A::Opaque, T::None) => unseen::check(effect),
        (A::Opaque, T::Path | T::RemotePath) => write_device::check_unknown_program(effect),
        (A::Create | A::Modify, T::Path | T::RemotePath) if write_device::is_device(&effect.target.resolved) => {
            Some(write_device::finding(effect))
        }
        (A::Delete, T::Path | T::RemotePath) if effect.target.resolved.is_empty() => {
            empty_variable::check(context, effect).or_else(|| unknown_tree::check(effect))
        }
        (A::Delete, T::Path) => loss::judge(context, effect)?,
        (A::Move, T::Path) if effect.to().is_some_and(zones::is_null_device) => loss::judge(context, effect)?,
        (A::Move | A::Link, T::Path) | (A::Move, T::RemotePath) => delete_home::check_displaced(context, effect),
        (A::Modify, T::Path) => overwrite::judge(context, effect)?,
        (A::Delete, T::RemotePath) => remote_files::judge_deletion(context, effect),
        (A::Modify, T::RemotePath) => remote_files::judge_write(context, effect),
        (A::Chmod, T::Path | T::RemotePath) => mass_permissions::check(context, effect),
        (A::Delete | A::Modify, T::Ref) => refs::judge(context, effect),
        (A::Delete | A::Modify, T::Resource) => resources::judge(context, effect),
        _ => None,
    })
}

/// Whether `word` is in a list that spaces separate. A member may start or end with `*`.
fn listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|member| match (member.strip_prefix('*'), member.strip_suffix('*')) {
        (Some(end), _) => word.ends_with(end),
        (_, Some(start)) => word.starts_with(start),
        _ => word == member,
    })
}

hookrein_sdk::export!(Destructive);
