use hookrein_sdk::{Effect, Explanation, Finding, Level, Rule};

pub const RULE: Rule =
    Rule::ask("repository-visibility", "Making a hosted repository public or private.").strict(Some(Level::Deny));

pub const EXPLANATION: Explanation = Explanation {
    catches: "Changing a hosted repository's visibility, and pushing a folder to a new public one.",
    why: "What was public for a minute may have been copied, with its whole history. A repository that turns private \
        loses its stars and its forks for good.",
    instead: "Create a new repository as private, and let the person change who sees it.",
};

pub fn finding(effect: &Effect) -> Finding {
    let name = &effect.target.resolved;
    let message = match effect.to().unwrap_or("private") {
        "public" => format!("This would show {name} and its whole history to everyone. Leave that to the person."),
        other => format!(
            "This would make {name} {other}. If it is public, its stars and forks are lost. Leave that to the person."
        ),
    };
    RULE.finding(name, message)
}
