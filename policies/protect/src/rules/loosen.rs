use hookrein_sdk::{Explanation, Finding, Level, Rule};

use crate::commands::Invocation;

pub const RULE: Rule =
    Rule::ask("loosen", "Running a hookrein command that changes what is enforced.").strict(Some(Level::Deny));

pub const EXPLANATION: Explanation = Explanation {
    catches: "`hookrein uninstall`, `add`, `remove` and `init --yes`; `install` of another program; `bundle add`, \
        `remove` and `update`; a change of a bundle's signers; and `log export`. `--help` and `--dry-run` pass.",
    why: "Each can take a policy away, put other code in its place, or send the record of your work elsewhere.",
    instead: "Tell the person why it is needed, and let them run it.",
};

const SIGNER_OPTIONS: [&str; 4] = ["--add", "--remove", "--revoke", "--threshold"];

pub fn check(run: &Invocation) -> Option<Finding> {
    let what_it_does = match run.words {
        ("install" | "uninstall" | "init", _) if run.has_option("--dry-run") => return None,
        ("init", _) if run.has_option("--yes") || run.has_option("-y") => "writes the project's config",
        ("log", "export") => "sends the decision log to another machine",
        ("uninstall", _) => "switches the guard off",
        ("install", _) if run.has_option("--command") || run.is_other_binary => {
            "registers another program as the guard"
        }
        ("add" | "remove", _) | ("bundle", "add" | "remove" | "update") => "changes which policies run",
        ("bundle", "signers") if SIGNER_OPTIONS.iter().any(|option| run.has_option(option)) => {
            "changes who may sign policies"
        }
        _ if run.name().contains("${") => "could be any of its commands",
        _ => return None,
    };
    Some(RULE.finding(run.name(), run.message(what_it_does)))
}
