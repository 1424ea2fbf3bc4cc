//! The languages with a scaffold, and the files that the binary carries for each.

use std::path::Path;

use anyhow::Result;

use super::Template;

/// A file's path in a policy's folder, and its text.
pub type Embedded = (&'static str, &'static str);

/// Files of a folder of the checkout. The build script says where that is.
macro_rules! embed {
    ($folder:literal: $($name:literal $(as $path:literal)?),+ $(,)?) => {
        &[$((embed!(@path $($path)? $name), include_str!(concat!(env!("SHARED_FILES"), "/", $folder, "/", $name)))),+]
    };
    (@path $path:literal $($name:literal)?) => { $path };
}

pub(super) use embed;

pub const WIT: &[Embedded] =
    embed!("wit": "details.wit", "files.wit", "git.wit", "history.wit", "policy.wit", "types.wit", "undo.wit");

const RUST_MANIFEST: &[Embedded] = &[("Cargo.toml", include_str!(env!("RUST_SDK_MANIFEST")))];

/// The build script lists them.
const RUST_SOURCES: &[Embedded] = include!(concat!(env!("OUT_DIR"), "/rust_sdk.rs"));

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Language {
    Rust,
    #[value(alias = "py")]
    Python,
    #[value(alias = "javascript")]
    Js,
}

impl Language {
    /// The language of the policy in a folder.
    pub fn of(folder: &Path) -> Result<Self> {
        Template::of(folder).map(Template::language)
    }

    /// The file that the author edits.
    pub fn source(self) -> &'static str {
        Template::from(self).source()
    }

    pub(super) fn sdk(self) -> Vec<Embedded> {
        match self {
            Self::Rust => [RUST_MANIFEST, RUST_SOURCES].concat(),
            Self::Python => Vec::from(embed!("sdk/python": "hookrein.py", "hookrein_settings.py")),
            Self::Js => Vec::from(embed!("sdk/js": "hookrein.js", "settings.js")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_file_of_the_sdks_and_the_contract_is_embedded() {
        let sdks = [("sdk/rust", Language::Rust), ("sdk/python", Language::Python), ("sdk/js", Language::Js)];
        for (folder, embedded) in
            sdks.map(|(folder, language)| (folder, language.sdk())).into_iter().chain([("wit", WIT.to_vec())])
        {
            let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
            for file in walkdir::WalkDir::new(&folder).follow_links(true) {
                let path = file.unwrap().path().to_owned();
                if path.extension().is_some_and(|end| ["rs", "py", "js", "wit"].iter().any(|known| end == *known)) {
                    assert!(embedded.iter().any(|(name, _)| folder.join(name) == path), "{path:?} is not embedded");
                }
            }
        }
    }
}
