//! Makes a component of a policy's sources with its language's own toolchain.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use wit_component::ComponentEncoder;

use super::toolchain::{self, COMPONENTIZE_PY, JCO, RUST_TARGET};
use super::{Language, scaffold};

/// The generated types, which only editors and type checkers read.
const BINDINGS: &str = "bindings";

/// The component of the policy in a folder.
pub fn component(folder: &Path) -> Result<Vec<u8>> {
    match Language::of(folder)? {
        Language::Rust => rust(folder),
        Language::Python => python(folder),
        Language::Js => js(folder),
    }
}

/// The component of a core module whose bindings were made by wit-bindgen.
pub fn wrap(module: &Path) -> Result<Vec<u8>> {
    let bytes = fs::read(module).with_context(|| format!("cannot read {}", module.display()))?;
    ensure!(wasmparser::Parser::is_core_wasm(&bytes), "{} is not a core WebAssembly module", module.display());
    let component = ComponentEncoder::default().validate(true).module(&bytes).and_then(|mut encoder| encoder.encode());
    component.with_context(|| format!("cannot make a component of {}", module.display()))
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
    scaffold::supply_sdk(folder, Language::Python)?;
    let packages = std::path::absolute(folder.join(".venv"))?;
    let tool = || {
        let mut tool = Command::new(&program);
        tool.current_dir(folder).args(["--quiet", "--wit-path", "wit", "--world", "policy"]);
        tool.envs(packages.is_dir().then_some(("VIRTUAL_ENV", &packages)));
        tool
    };
    // It refuses to overwrite its bindings.
    let bindings = folder.join(BINDINGS);
    if bindings.join("wit_world").is_dir() {
        fs::remove_dir_all(&bindings)?;
    }
    toolchain::run(tool().args(["bindings", BINDINGS]))?;
    output_of(tool().args(["componentize", "policy", "-p", ".", "-p", "sdk", "--output"]))
}

/// QuickJS, since its component is much smaller than that of jco's default engine, and compiles sooner.
fn js(folder: &Path) -> Result<Vec<u8>> {
    let program = JCO.find(folder)?;
    scaffold::supply_sdk(folder, Language::Js)?;
    toolchain::run(Command::new(&program).current_dir(folder).args(["guest-types", "wit", "--quiet", "-o", BINDINGS]))?;
    let mut tool = Command::new(&program);
    tool.current_dir(folder).args(["componentize", "policy.js", "--wit", "wit", "--world-name", "policy"]);
    output_of(tool.args(["--backend", "quickjs", "--backend-qjs-disable-async", "--out"]))
}

/// Runs a command whose last argument is where to write, so that a failed build leaves the old component alone.
fn output_of(command: &mut Command) -> Result<Vec<u8>> {
    let folder = tempfile::tempdir()?;
    let output = folder.path().join(super::COMPONENT_FILE);
    toolchain::run(command.arg(&output))?;
    Ok(fs::read(output)?)
}
