//! One suite or build, run again and again only to see another part of its output.

use hookrein_sdk::history::Filter;
use hookrein_sdk::{Action, Call, Command, Explanation, Finding, Kind, Outcome, Result, Rule, details, places};

use crate::settings::Settings;
use crate::{asked, wording};

pub const RULE: Rule =
    Rule::context("rerun-to-filter", "A suite or a build that is run again only to filter its output differently.");

pub const EXPLANATION: Explanation = Explanation {
    catches: "A program of the project that has run `notice_after` times with the same arguments and nothing changed \
        between, and is now run once more through another filter, such as `grep` or `tail`.",
    why: "Each run takes its whole time again, and shows only a part of what the first one had.",
    instead: "Send the output to a file once, and search that file.",
};

const FILTERS: &str =
    "grep egrep fgrep rg ag head tail sed awk wc sort uniq cut tr jq cat less more findstr select-string select-object";

/// Earlier calls that are looked through for each run that the threshold needs.
const CALLS_PER_RUN: usize = 4;

pub fn check(call: &Call, settings: &Settings) -> Result<Option<Finding>> {
    if filters(call).next().is_none() || !runs_code(call) || changes_files(call) {
        return Ok(None);
    }
    let (mut runs, mut views) = (0, vec![view(call)]);
    let mut prompt = String::new();
    for event in Filter::new().agent(&details::agent()).events((settings.notice_after * CALLS_PER_RUN) as u32)? {
        match event.kind {
            Kind::Prompt => prompt = event.text()?,
            Kind::Read | Kind::Search | Kind::Fetch | Kind::Other => continue,
            _ if event.outcome == Outcome::Refused => continue,
            Kind::Shell => {
                let earlier = event.call()?;
                if !changes_files(&earlier) && work(&earlier).eq(work(call)) {
                    runs += 1;
                    views.extend(Some(view(&earlier)).filter(|view| !views.contains(view)));
                    continue;
                }
                if !changes_files(&earlier) && !runs_code(&earlier) {
                    continue;
                }
            }
            _ => {}
        }
        break;
    }
    // The same filter each time is a plain repeat, which has its own rule.
    if runs < settings.allowing(asked::reruns(&prompt)).notice_after || views.len() < settings.notice_after {
        return Ok(None);
    }
    let name = wording::name(call);
    let message = format!(
        "`{name}` has run {runs} times with nothing changed between, only to filter its output differently. Send the \
         output to a file once, and search that."
    );
    Ok(Some(RULE.finding(name, message)))
}

fn is_filter(command: &Command) -> bool {
    FILTERS.split(' ').any(|filter| filter.eq_ignore_ascii_case(command.program()))
}

fn filters(call: &Call) -> impl Iterator<Item = &Command> {
    call.commands.iter().filter(|command| is_filter(command))
}

fn view(call: &Call) -> Vec<String> {
    filters(call).flat_map(|filter| filter.argv.clone()).collect()
}

/// Whether it runs the project's own code, or a program that the host does not know.
fn runs_code(call: &Call) -> bool {
    let running = call.effects.iter().filter(|effect| matches!(effect.action, Action::Execute | Action::Opaque));
    running.filter_map(|effect| call.command_of(effect)).any(|command| !is_filter(command))
}

/// A command's arguments, folder, input and variables.
type Invocation<'a> = (&'a [String], &'a str, Option<&'a str>, Vec<(&'a str, &'a str)>);

/// All that the line does but for filtering and printing.
fn work(call: &Call) -> impl Iterator<Item = Invocation<'_>> {
    let working = call
        .commands
        .iter()
        .filter(|command| !is_filter(command) && !["cd", "echo", "set"].contains(&command.program()));
    working.map(|command| (&command.argv[..], &command.cwd[..], command.stdin.as_deref(), command.env().collect()))
}

fn changes_files(call: &Call) -> bool {
    let is_output = |path: &str| call.display_path(path).split('/').any(places::is_output);
    let mut paths = call.path_changes().filter_map(|effect| effect.path());
    paths.any(|path| !path.starts_with("/dev/") && !is_output(path))
}
