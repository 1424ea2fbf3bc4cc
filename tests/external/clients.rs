//! The real clients, each set up by `hookrein install` alone.

pub mod drive;
mod patches;
