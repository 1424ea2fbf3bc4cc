//! Makes a component of a core module, with what its compiler left out: the contract's types, and WASI 0.2.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use wasi_preview1_component_adapter_provider::{
    WASI_SNAPSHOT_PREVIEW1_ADAPTER_NAME as PREVIEW_1, WASI_SNAPSHOT_PREVIEW1_REACTOR_ADAPTER as ADAPTER,
};
use wasmparser::{Parser, Payload};
use wit_component::{ComponentEncoder, StringEncoding};

use super::scaffold;
use super::sdk::{OPTIONAL_EXPORTS, WORLD_WITH_EVENTS};

/// The component of the core module in a file.
pub fn wrap(module: &Path) -> Result<Vec<u8>> {
    let bytes = fs::read(module).with_context(|| format!("cannot read {}", module.display()))?;
    ensure!(Parser::is_core_wasm(&bytes), "{} is not a core WebAssembly module", module.display());
    encode(bytes).with_context(|| format!("cannot make a component of {}", module.display()))
}

fn encode(mut bytes: Vec<u8>) -> Result<Vec<u8>> {
    let Outline { exports, uses_preview_1 } = Outline::of(&bytes)?;
    let is_exported = |name: &str| exports.iter().any(|export| export == name);
    ensure!(
        !(uses_preview_1 && is_exported("_start")),
        "it is a program, which ends when its `main` does. Build it as a library: with `-buildmode=c-shared` in Go, \
         or `-mexec-model=reactor` in clang"
    );
    if let (None, bindgen) = wit_component::metadata::decode(&bytes)? {
        // No generator of bindings has said which world it is for.
        let (mut resolve, wit) = (bindgen.resolve, tempfile::tempdir()?);
        scaffold::write_wit(wit.path())?;
        let (package, _) = resolve.push_dir(wit.path())?;
        let world = resolve.select_world(&[package], Some(WORLD_WITH_EVENTS))?;
        resolve.worlds.get_mut(world).context("the contract has no such world")?.exports.retain(|key, _| {
            let name = key.clone().unwrap_name();
            is_exported(&name) || !OPTIONAL_EXPORTS.contains(&name.as_str())
        });
        wit_component::embed_component_metadata(&mut bytes, &resolve, world, StringEncoding::UTF8)?;
    }
    let encoder = ComponentEncoder::default().validate(true).module(&bytes)?;
    if uses_preview_1 { encoder.adapter(PREVIEW_1, ADAPTER)? } else { encoder }.encode()
}

#[derive(Default)]
struct Outline {
    exports: Vec<String>,
    uses_preview_1: bool,
}

impl Outline {
    fn of(module: &[u8]) -> wasmparser::Result<Self> {
        let mut outline = Self::default();
        for payload in Parser::new(0).parse_all(module) {
            match payload? {
                Payload::ImportSection(section) => {
                    for import in section.into_imports() {
                        outline.uses_preview_1 |= import?.module == PREVIEW_1;
                    }
                }
                Payload::ExportSection(section) => {
                    for export in section {
                        outline.exports.push(export?.name.into());
                    }
                }
                _ => {}
            }
        }
        Ok(outline)
    }
}
