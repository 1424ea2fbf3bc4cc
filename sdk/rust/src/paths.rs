//! Paths as the contract has them: text with `/`, whatever the system.

/// The rest of `path` below `folder`: empty for the folder itself, none for a path outside it.
///
/// ```
/// use hookrein_sdk::paths::relative;
/// assert_eq!(relative("/app/src/a.rs", "/app"), Some("src/a.rs"));
/// assert_eq!(relative("/app", "/app/"), Some(""));
/// assert_eq!(relative("/apple", "/app"), None);
/// ```
pub fn relative<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(folder.trim_end_matches('/'))?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

/// Whether `path` is `folder` or lies below it.
pub fn within(path: &str, folder: &str) -> bool {
    relative(path, folder).is_some()
}

/// The last part of a path.
pub fn name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// The folder that holds a path. None for `/` and for a bare name.
pub fn parent(path: &str) -> Option<&str> {
    match path.rsplit_once('/')? {
        ("", "") => None,
        ("", _) => Some("/"),
        (folder, _) => Some(folder),
    }
}

/// The path, then each folder above it.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| parent(path))
}

/// `path` if it is absolute, else `path` below `folder`.
pub fn join(folder: &str, path: &str) -> String {
    if path.starts_with('/') { path.into() } else { [folder.trim_end_matches('/'), "/", path].concat() }
}
