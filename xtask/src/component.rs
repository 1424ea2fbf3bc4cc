//! Builds one policy crate into a component, with the same bytes on every machine that has the same toolchain.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use wit_component::ComponentEncoder;

const TARGET: &str = "wasm32-unknown-unknown";

/// Each crate is built alone, so that the features another policy turns on cannot change its bytes.
pub fn build(root: &Path, name: &str) -> Result<Vec<u8>> {
    let target_dir = env::var_os("CARGO_TARGET_DIR").map_or_else(|| root.join("target"), |folder| root.join(folder));
    let status = cargo()?
        .current_dir(root)
        .args(["build", "--target", TARGET, "--profile", "component", "--package", &format!("hookrein-{name}")])
        .env("CARGO_TARGET_DIR", &target_dir)
        .env("CARGO_ENCODED_RUSTFLAGS", remapped_paths()?.join("\x1f"))
        .env_remove("CARGO_INCREMENTAL")
        .status()
        .context("cannot run cargo")?;
    ensure!(
        status.success(),
        "{name} did not build. If the target is missing, run `rustup target add {TARGET}`, or set \
         HOOKREIN_WASM_RUST to the folder of a toolchain that has it."
    );
    let module = target_dir.join(TARGET).join(format!("component/hookrein_{}.wasm", name.replace('-', "_")));
    ComponentEncoder::default()
        .validate(true)
        .module(&fs::read(&module).with_context(|| format!("cannot read {}", module.display()))?)
        .and_then(|mut encoder| encoder.encode())
        .with_context(|| format!("{name} is no policy; does it call `hookrein_sdk::export!`?"))
}

fn cargo() -> Result<Command> {
    let Some(toolchain) = env::var_os("HOOKREIN_WASM_RUST") else { return Ok(Command::new("cargo")) };
    let bin = std::path::absolute(toolchain)?.join("bin");
    ensure!(bin.join("cargo").is_file(), "HOOKREIN_WASM_RUST is set, but there is no cargo in {}", bin.display());
    let mut cargo = Command::new(bin.join("cargo"));
    // `cargo run` puts its own toolchain's libraries on the loader's path.
    cargo.env("RUSTC", bin.join("rustc")).env_remove("LD_LIBRARY_PATH").env_remove("DYLD_FALLBACK_LIBRARY_PATH");
    Ok(cargo)
}

/// A panic's location names its source file. Cargo passes the workspace's files by relative paths, but not a
/// dependency's.
fn remapped_paths() -> Result<Vec<String>> {
    let home = env::var_os("CARGO_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cargo")));
    let registries = home.context("CARGO_HOME is unknown")?.join("registry/src");
    let mut flags = Vec::new();
    for registry in fs::read_dir(&registries).with_context(|| format!("cannot list {}", registries.display()))? {
        flags.push(format!("--remap-path-prefix={}=/cargo", registry?.path().display()));
    }
    flags.sort();
    Ok(flags)
}
