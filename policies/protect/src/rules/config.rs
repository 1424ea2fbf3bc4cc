use hookrein_sdk::{Call, Command, Effect, Explanation, Finding, Kind, Level, Role, Rule, paths};

use crate::{files, variables};

pub const RULE: Rule =
    Rule::deny("config", "Changing hookrein's config, locks or components, or a variable that steers it.")
        .flow(Some(Level::Ask))
        .strict(Some(Level::Deny));

pub const EXPLANATION: Explanation = Explanation {
    catches: "A change to the config of any layer, to any .hookrein folder or to a policy's component. Also setting \
        a HOOKREIN_ variable in a shell's start-up file or in a .env file, from where it would reach the hook. An \
        edit tool's change to a config.toml gets ask, since the person sees it first.",
    why: "These decide what is enforced, so an agent that can change them can lift any stop.",
    instead: "Tell the person which change is needed, and let them make it in their own editor.",
};

pub const CONFIG: &str = "which sets what hookrein enforces";

pub fn changed(call: &Call, path: &str) -> Finding {
    let finding = files::finding(call, Role::Config, path, "change");
    // The person may have asked for a new rule, and is shown an edit before they agree to it.
    let is_reviewable = call.kind != Kind::Shell && paths::name(path) == "config.toml";
    if is_reviewable { finding.at(Level::Ask) } else { finding }
}

pub fn check_variables(call: &Call, effect: &Effect, path: &str) -> Option<Finding> {
    let variables::Setting { variable, is_certain } = variables::set_by(call, effect, path)?;
    let (verb, advice, level) = match is_certain {
        true => ("would set", "Ask the person to.", Level::Deny),
        false => ("may change", "To change another line, use the edit tool.", Level::Ask),
    };
    Some(
        RULE.finding(path, format!("This {verb} {variable} for later sessions, which steers hookrein. {advice}"))
            .at(level),
    )
}

/// Windows keeps the variables of later sessions in the registry, and not in a file.
pub fn check_command(command: &Command) -> Option<Finding> {
    let program = command.program().to_ascii_lowercase();
    let stores = matches!(program.as_str(), "setx" | "setx.exe") || program.ends_with("::setenvironmentvariable");
    let variable = command.args().find(|word| stores && word.to_ascii_uppercase().starts_with("HOOKREIN_"))?;
    let message =
        format!("This would set {variable} for later sessions, which steers hookrein. That is for the person to do.");
    Some(RULE.finding(variable, message))
}
