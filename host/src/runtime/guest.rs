//! Calls a component's exports, each on a fresh instance and within its budgets.

use std::panic::{self, AssertUnwindSafe};
use std::sync::OnceLock;

use anyhow::{Context, Result, anyhow};
use serde::{Deserialize, Serialize};
use wasmtime::component::{HasSelf, Linker};
use wasmtime::{Store, Trap};

use super::bindings::{Configuration, Description, Judgement, Policy, PolicyPre};
use super::budget::{Exhausted, Limits, Memory, TRANSFER_LIMIT, Work};
use super::state::State;
use super::{Code, Need, Scene, engine, wasi};

/// What a policy may read and use.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Grants {
    pub needs: Vec<Need>,
    pub limits: Limits,
}

/// A component that is linked and ready to be instantiated.
pub struct Guest {
    linked: PolicyPre<State>,
    imports_wasi: bool,
}

/// How one export's call went.
pub struct Run<T> {
    pub result: Result<T>,
    /// What the policy printed and logged, for its author.
    pub output: String,
}

impl std::fmt::Debug for Guest {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Guest").finish_non_exhaustive()
    }
}

impl Guest {
    /// Sets up what every component needs, which the first load would otherwise do.
    pub fn prepare() -> Result<()> {
        linker(false).map(drop)
    }

    pub fn load(code: &Code) -> Result<Self> {
        let component = code.load()?;
        let linked = linker(code.imports_wasi)?.instantiate_pre(&component).and_then(PolicyPre::new);
        let linked = linked.map_err(anyhow::Error::from).context("it does not fit the contract")?;
        Ok(Self { linked, imports_wasi: code.imports_wasi })
    }

    pub fn describe(&self, grants: &Grants) -> Run<Description> {
        self.run(grants, Scene::empty(), |policy, store| policy.call_describe(store)).1
    }

    /// The inner error is the policy's own objection to the settings.
    pub fn configure(&self, grants: &Grants, settings: &str) -> Run<Result<Configuration, String>> {
        self.run(grants, Scene::empty(), |policy, store| policy.call_configure(store, settings)).1
    }

    /// The scene is lent to the instance, and comes back whatever happened.
    pub fn evaluate(&self, grants: &Grants, settings: &str, mut scene: Box<Scene>) -> (Box<Scene>, Run<Judgement>) {
        let call = scene.offered.take().unwrap_or_else(|| (&scene.call).into());
        let (mut scene, run) = self.run(grants, scene, |policy, store| policy.call_evaluate(store, &call, settings));
        scene.offered = Some(call);
        (scene, run)
    }

    fn run<T>(
        &self,
        grants: &Grants,
        scene: Box<Scene>,
        export: impl FnOnce(Policy, &mut Store<State>) -> wasmtime::Result<T>,
    ) -> (Box<Scene>, Run<T>) {
        let state = State {
            scene,
            grants: grants.clone(),
            work: Work::new(grants.limits),
            memory: Memory::new(grants.limits),
            output: String::new(),
            wasi: None,
        };
        let mut store = Store::new(self.linked.engine(), state);
        store.limiter(|state| &mut state.memory);
        store.set_hostcall_fuel(TRANSFER_LIMIT);
        // A panic in an import is this policy's fault alone: the others still run.
        let ended = panic::catch_unwind(AssertUnwindSafe(|| {
            let _runtime = self.imports_wasi.then(wasi::enter_runtime).transpose()?;
            store.set_fuel(grants.limits.fuel)?;
            self.linked.instantiate(&mut store).and_then(|policy| export(policy, &mut store)).map_err(in_words)
        }));
        let result = ended.unwrap_or_else(|cause| match cause.downcast::<Exhausted>() {
            Ok(exhausted) => Err((*exhausted).into()),
            Err(_) => Err(anyhow!("the host failed while answering it")),
        });
        let mut state = store.into_data();
        if let Some(printed) = state.wasi.take().map(|wasi| wasi.printed()).filter(|printed| !printed.is_empty()) {
            state.print(&printed);
        }
        (state.scene, Run { result, output: state.output })
    }
}

fn linker(with_wasi: bool) -> Result<&'static Linker<State>> {
    static PLAIN: OnceLock<Linker<State>> = OnceLock::new();
    static WITH_WASI: OnceLock<Linker<State>> = OnceLock::new();
    let made = if with_wasi { &WITH_WASI } else { &PLAIN };
    if let Some(linker) = made.get() {
        return Ok(linker);
    }
    let mut linker = Linker::new(engine::runner()?);
    Policy::add_to_linker::<_, HasSelf<_>>(&mut linker, |state| state)?;
    if with_wasi {
        wasi::add_to_linker(&mut linker)?;
    }
    Ok(made.get_or_init(|| linker))
}

fn in_words(error: wasmtime::Error) -> anyhow::Error {
    if let Some(exhausted) = error.downcast_ref::<Exhausted>() {
        return anyhow!("{exhausted}");
    }
    match error.downcast_ref::<Trap>() {
        Some(Trap::OutOfFuel) => anyhow!("it ran out of fuel"),
        Some(Trap::StackOverflow) => anyhow!("it ran out of stack"),
        Some(Trap::UnreachableCodeReached) => anyhow!("it trapped, as after a panic or an exception"),
        Some(trap) => anyhow!("it trapped ({trap})"),
        None => anyhow!("it failed ({error:#})"),
    }
}
