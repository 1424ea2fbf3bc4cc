use hookrein_sdk::{Action, Call, Judgement, Policy, Result, Rule, Trigger, Via};

const PUBLISH: Rule = Rule::deny("publish", "Publishing a package to npm.");

#[derive(serde::Deserialize)]
#[serde(default)]
struct Settings {
    advice: String,
}

impl Default for Settings {
    fn default() -> Self {
        Self { advice: "Ask the person to release it.".into() }
    }
}

struct NoPublish;

impl Policy for NoPublish {
    type Settings = Settings;
    const NAME: &str = "{{name}}";
    const RULES: &[Rule] = &[PUBLISH];
    const TRIGGERS: &[Trigger] = &[Trigger::program("npm")];
    const SETTINGS_HELP: &[(&str, &str)] = &[("advice", "Ends the message that the agent reads.")];

    fn evaluate(call: &Call, settings: &Settings, judgement: &mut Judgement) -> Result {
        for effect in call.effects_of(Action::Send) {
            if effect.via() == Some(Via::Publish) && call.program_of(effect) == Some("npm") {
                let message = format!("Do not publish. {}", settings.advice);
                judgement.add(PUBLISH.finding(&effect.target.resolved, message));
            }
        }
        Ok(())
    }
}

hookrein_sdk::export!(NoPublish);

#[cfg(test)]
mod tests {
    use hookrein_sdk::testing::{Host, effect, shell};

    use super::*;

    #[test]
    fn only_publishing_is_denied() {
        let upload = effect(Action::Send, "https://registry.example").with("via", "publish");
        let publishing = shell(&["npm publish"]).causing(upload);
        assert_eq!(Host::new().judge::<NoPublish>(&publishing).rules(), ["publish"]);
        assert_eq!(Host::new().judge::<NoPublish>(&shell(&["npm test"])).level(), None);
    }
}
