//! The starter policies that `hookrein new` writes.

use std::path::Path;

use anyhow::{Result, bail};

use super::Language;
use super::language::{Embedded, embed};

const COMMON: &[Embedded] = embed!("sdk/templates": "README.md", "cases.toml");

/// JavaScript and TypeScript are one [`Language`] here, since they share an SDK and a toolchain.
#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Template {
    Rust,
    #[value(alias = "py")]
    Python,
    #[value(alias = "javascript")]
    Js,
    #[value(alias = "typescript")]
    Ts,
}

impl Template {
    /// The one that the policy in a folder is laid out like.
    pub fn of(folder: &Path) -> Result<Self> {
        let marker = |template: Self| if template == Self::Rust { "Cargo.toml" } else { template.source() };
        let is_there = |template: &Self| folder.join(marker(*template)).is_file();
        let found: Vec<_> = [Self::Rust, Self::Python, Self::Js, Self::Ts].into_iter().filter(is_there).collect();
        let folder = folder.display();
        match found.as_slice() {
            // The author compiles the one to the other.
            [Self::Js, Self::Ts] => Ok(Self::Js),
            [template] => Ok(*template),
            [] => {
                bail!("{folder} has no Cargo.toml, policy.py, policy.js or policy.ts; `hookrein new` starts a policy")
            }
            [one, other, ..] => bail!("{folder} has both {} and {}; keep one", marker(*one), marker(*other)),
        }
    }

    pub fn language(self) -> Language {
        match self {
            Self::Rust => Language::Rust,
            Self::Python => Language::Python,
            Self::Js | Self::Ts => Language::Js,
        }
    }

    /// The file that the author edits.
    pub fn source(self) -> &'static str {
        match self {
            Self::Rust => "src/lib.rs",
            Self::Python => "policy.py",
            Self::Js => "policy.js",
            Self::Ts => "policy.ts",
        }
    }

    pub(super) fn files(self) -> Vec<Embedded> {
        let own: &[Embedded] = match self {
            Self::Rust => embed!("sdk/templates/rust":
                "manifest.toml" as "Cargo.toml", "lib.rs" as "src/lib.rs", "gitignore" as ".gitignore"),
            Self::Python => embed!("sdk/templates/python": "policy.py", "pyproject.toml", "gitignore" as ".gitignore"),
            Self::Js => embed!("sdk/templates/js": "policy.js", "jsconfig.json", "gitignore" as ".gitignore"),
            Self::Ts => embed!("sdk/templates/js": "policy.ts", "tsconfig.json", "gitignore" as ".gitignore"),
        };
        [COMMON, own].concat()
    }
}

impl From<Language> for Template {
    fn from(language: Language) -> Self {
        match language {
            Language::Rust => Self::Rust,
            Language::Python => Self::Python,
            Language::Js => Self::Js,
        }
    }
}
