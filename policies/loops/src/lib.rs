//! Notices an agent that repeats itself without progress: first with context, then, if that is ignored, with a stop.

mod asked;
mod gist;
mod rules;
mod settings;
mod stop;
mod trail;
mod wording;

use hookrein_sdk::{Call, Configuration, Judgement, Need, Policy, Result, Rule};
use rules::{cycle, polling, refused, repeat, undo, variation};
use settings::Settings;
use trail::Trail;

struct Loops;

impl Policy for Loops {
    type Settings = Settings;
    const NAME: &str = "loops";
    const NEEDS: &[Need] = &[Need::History];
    const SETTINGS_HELP: &[(&str, &str)] = settings::HELP;
    const RULES: &[Rule] = &[
        repeat::RULE,
        cycle::RULE,
        variation::RULE,
        undo::RULE,
        refused::RULE,
        polling::RULE,
        stop::STUCK,
        stop::STILL_STUCK,
    ];

    fn configure(settings: &Settings) -> Result<Configuration, String> {
        settings.check().map(|()| Configuration::of::<Self>())
    }

    fn evaluate(call: &Call, settings: &Settings, judgement: &mut Judgement) -> Result {
        if settings.ignores(call) {
            return Ok(());
        }
        let Some(mut trail) = Trail::if_suspect(call, settings)? else { return Ok(()) };
        let settings = settings.allowing(asked::reruns(&trail.prompt()?));
        if let Some(found) = rules::first_match(&mut trail, &settings)? {
            judgement.add(stop::graduate(&trail, found)?);
        }
        Ok(())
    }
}

hookrein_sdk::export!(Loops);
