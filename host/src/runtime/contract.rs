//! Tells whether a file is a policy that this host can run, before any time is spent compiling it.

use anyhow::{Context, Result, bail, ensure};
use wasmparser::{Parser, Payload};

/// The newest version of `wit/` that this host implements.
pub const VERSION: [u32; 3] = [1, 1, 0];

const PACKAGE: &str = "hookrein:policy/";
const INTERFACES: &[&str] = &["types", "details", "history", "files", "git", "undo", "diagnostics"];
const EXPORTS: &[&str] = &["describe", "configure", "evaluate"];
const WASI_PACKAGES: &[&str] = &["cli", "clocks", "filesystem", "io", "random", "sockets"];

/// What a component's imports say about it.
#[derive(Debug, Default)]
pub struct Shape {
    /// The version of the contract that it was built against.
    pub contract: Option<String>,
    pub imports_wasi: bool,
}

pub fn check(bytes: &[u8]) -> Result<Shape> {
    ensure!(
        !Parser::is_core_wasm(bytes),
        "it is a core WebAssembly module, not a component; `hookrein build` makes one"
    );
    ensure!(Parser::is_component(bytes), "it is not a WebAssembly component");
    let (imports, exports) = outer_names(bytes).context("it is a damaged component")?;
    if let Some(missing) = EXPORTS.iter().find(|name| !exports.contains(name)) {
        bail!("it is a component for another world: it does not export `{missing}`, as `hookrein:policy` requires");
    }
    let mut shape = Shape::default();
    for import in imports {
        let (name, version) = import.split_once('@').unwrap_or((import, ""));
        let offered = if let Some(interface) = name.strip_prefix(PACKAGE) {
            check_version(version)?;
            shape.contract = Some(version.into());
            INTERFACES.contains(&interface)
        } else if let Some((package, _)) = name.strip_prefix("wasi:").and_then(|name| name.split_once('/')) {
            shape.imports_wasi = true;
            WASI_PACKAGES.contains(&package) && version.starts_with("0.2.")
        } else {
            false
        };
        ensure!(offered, "it imports `{import}`, which hookrein does not offer");
    }
    Ok(shape)
}

fn check_version(version: &str) -> Result<()> {
    let numbers: Vec<u32> = version.split('.').map_while(|part| part.parse().ok()).collect();
    let ours = VERSION.map(|part| part.to_string()).join(".");
    ensure!(
        numbers.get(..2) <= VERSION.get(..2),
        "it was built for a newer contract, {version}, and this hookrein has {ours}; upgrade hookrein"
    );
    ensure!(numbers.first() == VERSION.first(), "it was built for contract `{version}`, and this hookrein has {ours}");
    Ok(())
}

/// The imports other than types, and the exports, of the outermost component.
fn outer_names(bytes: &[u8]) -> wasmparser::Result<(Vec<&str>, Vec<&str>)> {
    let (mut imports, mut exports, mut depth) = (Vec::new(), Vec::new(), 0);
    for payload in Parser::new(0).parse_all(bytes) {
        match payload? {
            Payload::Version { .. } => depth += 1,
            Payload::End(_) => depth -= 1,
            Payload::ComponentImportSection(section) if depth == 1 => {
                for import in section {
                    let import = import?;
                    if !matches!(import.ty, wasmparser::ComponentTypeRef::Type(_)) {
                        imports.push(import.name.name);
                    }
                }
            }
            Payload::ComponentExportSection(section) if depth == 1 => {
                for export in section {
                    exports.push(export?.name.name);
                }
            }
            _ => {}
        }
    }
    Ok((imports, exports))
}
