use hookrein_sdk::{Action, Call, Explanation, Finding, Level, Rule};

pub const RULE: Rule = Rule::ask("credentials", "Reading or changing the files in which a client keeps its sign-in.")
    .strict(Some(Level::Deny));

pub const EXPLANATION: Explanation = Explanation {
    catches: "Reading, copying, changing or deleting a file in which any client keeps its tokens.",
    why: "With the token, the client can be run somewhere that has no guard. With another in its place, the person's \
        sessions go to someone else's account.",
    instead: "Ask the person to sign in or out with the client's own command.",
};

pub fn check(call: &Call) -> impl Iterator<Item = Finding> {
    call.effects.iter().filter(|effect| effect.is_client_credential()).filter_map(|effect| {
        let verb = match effect.action {
            Action::Read => "read",
            action if action.is_change() => "change",
            _ => return None,
        };
        let path = effect.path()?;
        let shown = call.display_path(path);
        Some(RULE.finding(
            path,
            format!("This would {verb} {shown}, which holds a client's sign-in. That is for the person to do."),
        ))
    })
}
