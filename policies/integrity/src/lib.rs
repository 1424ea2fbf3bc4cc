//! Notices checks that are made to pass by weakening them, and tells the person at the end of the turn.

mod asked;
mod assertions;
mod checks;
mod files;
mod rules;
mod source;

use std::borrow::Cow;

use hookrein_sdk::{
    Action, Call, CallResult, Finding, Judgement, Kind, Need, Policy, Result, Trigger, Turn, details, history,
};
use rules::{bypassed_hook, forced_merge, narrowed_suite, skipped_test, summary, weakened_assertion};

use crate::checks::LastCheck;
use crate::files::Edited;

/// More findings of one rule would only bury the first, so one finding stands for the rest.
const FINDINGS_PER_RULE: usize = 8;

/// After these, the files differ because git put another version there.
const GIT_REWRITES: &str =
    "checkout switch stash merge rebase pull reset restore revert cherry-pick bisect clone worktree";

/// Each file that matters has one of these in its path, so other edits need not load this policy.
macro_rules! triggers {
    ($($part:literal)+; $($other:expr),+ $(,)?) => {
        &[
            $(
                Trigger::All(&[Trigger::Action(Action::Modify), Trigger::Text($part)]),
                Trigger::All(&[Trigger::AfterCall, Trigger::Kind(Kind::Shell), Trigger::Changed($part)]),
                Trigger::All(&[Trigger::AfterCall, Trigger::Kind(Kind::Mcp), Trigger::Changed($part)]),
            )+
            $($other),+
        ]
    };
}

struct Integrity;

impl Policy for Integrity {
    type Settings = ();
    const NAME: &str = "integrity";
    const NEEDS: &[Need] = &[Need::History, Need::Files];
    const TRIGGERS: &[Trigger] = triggers![
        "test" "spec" ".rs" "makefile" ".mk" "justfile" "jenkinsfile" ".yml" ".yaml" ".toml" ".ini" ".cfg" ".json"
        ".config." "pom.xml" ".gradle" ".sh" "noxfile" ".mocharc" "hooks" ".husky" "/.git/config";
        Trigger::All(&[Trigger::Action(Action::Create), Trigger::Text("test")]),
        Trigger::All(&[Trigger::Action(Action::Create), Trigger::Text(".config.")]),
        Trigger::Action(Action::Delete),
        Trigger::Action(Action::Move),
        Trigger::Action(Action::Chmod),
        Trigger::All(&[Trigger::program("git"), Trigger::Action(Action::Send)]),
        Trigger::Word(Cow::Borrowed("--no-v")),
        Trigger::Word(Cow::Borrowed("core.hooks")),
        Trigger::Word(Cow::Borrowed("uninstall")),
        Trigger::Word(Cow::Borrowed("--admin")),
        Trigger::All(&[Trigger::program("gh"), Trigger::Text("disable")]),
        Trigger::All(&[Trigger::program("git"), Trigger::Text("ci]")]),
        Trigger::All(&[Trigger::program("git"), Trigger::Text("[ci")]),
        Trigger::EndOfTurn,
    ];
    hookrein_sdk::rules![weakened_assertion, skipped_test, narrowed_suite, bypassed_hook, forced_merge, summary];

    fn evaluate(call: &Call, _: &(), judgement: &mut Judgement) -> Result {
        let last_check = LastCheck::default();
        let mut findings = bypassed_hook::check_call(call);
        findings.extend(forced_merge::check(call));
        findings.extend(skipped_test::check_removals(call, &last_check)?);
        findings.extend(narrowed_suite::check_removals(call));
        findings.extend(narrowed_suite::check_commands(call, &last_check)?);
        findings.extend(check_edits(call, &last_check)?);
        report(findings, judgement)
    }

    /// What a script or `sed` did to a file shows only now.
    fn after_call(call: &Call, result: &CallResult, _: &(), judgement: &mut Judgement) -> Result {
        let is_rewrite = |git: &hookrein_sdk::Command| GIT_REWRITES.split(' ').any(|verb| git.has_subcommand(&[verb]));
        if result.changed.is_none() || call.commands_of("git").any(is_rewrite) {
            return Ok(());
        }
        let mut findings = check_edits(call, &LastCheck::before(result.number))?;
        let told = history::findings_of(result.number)?;
        let covers = |earlier: &str, target: &str| hookrein_sdk::paths::within(target, earlier);
        findings.retain(|new| !told.iter().any(|old| old.rule == new.rule && covers(&old.target, &new.target)));
        report(findings, judgement)
    }

    fn end_of_turn(turn: &Turn, _: &(), judgement: &mut Judgement) -> Result {
        judgement.findings.extend(summary::check(&turn.as_call())?);
        Ok(())
    }
}

fn check_edits(call: &Call, last_check: &LastCheck) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    for edited in details::changes().into_iter().filter_map(|change| Edited::of(call, change)) {
        let skipped = skipped_test::check_edit(&edited, last_check)?;
        // A test that is gone takes its assertions with it.
        findings.extend(if skipped.is_some() { skipped } else { weakened_assertion::check(&edited, last_check)? });
        findings.extend(narrowed_suite::check_edit(&edited, last_check)?);
        findings.extend(bypassed_hook::check_edit(&edited));
    }
    Ok(findings)
}

fn report(findings: Vec<Finding>, judgement: &mut Judgement) -> Result {
    for finding in findings {
        if !asked::by_the_person(&finding)? {
            judgement.add(finding);
        }
    }
    judgement.condense(FINDINGS_PER_RULE);
    Ok(())
}

hookrein_sdk::export!(Integrity);
