//! Signed bundles: making one, enforcing it, and everything that must be refused.

mod enforcing;
mod kit;
mod packing;
mod refusals;
mod signers;
mod updates;
