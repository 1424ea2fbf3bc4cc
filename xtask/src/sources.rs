//! What a built-in component is made from.

use std::fs;
use std::path::Path;

use anyhow::Result;
use sha2::{Digest, Sha256};
use walkdir::WalkDir;

/// The names of the policy crates.
pub fn policies(root: &Path) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in WalkDir::new(root.join("policies")).min_depth(1).max_depth(1).sort_by_file_name() {
        let entry = entry?;
        if entry.path().join("Cargo.toml").is_file() {
            names.push(entry.file_name().to_string_lossy().into_owned());
        }
    }
    Ok(names)
}

/// One line that changes when the policy's code, the SDK or the contract does. A new version of a dependency or of
/// the compiler shows only in `--check`.
pub fn digest(root: &Path, name: &str) -> Result<String> {
    let policy = root.join("policies").join(name);
    let sdk = root.join("sdk/rust");
    let mut hasher = Sha256::new();
    for top in
        [policy.join("Cargo.toml"), policy.join("src"), sdk.join("Cargo.toml"), sdk.join("src"), root.join("wit")]
    {
        // Editors leave hidden files about, and the harness is no part of a component.
        let counts = |entry: &walkdir::DirEntry| {
            !entry.file_name().as_encoded_bytes().starts_with(b".") && entry.path() != sdk.join("src/testing")
        };
        for entry in WalkDir::new(top).follow_links(true).sort_by_file_name().into_iter().filter_entry(counts) {
            let entry = entry?;
            if entry.file_type().is_file() {
                hasher.update(entry.path().strip_prefix(root)?.to_string_lossy().replace('\\', "/"));
                hasher.update(Sha256::digest(fs::read(entry.path())?));
            }
        }
    }
    Ok(hex::encode(hasher.finalize()) + "\n")
}
