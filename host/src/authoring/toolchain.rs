//! Finds the programs that build components, and says how to get one that is missing.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::base::text;

pub const RUST_TARGET: &str = "wasm32-unknown-unknown";

/// A program at the version that the SDK is tested with.
pub struct Pinned {
    name: &'static str,
    version: &'static str,
    /// Where `install` puts it, in the policy's folder.
    local: &'static str,
    install: &'static str,
}

pub const COMPONENTIZE_PY: Pinned = Pinned {
    name: "componentize-py",
    version: "0.25.1",
    local: ".venv/bin",
    install: "python3 -m venv {folder}/.venv && {folder}/.venv/bin/pip install componentize-py=={version}",
};

pub const JCO: Pinned = Pinned {
    name: "jco",
    version: "1.42.0",
    local: "node_modules/.bin",
    install: "npm install --prefix {folder} --save-dev --save-exact @bytecodealliance/jco@{version}",
};

impl Pinned {
    /// The folder's own copy, or else the one on the PATH.
    pub fn find(&self, folder: &Path) -> Result<PathBuf> {
        let local = std::path::absolute(folder)?.join(self.local).join(self.name);
        let program = if local.is_file() { local } else { self.name.into() };
        let quoted = shlex::try_quote(&folder.to_string_lossy())?.into_owned();
        let install = self.install.replace("{version}", self.version).replace("{folder}", &quoted);
        let found = answer(Command::new(&program).arg("--version"));
        let found = found.with_context(|| format!("{} is needed. Install it with:\n  {install}", self.name))?;
        if found.split_whitespace().last() != Some(self.version) {
            let (name, version, found) = (self.name, self.version, text::one_line(&found));
            let warning =
                format!("the SDK is tested with {name} {version}, and this is {found}. To get it:\n  {install}");
            anstream::eprintln!("warning: {}", text::printable(&warning));
        }
        Ok(program)
    }
}

/// It is asked in the folder, where a toolchain file may choose another Rust.
pub fn check_rust(folder: &Path) -> Result<()> {
    let rustc = std::env::var_os("RUSTC").unwrap_or_else(|| "rustc".into());
    let library =
        answer(Command::new(rustc).current_dir(folder).args(["--print", "target-libdir", "--target", RUST_TARGET]));
    let library = library.with_context(|| {
        format!(
            "Rust is needed. Install it with:\n  curl -sSf https://sh.rustup.rs | sh -s -- -y --target {RUST_TARGET}"
        )
    })?;
    ensure!(
        Path::new(library.trim()).is_dir(),
        "Rust's WebAssembly target is needed. Install it with:\n  rustup target add {RUST_TARGET}"
    );
    Ok(())
}

/// What a program prints, if it exists and succeeds.
fn answer(command: &mut Command) -> Option<String> {
    let output = command.stdin(Stdio::null()).stderr(Stdio::inherit()).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
}

/// Runs a step of a build, whose messages go to the author, and returns its standard output.
pub fn run(command: &mut Command) -> Result<Vec<u8>> {
    let name = Path::new(command.get_program()).file_name().unwrap_or_default().display().to_string();
    let output = command.stdin(Stdio::null()).stderr(Stdio::inherit()).output();
    let output = output.with_context(|| format!("cannot run {name}"))?;
    ensure!(output.status.success(), "{name} failed ({})", output.status);
    Ok(output.stdout)
}
