//! The Wasmtime engines. Running needs no compiler, and a hook call is quicker without setting one up.

use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use anyhow::Result;
use wasmtime::{Config, Engine};

pub fn runner() -> Result<&'static Engine> {
    static ENGINE: OnceLock<Engine> = OnceLock::new();
    engine(&ENGINE, false)
}

pub fn compiler() -> Result<&'static Engine> {
    static ENGINE: OnceLock<Engine> = OnceLock::new();
    engine(&ENGINE, true)
}

/// Equal for two engines that can run each other's compiled code.
pub fn identity() -> Result<u64> {
    let mut hasher = xxhash_rust::xxh3::Xxh3::new();
    compiler()?.precompile_compatibility_hash().hash(&mut hasher);
    Ok(hasher.finish())
}

fn engine(made: &'static OnceLock<Engine>, compiles: bool) -> Result<&'static Engine> {
    if let Some(engine) = made.get() {
        return Ok(engine);
    }
    let mut config = Config::new();
    config.enable_compiler(compiles).consume_fuel(true).relaxed_simd_deterministic(true);
    // Nothing here shows a backtrace, and these tables are read or registered on every load.
    config.wasm_backtrace_max_frames(None).generate_address_map(false).native_unwind_info(false);
    // Mach ports would start a thread, and do not survive a fork.
    config.macos_use_mach_ports(false);
    let engine = Engine::new(&config)?;
    Ok(made.get_or_init(|| engine))
}
