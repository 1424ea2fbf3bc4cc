//! WASI with nothing granted, so that components made by other languages' toolchains can start.

use std::sync::OnceLock;
use std::time::Duration;

use anyhow::Result;
use wasmtime::component::{HasSelf, Linker, Resource, ResourceTable};
use wasmtime_wasi::clocks::WasiClocksView;
use wasmtime_wasi::p2::DynPollable;
use wasmtime_wasi::p2::bindings::clocks::monotonic_clock;
use wasmtime_wasi::p2::pipe::MemoryOutputPipe;
use wasmtime_wasi::{Deterministic, HostWallClock, WasiCtx, WasiCtxView, WasiView};

use super::budget::OUTPUT_LIMIT;
use super::state::State;

/// Bytes in one request for random data.
const RANDOM_LIMIT: u64 = 4 << 10;

/// What the monotonic clock first reads, in nanoseconds. Go's runtime takes 0 for a broken clock.
const CLOCK_START: u64 = 1_000_000_000;

pub struct Wasi {
    context: WasiCtx,
    table: ResourceTable,
    printed: MemoryOutputPipe,
    /// The monotonic clock.
    instant: u64,
}

impl Wasi {
    fn new(time: u64) -> Box<Self> {
        let printed = MemoryOutputPipe::new(OUTPUT_LIMIT);
        // Some generators never leave a short cycle of bytes.
        let noise = || Deterministic::new((0..251_u8).map(|byte| byte.wrapping_mul(167) ^ 0x5a).collect());
        let mut context = WasiCtx::builder();
        context.stdout(printed.clone()).stderr(printed.clone()).wall_clock(StoppedAt(time));
        context.secure_random(noise()).insecure_random(noise()).insecure_random_seed(0).max_random_size(RANDOM_LIMIT);
        context.allow_tcp(false).allow_udp(false).allow_ip_name_lookup(false);
        Box::new(Self { context: context.build(), table: ResourceTable::new(), printed, instant: CLOCK_START })
    }

    pub fn printed(&self) -> String {
        String::from_utf8_lossy(&self.printed.contents()).into_owned()
    }
}

pub fn add_to_linker(linker: &mut Linker<State>) -> Result<()> {
    wasmtime_wasi::p2::add_to_linker_sync(linker)?;
    linker.allow_shadowing(true);
    Ok(monotonic_clock::add_to_linker::<_, HasSelf<_>>(linker, |state| state)?)
}

/// Unless a runtime is entered, WASI's blocking calls start one with a thread for each core.
pub fn enter_runtime() -> Result<tokio::runtime::EnterGuard<'static>> {
    static RUNTIME: OnceLock<std::io::Result<tokio::runtime::Runtime>> = OnceLock::new();
    let runtime = RUNTIME.get_or_init(|| tokio::runtime::Builder::new_current_thread().build());
    Ok(runtime.as_ref()?.enter())
}

impl State {
    fn wasi(&mut self) -> &mut Wasi {
        self.wasi.get_or_insert_with(|| Wasi::new(self.context.call.time))
    }
}

impl WasiView for State {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        if let Err(exhausted) = self.work.begin_call() {
            // Every WASI call passes here, but no error can be returned. `Guest` catches the unwinding.
            std::panic::resume_unwind(Box::new(exhausted));
        }
        let Wasi { context, table, .. } = self.wasi();
        WasiCtxView { ctx: context, table }
    }
}

/// The time of the call, so that a language's own "now" agrees with it, in a replay too.
struct StoppedAt(u64);

impl HostWallClock for StoppedAt {
    fn resolution(&self) -> Duration {
        Duration::from_millis(1)
    }

    fn now(&self) -> Duration {
        Duration::from_millis(self.0)
    }
}

/// Every wait is over at once: a sleeping policy would use no fuel, yet hold up the others. The clock moves only by those
/// waits, so that a scheduler finds its timers due.
impl monotonic_clock::Host for State {
    fn now(&mut self) -> wasmtime::Result<u64> {
        self.work.begin_call()?;
        Ok(self.wasi().instant)
    }

    fn resolution(&mut self) -> wasmtime::Result<u64> {
        self.work.begin_call()?;
        Ok(1)
    }

    fn subscribe_instant(&mut self, when: u64) -> wasmtime::Result<Resource<DynPollable>> {
        let instant = &mut self.wasi().instant;
        *instant = when.max(*instant);
        self.clocks().subscribe_duration(0)
    }

    fn subscribe_duration(&mut self, duration: u64) -> wasmtime::Result<Resource<DynPollable>> {
        let when = self.wasi().instant.saturating_add(duration);
        self.subscribe_instant(when)
    }
}
