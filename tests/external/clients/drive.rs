//! Runs a real client in a sandbox against a scripted model on loopback. The script's calls really run.

use std::path::PathBuf;
use std::process::Command;

use serde::Deserialize;
use serde_json::Value;

use crate::support::{Sandbox, checkout};

/// What became of a script.
#[derive(Debug, Deserialize)]
pub struct Run {
    pub calls: Vec<Call>,
    /// For each time that the agent ended its turn, the text that it had last been sent.
    pub endings: Vec<String>,
    /// The project's files that were made, changed or removed.
    pub changed_files: Vec<String>,
    pub stdout: String,
    pub stderr: String,
}

#[derive(Debug, Deserialize)]
pub struct Call {
    /// What the model received.
    pub result: Option<String>,
    /// Other text that it received with that.
    pub context: Vec<String>,
}

impl Run {
    /// Everything that the model was told after a call.
    pub fn told(&self, call: usize) -> String {
        let call = &self.calls[call];
        call.result.iter().chain(&call.context).map(|text| format!("{text}\n")).collect()
    }
}

/// The folders that hold the clients, Node.js 24 and ripgrep. `.ci/run tools` installs them.
fn folders() -> Vec<PathBuf> {
    std::env::split_paths(&std::env::var_os("HOOKREIN_CLIENT_BIN").expect("HOOKREIN_CLIENT_BIN is not set")).collect()
}

pub fn program(name: &str) -> PathBuf {
    let found = folders().into_iter().map(|folder| folder.join(name)).find(|program| program.exists());
    found.unwrap_or_else(|| panic!("{name} is in no folder of HOOKREIN_CLIENT_BIN"))
}

/// `script` is a list of `{"tool", "input"}` in the model's own terms, where `{project}` stands for the project.
pub fn drive(sandbox: &Sandbox, client: &str, script: Value) -> Run {
    drive_with(sandbox, client, script, &[])
}

/// With more options for `tests/drive/drive.py`.
pub fn drive_with(sandbox: &Sandbox, client: &str, script: Value, options: &[&str]) -> Run {
    finish(driver(sandbox, client, script).args(options))
}

pub fn driver(sandbox: &Sandbox, client: &str, script: Value) -> Command {
    // The driver gives the client none of its own environment.
    let mut driver = Command::new("python3");
    driver.arg("-B").arg(checkout("tests/drive/drive.py")).args(["--client", client]);
    driver.arg("--script").arg(sandbox.write("~/script.json", script.to_string()));
    driver.arg("--home").arg(&sandbox.home).arg("--project").arg(&sandbox.root);
    for folder in folders() {
        driver.arg("--path").arg(folder);
    }
    driver.arg("--env").arg(format!("XDG_CACHE_HOME={}", sandbox.cache.display()));
    driver
}

pub fn finish(driver: &mut Command) -> Run {
    let output = driver.output().unwrap();
    let (report, errors) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success(), "the client did not finish the script:\n{report}\n{errors}");
    serde_json::from_str(&report).unwrap()
}
