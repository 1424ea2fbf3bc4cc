use hookrein_sdk::{Call, Judgement, Policy, Result, Rule, Trigger};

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
        for command in call.commands_of("npm") {
            if command.operands().next() == Some("publish") {
                judgement.add(PUBLISH.finding(&command.cwd, format!("Do not publish. {}", settings.advice)));
            }
        }
        Ok(())
    }
}

hookrein_sdk::export!(NoPublish);

#[cfg(test)]
mod tests {
    use hookrein_sdk::testing::{Host, shell};

    use super::*;

    #[test]
    fn only_publishing_is_denied() {
        assert_eq!(Host::new().judge::<NoPublish>(&shell(&["npm publish"])).rules(), ["publish"]);
        assert_eq!(Host::new().judge::<NoPublish>(&shell(&["npm test"])).level(), None);
    }
}
