//! Notices an agent that repeats itself without progress: first with context, then, if that is ignored, with a stop.

mod asked;
mod digest;
mod escalation;
mod rules;
mod settings;
mod turn;
mod wording;

use hookrein_sdk::{Call, Configuration, Judgement, Need, Policy, Result};
use rules::{cycle, endless_wait, repeat, rerun_to_filter, retry_refused, same_failure, still_stuck, stuck, undo};
use settings::Settings;
use turn::Turn;

struct Loops;

impl Policy for Loops {
    type Settings = Settings;
    const NAME: &str = "loops";
    const NEEDS: &[Need] = &[Need::History];
    const SETTINGS_HELP: &[(&str, &str)] = settings::HELP;
    hookrein_sdk::rules![
        repeat,
        cycle,
        same_failure,
        undo,
        retry_refused,
        endless_wait,
        rerun_to_filter,
        stuck,
        still_stuck
    ];

    fn configure(settings: &Settings) -> Result<Configuration, String> {
        settings.check().map(|()| Configuration::of::<Self>())
    }

    fn evaluate(call: &Call, settings: &Settings, judgement: &mut Judgement) -> Result {
        if settings.ignores(call) {
            return Ok(());
        }
        if let Some(mut turn) = Turn::if_suspect(call, settings)? {
            let settings = settings.allowing(asked::reruns(&turn.prompt()?));
            if let Some(found) = rules::first_match(&mut turn, &settings)? {
                judgement.add(escalation::finding(&turn, found)?);
                return Ok(());
            }
        }
        judgement.findings.extend(rerun_to_filter::check(call, settings)?);
        Ok(())
    }
}

hookrein_sdk::export!(Loops);
