//! Scaffolds, builds and tests policies.
