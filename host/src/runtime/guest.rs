//! Calls a component's exports, each on a fresh instance and within its budgets.

use std::panic::{self, AssertUnwindSafe};
use std::sync::OnceLock;

use anyhow::{Context, Result, anyhow};
use serde::{Deserialize, Serialize};
use wasmtime::component::{ComponentNamedList, HasSelf, Linker, Lower};
use wasmtime::{Store, Trap};

use super::bindings::{self, Configuration, Description, Judgement, Policy, PolicyPre, types};
use super::budget::{Exhausted, Memory, TRANSFER_LIMIT, Work};
use super::state::State;
use super::{Code, EvaluationContext, engine, wasi};
use crate::model::{EndOfTurn, EventDetails, Limits, Need, PolicyEvent};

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

impl<T> Run<T> {
    /// What the output gives as the reason for a trap. Go and JavaScript print it before a stack, and Python after one.
    pub(crate) fn cause(&self) -> Option<String> {
        let mut lines = self.output.lines().filter(|line| !line.trim().is_empty());
        let last = lines.clone().next_back()?;
        Some(match lines.find(|line| announces_failure(line)) {
            Some(line) if line.ends_with(':') => format!("{line} {}", lines.next().unwrap_or_default()),
            line => line.unwrap_or(last).into(),
        })
    }
}

fn announces_failure(line: &str) -> bool {
    let label = line.split(':').next().unwrap_or_default();
    let is_exception = !label.contains(' ') && (label.ends_with("Error") || label.ends_with("Exception"));
    is_exception || ["panic", "fatal error", "Assertion failed"].contains(&label) || label.contains("panicked at ")
}

impl std::fmt::Debug for Guest {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Guest").finish_non_exhaustive()
    }
}

impl Guest {
    /// Sets up what every component needs, which the first load would otherwise do.
    pub fn prepare() -> Result<()> {
        linker(false, false).map(drop)
    }

    pub fn load(code: &Code) -> Result<Self> {
        let component = code.load()?;
        let linked = linker(code.imports_wasi, code.is_baseline)?.instantiate_pre(&component).and_then(PolicyPre::new);
        let linked = linked.map_err(anyhow::Error::from).context("it does not fit the contract")?;
        Ok(Self { linked, imports_wasi: code.imports_wasi })
    }

    pub fn describe(&self, grants: &Grants) -> Run<Description> {
        self.run(grants, EvaluationContext::empty(), |linked, store| {
            linked.instantiate(&mut *store)?.call_describe(store)
        })
        .1
    }

    /// The inner error is the policy's own objection to the settings.
    pub fn configure(&self, grants: &Grants, settings: &str) -> Run<Result<Configuration, String>> {
        self.run(grants, EvaluationContext::empty(), |linked, store| {
            linked.instantiate(&mut *store)?.call_configure(store, settings)
        })
        .1
    }

    /// Whether it has the export for this event.
    pub(crate) fn exports(&self, event: PolicyEvent) -> bool {
        event.is_before_call()
            || self.linked.instance_pre().component().get_export_index(None, event.as_str()).is_some()
    }

    /// Calls the export for the context's event. The context is lent to the instance, and comes back whatever happened.
    pub fn evaluate(
        &self,
        grants: &Grants,
        settings: &str,
        mut context: Box<EvaluationContext>,
    ) -> (Box<EvaluationContext>, Run<Judgement>) {
        let mut call = context.offered.take().unwrap_or_else(|| (&context.call).into());
        call.root.clone_from(&context.call.root);
        let (mut context, run) = match &context.details {
            EventDetails::BeforeCall => self.run(grants, context, |linked, store| {
                linked.instantiate(&mut *store)?.call_evaluate(store, &call, settings)
            }),
            EventDetails::AfterCall(result) => {
                let result = bindings::call_result(result, context.history.text_of(result.number).unwrap_or_default());
                self.run_optional(grants, context, (&call, &result, settings))
            }
            EventDetails::EndOfTurn(EndOfTurn { cwd, time, message, .. }) => {
                let turn =
                    types::Turn { cwd: cwd.clone(), root: call.root.clone(), time: *time, message: message.clone() };
                self.run_optional(grants, context, (&turn, settings))
            }
        };
        context.offered = Some(call);
        (context, run)
    }

    /// The generated bindings would demand every export of a world, so these two are looked up by name.
    fn run_optional(
        &self,
        grants: &Grants,
        context: Box<EvaluationContext>,
        arguments: impl ComponentNamedList + Lower,
    ) -> (Box<EvaluationContext>, Run<Judgement>) {
        let name = context.details.event().as_str();
        self.run(grants, context, |linked, store| {
            let instance = linked.instance_pre().instantiate(&mut *store)?;
            let (judgement,) = instance.get_typed_func(&mut *store, name)?.call(store, arguments)?;
            Ok(judgement)
        })
    }

    fn run<T>(
        &self,
        grants: &Grants,
        context: Box<EvaluationContext>,
        export: impl FnOnce(&PolicyPre<State>, &mut Store<State>) -> wasmtime::Result<T>,
    ) -> (Box<EvaluationContext>, Run<T>) {
        let state = State {
            context,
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
            export(&self.linked, &mut store).map_err(in_words)
        }));
        let result = ended.unwrap_or_else(|cause| match cause.downcast::<Exhausted>() {
            Ok(exhausted) => Err((*exhausted).into()),
            Err(_) => Err(anyhow!("the host failed while answering it")),
        });
        let mut state = store.into_data();
        if let Some(printed) = state.wasi.take().map(|wasi| wasi.printed()).filter(|printed| !printed.is_empty()) {
            state.print(&printed);
        }
        (state.context, Run { result, output: state.output })
    }
}

fn linker(with_wasi: bool, is_baseline: bool) -> Result<&'static Linker<State>> {
    static LINKERS: [[OnceLock<Linker<State>>; 2]; 2] = [const { [const { OnceLock::new() }; 2] }; 2];
    let [plain, wasi] = if is_baseline { &LINKERS[1] } else { &LINKERS[0] };
    let made = if with_wasi { wasi } else { plain };
    if let Some(linker) = made.get() {
        return Ok(linker);
    }
    let mut linker = Linker::new(if is_baseline { engine::baseline() } else { engine::runner() }?);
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
    if error.is::<wasmtime_wasi::I32Exit>() {
        return anyhow!("it exited, as after a panic");
    }
    match error.downcast_ref::<Trap>() {
        Some(Trap::OutOfFuel) => anyhow!("it ran out of fuel"),
        Some(Trap::StackOverflow) => anyhow!("it ran out of stack"),
        Some(Trap::UnreachableCodeReached) => anyhow!("it trapped, as after a panic or an exception"),
        Some(trap) => anyhow!("it trapped ({trap})"),
        None => anyhow!("it failed ({error:#})"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cause_of_a_trap_is_found_on_either_side_of_its_stack() {
        for (output, cause) in [
            ("hello\npanic: no\n\ngoroutine 1 [running]:\nmain.f()\n\t/a.go:3 +0x1\n", Some("panic: no")),
            ("fatal error: out of memory\nruntime stack:\n", Some("fatal error: out of memory")),
            ("an error: harmless\nTypeError: no\n    at f (a.js:1)\n", Some("TypeError: no")),
            ("Traceback:\n  a.py:1\nKeyError: 'k'\nthread panicked at b.rs:1:\nit threw\n", Some("KeyError: 'k'")),
            ("panicked at src/lib.rs:3:5:\nno\nnote: more\n", Some("panicked at src/lib.rs:3:5: no")),
            ("first\nlast\n\n", Some("last")),
            ("\n", None),
        ] {
            assert_eq!(Run { result: Ok(()), output: output.into() }.cause().as_deref(), cause);
        }
    }
}
