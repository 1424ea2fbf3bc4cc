use hookrein_sdk::history::Filter;
use hookrein_sdk::{Call, Command, Effect, Explanation, Finding, Level, Outcome, Rule, git};

pub const RULE: Rule = Rule::ask("drop-stash", "Dropping a stash that has not been applied, or all stashes.")
    .flow(None)
    .strict(Some(Level::Deny));

pub const EXPLANATION: Explanation = Explanation {
    catches: "`git stash clear`, and `git stash drop` of any stash but the one that was just applied.",
    why: "A stash is often the only copy of its work, and older ones may be the person's.",
    instead: "Leave the stash, or use `git stash pop`, which drops it only once it has been applied.",
};

/// Earlier calls of git in which the use of a stash is looked for.
const GIT_CALL_LIMIT: u32 = 100;

pub fn check(call: &Call, effect: &Effect) -> Option<Finding> {
    if effect.tree {
        return Some(RULE.finding("stash", "This would drop every stash, and the work in them. Leave them."));
    }
    let is_older = call.command_of(effect).is_some_and(|git| {
        git.operands().skip_while(|word| *word != "drop").nth(1).is_some_and(|name| !matches!(name, "0" | "stash@{0}"))
    });
    let message = "This would drop a stash that has not been applied, and the work in it. Leave it, or pop it.";
    (is_older || !newest_stash_was_applied(call, effect)).then(|| RULE.finding("stash", message))
}

/// Whether the last thing done to the stash was to apply it, so that its work is on the disk.
fn newest_stash_was_applied(call: &Call, effect: &Effect) -> bool {
    let last_step = |commands: &[Command], failed: bool| {
        commands.iter().rev().filter(|command| command.program() == "git").find_map(|git| {
            let is = |verb| git.has_subcommand(&["stash", verb]);
            // A pop that meets a conflict keeps the stash, and a pipe can hide that it failed.
            let applied = is("apply") || (is("pop") && (failed || !git.decisive));
            (applied || is("drop") || is("pop") || git::is_stashing(git)).then_some(applied)
        })
    };
    let in_line = call.commands.get(..effect.command.unwrap_or_default() as usize).unwrap_or_default();
    let in_history = || {
        let calls =
            Filter::new().program("git").outcome(Outcome::Ok).outcome(Outcome::Failed).outcome(Outcome::Pending);
        let events = calls.events(GIT_CALL_LIMIT).ok()?;
        events.iter().find_map(|event| last_step(&event.call().ok()?.commands, event.outcome != Outcome::Ok))
    };
    last_step(in_line, false).or_else(in_history).unwrap_or(false)
}
