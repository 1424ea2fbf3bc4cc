//! `doctor`: whether calls really reach the policies, and what to do where they do not.

mod clients;
mod own;
mod self_test;

use std::path::{Path, PathBuf};

use clients::ClientFiles;
use serde::Serialize;

use crate::base::dirs::Dirs;
use crate::base::project;
use crate::client::registration::InstallScope;
use crate::client::{CLIENTS, Client};

/// The checks of one client, or of hookrein itself.
pub(crate) struct Checklist {
    pub subject: &'static str,
    pub checks: Vec<Check>,
}

#[derive(PartialEq, Serialize)]
#[serde(tag = "status", rename_all = "lowercase")]
pub(crate) enum Check {
    Ok {
        message: String,
    },
    /// Worth knowing, and perhaps as the person wants it.
    Note {
        message: String,
    },
    Problem {
        message: String,
        fix: String,
    },
}

fn ok(message: impl Into<String>) -> Check {
    Check::Ok { message: message.into() }
}

fn note(message: impl Into<String>) -> Check {
    Check::Note { message: message.into() }
}

fn problem(message: impl Into<String>, fix: impl Into<String>) -> Check {
    Check::Problem { message: message.into(), fix: fix.into() }
}

/// Checks the `named` clients, or else all of them, and then hookrein's own files, for a session that
/// begins in the folder `start`.
pub(crate) fn examine(named: &[&'static dyn Client], dirs: &Dirs, start: &Path) -> Vec<Checklist> {
    // First, since it compiles what the self-tests would otherwise wait for.
    let mut own = own::checks(dirs, project::root(start));
    let chosen = if named.is_empty() { CLIENTS } else { named };
    let clients: Vec<_> = chosen.iter().map(|client| ClientFiles::read(*client, dirs, start)).collect();
    if named.is_empty() && !clients.iter().any(ClientFiles::is_registered) {
        own.push(problem("no client runs the hook", "run `hookrein install`"));
    }
    let checklist = |files: &ClientFiles| Checklist { subject: files.title(), checks: files.checks(!named.is_empty()) };
    clients.iter().map(checklist).chain([Checklist { subject: "hookrein", checks: own }]).collect()
}

/// Each file that registers the hook for a session that begins in `start`, with its client's name. Nothing is run.
pub(crate) fn registrations(dirs: &Dirs, start: &Path) -> Vec<(&'static str, InstallScope, PathBuf)> {
    let of = |client: &&'static dyn Client| {
        let files = ClientFiles::read(*client, dirs, start);
        files.registering().map(|file| (client.name(), file.scope, file.path.clone())).collect::<Vec<_>>()
    };
    CLIENTS.iter().flat_map(of).collect()
}
