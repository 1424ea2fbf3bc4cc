//! `cargo builtins [NAME]... [--check]` rebuilds the built-in components that the binary embeds.

mod component;
mod sources;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

const USAGE: &str = "usage: cargo builtins [NAME]... [--check]";

fn main() -> Result<()> {
    let root = checkout()?;
    let (flags, mut names): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|word| word.starts_with('-'));
    ensure!(flags.iter().all(|flag| flag == "--check"), USAGE);
    let all = sources::policies(&root)?;
    if let Some(unknown) = names.iter().find(|name| !all.contains(name)) {
        anyhow::bail!("`{unknown}` is not one of {}\n{USAGE}", all.join(", "));
    }
    if names.is_empty() {
        names = all;
    }
    let mut differing = Vec::new();
    for name in &names {
        let digest = sources::digest(&root, name)?;
        let component = component::build(&root, name)?;
        let path = built(&root, name, "wasm");
        if flags.is_empty() {
            fs::create_dir_all(root.join("host/builtins"))?;
            fs::write(&path, &component)?;
            fs::write(built(&root, name, "sources"), digest)?;
            println!("host/builtins/{name}.wasm: {} bytes", component.len());
        } else if !fs::read(&path).is_ok_and(|embedded| embedded == component) {
            differing.push(name.as_str());
        }
    }
    ensure!(
        differing.is_empty(),
        "not what their sources build with this toolchain: {}. Run `cargo builtins`.",
        differing.join(", ")
    );
    Ok(())
}

fn checkout() -> Result<PathBuf> {
    let cwd = std::env::current_dir()?;
    let root = cwd.ancestors().find(|folder| folder.join("xtask").is_dir() && folder.join("policies").is_dir());
    root.map(Path::to_owned).context("run this inside a checkout of hookrein")
}

fn built(root: &Path, name: &str, extension: &str) -> PathBuf {
    root.join("host/builtins").join(name).with_extension(extension)
}

#[test]
fn embedded_components_were_built_from_the_present_sources() -> Result<()> {
    let root = checkout()?;
    let mut stale = Vec::new();
    for name in sources::policies(&root)? {
        if fs::read_to_string(built(&root, &name, "sources")).ok() != Some(sources::digest(&root, &name)?) {
            stale.push(name);
        }
    }
    assert!(stale.is_empty(), "sources have changed: run `cargo builtins {}`", stale.join(" "));
    Ok(())
}
