//! Finds the secret in what a call sends, writes or commits, and says in words where it came from.

pub mod code;
mod contents;
pub mod encodings;
pub mod issuers;
pub mod outbound;
pub mod printing;
pub mod repository;
pub mod serving;
pub mod sources;
mod values;

use crate::trail::Found;

/// Where a secret came from, as the subject of a sentence.
fn origin_of(found: Found<String>) -> String {
    match found.written_by {
        Some(writer) => format!("{}, written to a file earlier by {writer},", found.origin.trim_end_matches(',')),
        None => found.origin,
    }
}

/// An approval covers one secret on its way to one place. How the secret was come by, after the comma, is left out.
pub fn target(secret: &str, place: &str) -> String {
    format!("{place}: {}", secret.split(", ").next().unwrap_or(secret))
}
