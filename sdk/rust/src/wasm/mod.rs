//! The component's side of the contract. Only `export!` uses it.

mod convert;
pub(crate) mod imports;

#[allow(unsafe_code, clippy::all, clippy::restriction)]
pub mod bindings {
    wit_bindgen::generate!({ world: "policy-with-events", pub_export_macro: true, export_macro_name: "export_policy" });
}

use std::mem::ManuallyDrop;

use self::convert::each;
use crate::{Judgement, Need, Policy, policy};

pub trait Export {
    type Policy: Policy;
    const VERSION: &str;
}

impl<E: Export> bindings::Guest for E {
    fn describe() -> bindings::Description {
        report_panics();
        let word = |need: &Need| match need {
            Need::History => "history".into(),
            Need::Files => "files".into(),
        };
        bindings::Description {
            name: E::Policy::NAME.into(),
            version: E::VERSION.into(),
            settings_schema: E::Policy::settings_schema(),
            needs: E::Policy::NEEDS.iter().map(word).collect(),
        }
    }

    fn configure(settings: String) -> Result<bindings::Configuration, String> {
        report_panics();
        let configuration = policy::configure::<E::Policy>(&settings)?;
        let rules = configuration.rules.into_iter().map(convert::rule::<E::Policy>).collect();
        Ok(bindings::Configuration { rules, triggers: each(configuration.triggers) })
    }

    fn evaluate(call: bindings::Call, settings: String) -> bindings::Judgement {
        // The instance ends with this call, so freeing would be wasted work.
        let call = ManuallyDrop::new(call.into());
        judge::<E::Policy>(&settings, &mut |settings, judgement| E::Policy::evaluate(&call, settings, judgement))
    }

    fn after_call(call: bindings::Call, result: bindings::CallResult, settings: String) -> bindings::Judgement {
        let (call, result) = (ManuallyDrop::new(call.into()), ManuallyDrop::new(result.into()));
        judge::<E::Policy>(&settings, &mut |settings, judgement| {
            E::Policy::after_call(&call, &result, settings, judgement)
        })
    }

    fn end_of_turn(turn: bindings::Turn, settings: String) -> bindings::Judgement {
        let turn = ManuallyDrop::new(turn.into());
        judge::<E::Policy>(&settings, &mut |settings, judgement| E::Policy::end_of_turn(&turn, settings, judgement))
    }
}

/// It takes a `dyn`, so that the three exports share one copy of its code.
fn judge<P: Policy>(
    settings: &str,
    export: &mut dyn FnMut(&P::Settings, &mut Judgement) -> crate::Result,
) -> bindings::Judgement {
    report_panics();
    let judgement = policy::judge::<P>(settings, export);
    bindings::Judgement { findings: each(judgement.findings), unjudged: judgement.unjudged }
}

/// Without WASI there is no stderr, and a panic would be a bare trap.
fn report_panics() {
    std::panic::set_hook(Box::new(|panic| crate::log(&panic.to_string())));
}
