//! Reads the names of tools, arguments and variables.
//!
//! The host compiles this file too.

use heck::ToSnakeCase;

/// The words of a name in `snake_case`, `kebab-case` or `camelCase`, in lower case.
pub fn words(name: &str) -> Vec<String> {
    name.to_snake_case().split_terminator('_').map(String::from).collect()
}
