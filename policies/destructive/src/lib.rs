//! Stops what cannot be undone.

mod deletion;
mod machine;
mod own;
mod places;
mod refs;
mod rules;
mod work;

use hookrein_sdk::{Action, Call, Effect, Finding, Glob, Judgement, Kind, Need, Policy, ProblemKind, Result, Rule};
use hookrein_sdk::{TargetKind, Trigger};
use own::Own;
use places::Places;

/// More findings than this would only bury the first.
const FINDING_LIMIT: usize = 32;

#[derive(Default, serde::Deserialize)]
#[serde(default)]
struct Settings {
    disposable: Vec<Glob>,
    disposable_resources: Vec<Glob>,
    shared_branches: Vec<Glob>,
}

/// What every check needs.
struct Scene<'a> {
    call: &'a Call,
    settings: &'a Settings,
    places: Places<'a>,
    own: Own<'a>,
}

struct Destructive;

impl Policy for Destructive {
    type Settings = Settings;
    const NAME: &str = "destructive";
    const RULES: &[Rule] = rules::ALL;
    const NEEDS: &[Need] = &[Need::Files, Need::History];
    const TRIGGERS: &[Trigger] = &[
        Trigger::Action(Action::Delete),
        Trigger::All(&[Trigger::Kind(Kind::Shell), Trigger::Action(Action::Modify)]),
        Trigger::Target("/dev/"),
        Trigger::Action(Action::Move),
        Trigger::Action(Action::Chmod),
        Trigger::Attribute("cause", "limit"),
        Trigger::Attribute("cause", "interactive"),
    ];
    const SETTINGS_HELP: &[(&str, &str)] = &[
        ("disposable", "More paths that may be deleted freely, as globs."),
        ("disposable_resources", "Databases, volumes and other resources that may be dropped freely, as globs."),
        ("shared_branches", "More branches that others build on, as globs."),
    ];

    fn evaluate(call: &Call, settings: &Settings, judgement: &mut Judgement) -> Result {
        let scene = Scene { call, settings, places: Places::new(call, settings), own: Own::new(call) };
        for effect in &call.effects {
            match judge(&scene, effect) {
                Ok(None) => {}
                // A denial is never left out, or lesser findings could be used to hide it.
                Ok(Some(finding))
                    if judgement.findings.len() < FINDING_LIMIT || judgement.level() < Some(finding.level) =>
                {
                    judgement.add(finding);
                }
                Ok(Some(_)) => {}
                Err(problem) if problem.kind == ProblemKind::Unavailable => {}
                Err(problem) => judgement.cannot_judge(problem.message),
            }
        }
        Ok(())
    }
}

fn judge(scene: &Scene, effect: &Effect) -> Result<Option<Finding>> {
    use {Action as A, TargetKind as T};
    Ok(match (effect.action, effect.target.kind) {
        (A::Opaque, T::None) => unseen(effect),
        (A::Opaque, T::Path | T::RemotePath) => machine::handed_disk(effect),
        (A::Create | A::Modify, T::Path | T::RemotePath) if machine::is_device(&effect.target.resolved) => {
            Some(machine::device(effect))
        }
        (A::Delete, T::Path) => deletion::deleted(scene, effect)?,
        (A::Move, T::Path) => deletion::moved(scene, effect)?,
        (A::Modify, T::Path) => deletion::overwritten(scene, effect)?,
        (A::Delete, T::RemotePath) => machine::remote_deletion(effect),
        (A::Chmod, T::Path) => machine::permissions(scene, effect),
        (A::Delete | A::Modify, T::Ref) => refs::judge(scene, effect),
        (A::Delete, T::Resource) => machine::resource(scene, effect),
        _ => None,
    })
}

fn unseen(effect: &Effect) -> Option<Finding> {
    let (cause, reason) = (effect.attributes.get("cause")?, effect.reason.as_deref()?);
    let advice = match cause {
        "limit" => "Split it into smaller commands.",
        "interactive" => "Run the commands themselves, each as a call.",
        _ => return None,
    };
    Some(rules::UNSEEN.finding(cause, format!("What this would do cannot be checked: {reason}. {advice}")))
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
