//! One file for each rule.

pub mod binary;
pub mod config;
pub mod credentials;
pub mod loosen;
pub mod registration;
pub mod saved_files;
pub mod self_approval;
pub mod state;
pub mod transcript;
pub mod unclear;
pub mod unguarded_client;
pub mod unseen;
