pub use crate::hook::session_context as circumstances;
