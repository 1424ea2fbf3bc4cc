//! Work is handed over tested, without debugging lines and without draft commits. It has a rule for each event.

use hookrein_sdk::history::Filter;
use hookrein_sdk::{Action, Call, CallResult, Judgement, Kind, Need, Outcome, Policy, Result, Rule, TargetKind};
use hookrein_sdk::{Trigger, Turn, Via, files, git};

const DRAFT: Rule = Rule::ask("draft", "A push would send a draft commit.");
const DEBUGGING: Rule = Rule::context("debugging", "A call left a debugging line in a file.");
const UNTESTED: Rule = Rule::deny("untested", "The tests have not passed since the last edit.");

#[derive(serde::Deserialize)]
#[serde(default)]
struct Settings {
    runner: String,
    marker: String,
    draft: String,
}

impl Default for Settings {
    fn default() -> Self {
        Self { runner: "pytest".into(), marker: "breakpoint()".into(), draft: "WIP".into() }
    }
}

struct CleanFinish;

impl Policy for CleanFinish {
    type Settings = Settings;
    const NAME: &str = "clean-finish";
    const RULES: &[Rule] = &[DRAFT, DEBUGGING, UNTESTED];
    const NEEDS: &[Need] = &[Need::History, Need::Files];
    const TRIGGERS: &[Trigger] =
        &[Trigger::via(Via::Push), Trigger::All(&[Trigger::AfterCall, Trigger::Changed(".py")]), Trigger::EndOfTurn];

    fn evaluate(call: &Call, settings: &Settings, judgement: &mut Judgement) -> Result {
        for push in call.effects_of(Action::Send) {
            if push.via() == Some(Via::Push) && push.target.kind == TargetKind::Remote {
                for commit in git::commits_to_push(&call.cwd, &push.target.resolved, "HEAD")? {
                    if commit.message.starts_with(&settings.draft) {
                        let paths = git::paths_of_commit(&call.cwd, &commit.id)?;
                        let first = paths.first().map_or("nothing", String::as_str);
                        let fix = if git::head(&call.cwd)?.as_ref() == Some(&commit) { "Amend" } else { "Squash" };
                        let message = format!("This would push a draft, which changes {first}. {fix} that commit.");
                        judgement.add(DRAFT.finding(&commit.id, message));
                    }
                }
            }
        }
        Ok(())
    }

    fn after_call(_: &Call, result: &CallResult, settings: &Settings, judgement: &mut Judgement) -> Result {
        let Settings { marker, .. } = settings;
        for file in result.changed.iter().flatten() {
            if file.path.ends_with(".py") && file.action != Action::Delete {
                let before = git::committed_content(&file.path)?.unwrap_or_default();
                if files::read_text(&file.path)?.contains(marker) && !String::from_utf8_lossy(&before).contains(marker)
                {
                    let message = format!("The file now has `{marker}`. Take it out before you finish.");
                    judgement.add(DEBUGGING.finding(&file.path, message));
                }
            }
        }
        Ok(())
    }

    fn end_of_turn(_: &Turn, Settings { runner, .. }: &Settings, judgement: &mut Judgement) -> Result {
        let succeeded = || Filter::new().outcome(Outcome::Ok);
        if let Some(edit) = succeeded().kind(Kind::Edit).kind(Kind::Write).latest()?
            && succeeded().program(runner).after(edit.number).latest()?.is_none()
        {
            judgement.add(UNTESTED.finding(runner, format!("Run {runner}, and fix what fails.")));
        }
        Ok(())
    }
}

hookrein_sdk::export!(CleanFinish);
