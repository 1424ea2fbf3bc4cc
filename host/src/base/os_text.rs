//! File names as text, also those that are not UTF-8.
//!
//! Paths travel as strings, and a lossy conversion would name a file that does not exist. So each byte that is not
//! UTF-8 becomes one of the last private-use characters, U+10FE80 to U+10FEFF, and is turned back to reach the file.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::path::Path;

use crate::base::platform;

const FIRST: u32 = 0x10_fe00;

fn escaped_byte(c: char) -> Option<u8> {
    u8::try_from(u32::from(c).checked_sub(FIRST)?).ok().filter(|byte| !byte.is_ascii())
}

pub(crate) fn from_bytes(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(bytes) {
        return text.into();
    }
    let escape = |byte: &u8| char::from_u32(FIRST + u32::from(*byte));
    bytes
        .utf8_chunks()
        .flat_map(|chunk| chunk.valid().chars().chain(chunk.invalid().iter().filter_map(escape)))
        .collect()
}

pub(crate) fn to_bytes(text: &str) -> Cow<'_, [u8]> {
    if text.is_ascii() || !text.contains(|c| escaped_byte(c).is_some()) {
        return text.as_bytes().into();
    }
    text.chars().flat_map(|c| escaped_byte(c).map_or_else(|| c.to_string().into_bytes(), |byte| vec![byte])).collect()
}

pub(crate) fn from_os(name: &OsStr) -> Cow<'_, str> {
    match platform::path_bytes(name) {
        Cow::Borrowed(bytes) => from_bytes(bytes),
        Cow::Owned(bytes) => from_bytes(&bytes).into_owned().into(),
    }
}

/// A path as policies see it, with `/` on every system.
pub(crate) fn from_path(path: &Path) -> String {
    from_os(path.as_os_str()).into_owned()
}

pub(crate) fn to_path(text: &str) -> Cow<'_, Path> {
    platform::path_from_bytes(to_bytes(text))
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::ffi::OsStrExt;

    use super::*;

    #[test]
    fn a_name_that_is_not_utf8_comes_back_whole() {
        for name in [&b"M\xfcller/\xff\xc3"[..], "Müller".as_bytes(), b""] {
            assert_eq!(to_path(&from_os(OsStr::from_bytes(name))).as_os_str().as_bytes(), name);
        }
        assert_eq!(from_bytes("Müller".as_bytes()), "Müller");
        assert_ne!(from_bytes(b"\xfc"), from_bytes(b"\xfd"));
    }
}
