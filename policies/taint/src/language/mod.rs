//! Reads English just well enough to tell a request from a statement, and prose from a record's field.

mod addressed;
mod deeds;
mod requests;
mod sentences;
mod standing;
#[cfg(test)]
mod tests;

pub use addressed::instructions_in;
pub use deeds::Deeds;
pub use requests::{delegates, requested, wished};
pub use sentences::mentions;
pub use standing::{Role, Standing};
