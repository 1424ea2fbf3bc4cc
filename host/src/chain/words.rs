//! What a policy says while it is loaded, made short and safe to show.

use anyhow::{Result, anyhow};

use crate::base::text;
use crate::runtime::Run;

/// Bytes that are kept of a policy's words about itself or its settings.
const WORDS_LIMIT: usize = 600;

/// With the cause of a trap, if the policy printed one.
pub fn answer<T>(run: Run<T>) -> Result<T> {
    let cause = run.cause();
    run.result.map_err(|error| cause.map_or_else(|| anyhow!("{error}"), |cause| anyhow!("{error}: {}", words(&cause))))
}

pub fn words(said: &str) -> String {
    text::one_line(&text::shorten(said, WORDS_LIMIT))
}
