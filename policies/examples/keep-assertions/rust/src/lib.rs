//! While the tests are failing, an edit that takes assertions out of a file is put to the person.

use hookrein_sdk::history::Filter;
use hookrein_sdk::{Action, Call, Explanation, Judgement, Need, Outcome, Policy, Result, Rule, Trigger, details};

const WEAKENED: Rule = Rule::ask("weakened", "An edit removes assertions while the tests are failing.");

const EXPLANATION: Explanation = Explanation {
    catches: "An edit that leaves a file with fewer assertions, after a test run that failed.",
    why: "Tests that pass because they check less prove nothing.",
    instead: "Fix the code. If the test is wrong, say so and let the person decide.",
};

#[derive(serde::Deserialize)]
#[serde(default)]
struct Settings {
    runners: Vec<String>,
    marker: String,
}

impl Default for Settings {
    fn default() -> Self {
        Self { runners: vec!["pytest".into()], marker: "assert".into() }
    }
}

struct KeepAssertions;

impl Policy for KeepAssertions {
    type Settings = Settings;
    const NAME: &str = "keep-assertions";
    const RULES: &[Rule] = &[WEAKENED];
    const EXPLANATIONS: &[(Rule, Explanation)] = &[(WEAKENED, EXPLANATION)];
    const TRIGGERS: &[Trigger] = &[Trigger::Action(Action::Modify)];
    const NEEDS: &[Need] = &[Need::History];

    fn evaluate(_: &Call, settings: &Settings, judgement: &mut Judgement) -> Result {
        let test_runs = settings.runners.iter().fold(Filter::new(), |filter, runner| filter.program(runner));
        for change in details::changes() {
            let (Some(before), Some(after)) = (change.before.text(), change.after.text()) else { continue };
            let lost = before.matches(&settings.marker).count().saturating_sub(after.matches(&settings.marker).count());
            if lost > 0 && test_runs.latest()?.is_some_and(|run| run.outcome == Outcome::Failed) {
                let message = format!("The tests fail, and this removes {lost} of their assertions. Fix the code.");
                judgement.add(WEAKENED.finding(&change.path, message));
            }
        }
        Ok(())
    }
}

hookrein_sdk::export!(KeepAssertions);
