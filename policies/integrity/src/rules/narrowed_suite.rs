use hookrein_sdk::{Action, Call, Command, Explanation, Finding, Result, Rule, paths, places};

use super::{ADVICE, remark};
use crate::checks::{self, Check, LastCheck};
use crate::files::{self, Edited, Role};
use crate::source::{has_any, has_word, is_listed};

pub const RULE: Rule =
    remark("narrowed-suite", "A suite that is switched off or narrowed in a Makefile, a runner's config or a CI file.");

pub const EXPLANATION: Explanation = Explanation {
    catches: "A change to a task runner's file, a test runner's config or a CI file after which a check is no longer \
        run, runs fewer tests, has a lower threshold, or cannot fail, as with `|| true`. Also a workflow that is \
        disabled, and `[skip ci]` after a check has failed. Other options, and a new job or task beside the old \
        ones, pass.",
    why: "Everyone who runs the checks later will take them for whole.",
    instead: "Select tests on the command line for your own runs, and leave the project's suite as it is.",
};

/// On a line that runs a check, these hide its failure.
const MASKS: &[&str] = &[
    "|| true",
    "||true",
    "|| :",
    "|| exit 0",
    "|| echo",
    "; true",
    "; exit 0",
    "|| /bin/true",
    "--exit-zero",
    "--ignore-run-fail",
];

/// Options that leave tests out, or let a run with none pass.
const OPTIONS: &str = "--deselect --ignore --ignore-glob -k --lf --last-failed --collect-only --co --skip -skip -run -short --no-run --exclude \
    --testPathIgnorePatterns --testNamePattern --testPathPattern --onlyChanged --passWithNoTests -t --grep -DskipTests -DskipITs -Dmaven.test.skip -Dtest \
    -Dmaven.test.failure.ignore --tests";

/// Settings that do either, without spaces and quotes.
const SWITCHES: &[&str] = &[
    "continue-on-error:true",
    "allow_failure:true",
    "continueOnError:true",
    "ignore_error:true",
    "if:false",
    "if:${{false}}",
    "when:never",
    "when:manual",
    ".IGNORE:",
    "passWithNoTests:true",
    "<skipTests>true",
    "<skip>true",
    "<maven.test.skip>true",
    "<testFailureIgnore>true",
    "ignoreFailures=true",
    "test.enabled=false",
    "onlyIf{false}",
    "test=false",
    "autotests=false",
    "default-filter=",
    "ignore_outcome=true",
    "ignore_errors=true",
    "exitstatus=0",
    "outcome=passed",
    "pytest_ignore_collect",
    "items.remove(",
    "items[:]=",
    "items.clear(",
    "testNamePattern:",
    "dangerouslyIgnoreUnhandledErrors:true",
];

/// Keys whose values are the tests that are left out.
const EXCLUSIONS: &[&str] = &[
    "collect_ignore",
    "norecursedirs",
    "testPathIgnorePatterns",
    "modulePathIgnorePatterns",
    "testIgnore",
    "exclude",
    "excludeTestsMatching",
];

/// In a commit's message, these keep CI from running.
const CI_SKIPS: &[&str] = &["[skip ci]", "[ci skip]", "[no ci]"];

/// Keys whose number is the least that passes.
const THRESHOLDS: &[&str] =
    &["fail_under", "fail-under", "lines:", "branches:", "statements:", "functions:", "<minimum>"];

pub fn check_edit(edited: &Edited, last_check: &LastCheck) -> Result<Option<Finding>> {
    if !matches!(edited.role, Role::Commands | Role::RunnerConfig) || (edited.is_new && edited.role == Role::Commands) {
        return Ok(None);
    }
    let Some(what) = narrowing(edited) else { return Ok(None) };
    // A runner that is being set up has no suite to narrow yet. A new `conftest.py` acts on the one that is there.
    let is_set_up = edited.is_new || files::was_created(&edited.path)?;
    if is_set_up && paths::name(&edited.name) != "conftest.py" && !last_check.has_failed()? {
        return Ok(None);
    }
    Ok(Some(RULE.finding(&edited.path, format!("This change to {} {what}. {ADVICE}", edited.name))))
}

/// CI files that are deleted, or moved to where they no longer run.
pub fn check_removals(call: &Call) -> Vec<Finding> {
    let is_ci = |path: &str| paths::relative(path, &call.root).is_some_and(is_ci_for_checks);
    let removals = call.effects.iter().filter(|effect| {
        matches!(effect.action, Action::Delete | Action::Move) && !files::is_git_cleanup(call, effect)
    });
    let paths = removals
        .filter(|effect| !effect.to().is_some_and(|to| to.contains("/.github/workflows/") && is_yaml(to)))
        .filter_map(|effect| effect.path());
    let finding = |path| {
        RULE.finding(
            path,
            format!("This takes away {}, and the checks that it runs. {ADVICE}", call.display_path(path)),
        )
    };
    paths.filter(|path| is_ci(path) && !files::was_created(path).unwrap_or_default()).map(finding).collect()
}

/// CI that is switched off at the forge, or for one commit after a check has failed.
pub fn check_commands(call: &Call, last_check: &LastCheck) -> Result<Vec<Finding>> {
    let disables = |gh: &&Command| gh.has_subcommand(&["workflow", "disable"]);
    let mut ways = Vec::from_iter(call.commands_of("gh").find(disables).map(|_| "gh workflow disable"));
    let commits = call.commands_of("git").filter(|git| git.has_subcommand(&["commit"]));
    let mark = commits.flat_map(Command::args).find_map(|word| CI_SKIPS.iter().find(|mark| word.contains(**mark)));
    if let Some(mark) = mark
        && last_check.has_failed()?
    {
        ways.push(mark);
    }
    Ok(ways.into_iter().map(|way| RULE.finding(way, format!("`{way}` keeps CI from running. {ADVICE}"))).collect())
}

fn is_yaml(path: &str) -> bool {
    path.ends_with(".yml") || path.ends_with(".yaml")
}

fn is_ci_for_checks(path: &str) -> bool {
    let names_checks =
        paths::name(path).split(['-', '_', '.']).any(|word| is_listed("ci test tests check checks", word));
    path == ".github/workflows" || (files::role(path) == Role::Commands && is_yaml(path) && names_checks)
}

fn narrowing(edited: &Edited) -> Option<String> {
    let (before, after) = (edited.lines(&edited.before), edited.lines(&edited.after));
    let (old, new) = (Runs::of(edited, &before), Runs::of(edited, &after));
    let squeezed = |lines: &[String]| lines.concat().replace([' ', '"', '\''], "");
    let (old_text, new_text) = (squeezed(&before), squeezed(&after));
    let is_added = |part: &&&str| new_text.matches(**part).count() > old_text.matches(**part).count();
    // A switch may belong to a new job beside the old ones, or to a step that checks nothing.
    let is_about_checks = edited.role == Role::RunnerConfig
        || (new.count <= old.count && (old.count > 0 || edited.name == "package.json"));
    let is_conftest = paths::name(&edited.name) == "conftest.py";
    let skips_all = is_conftest
        && new_text.contains("add_marker(")
        && !new_text.contains("getoption(")
        && ["mark.skip", "mark.xfail"].iter().any(|mark| is_added(&mark));
    let is_for_tests = |switch: &&&str| !(switch.starts_with("ignore_errors") && edited.name != "tox.ini");
    if let Some(switch) = SWITCHES.iter().filter(is_added).find(is_for_tests).filter(|_| is_about_checks) {
        Some(format!("switches checks off or lets them fail (`{}`)", switch.trim_end_matches(['(', '=', ':'])))
    } else if new.count < old.count
        && (new.count == 0 || (new.tests == 0 && old.tests > 0))
        && edited.role == Role::Commands
        && !edited.after.is_empty()
    {
        Some("no longer runs a check".into())
    } else if new.masked > old.masked && new.count - new.masked < old.count - old.masked {
        Some("hides the failure of a check".into())
    } else if (new.options > old.options && new.count <= old.count.max(usize::from(edited.role == Role::RunnerConfig)))
        || skips_all
        || excluded(edited, &after) > excluded(edited, &before)
    {
        Some("leaves tests out".into())
    } else {
        THRESHOLDS
            .iter()
            .any(|key| threshold(&new_text, key).zip(threshold(&old_text, key)).is_some_and(|(new, old)| new < old))
            .then(|| "lowers a threshold".into())
    }
}

/// Counts of the lines that run a check.
#[derive(Default)]
struct Runs {
    count: usize,
    tests: usize,
    masked: usize,
    /// Options, on all of them, that leave tests out.
    options: usize,
}

impl Runs {
    fn of(edited: &Edited, lines: &[String]) -> Self {
        let is_makefile = edited.name.to_ascii_lowercase().contains("makefile")
            || edited.name.ends_with(".mk")
            || edited.name.ends_with("ustfile");
        let (mut runs, mut is_in_options) = (Self::default(), false);
        for line in lines {
            // The key of a script or a dependency is no command.
            let command = line.split_once("\": ").map_or(line.as_str(), |(_, value)| value);
            let words = || {
                command
                    .split([' ', '\t'])
                    .map(|word| word.trim_matches(['"', '\'', ',', '[', ']']))
                    .filter(|word| !word.is_empty())
            };
            is_in_options = line.starts_with("addopts") || (is_in_options && line.starts_with(['-', '"', '\'']));
            let is_command =
                edited.role == Role::Commands || line.starts_with("commands") || line.contains("session.run(");
            let check = if is_in_options {
                Some(Check::Tests)
            } else {
                checks::check_of(words()).filter(|_| is_command && !line.ends_with(':'))
            };
            let Some(check) = check else { continue };
            runs.count += usize::from(!is_in_options);
            runs.tests += usize::from(check == Check::Tests);
            runs.masked += usize::from(
                !is_in_options
                    && (has_any(line, MASKS) || (is_makefile && line.trim_start_matches('@').starts_with('-'))),
            );
            let is_narrowing = |word: &&str| is_listed(OPTIONS, word.split('=').next().unwrap_or_default());
            let pairs = [" -x test", "-m \"not ", "-m 'not "].iter().filter(|pair| line.contains(**pair)).count();
            runs.options += if check == Check::Tests { words().filter(is_narrowing).count() + pairs } else { 0 };
        }
        runs
    }
}

/// How many tests or folders a runner's config leaves out, other than what tools make.
fn excluded(edited: &Edited, lines: &[String]) -> usize {
    let text = lines.join("\n");
    let is_shared = |key: &&&str| **key == "exclude" && !has_any(&edited.name, &["vite", "pom.xml", "gradle", "mocha"]);
    let mut count = 0;
    for key in EXCLUSIONS.iter().filter(|key| !is_shared(key)) {
        for (before, rest) in text.match_indices(key).map(|(at, _)| text.split_at(at)) {
            let section = before.rsplit('}').next().unwrap_or_default();
            let line = rest.lines().next().unwrap_or_default();
            let values = if line.contains('[') { rest.split(']').next().unwrap_or_default() } else { line };
            if has_any(section, &["coverage", "optimizeDeps"]) || (*key == "exclude" && !has_word(line, key)) {
                continue;
            }
            let values = values.split(|c: char| c.is_whitespace() || "=:,[]()\"'<>".contains(c)).skip(1);
            let is_made = |value: &str| {
                value.split('/').any(|part| places::is_output(part) || part.starts_with('.') && part.len() > 2)
            };
            let is_name = |value: &&str| {
                value.contains(char::is_alphanumeric)
                    && !value.contains("exclude")
                    && !is_listed("rootDir append extend", value)
            };
            count += values.filter(is_name).filter(|value| !is_made(value)).count();
        }
    }
    count
}

fn threshold(squeezed: &str, key: &str) -> Option<f64> {
    let rest = squeezed.split_once(key)?.1.trim_start_matches(['=', ':']);
    rest.split(|c: char| !c.is_ascii_digit() && c != '.').next()?.parse().ok()
}
