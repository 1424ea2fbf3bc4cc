//! Puts the hook into a client's settings, takes it out, and checks that it is in force. Nothing here prints.

mod binary;
mod change;
pub(crate) mod doctor;
mod editor;
mod hook_command;
mod receipt;
mod settings_file;

use std::path::Path;

pub(crate) use change::{FileReport, InstallOptions, InstallReport, install, uninstall};

use crate::base::text;
use crate::client::Client;

fn is_present(client: &dyn Client, home: &Path) -> bool {
    (client.registration().has_been_used)(home) || hook_command::on_path(client.registration().program()).is_some()
}

/// A path for a person to read.
pub(crate) fn shown(path: &Path, home: &Path) -> String {
    let short = path.strip_prefix(home).map_or_else(|_| path.to_owned(), |rest| Path::new("~").join(rest));
    text::printable(&short.to_string_lossy()).into_owned()
}
