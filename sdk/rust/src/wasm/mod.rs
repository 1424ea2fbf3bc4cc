//! The component's side of the contract. Only `export!` uses it.

mod convert;
pub(crate) mod imports;

#[allow(unsafe_code, clippy::all, clippy::restriction)]
pub mod bindings {
    wit_bindgen::generate!({ world: "policy", pub_export_macro: true, export_macro_name: "export_policy" });
}

use self::convert::each;
use crate::{Need, Policy, policy};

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
        Ok(bindings::Configuration { rules: each(configuration.rules), triggers: each(configuration.triggers) })
    }

    fn evaluate(call: bindings::Call, settings: String) -> bindings::Judgement {
        report_panics();
        // The instance ends with this call, so freeing would be wasted work.
        let call = std::mem::ManuallyDrop::new(call.into());
        let judgement = policy::evaluate::<E::Policy>(&call, &settings);
        bindings::Judgement { findings: each(judgement.findings), unjudged: judgement.unjudged }
    }
}

/// Without WASI there is no stderr, and a panic would be a bare trap.
fn report_panics() {
    std::panic::set_hook(Box::new(|panic| crate::log(&panic.to_string())));
}
