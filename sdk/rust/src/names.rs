//! Reads the names of tools, arguments and variables.

use heck::ToSnakeCase;

/// The words of a name in `snake_case`, `kebab-case` or `camelCase`, in lower case.
///
/// ```
/// use hookrein_sdk::names::words;
///
/// assert_eq!(words("deleteDBInstance"), ["delete", "db", "instance"]);
/// assert_eq!(words("files.WRITE_FILE"), ["files", "write", "file"]);
/// ```
pub fn words(name: &str) -> Vec<String> {
    name.to_snake_case().split_terminator('_').map(String::from).collect()
}
