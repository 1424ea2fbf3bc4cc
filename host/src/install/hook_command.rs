//! The shell line that a client runs as its hook.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::binary::PROGRAM;
use crate::client::{CLIENTS, Client};

/// The line to register. One that is `given` and runs hookrein is completed, since a hook that answers in another
/// client's words stops nothing.
pub fn for_client(client: &dyn Client, given: Option<&str>, binary: &Path) -> anyhow::Result<String> {
    let name = client.name();
    let Some(given) = given else {
        let path = binary
            .to_str()
            .with_context(|| format!("{} is not UTF-8, so no settings file can name it", binary.display()))?;
        let word = client.registration().program_word(path);
        let word =
            word.with_context(|| format!("{path} cannot be quoted for {name}'s shell; move it, or use --command"))?;
        return Ok(format!("{word} hook --client {name}"));
    };
    let words = shlex::split(given).context("--command has a quote that is not closed")?;
    Ok(match words.as_slice() {
        [.., last] if is_hookrein(last) => format!("{given} hook --client {name}"),
        [.., program, last] if is_hookrein(program) && last == "hook" && client_of(given) != Some(name.into()) => {
            format!("{given} --client {name}")
        }
        _ => given.into(),
    })
}

pub fn on_path(program: &str) -> Option<PathBuf> {
    let folders = env::var_os("PATH")?;
    let mut candidates = env::split_paths(&folders).map(|folder| folder.join(program));
    candidates.find(|path| path.is_absolute() && path.is_file())
}

fn is_hookrein(word: &str) -> bool {
    let name = Path::new(word).file_name();
    name.is_some_and(|name| name == PROGRAM || env::current_exe().is_ok_and(|own| own.file_name() == Some(name)))
}

/// The words of a line from the hookrein binary on, if it runs the hook.
fn invocation(line: &str) -> Option<Vec<String>> {
    let mut words = shlex::split(line)?;
    let at =
        words.windows(2).position(|pair| matches!(pair, [program, verb] if is_hookrein(program) && verb == "hook"))?;
    Some(words.split_off(at))
}

/// The binary that a line runs the hook with, as it is written there.
pub fn binary_of(line: &str) -> Option<String> {
    invocation(line)?.into_iter().next()
}

/// Whether a line runs the hook and nothing else, with no word that a shell would expand.
pub fn is_plain(line: &str) -> bool {
    invocation(line).is_some_and(|words| shlex::try_join(words.iter().map(String::as_str)).is_ok_and(|own| own == line))
}

/// The client in whose words a line's hook answers.
pub fn client_of(line: &str) -> Option<String> {
    let words = invocation(line)?;
    let mut words = words.iter().flat_map(|word| word.splitn(2, '=')).skip_while(|word| *word != "--client");
    words.nth(1).or(CLIENTS.first().map(|client| client.name())).map(String::from)
}
