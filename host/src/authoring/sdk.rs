//! Where a Python or JavaScript policy gets its SDK and the contract: from an installed package, or from the copies in
//! its folder.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Language, scaffold};

const WORLD: &str = "policy";
pub const WORLD_WITH_EVENTS: &str = "policy-with-events";
pub const OPTIONAL_EXPORTS: [&str; 2] = ["after-call", "end-of-turn"];

pub struct Sdk {
    /// The folder of the contract.
    pub wit: PathBuf,
    /// The SDK's main module.
    pub module: PathBuf,
}

impl Sdk {
    /// A package brings the contract that it was written for. With no package, copies that are missing are written.
    pub fn supply(folder: &Path, language: Language) -> Result<Self> {
        let folder = std::path::absolute(folder)?;
        let (copy, installed) = match language {
            Language::Python => ("sdk/hookrein.py", python_package(&folder)),
            _ => ("sdk/hookrein.js", Some(folder.join("node_modules/@hookrein/sdk/hookrein.js"))),
        };
        match installed.filter(|module| module.is_file()) {
            Some(module) if !folder.join("sdk").exists() => {
                return Ok(Self { wit: module.with_file_name("wit"), module });
            }
            Some(_) => anstream::eprintln!(
                "warning: this build uses the copies in sdk/ and wit/; delete both to use the SDK's installed package"
            ),
            None => {}
        }
        scaffold::supply_sdk(&folder, language)?;
        Ok(Self { wit: folder.join("wit"), module: folder.join(copy) })
    }

    /// The world to build for. An older copy of the contract has no events.
    pub fn world(&self, has_optional_exports: bool) -> &'static str {
        let is_defined = mentions(&self.wit.join("policy.wit"), WORLD_WITH_EVENTS);
        if is_defined && has_optional_exports { WORLD_WITH_EVENTS } else { WORLD }
    }
}

pub fn mentions(file: &Path, text: &str) -> bool {
    fs::read(file).is_ok_and(|bytes| memchr::memmem::find(&bytes, text.as_bytes()).is_some())
}

/// The SDK's module, if the folder's virtual environment has it.
fn python_package(folder: &Path) -> Option<PathBuf> {
    let by_version = fs::read_dir(folder.join(".venv/lib")).into_iter().flatten().flatten().map(|entry| entry.path());
    let libraries = by_version.chain([folder.join(".venv/Lib")]);
    libraries.map(|library| library.join("site-packages/hookrein/__init__.py")).find(|module| module.is_file())
}
