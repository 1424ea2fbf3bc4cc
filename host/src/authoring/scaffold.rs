//! Writes a new policy's folder, which needs nothing from a checkout or a registry of ours.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::Language;
use super::language::{COMMON_TEMPLATES, Embedded, WIT};
use crate::disk;

/// Returns the policy's name, which is made from the folder's. No file is overwritten.
pub fn create(folder: &Path, language: Language) -> Result<String> {
    ensure!(folder.is_dir() || !folder.exists(), "{} is not a folder", folder.display());
    let templates = [COMMON_TEMPLATES, language.templates()].concat();
    for taken in templates.iter().map(|(path, _)| *path).chain(["sdk", "wit"]).map(|path| folder.join(path)) {
        ensure!(taken.symlink_metadata().is_err(), "{} already exists; choose an empty folder", taken.display());
    }
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    let name = name_from(&folder.canonicalize()?.file_name().unwrap_or_default().to_string_lossy());
    write(folder, &templates, |text| text.replace("{{name}}", &name).replace("{{source}}", language.source()))?;
    supply_sdk(folder, language)?;
    Ok(name)
}

/// Writes `wit/` and `sdk/`, each only if it is missing.
pub fn supply_sdk(folder: &Path, language: Language) -> Result<()> {
    let (wit, sdk) = (folder.join("wit"), folder.join("sdk"));
    if !wit.exists() {
        write(&wit, WIT, str::to_owned)?;
    }
    if !sdk.exists() {
        write(&sdk, language.sdk(), |text| text.replace("[lints]\nworkspace = true\n\n", ""))?;
        if language == Language::Rust {
            write(&sdk.join("wit"), WIT, str::to_owned)?;
        }
    }
    Ok(())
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
