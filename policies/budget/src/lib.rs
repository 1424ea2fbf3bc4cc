//! Tells an agent that has used much of its context, calls or spawns to wrap up, and can stop it if it goes on.

mod rules;
mod settings;
#[cfg(test)]
mod tests;

use hookrein_sdk::history::Filter;
use hookrein_sdk::{Call, Configuration, Judgement, Need, Policy, Result, Trigger, details};
use rules::{Usage, spent, wrap_up};
use settings::{Agents, Settings};

struct Budget;

impl Policy for Budget {
    type Settings = Settings;
    const NAME: &str = "budget";
    const NEEDS: &[Need] = &[Need::History];
    const SETTINGS_HELP: &[(&str, &str)] = settings::HELP;
    hookrein_sdk::rules![wrap_up, spent];

    fn configure(settings: &Settings) -> Result<Configuration, String> {
        settings.check()?;
        let triggers = if settings.agents == Agents::All { Vec::new() } else { vec![Trigger::Subagent] };
        Ok(Configuration { triggers, ..Configuration::of::<Self>() })
    }

    fn evaluate(call: &Call, settings: &Settings, judgement: &mut Judgement) -> Result {
        let (agent, measures) = (details::agent(), settings.measures());
        for measure in &measures {
            let Some(used) = (measure.used)() else { continue };
            let usage = Usage { agent: &agent, measure, used };
            if let Some(finding) = spent::check(call, settings, &usage) {
                judgement.add(finding);
            } else if let Some(finding) = wrap_up::check(&usage)? {
                judgement.add(finding);
            }
        }
        if measures.iter().any(|measure| measure.stop.is_some()) {
            // The figures come from the history, and one that cannot be read would pass for an unspent budget.
            Filter::new().latest()?;
        }
        Ok(())
    }
}

hookrein_sdk::export!(Budget);
