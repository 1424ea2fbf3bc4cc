//! Makes a component of a policy's sources with its language's own toolchain.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde::Deserialize;

pub use super::module::wrap;
use super::sdk::{Sdk, mentions};
use super::toolchain::{self, COMPONENTIZE_PY, JCO, RUST_TARGET};
use super::{Language, Template, scaffold};

/// The generated types, which only editors and type checkers read.
const BINDINGS: &str = "bindings";

/// The component of the policy in a folder.
pub fn component(folder: &Path) -> Result<Vec<u8>> {
    let template = Template::of(folder)?;
    match template.language() {
        Language::Rust => rust(folder),
        Language::Python => python(folder),
        Language::Js => js(folder, template.source()),
    }
}

fn rust(folder: &Path) -> Result<Vec<u8>> {
    #[derive(Deserialize)]
    struct Artifact {
        filenames: Vec<PathBuf>,
    }

    toolchain::check_rust(folder)?;
    // A crate may take the SDK from elsewhere.
    if fs::read_to_string(folder.join("Cargo.toml"))?.contains(r#"path = "sdk""#) {
        scaffold::supply_sdk(folder, Language::Rust)?;
    }
    let mut cargo = Command::new("cargo");
    cargo.current_dir(folder).args(["build", "--lib", "--release", "--target", RUST_TARGET]);
    let report = toolchain::run(cargo.arg("--message-format=json-render-diagnostics"))?;
    let artifacts =
        report.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice::<Artifact>(line).ok());
    let module =
        artifacts.flat_map(|artifact| artifact.filenames).rfind(|file| file.extension() == Some("wasm".as_ref()));
    wrap(&module.context(r#"cargo built no module; Cargo.toml needs `crate-type = ["cdylib"]` under [lib]"#)?)
}

fn python(folder: &Path) -> Result<Vec<u8>> {
    let program = COMPONENTIZE_PY.find(folder)?;
    let (sdk, source) = (Sdk::supply(folder, Language::Python)?, folder.join(Language::Python.source()));
    // componentize-py refuses a class that lacks an export of its world.
    let class = if mentions(&source, "class WitWorld") { &source } else { &sdk.module };
    let world = sdk.world(mentions(class, "def end_of_turn") || mentions(class, "def after_call"));
    let packages = std::path::absolute(folder.join(".venv"))?;
    let tool = || {
        let mut tool = Command::new(&program);
        tool.current_dir(folder).args(["--quiet", "--world", world, "--wit-path"]).arg(&sdk.wit);
        tool.envs(packages.is_dir().then_some(("VIRTUAL_ENV", &packages)));
        tool
    };
    // It refuses to overwrite its bindings.
    let bindings = folder.join(BINDINGS);
    if bindings.join("wit_world").is_dir() {
        fs::remove_dir_all(&bindings)?;
    }
    toolchain::run(tool().args(["bindings", BINDINGS]))?;
    let copy = ["-p", "sdk"].into_iter().filter(|_| folder.join("sdk").exists());
    output_of(tool().args(["componentize", "policy", "-p", "."]).args(copy).arg("--output"))
}

/// QuickJS, since its component is much smaller than that of jco's default engine, and compiles sooner.
fn js(folder: &Path, source: &str) -> Result<Vec<u8>> {
    let program = JCO.find(folder)?;
    let sdk = Sdk::supply(folder, Language::Js)?;
    // QuickJS looks an export up only when it is called.
    let world = sdk.world(true);
    let tool = |command: &str| {
        let mut tool = Command::new(&program);
        tool.current_dir(folder).args([command, "--world-name", world]);
        tool
    };
    toolchain::run(tool("guest-types").arg(&sdk.wit).args(["--quiet", "-o", BINDINGS]))?;
    let engine = ["--backend", "quickjs", "--backend-qjs-disable-async"];
    output_of(tool("componentize").args([source, "--wit"]).arg(&sdk.wit).args(engine).arg("--out"))
}

/// Runs a command whose last argument is where to write, so that a failed build leaves the old component alone.
fn output_of(command: &mut Command) -> Result<Vec<u8>> {
    let folder = tempfile::tempdir()?;
    let output = folder.path().join(super::COMPONENT_FILE);
    toolchain::run(command.arg(&output))?;
    Ok(fs::read(output)?)
}
