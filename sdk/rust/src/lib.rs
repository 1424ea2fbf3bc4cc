//! Write hookrein policies in Rust: implement [`Policy`], and [`export!`] it.
//!
//! ```
//! use hookrein_sdk::{Call, Glob, Judgement, Level, Policy, Result, Rule, testing};
//!
//! const VENDORED: Rule = Rule::deny("vendored", "A change to vendored code.");
//!
//! #[derive(Default, serde::Deserialize)]
//! #[serde(default)]
//! struct Settings {
//!     folders: Vec<Glob>,
//! }
//!
//! struct NoVendorEdits;
//!
//! impl Policy for NoVendorEdits {
//!     type Settings = Settings;
//!     const NAME: &str = "no-vendor-edits";
//!     const RULES: &[Rule] = &[VENDORED];
//!
//!     fn evaluate(call: &Call, settings: &Settings, judgement: &mut Judgement) -> Result {
//!         for path in call.path_changes().filter_map(|effect| effect.path()) {
//!             if settings.folders.iter().any(|folder| folder.matches_path(call, path)) {
//!                 judgement.add(VENDORED.finding(path, "This code is vendored. Change it upstream."));
//!             }
//!         }
//!         Ok(())
//!     }
//! }
//!
//! hookrein_sdk::export!(NoVendorEdits);
//!
//! // Tests run natively, with no wasm toolchain.
//! let host = testing::Host::new().settings(r#"{"folders": ["vendor"]}"#);
//! assert_eq!(host.judge::<NoVendorEdits>(&testing::edit("vendor/zlib.c")).level(), Some(Level::Deny));
//! assert_eq!(host.judge::<NoVendorEdits>(&testing::edit("src/vendor.c")).level(), None);
//! ```

mod attributes;
mod call;
pub mod details;
mod events;
pub mod files;
pub mod git;
mod glob;
pub mod history;
pub mod names;
pub mod paths;
pub mod places;
mod policy;
mod problem;
mod rule;
mod settings;
#[cfg(not(target_family = "wasm"))]
pub mod testing;
pub mod undo;
#[cfg(target_family = "wasm")]
#[doc(hidden)]
pub mod wasm;
mod words;

pub use call::{Attributes, Call, Command, Effect, Target};
pub use events::{CallResult, ChangedFile, Turn};
pub use glob::{Glob, glob_match};
pub use policy::{Configuration, Need, Policy, Trigger};
pub use problem::{Problem, Result, optional};
pub use rule::{Explanation, Finding, Judgement, Level, Rule};
/// For reading [`details::input`] with the parser that is linked already.
pub use serde_json;
#[cfg(not(target_family = "wasm"))]
use testing::imports as host;
#[cfg(target_family = "wasm")]
use wasm::imports as host;
pub use words::{
    Action, Cause, CoverageState, FileClass, FileKind, GitState, Intent, Kind, Operation, Outcome, ProblemKind,
    ResourceClass, Role, TargetKind, TokenKind, Via,
};

/// Prints for the policy's author, in `hookrein run`, `hookrein test` and the debug trace. The agent never sees it.
/// `println!` prints nothing in a component.
pub fn log(message: &str) {
    host::log(message);
}

/// Inside `impl Policy`, sets `RULES` and `EXPLANATIONS` from modules that each have a `RULE` and an `EXPLANATION`.
///
/// ```
/// use hookrein_sdk::{Call, Judgement, Policy, Result};
///
/// mod vendored {
///     use hookrein_sdk::{Explanation, Rule};
///
///     pub const RULE: Rule = Rule::deny("vendored", "A change to vendored code.");
///     pub const EXPLANATION: Explanation = Explanation {
///         catches: "Any write below `vendor/`.",
///         why: "The next update of the library would undo it.",
///         instead: "Change it upstream, or add a patch file.",
///     };
/// }
///
/// struct NoVendorEdits;
///
/// impl Policy for NoVendorEdits {
///     type Settings = ();
///     const NAME: &str = "no-vendor-edits";
///     hookrein_sdk::rules![vendored];
///
///     fn evaluate(_: &Call, _: &(), _: &mut Judgement) -> Result {
///         Ok(())
///     }
/// }
///
/// assert_eq!(NoVendorEdits::EXPLANATIONS, [(vendored::RULE, vendored::EXPLANATION)]);
/// ```
#[macro_export]
macro_rules! rules {
    ($($($module:ident)::+),+ $(,)?) => {
        const RULES: &'static [$crate::Rule] = &[$($($module)::+::RULE),+];
        const EXPLANATIONS: &'static [($crate::Rule, $crate::Explanation)] =
            &[$(($($module)::+::RULE, $($module)::+::EXPLANATION)),+];
    };
}

/// Makes a [`Policy`] the one that this crate's component exports. Its version is the crate's.
#[macro_export]
macro_rules! export {
    ($policy:ty) => {
        #[cfg(target_family = "wasm")]
        #[allow(unsafe_code)]
        const _: () = {
            struct Exported;

            impl $crate::wasm::Export for Exported {
                type Policy = $policy;
                const VERSION: &str = env!("CARGO_PKG_VERSION");
            }

    $crate::wasm::bindings::export_policy!(Exported with_types_in $crate::wasm::bindings);
        };

        // Natively nothing calls the policy, and all of it would be reported as dead code.
        #[cfg(not(target_family = "wasm"))]
        const _: fn() -> ::std::string::String = $crate::testing::schema::<$policy>;
    };
}
