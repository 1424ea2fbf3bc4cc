//! Writes a new policy's folder, which needs nothing from a checkout or a registry of ours.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::language::{Embedded, WIT};
use super::{Language, Template};
use crate::base::disk;
use crate::base::platform::RealPath;

/// Returns the policy's name, which is made from the folder's. No file is overwritten.
pub fn create(folder: &Path, template: impl Into<Template>) -> Result<String> {
    ensure!(folder.is_dir() || !folder.exists(), "{} is not a folder", folder.display());
    let template = template.into();
    let files = template.files();
    for taken in files.iter().map(|(path, _)| *path).chain(["sdk", "wit"]).map(|path| folder.join(path)) {
        ensure!(taken.symlink_metadata().is_err(), "{} already exists; choose an empty folder", taken.display());
    }
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    let name = name_from(&folder.real_path()?.file_name().unwrap_or_default().to_string_lossy());
    write(folder, &files, |text| text.replace("{{name}}", &name).replace("{{source}}", template.source()))?;
    supply_sdk(folder, template.language())?;
    Ok(name)
}

/// Writes `wit/` and `sdk/`, each only if it is missing.
pub fn supply_sdk(folder: &Path, language: Language) -> Result<()> {
    let (wit, sdk) = (folder.join("wit"), folder.join("sdk"));
    if !wit.exists() {
        write_wit(&wit)?;
    }
    if !sdk.exists() {
        write(&sdk, &language.sdk(), |text| text.replace("[lints]\nworkspace = true\n\n", ""))?;
        if language == Language::Rust {
            write_wit(&sdk.join("wit"))?;
        }
    }
    Ok(())
}

pub(super) fn write_wit(folder: &Path) -> Result<()> {
    write(folder, WIT, str::to_owned)
}

fn write(folder: &Path, files: &[Embedded], fill: impl Fn(&str) -> String) -> Result<()> {
    files.iter().try_for_each(|(path, text)| {
        let path = folder.join(path);
        disk::save(&path, fill(text).as_bytes()).with_context(|| format!("cannot write {}", path.display()))
    })
}

/// A name that suits both a config entry and a crate.
fn name_from(folder: &str) -> String {
    use unicode_normalization::UnicodeNormalization;
    let plain: String = folder.nfd().filter(char::is_ascii).collect::<String>().to_ascii_lowercase();
    let mut words: Vec<_> = plain.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if !words.first().is_some_and(|word| word.starts_with(char::is_alphabetic)) {
        words.insert(0, "policy");
    }
    words.join("-")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_folder_gives_a_usable_name() {
        for (folder, name) in
            [("No_Friday é", "no-friday-e"), ("2fa", "policy-2fa"), ("規則", "policy"), ("a\"b", "a-b")]
        {
            assert_eq!(name_from(folder), name);
        }
    }
}
