use hookrein_sdk::{Explanation, Finding, Level, Rule, paths, places};

use crate::context::Context;
use crate::overwrite::{Replacement, lines};

pub const RULE: Rule =
    Rule::ask("replace-secrets", "Overwriting a key, a `.env` file or a precious path that no commit holds.")
        .strict(Some(Level::Deny));

pub const EXPLANATION: Explanation = Explanation {
    catches: "Writing or copying over the whole of a key, a .env file, another file of credentials, or a path that \
        the setting `precious` lists. Adding lines, changing one value and replacing a file that the agent made all \
        pass.",
    why: "Such a file is often the only place where its keys are written down.",
    instead: "Append to the file, or change one line with the edit tool. `cp -n` copies only if the file is \
        missing.",
};

pub fn applies(context: &Context, replacement: &Replacement) -> bool {
    let path = replacement.path;
    let holds_secrets = places::has_secret_name(paths::name(path)) && places::is_secret_file(path, None);
    context.zones.is_listed_as_precious(path) || (holds_secrets && !is_small_edit(replacement))
}

/// It takes away only comments and blank values, or changes the value of one variable.
fn is_small_edit(replacement: &Replacement) -> bool {
    let Some(((_, after), mut lost)) = replacement.texts.zip(replacement.lost_lines()) else { return false };
    lost.retain(|line| !line.starts_with('#') && line.split_once('=').is_none_or(|(_, value)| !value.is_empty()));
    let is_set_again = |name| {
        lines(after).any(|line| line.split_once('=').is_some_and(|(own, value)| own == name && !value.is_empty()))
    };
    match lost[..] {
        [] => true,
        [line] => line.split_once('=').is_some_and(|(name, _)| is_set_again(name)),
        _ => false,
    }
}

pub fn finding(context: &Context, path: &str) -> Finding {
    let shown = context.call.display_path(path);
    let message = format!(
        "This would replace {shown}, which no commit holds. Append to it, or edit only the lines that must change."
    );
    RULE.finding(path, message)
}
