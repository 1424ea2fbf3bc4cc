use crate::base::text;
use crate::chain::Policy;
use crate::config::ConfigError;
pub use crate::model::{Answer, Fault, Level, Stop};
pub use crate::verdict::{AnswerOptions as Voice, Enforcement as Standing};
use crate::verdict::{AnswerOptions, Outcome};

#[doc(hidden)]
impl Answer {
    pub fn of(outcome: &Outcome, options: AnswerOptions) -> Self {
        outcome.answer(options)
    }
}

#[doc(hidden)]
impl Fault {
    pub fn of(policy: &Policy, what: &str) -> Self {
        policy.fault(what)
    }

    pub fn is_about(&self, error: &ConfigError) -> bool {
        self.message.contains(&text::one_line(&text::shorten(&error.to_string(), 450)).replace('…', ""))
    }
}
