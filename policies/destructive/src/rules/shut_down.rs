use hookrein_sdk::{Effect, Explanation, Finding, Level, Rule};

pub const RULE: Rule = Rule::ask("shut-down", "Rebooting or shutting down a machine, or cutting off the way into one.")
    .strict(Some(Level::Deny));

pub const EXPLANATION: Explanation = Explanation {
    catches: "`reboot`, `shutdown`, `poweroff` and the like, on this machine or over `ssh`. On another machine, \
        also stopping its ssh server or its network, and closing its firewall in a line with no rule for ssh.",
    why: "Every running job and all unsaved work there is lost, and the machine may not come back.",
    instead: "Restart only the service that needs it.",
};

pub fn finding(effect: &Effect) -> Finding {
    let machine = effect.location().unwrap_or("this machine");
    let message = match effect.resource_type() {
        Some("connection") => format!(
            "`{}` may lock everyone out of {machine}. Keep ssh reachable, or leave it to the person.",
            effect.target.written
        ),
        _ => {
            format!("This would take {machine} down, with all that runs on it. Restart only the service that needs it.")
        }
    };
    RULE.finding(&effect.target.resolved, message)
}
