use hookrein_sdk::{Effect, Explanation, Finding, Level, Rule};

use crate::context::Context;
use crate::listed;

pub const RULE: Rule =
    Rule::ask("empty-variable", "A deletion that starts at `/`, or in another folder, if a variable is empty.")
        .flow(None)
        .strict(Some(Level::Deny));

pub const EXPLANATION: Explanation = Explanation {
    catches: "`rm -rf \"$DIR/\"*` and `cd $DIR && rm -rf *`, where the value of $DIR is not known.",
    why: "If the variable is empty, the first deletes everything below / and the second empties the home.",
    instead: "Spell out the path, or test the variable first: with `${DIR:?}` in bash, `if ($DIR)` in PowerShell, or \
        `if defined DIR` in cmd.",
};

const USUAL_HOME_FOLDERS: &str = "Desktop Documents Downloads Library Movies Music Pictures Videos .aws .config .gnupg \
    .kube .local .ssh";

/// For a deletion whose path starts with something unknown.
pub fn check(context: &Context, effect: &Effect) -> Option<Finding> {
    let written = effect.target.written.as_str();
    let may_be_empty = |name: &&str| is_variable(name) && !context.requires_variable(name);
    let advice = |name| format!("Test it first, as ${{{name}:?}} does in bash, or spell out the path.");
    if !effect.tree {
        return None;
    }
    if let Some((name, rest)) = written.strip_prefix("${").and_then(|written| written.split_once('}'))
        && rest.starts_with('/')
        && is_all_of_home_or_system(context, rest)
        && may_be_empty(&name)
    {
        return Some(RULE.finding(written, format!("If ${name} is empty, this deletes {rest}. {}", advice(name))));
    }
    let cwd = &context.call.command_of(effect)?.cwd;
    let name = cwd.strip_prefix("${")?.strip_suffix('}').filter(may_be_empty)?;
    // A `cd` to nothing leads to the home, or stays where the line began.
    let first = written.trim_start_matches("./").split('/').next().unwrap_or_default();
    let what = match written.trim_matches(['.', '/', '*']) {
        "" => "empties another folder".into(),
        _ if listed(USUAL_HOME_FOLDERS, first) => format!("deletes {written} in the home"),
        _ => return None,
    };
    Some(RULE.finding(cwd, format!("If ${name} is empty, this {what}. {}", advice(name))))
}

fn is_all_of_home_or_system(context: &Context, path: &str) -> bool {
    let folder = path.trim_end_matches(['/', '*']);
    folder.is_empty() || context.zones.is_home_or_system(folder)
}

/// It is a variable's name, and not a substitution.
fn is_variable(name: &str) -> bool {
    name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}
