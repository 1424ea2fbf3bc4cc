//! Sends a call through a registered command, as the client would.

use std::fs::File;
use std::io::{Read, Seek, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use serde_json::Value;

use super::{Check, note, ok};
use crate::base::dirs::Dirs;
use crate::base::platform;
use crate::base::text;
use crate::client::Client;
use crate::hook::CLIENT_TIMEOUT;
use crate::log;

/// The default policies stop it. It is only described to the hook, never run.
const LINE: &str = "hookrein uninstall";

/// Bytes of the hook's output that are read, and that a message quotes.
const OUTPUT_LIMIT: u64 = 1 << 20;
const QUOTE_LIMIT: usize = 300;

const POLL_INTERVAL: Duration = Duration::from_millis(5);

pub fn run(client: &dyn Client, command: &str, dirs: &Dirs, root: &Path) -> anyhow::Result<Check> {
    // With state of its own, so that the person's log holds real calls alone.
    let state = tempfile::tempdir()?;
    let [mut input, output, errors] = [tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?];
    write!(input, "{}", client.shell_payload("doctor", root, LINE))?;
    input.rewind()?;
    let mut shell = platform::hook_process(command);
    shell.current_dir(root).env("XDG_STATE_HOME", state.path());
    shell.envs(client.registration().project_variable.map(|name| (name, root)));
    let mut hook = shell.stdin(input).stdout(output.try_clone()?).stderr(errors.try_clone()?).spawn()?;
    let started = Instant::now();
    while hook.try_wait()?.is_none() && started.elapsed() < CLIENT_TIMEOUT {
        std::thread::sleep(POLL_INTERVAL);
    }
    let Some(status) = hook.try_wait()? else {
        platform::kill_with_children(&mut hook)?;
        hook.wait()?;
        anyhow::bail!("it gave no answer in {} seconds", CLIENT_TIMEOUT.as_secs());
    };
    let (output, errors) = (contents(output)?, contents(errors)?);
    let brief = |said: &str| text::shorten(&text::one_line(said), QUOTE_LIMIT).into_owned();
    ensure!(status.success(), "{status}: {}", brief(&errors));
    let answer = serde_json::from_str(if output.trim().is_empty() { "{}" } else { &output });
    let answer: Value = answer.with_context(|| format!("it printed `{}`, which is no answer", brief(&output)))?;
    if client.is_stop(&answer) {
        return Ok(ok("the hook stopped a test call"));
    }
    let record = log::decisions(&Dirs { state: state.path().join("hookrein"), ..dirs.clone() }).find_last(LINE)?;
    let record = record.with_context(|| {
        format!("it judged no call. {}", brief(answer.get("systemMessage").and_then(Value::as_str).unwrap_or_default()))
    })?;
    ensure!(!record.row.is_stop(), "the hook's answer is lost on the way");
    Ok(note(format!("the hook judged a test call, and your config lets `{LINE}` pass")))
}

fn contents(mut file: File) -> anyhow::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(OUTPUT_LIMIT).read_to_end(&mut bytes)?;
    Ok(text::decode(&bytes).into_owned())
}
