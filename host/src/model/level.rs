//! How strongly a finding objects.

use crate::base::vocabulary;

vocabulary! {
    /// How strongly a finding objects, weakest first. No level allows.
    pub enum Level {
        Context = "context",
        Ask = "ask",
        Deny = "deny",
    }
}
