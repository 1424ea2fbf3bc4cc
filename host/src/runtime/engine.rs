//! The Wasmtime engines. Running needs no compiler, and a hook call is quicker without setting one up.

use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use anyhow::Result;
use wasmtime::{Config, Engine, Strategy};

use crate::base::platform;

/// Bytes, as `ulimit -v` limits them, in which the most memories that a policy may have can each reserve their default.
const AMPLE_ADDRESS_SPACE: u64 = 512 << 30;

/// Bytes, as `ulimit -f` limits them, that hold the memory image of any component that is compiled within a call.
const AMPLE_FILE_SIZE: u64 = super::LARGE_COMPONENT as u64;

#[derive(PartialEq)]
enum Role {
    Run,
    Compile,
    CompilePortably,
    /// Compiles and runs.
    Baseline,
}

pub fn runner() -> Result<&'static Engine> {
    static ENGINE: OnceLock<Engine> = OnceLock::new();
    engine(&ENGINE, Role::Run)
}

pub fn compiler() -> Result<&'static Engine> {
    static ENGINE: OnceLock<Engine> = OnceLock::new();
    engine(&ENGINE, Role::Compile)
}

/// Its code uses no optional feature of the processor, and so runs on any of this architecture.
pub fn portable_compiler() -> Result<&'static Engine> {
    static ENGINE: OnceLock<Engine> = OnceLock::new();
    engine(&ENGINE, Role::CompilePortably)
}

/// It compiles some ten times as fast as [`compiler`]. Its code is slower, and no other engine can run it.
pub fn baseline() -> Result<&'static Engine> {
    static ENGINE: OnceLock<Engine> = OnceLock::new();
    engine(&ENGINE, Role::Baseline)
}

/// Equal for two compilers that make the same code.
pub fn identity(compiler: &Engine) -> u64 {
    let mut hasher = xxhash_rust::xxh3::Xxh3::new();
    compiler.precompile_compatibility_hash().hash(&mut hasher);
    hasher.finish()
}

/// The limits of this process under which the engines are set up differently, and so need code of their own.
pub(crate) fn constraints() -> [bool; 2] {
    [has_little_address_space(), has_tiny_file_limit()]
}

fn has_little_address_space() -> bool {
    platform::address_space_limit().is_some_and(|limit| limit < AMPLE_ADDRESS_SPACE)
}

fn has_tiny_file_limit() -> bool {
    platform::file_size_limit().is_some_and(|limit| limit < AMPLE_FILE_SIZE)
}

fn engine(made: &'static OnceLock<Engine>, role: Role) -> Result<&'static Engine> {
    if let Some(engine) = made.get() {
        return Ok(engine);
    }
    let mut config = Config::new();
    if role == Role::CompilePortably {
        // With a target named, the compiler does not ask the processor what it can do.
        let system = match std::env::consts::OS {
            "macos" => "apple-darwin",
            "windows" => "pc-windows-msvc",
            other => &format!("unknown-{other}"),
        };
        config.target(&format!("{}-{system}", std::env::consts::ARCH))?;
    }
    if role == Role::Baseline {
        config.strategy(Strategy::Winch);
    }
    config.enable_compiler(role != Role::Run).consume_fuel(true).relaxed_simd_deterministic(true);
    // Nothing here shows a backtrace, and these tables are read or registered on every load.
    config.wasm_backtrace_max_frames(None).generate_address_map(false);
    // Windows needs them to handle a trap.
    config.native_unwind_info(cfg!(windows));
    // Mach ports would start a thread, and do not survive a fork.
    config.macos_use_mach_ports(false);
    if has_little_address_space() {
        // By default each memory reserves 4 GiB so that no access needs a check, and each thread reserves a heap.
        config.memory_reservation(0).memory_guard_size(64 << 10).memory_reservation_for_growth(16 << 20);
        config.parallel_compilation(false);
    }
    // Code that is not in the cache would have its memory's image written to a file.
    config.memory_init_cow(!has_tiny_file_limit());
    let engine = Engine::new(&config)?;
    Ok(made.get_or_init(|| engine))
}
