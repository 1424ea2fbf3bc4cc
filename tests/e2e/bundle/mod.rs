//! Signed bundles and the machines that run them: making one, rolling it out, what must be refused, and learning what it
//! did.

mod collected;
mod diff;
mod enforcing;
mod export;
mod kit;
mod packing;
mod refusals;
mod registry;
mod scopes;
mod server;
mod signers;
mod status;
mod trying;
mod updates;
