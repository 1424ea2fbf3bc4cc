//! Where a policy's component comes from.

use std::borrow::Cow;
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

use super::PolicyEntry;
use crate::base::{disk, text};

/// Bytes in a component.
const SIZE_LIMIT: u64 = 128 << 20;

pub struct Builtin {
    pub name: &'static str,
    pub digest: &'static str,
    pub bytes: &'static [u8],
}

pub static BUILTINS: &[Builtin] = include!(concat!(env!("OUT_DIR"), "/builtins.rs"));

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ComponentSource {
    Builtin(String),
    File(PathBuf),
}

pub struct Component {
    pub bytes: Cow<'static, [u8]>,
    /// SHA-256.
    pub digest: String,
}

impl ComponentSource {
    /// The source of an entry of this config file.
    pub fn of(name: &str, entry: &PolicyEntry, config: &Path) -> Self {
        let Some(source) = entry.source.as_ref().filter(|source| source.contains(['/', '.'])) else {
            return Self::Builtin(entry.source.as_deref().unwrap_or(name).into());
        };
        Self::File(match source.strip_prefix("~/").zip(std::env::home_dir()) {
            Some((rest, home)) => home.join(rest),
            None => config.parent().unwrap_or(Path::new("")).join(source),
        })
    }

    pub fn read(&self) -> Result<Component> {
        match self {
            Self::File(path) => {
                let bytes = disk::read_limited(path, SIZE_LIMIT).with_context(|| format!("cannot read {self}"))?;
                Ok(Component { digest: disk::sha256(&bytes), bytes: bytes.into() })
            }
            Self::Builtin(name) => {
                if let Some(builtin) = BUILTINS.iter().find(|builtin| builtin.name == name) {
                    return Ok(Component { bytes: builtin.bytes.into(), digest: builtin.digest.into() });
                }
                match text::nearest(name, BUILTINS.iter().map(|builtin| builtin.name)) {
                    Some(meant) => bail!("no built-in policy is named `{name}`; did you mean `{meant}`?"),
                    None => bail!("no built-in policy is named `{name}`; give a `.wasm` file as its `source`"),
                }
            }
        }
    }
}

impl fmt::Display for ComponentSource {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Builtin(name) => write!(out, "built-in {name}"),
            Self::File(path) => write!(out, "{}", path.display()),
        }
    }
}
