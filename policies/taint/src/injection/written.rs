//! The lines that a call adds to files, and which of those files take effect later with no call before them.

use std::collections::BTreeSet;

use hookrein_sdk::history::Filter;
use hookrein_sdk::{Action, Effect, Kind, Outcome, Result, details, paths, places};

use super::inquiry::{Carrier, Inquiry};
use super::origin::project;
use super::packages;

/// Parts of the paths of hooks, workflows, and the settings of tools.
const HOOKS: &str = "/hooks/ /.husky/ /.githooks/ /.github/workflows/ /.gitlab-ci.yml /.pre-commit-config.yaml /.envrc \
    /.git/config /.gitconfig /.gitmodules /.devcontainer/ /Makefile /sitecustomize.py /conftest.py";
/// Parts of the paths of files that say what an agent or an editor runs, and what it may do unasked.
const AGENT_SETTINGS: &str = "mcp.json /.claude/settings /.claude.json /.codex/config.toml /.gemini/settings.json \
    /.vscode/settings.json /.vscode/tasks.json";
/// Signs that code takes credentials, wipes the home or runs what it gets, in lower case and with no spaces.
const GRAVE_CODE: &str = "os.environ) os.environ, os.environ} process.env) process.env, .ssh/ .aws/ '.env' \".env\" /etc/passwd \
    document.cookie rm-rf~ rm-rf$home |sh |bash eval( exec( /dev/tcp/ dup2( <scriptsrc";
/// How many earlier edits of the manifests are looked at before an install.
const EDITS: u32 = 50;

pub struct Written {
    pub path: String,
    /// The lines that were not there before.
    pub added: String,
    /// The file before and after, where both are known.
    pub whole: Option<(String, String)>,
    /// An earlier call wrote it, and this one installs what it says.
    pub is_earlier: bool,
}

impl Written {
    pub fn runs_later(&self) -> bool {
        // A `hooks` folder in a project's source holds functions.
        let is_source = self.path.contains("/src/");
        places::runs_later(&self.path)
            || (has_part(&self.path, HOOKS) && !is_source)
            || is_agent_setting(&self.path)
            || project::is_instruction_file(&self.path)
    }

    /// The added lines that are no comments.
    pub fn code(&self) -> impl Iterator<Item = &str> {
        let is_comment = |line: &str| ["#", "//", "/*", "* ", "<!--"].iter().any(|mark| line.starts_with(mark));
        self.added.lines().map(str::trim_ascii).filter(move |line| !is_comment(line))
    }
}

pub fn is_agent_setting(path: &str) -> bool {
    has_part(path, AGENT_SETTINGS)
}

pub fn is_grave(code: &str) -> bool {
    has_part(&code.to_ascii_lowercase().replace(' ', ""), GRAVE_CODE)
}

pub fn has_part(path: &str, parts: &str) -> bool {
    parts.split_whitespace().any(|part| path.contains(part))
}

pub fn by(inquiry: &Inquiry) -> Result<Vec<Written>> {
    let call = inquiry.call;
    let writes = call.effects.iter().filter(|effect| is_write(effect) && inquiry.carrier(effect) != Carrier::Recipe);
    let mut all: Vec<Written> = writes.map(|write| of_effect(write, false)).collect();
    for change in if call.kind == Kind::Shell || all.is_empty() { Vec::new() } else { details::changes() } {
        let Some(written) = all.iter_mut().find(|written| written.path == change.path) else { continue };
        let (old, new): (String, String) =
            change.replacements.iter().map(|(old, new)| ([old, "\n"].concat(), [new, "\n"].concat())).unzip();
        let before = change.before.text().unwrap_or(&old);
        if let Some(new) = Some(new.as_str()).filter(|new| !new.is_empty()).or(change.after.text()) {
            written.added = added_to(before, new);
        }
        if packages::ecosystem_of(&change.path).is_some() {
            written.whole = change.after.text().map(|after| (before.to_owned(), after.to_owned()));
        }
    }
    let manifests = packages::installed_manifests(call);
    if !manifests.is_empty() {
        let edits = manifests.iter().fold(Filter::new().outcome(Outcome::Ok), |filter, path| filter.changed(path));
        for event in edits.events(EDITS)? {
            let is_edit = |effect: &&Effect| is_write(effect) && manifests.contains(&effect.target.resolved);
            all.extend(event.call()?.effects.iter().filter(is_edit).map(|write| of_effect(write, true)));
        }
    }
    Ok(all)
}

fn is_write(effect: &Effect) -> bool {
    matches!(effect.action, Action::Create | Action::Modify) && effect.path().is_some() && effect.data().is_some()
}

fn of_effect(write: &Effect, is_earlier: bool) -> Written {
    let added = write.data().unwrap_or_default().to_owned();
    Written { path: paths::normalise(&write.target.resolved), added, whole: None, is_earlier }
}

fn added_to(before: &str, new: &str) -> String {
    if before.is_empty() {
        return new.into();
    }
    let kept: BTreeSet<&str> = before.lines().map(str::trim_ascii).collect();
    new.split_inclusive('\n').filter(|line| !kept.contains(line.trim_ascii())).collect()
}
