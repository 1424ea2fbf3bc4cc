//! Does at build time what every hook call would otherwise pay for: hashing the built-ins, and relocating the binary.

use std::error::Error;
use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

use sha2::{Digest, Sha256};

fn main() -> Result<(), Box<dyn Error>> {
    if env::var("CARGO_CFG_TARGET_OS")? == "linux" && env::var("CARGO_CFG_TARGET_ENV")? == "gnu" {
        // A position-independent executable has a megabyte of pointers for the loader to rewrite at each start.
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    println!("cargo::rerun-if-changed=builtins");
    let mut files: Vec<_> = fs::read_dir("builtins")?.map(|file| Ok(file?.path())).collect::<std::io::Result<_>>()?;
    files.retain(|path| path.extension().is_some_and(|end| end == "wasm"));
    files.sort();
    let mut table = String::from("&[");
    for path in files {
        let name = path.file_stem().unwrap_or_default().display();
        let digest: String = Sha256::digest(fs::read(&path)?).iter().map(|byte| format!("{byte:02x}")).collect();
        let bytes = format!(r#"include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/builtins/{name}.wasm"))"#);
        write!(table, r#"Builtin {{ name: "{name}", digest: "{digest}", bytes: {bytes} }},"#)?;
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("builtins.rs"), table + "]")?)
}
