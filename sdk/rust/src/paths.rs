//! Paths as the contract has them: text with `/`, whatever the system.
//!
//! The host compiles this file too, so it imports nothing and has no doc tests.

/// The rest of `path` below `folder`: empty for the folder itself, none for a path outside it.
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

/// Whether the path starts at the top: with a slash, or with a Windows drive.
pub fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || has_drive(path)
}

/// `path` if it is absolute, else `path` below `folder`.
pub fn join(folder: &str, path: &str) -> String {
    if is_absolute(path) { path.into() } else { [folder.trim_end_matches('/'), "/", path].concat() }
}

/// An absolute path without `.`, `..` and doubled slashes, judged by the text alone: no symlink is followed.
pub fn normalise(absolute: &str) -> String {
    let mut path = String::with_capacity(absolute.len());
    for name in absolute.split('/') {
        step(&mut path, name);
    }
    if path.is_empty() { "/".into() } else { path }
}

/// Moves `path`, in which the top folder is the empty text, by one component. True if it went down.
pub(crate) fn step(path: &mut String, name: &str) -> bool {
    match name {
        "" | "." => return false,
        ".." => {
            path.truncate(path.rfind('/').unwrap_or(path.len()));
            return false;
        }
        _ if path.is_empty() && has_drive(name) => {}
        _ => path.push('/'),
    }
    path.push_str(name);
    true
}

/// Whether the path starts with a Windows drive, such as `C:`.
pub fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [drive, b':'] | [drive, b':', b'/' | b'\\', ..] if drive.is_ascii_alphabetic())
}

/// The drive, such as `C:`, or the share, such as `//server/share`, that a Windows path starts with.
pub fn volume(path: &str) -> Option<&str> {
    if has_drive(path) {
        return path.get(..2);
    }
    let mut names = path.strip_prefix("//")?.split('/');
    let (server, share) = (names.next()?, names.next()?);
    path.get(..server.len() + share.len() + 3).filter(|_| !server.is_empty() && !share.is_empty())
}

/// A path as Windows writes it, with forward slashes, an upper-case drive letter and no prefix for long paths.
pub fn from_windows(path: &str) -> String {
    let mut path = path.replace('\\', "/");
    if let Some(rest) = ["//?/", "//./", "/??/"].iter().find_map(|prefix| path.strip_prefix(prefix)) {
        match rest.split_at_checked(4) {
            Some((start, share)) if start.eq_ignore_ascii_case("UNC/") => path = format!("//{share}"),
            // Without a slash after it, `\\.\C:` is the raw volume.
            _ if has_drive(rest) && rest.len() > 2 => path = rest.to_owned(),
            _ => {}
        }
    }
    if path.as_bytes().get(1) == Some(&b':')
        && let Some(drive) = path.get_mut(..1)
    {
        drive.make_ascii_uppercase();
    }
    path
}

/// `C:/a` for `/c/a`, which is how Git Bash spells it.
pub fn from_drive_folder(path: &str) -> Option<String> {
    let (letter, rest) = path.strip_prefix('/')?.split_at_checked(1)?;
    let is_drive = letter.starts_with(|c: char| c.is_ascii_alphabetic()) && (rest.is_empty() || rest.starts_with('/'));
    is_drive.then(|| format!("{}:{rest}", letter.to_ascii_uppercase()))
}
