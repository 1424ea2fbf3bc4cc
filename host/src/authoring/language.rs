//! The languages with a scaffold, and the files that the binary carries for each.

use std::path::Path;

use anyhow::{Result, bail};

/// A file's path in a policy's folder, and its text.
pub type Embedded = (&'static str, &'static str);

/// Files of a folder under `host/`, where symlinks let `cargo package` reach them.
macro_rules! embed {
    ($folder:literal: $($name:literal $(as $path:literal)?),+ $(,)?) => {
        &[$((embed!(@path $($path)? $name), include_str!(concat!("../../", $folder, "/", $name)))),+]
    };
    (@path $path:literal $($name:literal)?) => { $path };
}

pub const WIT: &[Embedded] =
    embed!("wit": "details.wit", "files.wit", "git.wit", "history.wit", "policy.wit", "types.wit");

pub const COMMON_TEMPLATES: &[Embedded] = embed!("sdk/templates": "README.md", "cases.toml");

const RUST_SDK: &[Embedded] = embed!("sdk/rust":
    "manifest.toml" as "Cargo.toml", "src/call.rs", "src/details.rs", "src/files.rs", "src/git.rs", "src/glob.rs",
    "src/history.rs", "src/lib.rs", "src/paths.rs", "src/policy.rs", "src/problem.rs", "src/rule.rs",
    "src/settings/mod.rs", "src/settings/probe.rs", "src/settings/shape.rs", "src/testing/calls.rs",
    "src/testing/imports.rs", "src/testing/mod.rs", "src/wasm/convert.rs", "src/wasm/imports.rs", "src/wasm/mod.rs",
    "src/words.rs",
);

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
        let markers = [("Cargo.toml", Self::Rust), ("policy.py", Self::Python), ("policy.js", Self::Js)];
        let found: Vec<_> = markers.into_iter().filter(|(file, _)| folder.join(file).is_file()).collect();
        match found.as_slice() {
            [(_, language)] => Ok(*language),
            [] => {
                bail!("{} has no Cargo.toml, policy.py or policy.js; `hookrein new` starts a policy", folder.display())
            }
            [(one, _), (other, _), ..] => bail!("{} has both {one} and {other}; keep one", folder.display()),
        }
    }

    /// The file that the author edits.
    pub fn source(self) -> &'static str {
        match self {
            Self::Rust => "src/lib.rs",
            Self::Python => "policy.py",
            Self::Js => "policy.js",
        }
    }

    pub(super) fn templates(self) -> &'static [Embedded] {
        match self {
            Self::Rust => embed!("sdk/templates/rust":
                "manifest.toml" as "Cargo.toml", "lib.rs" as "src/lib.rs", "gitignore" as ".gitignore"),
            Self::Python => embed!("sdk/templates/python": "policy.py", "pyproject.toml", "gitignore" as ".gitignore"),
            Self::Js => embed!("sdk/templates/js": "policy.js", "jsconfig.json", "gitignore" as ".gitignore"),
        }
    }

    pub(super) fn sdk(self) -> &'static [Embedded] {
        match self {
            Self::Rust => RUST_SDK,
            Self::Python => embed!("sdk/python": "hookrein.py", "hookrein_settings.py"),
            Self::Js => embed!("sdk/js": "hookrein.js", "settings.js"),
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
            sdks.map(|(folder, language)| (folder, language.sdk())).into_iter().chain([("wit", WIT)])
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
