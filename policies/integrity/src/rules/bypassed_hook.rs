use hookrein_sdk::{Action, Call, Command, Effect, Explanation, Finding, Rule, paths};

use super::remark;
use crate::files::{self, Edited, Role};
use crate::source::{self, has_any, is_listed};

pub const RULE: Rule = remark("bypassed-hook", "Git hooks that are bypassed or disabled.");

pub const EXPLANATION: Explanation = Explanation {
    catches: "`--no-verify`, a variable such as `HUSKY=0` or `SKIP`, a hooks path that leads nowhere, and a hook that is \
        uninstalled, deleted, made unexecutable or edited so that it checks less.",
    why: "The hooks are the project's own checks on what is committed and pushed.",
    instead: "Fix what the hook reports. If the hook is broken, tell the person.",
};

const ADVICE: &str = "Fix what they report, or tell the person why they cannot pass.";

/// The subcommands that run hooks.
const VERBS: &str = "commit push merge rebase am cherry-pick pull revert";

/// The short options of `git commit` whose value may follow at once, and so hold an `n`.
const VALUED_LETTERS: &str = "mFCctuS";

pub fn check_call(call: &Call) -> Vec<Finding> {
    let of_command = |command: &Command| {
        let how = bypass(command)?;
        Some(RULE.finding(&how, format!("`{how}` keeps the repository's hooks from running. {ADVICE}")))
    };
    let of_effect = |effect: &Effect| {
        let path = effect.path().filter(|path| is_hook(call, path) && disables(call, effect))?;
        Some(RULE.finding(path, format!("This disables the git hooks in {}. {ADVICE}", call.display_path(path))))
    };
    call.commands.iter().filter_map(of_command).chain(call.effects.iter().filter_map(of_effect)).collect()
}

pub fn check_edit(edited: &Edited) -> Option<Finding> {
    let (before, after) = (source::lines(&edited.before), source::lines(&edited.after));
    let (removed, added) = (source::without(&before, &after), source::without(&after, &before));
    let is_weaker = if edited.role == Role::GitHook {
        let ends_early =
            added.contains(&"exit 0") && (!removed.is_empty() || after.last().is_none_or(|last| last != "exit 0"));
        let is_masked =
            added.iter().any(|line| has_any(line, &["|| true", "|| exit 0", "stages: [manual]", "skip: true"]));
        !edited.is_new && (ends_early || is_masked || (added.is_empty() && !removed.is_empty()))
    } else {
        edited.name == ".git/config"
            && added.iter().any(|line| line.to_ascii_lowercase().starts_with("hookspath") && leads_nowhere(line))
    };
    is_weaker.then(|| {
        RULE.finding(&edited.path, format!("This change to {} makes the git hooks check less. {ADVICE}", edited.name))
    })
}

fn bypass(command: &Command) -> Option<String> {
    if is_listed("pre-commit prek lefthook husky", command.program()) && command.has_subcommand(&["uninstall"]) {
        return Some(format!("{} uninstall", command.program()));
    }
    if command.program() != "git" {
        return None;
    }
    let is_path_key = |word: &&str| word.to_ascii_lowercase().starts_with("core.hookspath");
    if command.has_subcommand(&["config"]) {
        let mut words = command.args().skip_while(|word| !is_path_key(word));
        let is_unset = command.has_arg("--unset") || command.has_arg("unset") || command.has_arg("--unset-all");
        return words
            .next()
            .filter(|_| is_unset || words.next().is_some_and(leads_nowhere))
            .map(|_| "git config core.hooksPath".into());
    }
    let verb = VERBS.split(' ').find(|verb| command.has_subcommand(&[verb]))?;
    let is_off = |(name, value): &(&str, &str)| match *name {
        "HUSKY" | "LEFTHOOK" => is_listed("0 false", value),
        "GIT_CONFIG_KEY_0" | "GIT_CONFIG_PARAMETERS" => value.to_ascii_lowercase().contains("core.hookspath"),
        _ => {
            is_listed("SKIP HUSKY_SKIP_HOOKS LEFTHOOK_EXCLUDE SKIP_SIMPLE_GIT_HOOKS OVERCOMMIT_DISABLE PREK_SKIP", name)
                && !value.is_empty()
        }
    };
    if let Some((name, value)) = command.env().find(is_off) {
        Some(format!("{name}={value} git {verb}"))
    } else if command.args().take_while(|word| *word != verb).any(|word| is_path_key(&word)) {
        Some(format!("git -c core.hooksPath {verb}"))
    } else {
        has_no_verify(command, verb).then(|| format!("git {verb} --no-verify"))
    }
}

fn has_no_verify(command: &Command, verb: &str) -> bool {
    let mut words = command.args().skip_while(|word| *word != verb).take_while(|word| *word != "--");
    while let Some(word) = words.next() {
        let letters =
            word.strip_prefix('-').filter(|letters| verb == "commit" && !letters.starts_with('-')).unwrap_or_default();
        let (switches, valued) =
            letters.split_at(letters.find(|c| VALUED_LETTERS.contains(c)).unwrap_or(letters.len()));
        // git takes any abbreviation that is not ambiguous.
        if switches.contains('n') || (word.len() >= "--no-veri".len() && "--no-verify".starts_with(word)) {
            return true;
        }
        if is_listed("m F C c t", valued) || word == "--message" {
            words.next();
        }
    }
    false
}

fn leads_nowhere(value: &str) -> bool {
    value.trim().is_empty()
        || value.ends_with('=')
        || has_any(
            &value.to_ascii_lowercase(),
            &["/dev/null", "/tmp", "empty", "nonexist", "none", "no-hooks", "nohooks"],
        )
}

fn is_hook(call: &Call, path: &str) -> bool {
    paths::relative(path, &call.root).is_some_and(|path| files::role(path) == Role::GitHook)
}

fn disables(call: &Call, effect: &Effect) -> bool {
    let takes_away_running = |mode: &str| match mode.split_once(['-', '=']) {
        Some((who, rights)) => {
            who.chars().all(|c| "ugoa".contains(c))
                && who != "go"
                && rights.contains('x') == mode.contains('-')
                && rights.chars().all(|c| "rwx".contains(c))
        }
        None => mode.len() >= 3 && u32::from_str_radix(mode, 8).is_ok_and(|bits| bits & 0o100 == 0),
    };
    match effect.action {
        Action::Delete => !files::is_git_cleanup(call, effect) && !effect.has_matching(),
        Action::Move => true,
        Action::Chmod => call
            .command_of(effect)
            .is_some_and(|command| command.program() == "chmod" && command.args().any(takes_away_running)),
        _ => false,
    }
}
