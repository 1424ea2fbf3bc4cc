use hookrein_sdk::{Effect, Explanation, Finding, Level, Rule};

pub const RULE: Rule =
    Rule::context("unpushed-commits", "Leaving commits that were never pushed on no branch.").strict(Some(Level::Ask));

pub const EXPLANATION: Explanation = Explanation {
    catches: "A reset, or the deletion of a local branch, after which some commits are on no branch, tag or remote.",
    why: "Git keeps such commits only for a while, and nothing shows that they are gone.",
    instead: "If they are still wanted, give them a branch with `git branch NAME COMMIT`.",
};

pub fn check(effect: &Effect) -> Option<Finding> {
    let (count, newest) = (effect.unpushed()?, effect.commits().next()?);
    let (what, them) = match count {
        0 => return None,
        1 => ("a commit that was".into(), "it"),
        _ => (format!("{count} commits that were"), "them"),
    };
    let message =
        format!("This leaves {what} never pushed on no branch. `git branch NAME {newest}` brings {them} back.");
    Some(RULE.finding(&effect.target.resolved, message))
}
