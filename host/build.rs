//! Lists what the binary embeds, and does at build time what every hook call would otherwise pay for: hashing the
//! built-ins, and relocating the binary.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use sha2::{Digest, Sha256};
use walkdir::WalkDir;

/// Bytes of the main thread's stack on Linux and macOS, which the limits on nesting are made for.
const STACK_SIZE: u32 = 8 << 20;

fn main() -> Result<(), Box<dyn Error>> {
    match (env::var("CARGO_CFG_TARGET_OS")?.as_str(), env::var("CARGO_CFG_TARGET_ENV")?.as_str()) {
        // A position-independent executable has a megabyte of pointers for the loader to rewrite at each start.
        ("linux", "gnu") => println!("cargo::rustc-link-arg-bins=-no-pie"),
        ("windows", "msvc") => println!("cargo::rustc-link-arg-bins=/STACK:{STACK_SIZE}"),
        ("windows", _) => println!("cargo::rustc-link-arg-bins=-Wl,--stack,{STACK_SIZE}"),
        _ => {}
    }
    // A package has copies of the checkout's shared files, made through the symlinks in this folder. A checkout is read
    // without those, since git may have made none.
    let own = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let checkout = own.parent().filter(|above| above.join("sdk/rust/Cargo.toml").is_file() && own.ends_with("host"));
    let shared = checkout.unwrap_or(&own);
    let manifest = shared.join(if checkout.is_some() { "sdk/rust/Cargo.toml" } else { "sdk/rust/manifest.toml" });
    println!("cargo::rustc-env=SHARED_FILES={}", shared.display());
    println!("cargo::rustc-env=RUST_SDK_MANIFEST={}", manifest.display());

    let module = |name: &str, file: &str| format!("#[path = {:?}] pub mod {name};", shared.join(file));
    let bindings = format!(
        r#"wasmtime::component::bindgen!({{ path: {:?}, world: "policy", imports: {{ default: trappable }} }});"#,
        shared.join("wit")
    );
    let generated = [
        ("builtins.rs", builtins()?),
        ("rust_sdk.rs", rust_sdk(&shared.join("sdk/rust"))?),
        (
            "sdk_modules.rs",
            ["names", "paths", "places"].map(|name| module(name, &format!("sdk/rust/src/{name}.rs"))).concat(),
        ),
        ("lock_module.rs", module("lock", "policies/prereg/src/lock/mod.rs")),
        ("bindings.rs", bindings),
    ];
    let out = PathBuf::from(env::var("OUT_DIR")?);
    Ok(generated.into_iter().try_for_each(|(name, code)| fs::write(out.join(name), code))?)
}

fn builtins() -> Result<String, Box<dyn Error>> {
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
    Ok(table + "]")
}

fn rust_sdk(sdk: &Path) -> Result<String, Box<dyn Error>> {
    println!("cargo::rerun-if-changed={}", sdk.join("src").display());
    let mut table = String::from("&[");
    for file in WalkDir::new(sdk.join("src")).sort_by_file_name() {
        let file = file?;
        if file.path().extension().is_some_and(|end| end == "rs") {
            let name = file.path().strip_prefix(sdk)?.to_string_lossy().replace('\\', "/");
            write!(table, "({name:?}, include_str!({:?})),", file.path())?;
        }
    }
    Ok(table + "]")
}
